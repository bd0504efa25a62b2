#pragma once

#include <limits>
#include <vector>

#include "kernels/slice_builder.hpp"

namespace yoke {

struct SliceRules {
  SliceStyle style = SliceStyle::warp;
  int strands_per_tile = 1;
  /// The bytes that may stay in GPU memory. The rest stay in pinned host memory, in the last strands of each tile.
  Offset most_resident_bytes = std::numeric_limits<Offset>::max();
  /// The most entries of a lane in one slice, where spreading allows. With 0 it follows from the size of the tile.
  Offset most_per_lane = 0;
};

struct PlacedSlice {
  Slice slice;
  Offset at;  ///< bytes from the start of its store
};

/// Records that lie end to end in one allocation.
struct SliceStore {
  std::vector<PlacedSlice> slices;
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
  std::vector<Extent> strands;  ///< tile after tile
};

/// The strands of a tile get about equal bytes, so that its warps end together without a queue to upset the order of
/// sums.
SlicePlan plan_slices(const SideRows& rows, const SliceRules& rules);

/// Writes `count` slices in parallel, the first of them to `destination`.
void write_slices(const SideRows& rows, SliceStyle style, const PlacedSlice* first, std::size_t count,
                  std::byte* destination);

}  // namespace yoke
