#include "krylov/drivers/cache_plan.hpp"

#include <algorithm>
#include <array>

#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {
namespace {

/// What shared memory leaves is L1, which holds p and the loads in flight. A seventh is one step in the sizes that an
/// H100's L1 can have.
Offset sevenths(const int count, const Offset shared_bytes) { return shared_bytes * count / 7 - block_state_bytes; }

/// q and r may take `room`, and x may join them within `room_with_x`. It gains least, since the product can add to it
/// in passing.
BlockCache with_vectors(const SideLayout& side, const int block, const Offset room, const Offset room_with_x) {
  Offset rows = 0;
  for (int tile = block; tile < side.tiles(); tile += side.shares()) rows += side.rows_of_tile(tile).size();
  const Offset bytes = std::max<Offset>(divide_up<Offset>(rows, 2), 1) * 16;
  BlockCache cache{};
  cache.vectors = 3 * bytes <= room_with_x ? 3 : static_cast<int>(std::clamp<Offset>(room / bytes, 0, 2));
  cache.vector_bytes = cache.vectors > 0 ? static_cast<int>(bytes) : 0;
  std::fill(std::begin(cache.matrix_at), std::end(cache.matrix_at), cache.vectors * cache.vector_bytes);
  return cache;
}

/// Gives each segment of a tile its next slice in turn, until none fits. So all warps gain, and still end together.
void add_records(const SlicePlan& plan, const int tile, const Offset room, BlockCache& cache) {
  const PlacedSlice* const slices = plan.resident.slices.on(Executor::cpu());
  const SlicePlan::Extent* const segment =
      &plan.segments[static_cast<std::size_t>(tile) * plan.rules.segments_per_tile];
  std::array<const PlacedSlice*, most_persistent_warps> next{};
  std::array<Offset, most_persistent_warps> taken{};
  for (int k = 0; k < plan.resident_segments_per_tile; ++k) {
    next[k] = std::partition_point(slices, slices + plan.resident.slices.size(),
                                   [&](const PlacedSlice& one) { return one.at < segment[k].begin; });
  }
  for (Offset left = room - cache.matrix_at[0], before = -1; left > 0 && left != before;) {
    before = left;
    for (int k = 0; k < plan.resident_segments_per_tile; ++k) {
      if (segment[k].begin + taken[k] == segment[k].end || next[k]->slice.bytes() > left) continue;
      taken[k] += next[k]->slice.bytes();
      left -= (next[k]++)->slice.bytes();
    }
  }
  for (int k = 0; k < most_persistent_warps; ++k)
    cache.matrix_at[k + 1] = cache.matrix_at[k] + static_cast<int>(taken[k]);
}

}  // namespace

CachePlan plan_caches(const SideLayout& side, const SlicePlan& slices, const Offset shared_bytes) {
  // Long rows read each entry of p many times, and scattered ones read all over it.
  const Offset room = sevenths(slices.is_scattered ? 3 : side.entries / side.rows > 64 ? 5 : 6, shared_bytes);
  const bool is_short = GpuSliced::has_short_rows(side.rows, side.entries) && !slices.is_scattered;
  const Offset room_for_vectors = is_short ? sevenths(7, shared_bytes) : room;
  // Where short rows are many, x takes room that their records use better.
  const Offset room_with_x = is_short ? room / 2 : room;
  CachePlan plan;
  Offset off_chip = slices.resident.bytes;
  for (int block = 0; block < side.shares(); ++block) {
    BlockCache& cache = plan.blocks.emplace_back(with_vectors(side, block, room_for_vectors, room_with_x));
    add_records(slices, block, room, cache);
    off_chip -= cache.matrix_at[most_persistent_warps] - cache.matrix_at[0];
    plan.use.shared_bytes = std::max(plan.use.shared_bytes, cache.matrix_at[most_persistent_warps]);
  }
  // Records leave L2 first, which keeps p there. Keeping some of them too pays only if that is a good part of them.
  constexpr double kept_bytes = 20e6;
  const double kept = kept_bytes / static_cast<double>(off_chip + 1);
  plan.use.kept_in_l2 = kept > 0.25 ? static_cast<float>(std::min(kept, 1.0)) : 0.0F;
  return plan;
}

CachePlan plan_caches(const SideLayout& side, const CooPlan& strips, const Offset shared_bytes) {
  CachePlan plan;
  for (int block = 0; block < side.shares(); ++block) {
    int slot_bytes = 0;
    for (int tile = block; tile < side.tiles(); tile += side.shares()) {
      for (Index k = strips.first_strip[tile]; k < strips.first_strip[tile + 1]; ++k)
        slot_bytes = std::max(slot_bytes, strips.strips[k].slots.size() * static_cast<int>(sizeof(double)));
    }
    const Offset room = sevenths(4, shared_bytes) - slot_bytes;
    const BlockCache& cache = plan.blocks.emplace_back(with_vectors(side, block, room, room));
    plan.use.shared_bytes = std::max(plan.use.shared_bytes, cache.matrix_at[0] + slot_bytes);
  }
  return plan;
}

StripRules persistent_strip_rules(const Offset shared_bytes) {
  const Offset slots = sevenths(6, shared_bytes) / Offset{sizeof(double)};
  return {32 * persistent_warps(true), static_cast<int>(std::min<Offset>(slots, INT16_MAX))};
}

}  // namespace yoke
