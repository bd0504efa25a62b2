// The device of a build without CUDA. A thread stands for each multiprocessor, and runs the same scheduler as a GPU
// block.

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "apps/preempt/device.hpp"
#include "apps/preempt/dispatcher.hpp"
#include "apps/preempt/tile_scheduler.hpp"
#include "backend/worker_thread.hpp"

namespace yoke::preempt {
namespace {

constexpr int emulated_blocks = 4;
constexpr int emulated_segments = 2;
constexpr Nanoseconds step_time = 10'000;

Word emulated_clock = 1;
Word last_step = 0;  ///< on the wall clock

/// The blocks step in parallel, so each step is a share of the clock's.
void pass_step() {
  fetch_add(emulated_clock, step_time / emulated_blocks);
  atomic_max(last_step, wall_clock());
  pause();
}

/// Does one step of each segment whenever its scheduler asks whether it is working.
class SerialWorkers {
 public:
  static constexpr int segments = emulated_segments;

  explicit SerialWorkers(const Job& job) : job_(job) {}

  void start(const Tile& tile) {
    tile_ = tile;
    share_left_ = 1.0F;
    has_stepped_ = false;
    is_under_way_ = false;
    for (int segment = 0; segment < segments; ++segment) cursors_[segment] = job_.first_cursor(tile, segment);
  }

  /// As on the GPU, a step may be under way, and end only after the scheduler has looked.
  bool is_working() {
    halt();
    is_under_way_ = share_left_ > 0.0F;
    return is_under_way_;
  }

  void halt() {
    if (!std::exchange(is_under_way_, false)) return;
    share_left_ = 0.0F;
    for (int segment = 0; segment < segments; ++segment) share_left_ = std::max(share_left_, step(segment));
    has_stepped_ = true;
    pass_step();
  }

  void go_on() {}
  float share_left() const { return share_left_; }
  bool has_stepped() const { return has_stepped_; }
  const Cursor* cursors() const { return cursors_.data(); }

 private:
  /// Returns the share of the segment that is left.
  float step(const int segment) {
    Cursor& cursor = cursors_[segment];
    Offset length = 0;
    if (tile_.phase == Phase::multiply) {
      const WarpSegment slices = job_.slices[job_.place_of(tile_, segment)];
      length = slices.end - slices.begin;
      if (cursor.done >= length) return 0.0F;
      cursor.sum +=
          multiply_slice(slices.begin + cursor.done, {job_.vectors.p}, plain_product(job_.vectors.p, job_.vectors.q));
      cursor.done += slice_at(slices.begin + cursor.done).bytes();
    } else {
      const VectorSegment items(job_, tile_, segment);
      length = items.steps();
      if (cursor.done >= length) return 0.0F;
      cursor.sum += items.work(static_cast<Index>(cursor.done++), 0, 1);
    }
    return static_cast<float>(length - cursor.done) / static_cast<float>(length);
  }

  const Job& job_;
  Tile tile_;
  std::array<Cursor, segments> cursors_;
  float share_left_ = 0.0F;
  bool has_stepped_ = false;
  bool is_under_way_ = false;
};

/// Gives each free multiprocessor the next block of the oldest kernel of the highest priority.
class BlockScheduler {
 public:
  BlockScheduler() {
    for (Multiprocessor& multiprocessor : multiprocessors_) multiprocessor.thread.push([this] { run_blocks(); });
  }
  BlockScheduler(const BlockScheduler&) = delete;
  BlockScheduler& operator=(const BlockScheduler&) = delete;

  ~BlockScheduler() {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }

  /// Returns once every block has ended.
  void run(const bool is_urgent, const int blocks, const std::function<void(int)>& body) {
    Kernel kernel{body, blocks};
    std::unique_lock lock(mutex_);
    waiting_.insert(is_urgent ? waiting_.begin() : waiting_.end(), &kernel);
    changed_.notify_all();
    changed_.wait(lock, [&] { return kernel.ended == blocks; });
  }

 private:
  struct Kernel {
    const std::function<void(int)>& body;
    int blocks;
    int started = 0;
    int ended = 0;
  };

