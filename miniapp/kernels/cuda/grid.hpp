#pragma once

// How the persistent kernel's blocks meet: two sums and one barrier in each iteration, and the couriers' trade with
// the CPU. An iteration of a small system is little else, so every instruction here is on its critical path.

#include "kernels/cuda/messages.hpp"
#include "kernels/cuda/warp_sum.hpp"
#include "kernels/persistent.hpp"

namespace yoke::cuda {

struct GridScratch {
  double of_warp[2][2][32];  ///< by round, then dot or norm; unused entries stay zero
  double of_block[2][Board::most_blocks];
  double of_cpu[2];
  std::int64_t wait_ns;
};

enum class Round { curvature, residual };

class Grid {
 public:
  __device__ Grid(const PersistentWork& work, GridScratch& scratch) : work_(work), scratch_(scratch) {}

  __device__ bool is_courier() const { return static_cast<int>(blockIdx.x) >= work_.blocks; }
  __device__ bool is_sender() const { return static_cast<int>(blockIdx.x) == work_.blocks; }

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
    Board::Round& board = round == Round::curvature ? work_.board->curvature : work_.board->residual;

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
      if (lane == 0 && !is_courier()) send<Scope::blocks, HasNorm>(board.of_block[blockIdx.x], sequence, sums);
      if (lane == 0 && is_courier() && !is_sender()) fetch_cpu_sums<round>(board, sequence);
    } else if (thread < work_.blocks) {
      while (!try_receive<Scope::blocks, HasNorm>(board.of_block[thread], sequence, sums)) {
      }
      scratch_.of_block[0][thread] = sums.dot;
      if (HasNorm) scratch_.of_block[1][thread] = sums.norm;
    }
    __syncthreads();
    sums = over_warp<HasNorm>({part_of_blocks(0, lane), HasNorm ? part_of_blocks(1, lane) : 0.0});
    if (work_.cpu.mailbox != nullptr) sums += trade_with_cpu<round>(sums, board, sequence);
    return sums;
  }

  /// The only barrier that guards data: after it every block sees the new p. It is the `count`-th of this launch.
  __device__ __forceinline__ void publish_p(const unsigned count) const {
    __syncthreads();
    if (gridDim.x == 1) return;
    if (threadIdx.x == 0) {
      asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(&work_.board->arrivals) : "memory");
      while (acquire_from_blocks(work_.board->arrivals) < count * gridDim.x) {
      }
    }
    __syncthreads();
  }

  /// The couriers do this while the other blocks multiply their interior rows.
  __device__ void exchange_halo(const std::uint32_t sequence) const {
    Mailbox& mailbox = *work_.cpu.mailbox;
    const bool sending = is_sender();
    if (!sending && threadIdx.x == 0) {
      wait_patiently(mailbox, [&] { return acquire_from_cpu(mailbox.from_cpu.halo) == sequence; });
    }
    __syncthreads();
    const Range entries = sending ? work_.cpu.sent : work_.cpu.ghosts;
    copy_share(sending ? work_.cpu.p : work_.vectors.p, sending ? work_.vectors.p : work_.cpu.p,
               {entries.begin + static_cast<Index>(threadIdx.x), entries.end, static_cast<Index>(blockDim.x)});
    __syncthreads();
    if (threadIdx.x != 0) return;
    if (sending) return release_to_cpu(mailbox.from_gpu.halo, sequence);
    release_to_blocks(work_.board->ghosts_arrived, sequence);
  }

  __device__ void wait_for_ghosts(const std::uint32_t sequence) const {
    // An acquire empties L1, so it comes once, after the wait.
    while (peek(work_.board->ghosts_arrived) != sequence) {
    }
    acquire_from_blocks(work_.board->ghosts_arrived);
  }

  __device__ void report_wait() const {
    if (is_sender() && threadIdx.x == 0) work_.cpu.mailbox->gpu_wait_ns = scratch_.wait_ns;
  }

 private:
  template <bool HasNorm>
  __device__ __forceinline__ static Sums over_warp(const Sums& sums) {
    __syncwarp();
    const double dot = sum_over_warp(sums.dot);
    return {dot, HasNorm ? sum_over_warp(sums.norm) : dot};
  }

  __device__ __forceinline__ double part_of_blocks(const int which, const int lane) const {
    const double* part = scratch_.of_block[which] + lane;
    static_assert(Board::most_blocks == 256);
    return ((part[0] + part[32]) + (part[64] + part[96])) + ((part[128] + part[160]) + (part[192] + part[224]));
  }

  template <Round round>
  __device__ static Parcel& parcel_of(Outbox& outbox) {
    return round == Round::curvature ? outbox.curvature : outbox.residual;
  }

  template <Round round>
  __device__ void fetch_cpu_sums(Board::Round& board, const std::uint32_t sequence) const {
    Mailbox& mailbox = *work_.cpu.mailbox;
    Sums sums;
    if (!wait_patiently(mailbox,
                        [&] { return try_receive<Scope::cpu>(parcel_of<round>(mailbox.from_cpu), sequence, sums); })) {
      sums = {nan(""), nan("")};
    }
    send<Scope::blocks>(board.of_cpu, sequence, sums);
  }

  template <Round round>
  __device__ Sums trade_with_cpu(const Sums& total, const Board::Round& board, const std::uint32_t sequence) const {
    if (threadIdx.x == 0) {
      if (is_sender()) send<Scope::cpu>(parcel_of<round>(work_.cpu.mailbox->from_gpu), sequence, total);
      Sums sums;
      if (!try_receive<Scope::blocks>(board.of_cpu, sequence, sums)) {
        const std::int64_t start = nanoseconds();
        while (!try_receive<Scope::blocks>(board.of_cpu, sequence, sums)) {
        }
        scratch_.wait_ns += nanoseconds() - start;
      }
      scratch_.of_cpu[0] = sums.dot;
      scratch_.of_cpu[1] = sums.norm;
    }
    __syncthreads();
    return {scratch_.of_cpu[0], scratch_.of_cpu[1]};
  }

  const PersistentWork& work_;
  GridScratch& scratch_;
};

}  // namespace yoke::cuda
