#include "linalg/sliced/plan.hpp"

#include <algorithm>

#include "backend/parallel.hpp"
#include "linalg/sliced/dictionary.hpp"
#include "linalg/sliced/long_rows.hpp"

namespace yoke {
namespace {

/// Rows of one tile that one thread cuts into slices. Where a slice ends depends on where the last one did.
struct Stretch {
  Range rows;
  Offset most_per_lane;
};

Offset even_lane_length(const Offset entries, const int segments) {
  // With a few slices to a segment the segments come out even. One batch of loads is the least that is worth a slice.
  const Offset fair_share = entries / (Offset{slice_lanes} * segments);
  return segments == 1 ? entries : std::max<Offset>(fair_share / 2, fair_share > 6 ? 12 : 6);
}

std::vector<Stretch> stretches_of(const SideLayout& side, const SliceRules& rules) {
  constexpr Index most_rows = 64 * slice_lanes;
  std::vector<Stretch> stretches;
  for (int tile = 0; tile < side.tiles(); ++tile) {
    const Offset entries = side.tile_entry_start[tile + 1] - side.tile_entry_start[tile];
    const Offset most =
        rules.most_per_lane > 0 ? rules.most_per_lane : even_lane_length(entries, rules.segments_per_tile);
    const auto add = [&](Range rest, const Offset most_per_lane) {
      for (; !rest.empty(); rest.begin += most_rows)
        stretches.push_back({{rest.begin, rest.begin + std::min(rest.size(), most_rows)}, most_per_lane});
    };
    // Where a segment gets only a few slices, the last are half the size, and fill the gaps that the others leave.
    const Range rows = side.rows_of_tile(tile);
    const Index round = slice_lanes * rules.segments_per_tile;
    const Offset halved = std::min(most, entries / std::max(rows.size(), 1)) / 2;
    const bool evens_out = rules.most_per_lane == 0 && rules.segments_per_tile > 1 && rows.size() <= 4 * round;
    const Index middle =
        rows.begin + (evens_out && halved >= 24 ? rows.size() * 3 / 4 / slice_lanes * slice_lanes : rows.size());
    add({rows.begin, middle}, most);
    add({middle, rows.end}, std::max<Offset>(halved, 32));
  }
  return stretches;
}

/// A side's slices, in the order of their rows.
Buffer<Slice> cut_slices(const Executor& on, const SliceBuilder& builder, const std::vector<Stretch>& listed) {
  const View<Stretch> stretches = on.mirror("yoke::linalg::stretches", listed);
  const auto spread_at = on.allocate<std::uint8_t>("yoke::linalg::spread_at", builder.side.rows);
  const auto first_slice = on.allocate<Index>("yoke::linalg::first_slice", listed.size() + 1);
  parallel_for_uneven(
      on, "yoke::linalg::cut_slices", listed.size(), KOKKOS_LAMBDA(const std::size_t k) {
        Index count = 0;
        for (Range rest = stretches(k).rows; !rest.empty();
             rest.begin += slice_lanes >> spread_at(rest.begin), ++count) {
          spread_at(rest.begin) = static_cast<std::uint8_t>(builder.choose_spread(rest, stretches(k).most_per_lane));
        }
        first_slice(k) = count;
      });
  const auto slices =
      on.allocate<Slice>("yoke::linalg::slices", prefix_sum(on, "yoke::linalg::count_slices", first_slice));
  parallel_for(
      on, "yoke::linalg::list_slices", listed.size(), KOKKOS_LAMBDA(const std::size_t k) {
        Range rest = stretches(k).rows;
        for (Index number = first_slice(k); number < first_slice(k + 1); rest.begin += slices(number++).rows) {
          Slice slice{};
          slice.first_row = rest.begin;
          slice.spread_log2 = spread_at(rest.begin);
          slice.rows = static_cast<std::uint8_t>(min_of(rest.size(), slice.row_slots()));
          slices(number) = slice;
        }
      });
  parallel_for_uneven(
      on, "yoke::linalg::describe_slices", slices.size(),
      KOKKOS_LAMBDA(const std::size_t k) { slices(k) = builder.describe(slices(k)); });
  return on.to_host(slices);
}

struct Bytes {
  Offset all = 0;
  Offset scattered = 0;

  void operator+=(const Bytes& other) { *this = {all + other.all, scattered + other.scattered}; }
};

/// What a segment holds, or has been given so far.
struct Load {
  Offset bytes = 0;
  Index slices = 0;

