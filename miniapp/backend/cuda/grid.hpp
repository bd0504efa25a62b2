#pragma once

// How the blocks of a persistent kernel synchronise: two sums and one barrier in each iteration, and the exchange with
// the CPU. An iteration of a small system is little else, so every instruction here is on its critical path.

#include "backend/cuda/messages.hpp"
#include "backend/cuda/warp_sum.hpp"
#include "backend/share.hpp"

namespace yoke::cuda {

struct GridScratch {
  double of_warp[2][2][32];  ///< by round, then dot or norm; unused entries stay zero
  double of_block[2][GridMailbox::most_blocks];
  double of_cpu[2];
  std::int64_t wait_ns;
};

/// The end of a barrier, which each warp of a block passes once, wherever it stands.
class Gate {
 public:
  __device__ __forceinline__ void pass() {
    if (is_ahead_) asm volatile("bar.sync 1, %0;" ::"r"(blockDim.x) : "memory");
    is_ahead_ = false;
  }

 private:
  bool is_ahead_ = true;
};

class Grid {
 public:
  __device__ Grid(const GridShape& shape, GridScratch& scratch) : shape_(shape), scratch_(scratch) {}

  __device__ bool is_link() const { return static_cast<int>(blockIdx.x) >= shape_.blocks; }
  __device__ bool is_sender() const { return static_cast<int>(blockIdx.x) == shape_.blocks; }

  __device__ void clear_scratch() const {
    auto* words = reinterpret_cast<std::uint64_t*>(&scratch_);
    for (unsigned k = threadIdx.x; k < sizeof scratch_ / sizeof *words; k += blockDim.x) words[k] = 0;
  }

  /// The sum over every thread of both sides. Each block adds up all the blocks' parts itself, in the same order:
  /// one trip through L2 instead of two. Unless `HasNorm`, the result's norm is its dot.
  template <Round round, bool HasNorm>
  __device__ __forceinline__ Sums sum(Sums sums, const std::uint32_t sequence) const {
    const int thread = static_cast<int>(threadIdx.x);
    const int lane = thread % 32;
    auto& of_warp = scratch_.of_warp[static_cast<int>(round)];
    GridMailbox::Messages& posted = shape_.mailbox->rounds[static_cast<int>(round)];

    sums = over_warp<HasNorm>(sums);
    if (lane == 0) {
      of_warp[0][thread / 32] = sums.dot;
      if (HasNorm) of_warp[1][thread / 32] = sums.norm;
    }
    __syncthreads();
    if (gridDim.x == 1) return over_warp<HasNorm>({of_warp[0][lane], of_warp[1][lane]});

    // The last warp posts, so that the first ones can already listen.
    if (thread >= static_cast<int>(blockDim.x) - 32) {
      sums = over_warp<HasNorm>({of_warp[0][lane], of_warp[1][lane]});
      if (lane == 0 && !is_link()) send<Scope::blocks, HasNorm>(posted.of_block[blockIdx.x], sequence, sums);
      if (lane == 0 && is_link() && !is_sender()) fetch_cpu_sums<round>(posted, sequence);
    } else if (thread < shape_.blocks) {
      while (!try_receive<Scope::blocks, HasNorm>(posted.of_block[thread], sequence, sums)) {
      }
      scratch_.of_block[0][thread] = sums.dot;
      if (HasNorm) scratch_.of_block[1][thread] = sums.norm;
    }
    __syncthreads();
    sums = over_warp<HasNorm>({part_of_blocks(0, lane), HasNorm ? part_of_blocks(1, lane) : 0.0});
    if (shape_.cpu.mailbox != nullptr) sums += exchange_with_cpu<round>(sums, posted, sequence);
    return sums;
  }

  /// The first half of the only barrier that guards data.
  __device__ __forceinline__ void publish_p() const {
    __syncthreads();
    if (gridDim.x > 1 && threadIdx.x == 0)
      asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(&shape_.mailbox->arrivals) : "memory");
  }

  /// The second half. Beyond the gate a warp sees the p that all blocks have published, `count` times in this launch.
  __device__ __forceinline__ Gate expect_p(const unsigned count) const {
    if (gridDim.x > 1 && threadIdx.x == 0) {
      while (acquire_from_blocks(shape_.mailbox->arrivals) < count * gridDim.x) {
      }
    }
    __syncwarp();
    Gate gate;
    if (threadIdx.x < 32) gate.pass();
    return gate;
  }

