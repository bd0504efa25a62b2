#pragma once

// One GPU kernel that runs many iterations. Each block keeps the same tiles throughout, so x, r, q and part of A stay
// in its shared memory, and a phase ends at a barrier inside the kernel instead of at a launch.

#include <cstdint>

#include "backend/gpu_queue.hpp"
#include "backend/mailbox.hpp"
#include "krylov/recurrence.hpp"
#include "krylov/vector_updates.hpp"
#include "linalg/sliced/long_rows_view.hpp"
#include "linalg/sliced/slice.hpp"

namespace yoke {

struct PersistentWork {
  Vectors vectors;
  BlockDiagonal inverse;
  const WarpSegment* segments;
  const double* dictionary;
  LongRowsView long_rows;
  const Index* tile_start;
  const Index* tile_item_start;  ///< among the items of update_residual()
  GridShape grid;                ///< block b works on the tiles b and, if there is one, b + grid.blocks
  int tiles;
  int first_boundary_tile;
  int resident_segments_per_tile;
  Index most_rows_in_a_block;
  Offset most_bytes_in_a_tile;
  Offset mean_row_length;
  bool is_scattered;
  bool has_runs;  ///< always, with a preconditioner or long rows
  CgState* state;

  YOKE_PORTABLE VectorOperand p() const { return {vectors.p, dictionary}; }
};

/// One for each warp of a block. They are few enough that each thread has the registers for its loads in flight.
constexpr int persistent_segments_per_tile(const bool has_runs) { return has_runs ? 16 : 24; }

/// Queues up to `iterations` iterations, whose messages are numbered from `first_sequence`.
void launch_persistent(GpuQueue& queue, const PersistentWork& work, int iterations, std::uint32_t first_sequence);

}  // namespace yoke
