#include "backend/thread_team.hpp"

#include <omp.h>

#include <exception>

#include "backend/runtime.hpp"
#include "core/stopwatch.hpp"

namespace yoke {

double ThreadTeam::run(const std::function<void(Member&)>& work) {
  const ProfilingRegion region("yoke::backend::thread_team");
  std::uint64_t barriers = 0;
  double wait_seconds = 0.0;
  // The whole pool starts even where fewer threads have work, since OpenMP would end the others and make them anew.
#pragma omp parallel num_threads(cpu_threads())
  if (const int thread = omp_get_thread_num(); thread < shares_) {
    Member member(*this, thread, omp_get_num_threads());
    work(member);
    if (member.is_first()) {
      barriers = member.barrier_;
      wait_seconds = member.wait_seconds_;
    }
  }
  barriers_ = barriers;
  return wait_seconds;
}

void ThreadTeam::Member::release_halo(const std::uint32_t sequence) {
  if (!is_first() || team_.mailbox_ == nullptr) return;
  Mailbox& mailbox = *team_.mailbox_;
  if (!team_.start_copies_) return release(mailbox.from_cpu.halo, sequence);
  const Stopwatch waiting;
  acquire(mailbox, mailbox.gpu_is_ready, sequence);
  try {
    team_.start_copies_();
  } catch (const std::exception&) {
    team_.failure_ = std::current_exception();  // Nothing may be thrown out of the region.
    release(mailbox.failed, 1);
  }
  wait_seconds_ += waiting.seconds();
}

void ThreadTeam::Member::wait_for_halo(const std::uint32_t sequence) {
  if (team_.mailbox_ == nullptr) return;
  const Stopwatch waiting;
  acquire(*team_.mailbox_, team_.mailbox_->from_gpu.halo, sequence);
  wait_seconds_ += waiting.seconds();
}

// Only one thread listens to the GPU, so that all agree on whether it answered in time.
Sums ThreadTeam::Member::add_gpu(const Sums& own, const Round round, const std::uint32_t sequence) {
  if (team_.mailbox_ == nullptr) return own;
  if (!is_first()) return team_.posts_.back().read(barrier_);
  Mailbox& mailbox = *team_.mailbox_;
  post(mailbox.from_cpu.message(round), sequence, own);
  const Stopwatch waiting;
  Sums total = receive(mailbox, mailbox.from_gpu.message(round), sequence);
  total += own;
  team_.posts_.back().write(barrier_, total);
  wait_seconds_ += waiting.seconds();
  return total;
}

}  // namespace yoke
