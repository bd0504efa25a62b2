#pragma once

// The warps of a block that do a tile's work, and how their scheduler steers them through shared memory.

#include "apps/preempt/job.hpp"
#include "backend/cuda/warp_sum.hpp"
#include "linalg/sliced/warp_product.hpp"

namespace yoke::preempt {

struct WarpControl {
  Tile tile;  ///< none tells the warps to leave
  bool is_new;
  volatile bool halts;
  volatile bool has_stepped;
  volatile float share_left[most_segments];
  Cursor cursors[most_segments];
};

/// Unlike __syncthreads(), the warps may come to it from different places.
__device__ __forceinline__ void block_barrier() { asm volatile("barrier.sync 0;" ::: "memory"); }

/// Works a warp's segment on from `cursor`, until it ends or `after_step(share_left)` returns false.
/// Summing over the warp in each step leaves so little to save that a switch costs hardly more than a flush.
template <class AfterStep>
__device__ __forceinline__ void work_segment(const Job& job, const Tile& tile, const std::uint64_t l2_policy,
                                             Cursor& cursor, const AfterStep& after_step) {
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
  if (tile.phase == Phase::multiply) {
    const WarpSegment whole = job.slices[job.place_of(tile, warp)];
    const WarpSegment rest{whole.begin + cursor.done, whole.end};
    if (rest.begin == rest.end) return static_cast<void>(after_step(0.0F));
    constexpr int lookahead = 2560;
    cuda::StreamReader reader{l2_policy, lookahead, rest.begin, lane == 0 ? rest.end : nullptr};
    reader.approach(rest.begin);
    const float per_byte = 1.0F / static_cast<float>(whole.end - whole.begin);
    cuda::multiply_segment<Coding::none>(rest, {job.vectors.p}, PlainUpdate{job.vectors.p, job.vectors.q}, reader,
                                         [&](double& dot, const std::byte* next) {
                                           __syncwarp();
                                           cursor.sum += cuda::sum_over_warp(dot);
                                           cursor.done = next - whole.begin;
                                           dot = 0.0;
                                           return after_step(per_byte * static_cast<float>(whole.end - next));
                                         });
    return;
  }
  const VectorSegment segment(job, tile, warp);
  const Index steps = segment.steps();
  if (cursor.done >= steps) return static_cast<void>(after_step(0.0F));
  const float per_step = 1.0F / static_cast<float>(steps);
  bool goes_on = true;
#pragma unroll 1
  for (auto step = static_cast<Index>(cursor.done); goes_on && step < steps;) {
    const double dot = segment.work(step, lane, 32);
    __syncwarp();
    cursor.sum += cuda::sum_over_warp(dot);
    cursor.done = ++step;
    goes_on = after_step(per_step * static_cast<float>(steps - step));
  }
}

/// What each warp but the scheduler's does for as long as its block lives.
__device__ __forceinline__ void run_worker(const Job& job, const std::uint64_t l2_policy, WarpControl& control) {
  const unsigned warp = threadIdx.x / 32;
  Cursor cursor;
  for (block_barrier(); control.tile.exists(); block_barrier()) {
    const Tile tile = control.tile;
    if (control.is_new) cursor = job.first_cursor(tile, static_cast<int>(warp));
    work_segment(job, tile, l2_policy, cursor, [&](const float share_left) {
      control.share_left[warp] = share_left;
      control.has_stepped = true;
      return __any_sync(cuda::all_lanes, control.halts) == 0;
    });
    if (threadIdx.x % 32 == 0) control.cursors[warp] = cursor;
    block_barrier();
  }
}

/// The scheduler's end; see tile_scheduler.hpp. It must be the only thread left of its warp.
class WorkerWarps {
 public:
  static constexpr int segments = most_segments;

  __device__ explicit WorkerWarps(WarpControl& control) : control_(control) {}

  __device__ void start(const Tile& tile) {
    control_.tile = tile;
    control_.has_stepped = false;
    for (volatile float& share : control_.share_left) share = 1.0F;
    release(true);
  }

  __device__ bool is_working() const { return share_left() > 0.0F; }

  __device__ void halt() {
    control_.halts = true;
    block_barrier();
  }

  __device__ void go_on() { release(false); }

  __device__ float share_left() const {
    float most = 0.0F;
    for (const volatile float& share : control_.share_left) most = fmaxf(most, share);
    return most;
  }

  __device__ bool has_stepped() const { return control_.has_stepped; }
  __device__ const Cursor* cursors() const { return control_.cursors; }

 private:
  __device__ void release(const bool is_new) {
    control_.is_new = is_new;
    control_.halts = false;
    block_barrier();
  }

  WarpControl& control_;
};

}  // namespace yoke::preempt
