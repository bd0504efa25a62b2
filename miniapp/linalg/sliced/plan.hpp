#pragma once

#include <limits>
#include <vector>

#include "distribution/layout.hpp"
#include "linalg/sliced/records.hpp"

namespace yoke {

struct SliceRules {
  SliceStyle style = SliceStyle::warp;
  int segments_per_tile = 1;
  /// What SlicePlan::gpu_bytes() may come to. Further records stay in pinned host memory, in each tile's last segments.
  Offset most_gpu_bytes = std::numeric_limits<Offset>::max();
  /// The most entries of a lane in one slice, where spreading allows. With 0 it follows from the size of the tile.
  Offset most_per_lane = 0;
  bool may_code_values = false;
};

struct PlacedSlice {
  Slice slice;
  Offset at;  ///< bytes from the start of its store
};

/// Records that lie end to end in one allocation.
struct SliceStore {
  Mirrored<PlacedSlice> slices;
  Offset bytes = 0;
};

/// Where each record of a side will lie. It is made before any is written, so that they can be written in pieces
/// straight to where they belong.
struct SlicePlan {
  struct Extent {
    bool streamed;
    Offset begin;
    Offset end;
  };

  SliceRules rules;
  SliceStore resident;
  SliceStore streamed;
  std::vector<Extent> segments;  ///< tile after tile
  int resident_segments_per_tile = 0;
  bool is_scattered = false;  ///< most entries lie far from the diagonal, in rows that share no offsets
  Offset table_bytes = 0;     ///< of the segments, the dictionary and the long rows' pieces
  Offset long_row_bytes = 0;
  bool streams_long_rows = false;

  bool has_runs() const { return rules.style == SliceStyle::warp; }
  Offset gpu_bytes() const { return resident.bytes + table_bytes + (streams_long_rows ? 0 : long_row_bytes); }
  Offset streamed_bytes() const { return streamed.bytes + (streams_long_rows ? long_row_bytes : 0); }

  /// The same slices in the same segments, and so the same sums, with a code for each value.
  SlicePlan coded() const;
};

/// The segments of a tile get about equal bytes, so that its warps end together without a queue to upset the order of
/// sums.
SlicePlan plan_slices(const OrderedMatrix& a, Processor side, const SliceRules& rules);

}  // namespace yoke
