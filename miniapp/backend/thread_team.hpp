#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "backend/mailbox.hpp"
#include "backend/spin_wait.hpp"

namespace yoke {

/// One OpenMP region that lasts for many iterations. Its threads pass a barrier after each phase, and the barrier is
/// also the sum; a Kokkos kernel for each phase would fork and join on top of that.
class ThreadTeam {
 public:
  class Member;

  /// `mailbox` is null unless the GPU has rows too. `start_copies` is empty unless copy engines carry the halos.
  ThreadTeam(const int shares, Mailbox* mailbox, std::function<void()> start_copies = {})
      : shares_(shares), mailbox_(mailbox), start_copies_(std::move(start_copies)), posts_(shares + 1) {}

  /// Calls `work` on each thread, and returns the seconds that the team waited for the GPU.
  double run(const std::function<void(Member&)>& work);

  /// What `start_copies` threw, if that is why the team raised the mailbox's `failed`.
  std::exception_ptr take_failure() { return std::exchange(failure_, nullptr); }

 private:
  /// A share's sums at a barrier. Barriers alternate between two slots, since a thread can be one barrier ahead.
  struct Post {
    struct alignas(128) Slot {
      std::atomic<std::uint64_t> barrier{0};
      Sums sums;
    };
    Slot slots[2];
    Waiters readers;

    void write(const std::uint64_t barrier, const Sums& sums) {
      slots[barrier % 2].sums = sums;
      slots[barrier % 2].barrier.store(barrier, std::memory_order_release);
      readers.wake();
    }

    Sums read(const std::uint64_t barrier) {
      const Slot& slot = slots[barrier % 2];
      readers.wait_until([&] { return slot.barrier.load(std::memory_order_acquire) == barrier; });
      return slot.sums;
    }
  };

  int shares_;
  Mailbox* mailbox_;
  std::function<void()> start_copies_;
  std::vector<Post> posts_;  ///< one for each share, and last the total with the GPU's
  std::uint64_t barriers_ = 0;
  std::exception_ptr failure_;
};

/// One thread of the team. It takes several shares if OpenMP gave fewer threads, and the sums stay the same.
class ThreadTeam::Member {
 public:
  Member(ThreadTeam& team, const int thread, const int threads)
      : team_(team), thread_(thread), threads_(threads), barrier_(team.barriers_) {}

  bool is_first() const { return thread_ == 0; }

  /// Does this thread's shares of a phase, and returns the sum over all shares once every thread has done so.
  template <class Work>
  Sums sum(const Work& work) {
    ++barrier_;
    std::vector<Post>& posts = team_.posts_;
    const int shares = team_.shares_;
    for (int share = thread_; share < shares; share += threads_) posts[share].write(barrier_, work(share));
    for (int share = 0; share < shares; ++share) __builtin_prefetch(&posts[share].slots[barrier_ % 2]);
    Sums total;
    for (int share = 0; share < shares; ++share) total += posts[share].read(barrier_);
    return total;
  }

  // These do nothing unless the GPU has rows too.
  void release_halo(std::uint32_t sequence);
  void wait_for_halo(std::uint32_t sequence);
  /// Adds the GPU's sums to the last sum().
  Sums add_gpu(const Sums& own, Round round, std::uint32_t sequence);

 private:
  friend class ThreadTeam;

  ThreadTeam& team_;
  int thread_;
  int threads_;
  std::uint64_t barrier_;
  double wait_seconds_ = 0.0;
};

}  // namespace yoke