  /// The link's blocks do this while the other blocks multiply their interior rows.
  __device__ void exchange_halo(double* p, const std::uint32_t sequence) const {
    Mailbox& mailbox = *shape_.cpu.mailbox;
    const bool sending = is_sender();
    if (shape_.cpu.uses_copy_engines()) return signal_copies(sequence);
    if (!sending && threadIdx.x == 0) {
      wait_patiently(mailbox, [&] { return acquire_from_cpu(mailbox.from_cpu.halo) == sequence; });
    }
    __syncthreads();
    const Range entries = sending ? shape_.cpu.sent : shape_.cpu.ghosts;
    copy_share(sending ? shape_.cpu.p : p, sending ? p : shape_.cpu.p,
               {entries.begin + static_cast<Index>(threadIdx.x), entries.end, static_cast<Index>(blockDim.x)});
    __syncthreads();
    if (threadIdx.x != 0) return;
    if (sending) return release_to_cpu(mailbox.from_gpu.halo, sequence);
    release_to_blocks(shape_.mailbox->ghosts_arrived, sequence);
  }

  __device__ void wait_for_ghosts(const std::uint32_t sequence) const {
    // An acquire empties L1, so it comes once, after the wait.
    while (peek(shape_.mailbox->ghosts_arrived) != sequence) {
    }
    acquire_from_blocks(shape_.mailbox->ghosts_arrived);
  }

  __device__ void report_wait() const {
    if (is_sender() && threadIdx.x == 0) shape_.cpu.mailbox->gpu_wait_ns = scratch_.wait_ns;
  }

 private:
  __device__ void signal_copies(const std::uint32_t sequence) const {
    Mailbox& mailbox = *shape_.cpu.mailbox;
    if (threadIdx.x != 0) return;
    if (is_sender()) {
      shape_.mailbox->sequence = sequence;
      return release_to_cpu(mailbox.gpu_is_ready, sequence);
    }
    wait_patiently(mailbox, [&] { return acquire_from_cpu(mailbox.from_gpu.halo) == sequence; });
    release_to_blocks(shape_.mailbox->ghosts_arrived, sequence);
  }

  template <bool HasNorm>
  __device__ __forceinline__ static Sums over_warp(const Sums& sums) {
    __syncwarp();
    const double dot = sum_over_warp(sums.dot);
    return {dot, HasNorm ? sum_over_warp(sums.norm) : dot};
  }

  __device__ __forceinline__ double part_of_blocks(const int which, const int lane) const {
    const double* part = scratch_.of_block[which] + lane;
    static_assert(GridMailbox::most_blocks == 256);
    return ((part[0] + part[32]) + (part[64] + part[96])) + ((part[128] + part[160]) + (part[192] + part[224]));
  }

  template <Round round>
  __device__ void fetch_cpu_sums(GridMailbox::Messages& posted, const std::uint32_t sequence) const {
    Mailbox& mailbox = *shape_.cpu.mailbox;
    Sums sums;
    if (!wait_patiently(mailbox,
                        [&] { return try_receive<Scope::cpu>(mailbox.from_cpu.message(round), sequence, sums); })) {
      sums = {nan(""), nan("")};
    }
    send<Scope::blocks>(posted.of_cpu, sequence, sums);
  }

  template <Round round>
  __device__ Sums exchange_with_cpu(const Sums& total, const GridMailbox::Messages& posted,
                                    const std::uint32_t sequence) const {
    if (threadIdx.x == 0) {
      if (is_sender()) send<Scope::cpu>(shape_.cpu.mailbox->from_gpu.message(round), sequence, total);
      Sums sums;
      if (!try_receive<Scope::blocks>(posted.of_cpu, sequence, sums)) {
        const std::int64_t start = nanoseconds();
        while (!try_receive<Scope::blocks>(posted.of_cpu, sequence, sums)) {
        }
        scratch_.wait_ns += nanoseconds() - start;
      }
      scratch_.of_cpu[0] = sums.dot;
      scratch_.of_cpu[1] = sums.norm;
    }
    __syncthreads();
    return {scratch_.of_cpu[0], scratch_.of_cpu[1]};
  }

  const GridShape& shape_;
  GridScratch& scratch_;
};

}  // namespace yoke::cuda