  Offset cost() const { return bytes + Offset{1024} * slices; }  // Starting a slice takes as long as reading that.
};

/// Hands a tile's slices out as a queue would. They keep their order, so that its warps read neighbouring parts of p.
/// What exceeds `resident_share` of their bytes goes to the last `streaming` segments, evenly along the tile.
void assign_segments(const Slice* slices, const Index count, const int segments, const int streaming,
                     const double resident_share, Load* loads, std::uint8_t* segment_of) {
  double allowance = 0.0;
  for (Index k = 0; k < count; ++k) {
    const auto bytes = static_cast<double>(slices[k].bytes());
    allowance += resident_share * bytes;
    const bool fits = streaming == 0 || bytes <= allowance;
    if (fits) allowance -= bytes;
    Load* const middle = loads + segments - streaming;
    Load* idlest = std::min_element(fits ? loads : middle, fits ? middle : loads + segments,
                                    [](const Load& one, const Load& other) { return one.cost() < other.cost(); });
    *idlest = {idlest->bytes + slices[k].bytes(), idlest->slices + 1};
    segment_of[k] = static_cast<std::uint8_t>(idlest - loads);
  }
}

}  // namespace

SlicePlan plan_slices(const OrderedMatrix& a, const Processor side, const SliceRules& rules) {
  const SideLayout& layout = a.layout[side];
  const SliceBuilder builder{a.pattern(side).without_long_rows(layout), rules.style};
  const Buffer<Slice> slices = cut_slices(a.builder(side), builder, stretches_of(layout, rules));
  const auto first_of = [&](const int tile) {
    return first_where(0, static_cast<Index>(slices.size()),
                       [&](const Index k) { return slices[k].first_row >= layout.tile_start[tile]; });
  };
  const std::size_t per_tile = rules.segments_per_tile;
  SlicePlan plan{rules, {}, {}, std::vector<SlicePlan::Extent>(per_tile * layout.tiles())};
  plan.table_bytes = static_cast<Offset>(sizeof(WarpSegment) * plan.segments.size() +
                                         (rules.may_code_values ? Dictionary::gpu_bytes : 0)) +
                     LongRows::table_bytes(layout);
  plan.long_row_bytes = LongRows::entry_bytes(layout);
  plan.streams_long_rows = plan.gpu_bytes() > rules.most_gpu_bytes;

  const auto sizes =
      cpu_reduce<Bytes>("yoke::linalg::size_slices", slices.size(), [&](const std::size_t k, Bytes& bytes) {
        const bool is_scattered = slices[k].has_long_offsets && 2 * slices[k].lists > slices[k].rows;
        bytes += {slices[k].bytes(), is_scattered ? slices[k].bytes() : 0};
      });
  const Offset total = sizes.all;
  plan.is_scattered = 2 * sizes.scattered > total;
  // A few warps of each block keep the link full while the others work from GPU memory.
  const Offset room = std::max<Offset>(0, rules.most_gpu_bytes - plan.gpu_bytes());
  const int streaming = total > room ? std::max(1, rules.segments_per_tile / 8) : 0;
  plan.resident_segments_per_tile = rules.segments_per_tile - streaming;
  std::vector<Load> loads(plan.segments.size());
  Buffer<std::uint8_t> segment_of(slices.size());
  for_each_task("yoke::linalg::assign_segments", layout.tiles(), [&](const int tile) {
    assign_segments(slices.data() + first_of(tile), first_of(tile + 1) - first_of(tile), rules.segments_per_tile,
                    streaming, static_cast<double>(room) / static_cast<double>(total + 1), &loads[per_tile * tile],
                    segment_of.data() + first_of(tile));
  });

  // From here on, `loads` has what stands before a segment's next slice in its store.
  Load stored[2];
  for (std::size_t segment = 0; segment < loads.size(); ++segment) {
    const bool streamed = segment % per_tile >= per_tile - streaming;
    const Load before = stored[streamed];
    stored[streamed] = {before.bytes + loads[segment].bytes, before.slices + loads[segment].slices};
    plan.segments[segment] = {streamed, before.bytes, stored[streamed].bytes};
    loads[segment] = before;
  }
  const Executor host = Executor::cpu();
  const View<PlacedSlice> placed[] = {host.allocate<PlacedSlice>("yoke::linalg::placed_slices", stored[0].slices),
                                      host.allocate<PlacedSlice>("yoke::linalg::placed_slices", stored[1].slices)};
  for_each_task("yoke::linalg::place_slices", layout.tiles(), [&](const int tile) {
    for (Index k = first_of(tile), end = first_of(tile + 1); k < end; ++k) {
      const std::size_t segment = per_tile * tile + segment_of[k];
      Load& before = loads[segment];
      placed[plan.segments[segment].streamed](before.slices++) = {slices[k], before.bytes};
      before.bytes += slices[k].bytes();
    }
  });
  plan.resident = {{host, placed[0]}, stored[0].bytes};
  plan.streamed = {{host, placed[1]}, stored[1].bytes};
  return plan;
}

SlicePlan SlicePlan::coded() const {
  SlicePlan plan = *this;
  const Executor host = Executor::cpu();
  for (const bool is_streamed : {false, true}) {
    SliceStore& store = is_streamed ? plan.streamed : plan.resident;
    const PlacedSlice* const full = store.slices.on(host);
    const auto placed = host.allocate<PlacedSlice>("yoke::linalg::placed_slices", store.slices.size());
    std::size_t next = 0;
    store.bytes = 0;
    for (Extent& segment : plan.segments) {
      if (segment.streamed != is_streamed) continue;
      segment.begin = store.bytes;
      for (; next < placed.size() && full[next].at < segment.end; ++next) {
        Slice slice = full[next].slice;
        slice.is_coded = true;
        slice.measure(Slice::sector_bytes);
        placed(next) = {slice, store.bytes};
        store.bytes += slice.bytes();
      }
      segment.end = store.bytes;
    }
    store.slices = {host, placed};
  }
  return plan;
}

}  // namespace yoke
