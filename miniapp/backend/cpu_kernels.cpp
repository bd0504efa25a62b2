#include "backend/cpu_kernels.hpp"

#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "backend/crowding.hpp"
#include "backend/runtime.hpp"
#include "backend/spaces.hpp"
#include "core/first_failure.hpp"
#include "core/row_part.hpp"
#include "core/stopwatch.hpp"

namespace yoke {
namespace {

using Fixed = Kokkos::RangePolicy<CpuSpace, Kokkos::IndexType<int>>;

std::atomic<std::uint64_t> cpu_launches{0};
thread_local std::uint64_t launch_of_this_thread = 0;

/// The tasks that one thread starts with. Kokkos's dynamic schedule was seen to cost 0.8 ms a launch on 16 cores.
struct alignas(64) TaskQueue {
  std::atomic<Index> next;
  Index end;
};

template <class Run>
void run_with_stealing(const char* label, const int tasks, const Run& run) {
  const int threads = cpu_threads();
  std::vector<TaskQueue> queues(threads);
  for (int thread = 0; thread < threads; ++thread) {
    const Range own = RowPart{thread, threads}.of(tasks);
    queues[thread].next = own.begin;
    queues[thread].end = own.end;
  }
  Kokkos::parallel_for(kokkos_label(label), Fixed(0, threads).set_chunk_size(1), [&](const int thread) {
    for (int turn = 0; turn < threads; ++turn) {
      TaskQueue& queue = queues[(thread + turn) % threads];
      while (queue.next.load(std::memory_order_relaxed) < queue.end) {
        if (const Index task = queue.next++; task < queue.end) run(task);
      }
    }
  });
}

}  // namespace

void run_cpu_tasks(const char* label, const int tasks, const Schedule schedule, const std::function<void(int)>& work) {
  FirstFailure failure;
  const std::uint64_t launch = ++cpu_launches;
  const Stopwatch since_launch;
  const auto run = [&](const int task) {
    const bool is_threads_first = std::exchange(launch_of_this_thread, launch) != launch;
    if (is_threads_first && since_launch.seconds() > stall_seconds) note_stall();
    failure.run(task, [&] { work(task); });
  };
  if (schedule == Schedule::fixed) {
    Kokkos::parallel_for(kokkos_label(label), Fixed(0, tasks).set_chunk_size(1), run);
  } else {
    run_with_stealing(label, tasks, run);
  }
  failure.rethrow();
}

}  // namespace yoke