  struct Multiprocessor {
    WorkerThread thread{std::nullopt};
  };

  void run_blocks() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      if (closing_) return;
      Kernel& kernel = *waiting_.front();
      const int block = kernel.started++;
      if (kernel.started == kernel.blocks) waiting_.pop_front();
      lock.unlock();
      kernel.body(block);
      lock.lock();
      if (++kernel.ended == kernel.blocks) changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Kernel*> waiting_;
  bool closing_ = false;
  std::array<Multiprocessor, emulated_blocks> multiprocessors_;  ///< last, so that they end before the rest goes
};

struct InTurn {
  template <class Visit>
  void operator()(const int count, const Visit& visit) const {
    for (int k = 0; k < count; ++k) visit(k);
  }
};

}  // namespace

Word now() { return load_relaxed(emulated_clock); }

Word wall_clock() {
  const auto time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(time).count();
}

Word waited_since(const Word start) {
  const Word since = std::max(start, load_relaxed(last_step));
  return wall_clock() - since;
}

// Sleeping, unlike yielding, lets all threads take turns on a few busy cores.
void pause() { std::this_thread::sleep_for(std::chrono::microseconds(1)); }

struct Device::Backend {
  struct Queue {
    WorkerThread thread{std::nullopt};
    Word unfinished = 0;
  };

  void push(const Stream stream, std::function<void()> kernel) {
    Queue& queue = queues[static_cast<int>(stream)];
    fetch_add(queue.unfinished, 1);
    queue.thread.push([&queue, kernel = std::move(kernel)] {
      kernel();
      fetch_add_acq_rel(queue.unfinished, ~Word{0});
    });
  }

  void launch(const Stream stream, const int blocks, std::function<void(int)> body) {
    push(stream,
         [this, stream, blocks, body = std::move(body)] { scheduler.run(stream == Stream::urgent, blocks, body); });
  }

  BlockScheduler scheduler;
  std::array<Queue, streams> queues;
};

Device::Device() : backend_(std::make_unique<Backend>()) {
  constexpr double bytes_per_step = 1500.0 * emulated_segments;
  shape_ = {emulated_blocks + 1, emulated_segments, bytes_per_step / (1e-9 * step_time), 0.0};
}

Device::~Device() { wait(); }

void Device::launch_dispatcher(const TrialParams& params, const Job& job) {
  backend_->push(Stream::dispatcher, [=] {
    DispatcherScratch scratch{};
    dispatch(params, job, scratch, InTurn{});
  });
}

void Device::launch_gate(const Stream stream, const TrialParams& params, const Gate& gate) {
  backend_->push(stream, [=] { gate.wait(params.watchdog); });
}

void Device::launch_solve(const Stream stream, const TrialParams& params, const Job& job, const int generation) {
  backend_->launch(stream, generation == guest_generation ? params.guest_blocks : params.blocks, [=](const int block) {
    SerialWorkers workers(job);
    serve(params, job, {generation, block}, workers);
  });
}

void Device::launch_phase(const Stream stream, const Job& job, const Phase phase) {
  if (phase == Phase::finished)
    return backend_->launch(stream, 1, [=](int) { store_relaxed(job.state->finished_at, now()); });
  backend_->launch(stream, job.plan(phase).tiles, [=](const int block) {
    SerialWorkers workers(job);
    workers.start({phase, block});
    while (workers.is_working()) {
    }
    end_launched_tile(job, {phase, block}, workers.cursors());
  });
}

void Device::launch_task(const Stream stream, const TrialParams& params, const int request, const Nanoseconds length) {
  backend_->launch(stream, params.guest_blocks, [=](int /*block*/) {
    const Word start = now();
    if (!register_guest(params, request)) return;
    while (now() - start < static_cast<Word>(length)) pass_step();
  });
}

bool Device::is_idle(const Stream stream) {
  return load_relaxed(backend_->queues[static_cast<int>(stream)].unfinished) == 0;
}

void Device::wait() {
  for (Backend::Queue& queue : backend_->queues) queue.thread.drain();
}

}  // namespace yoke::preempt
