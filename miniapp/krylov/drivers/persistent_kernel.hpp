#pragma once

// One GPU kernel that runs many iterations. Each block keeps the same tiles throughout, so x, r, q and part of A stay
// in its shared memory, and a phase ends at a barrier inside the kernel instead of at a launch.

#include <cstdint>

#include "backend/gpu_queue.hpp"
#include "backend/mailbox.hpp"
#include "krylov/recurrence.hpp"
#include "krylov/vector_updates.hpp"
#include "linalg/coo/strip.hpp"
#include "linalg/sliced/long_rows_view.hpp"
#include "linalg/sliced/slice.hpp"

namespace yoke {

/// Those of a block, each with a segment of every tile. They are few enough that each thread has the registers for its
/// loads in flight.
constexpr int persistent_warps(const bool has_runs) { return has_runs ? 16 : 24; }
inline constexpr int most_persistent_warps = persistent_warps(false);

/// The shared memory that a block needs for itself.
inline constexpr int block_state_bytes = 6400;

/// How a block spends the rest.
struct BlockCache {
  int vectors;  ///< how many of q, r and x live there
  int vector_bytes;
  /// Where the front of each warp's first segment lies, and then the end. Strips have their slots at the first place.
  int matrix_at[most_persistent_warps + 1];
};

struct CacheUse {
  int shared_bytes = 0;     ///< of the block that takes most
  float kept_in_l2 = 0.0F;  ///< the share of the records that do not leave it first
};

struct PersistentWork {
  Vectors vectors;
  BlockDiagonal inverse;
  const WarpSegment* segments;  ///< null in the coo format
  const double* dictionary;
  CooView coo;
  LongRowsView long_rows;
  const Index* tile_start;
  const Index* tile_item_start;  ///< among the items of update_residual()
  GridShape grid;                ///< block b works on the tiles b and, if there is one, b + grid.blocks
  int tiles;
  int first_boundary_tile;
  int resident_segments_per_tile;
  bool has_runs;  ///< always, with a preconditioner or long rows
  const BlockCache* block_caches;
  CacheUse caches;
  CgState* state;

  YOKE_PORTABLE VectorOperand p() const { return {vectors.p, dictionary}; }
};

/// Queues up to `iterations` iterations, whose messages are numbered from `first_sequence`.
void launch_persistent(GpuQueue& queue, const PersistentWork& work, int iterations, std::uint32_t first_sequence);

}  // namespace yoke
