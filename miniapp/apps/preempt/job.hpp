#pragma once

// A CG solve as tiles of work. Any block may take any tile, stop between two steps, and leave the rest to another.
// The tiles, their segments and their steps fix the order of every sum, so none of that changes a bit.

#include "apps/preempt/atomics.hpp"
#include "apps/preempt/policy.hpp"
#include "krylov/recurrence.hpp"
#include "krylov/vector_updates.hpp"
#include "linalg/sliced/slice.hpp"

namespace yoke::preempt {

/// The two sums over the tiles are phases too, of one tile, so that they can give way like any other.
enum class Phase { multiply, add_curvature, update_residual, add_residual, update_direction, finished };

inline constexpr int phases = static_cast<int>(Phase::finished);

/// Whether a step overwrites what it reads.
YOKE_PORTABLE bool works_in_place(const Phase phase) {
  return phase == Phase::update_residual || phase == Phase::update_direction;
}

/// A segment is one warp's part of a tile. Its step is a slice of A, or this many entries of the vectors.
/// Twice as many make a solve 5% quicker, but orders and fences then queue behind its loads for up to 10 us more.
inline constexpr Index items_per_step = 64;
inline constexpr int most_segments = 16;

/// All that there is to save of a segment.
struct alignas(16) Cursor {
  double sum = 0.0;
  Offset done = 0;  ///< bytes of slices, or steps
};

struct Tile {
  Phase phase = Phase::finished;
  int number = -1;
  bool is_saved = false;  ///< it goes on from its cursors in Job::saved

  YOKE_PORTABLE bool exists() const { return number >= 0; }
};

struct PhasePlan {
  int tiles = 1;
  Index items = 0;
  Index items_per_tile = 0;  ///< not for the product, whose segments say where they lie
  Nanoseconds tile_time = 0;
  Phase next = Phase::finished;  ///< in the same iteration
};

struct JobState {
  PaddedWord tickets;  ///< see TileQueue
  PaddedWord parked_tiles;
  PaddedWord parked_first;
  PaddedWord parked_end;
  Recurrence cg;
  Word finished_at;
  Word timed_tiles[phases];
  Word timed_nanoseconds[phases];
};

/// The pointers are the GPU's.
struct Job {
  int segments = 0;  ///< of each tile
  PhasePlan plans[phases];
  Phase first = Phase::finished;        ///< of an iteration
  const WarpSegment* slices = nullptr;  ///< tile after tile
  Vectors vectors{};
  double* partial = nullptr;  ///< of each tile of the last phase that has many
  Cursor* saved = nullptr;    ///< for each segment of each tile
  Word* parked = nullptr;
  Word parked_mask = 0;  ///< the ring's size is a power of two
  JobState* state = nullptr;
  Word* iterations_done = nullptr;  ///< in host memory
  bool is_timed = false;            ///< tiles and switches add up their times

  YOKE_PORTABLE const PhasePlan& plan(const Phase phase) const { return plans[static_cast<int>(phase)]; }
  YOKE_PORTABLE Offset place_of(const Tile& tile, const int segment) const {
    return Offset{tile.number} * segments + segment;
  }
  YOKE_PORTABLE Cursor first_cursor(const Tile& tile, const int segment) const {
    return tile.is_saved ? saved[place_of(tile, segment)] : Cursor{};
  }
};

/// A segment of any phase but the product. The segments of a tile take its steps in turn.
class VectorSegment {
 public:
  YOKE_PORTABLE VectorSegment(const Job& job, const Tile& tile, const int segment)
      : job_(job),
        phase_(tile.phase),
        alpha_(job.state->cg.alpha),
        beta_(job.state->cg.beta),
        stride_(job.segments * items_per_step) {
    const PhasePlan& plan = job.plan(phase_);
    const Index begin = tile.number * plan.items_per_tile;
    first_ = begin + segment * items_per_step;
    end_ = plan.items - begin < plan.items_per_tile ? plan.items : begin + plan.items_per_tile;
  }

  YOKE_PORTABLE Index steps() const { return (end_ - first_ + stride_ - 1) / stride_; }

  /// Does one lane's part of a step.
  YOKE_PORTABLE double work(const Index step, const int lane, const int lanes) const {
    const Index first = first_ + step * stride_;
    const Share share{first + lane, end_ - first < items_per_step ? end_ : first + items_per_step, lanes};
    if (phase_ == Phase::update_residual) return update_residual(job_.vectors, BlockDiagonal{}, alpha_, share).dot;
    if (phase_ == Phase::update_direction) {
      update_direction(job_.vectors, /*z_is_in_q=*/false, alpha_, beta_, share);
      return 0.0;
    }
    double sum = 0.0;
    for (Index i = share.first; i < share.end; i += lanes) sum += job_.partial[i];
    return sum;
  }

 private:
  const Job& job_;
  Phase phase_;
  double alpha_;
  double beta_;
  Index stride_;
  Index first_;
  Index end_;
};

/// Stores the sum of a tile whose segments have all ended. One thread calls it, once.
YOKE_ON_DEVICE void commit(const Job& job, const Tile& tile, const Cursor* cursors) {
  double sum = 0.0;
  for (int segment = 0; segment < job.segments; ++segment) sum += cursors[segment].sum;
  Recurrence& cg = job.state->cg;
  if (tile.phase == Phase::add_curvature) {
    cg.choose_step(sum);
  } else if (tile.phase == Phase::add_residual) {
    cg.choose_direction({sum, sum}, nullptr);
  } else {
    job.partial[tile.number] = sum;
  }
}

}  // namespace yoke::preempt
