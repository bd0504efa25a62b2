#include "linalg/sliced/gpu_panel.hpp"

#include "backend/cache_hints.hpp"

namespace yoke {
namespace {

using Pair = PanelPair;

constexpr int pairs = PanelRow::columns / 2;

constexpr int lanes_apart = slice_lanes / pairs;

/// A vector lane's way through a slice. It takes one pair of columns in every `lanes_apart`-th of the slice's lanes, so
/// that its neighbours and it read whole rows of p.
template <int RunWidth, class ColumnOffset, class Value>
KOKKOS_INLINE_FUNCTION void walk_panel(const Slice& slice, const std::byte* record, const int own, const Pair* p,
                                       const VectorOperand& values, LookAhead& reader, Pair* lane_sums) {
  constexpr int batch = RunWidth == 1 ? 2 : 1;
  constexpr int terms = batch * RunWidth;
  const auto* offset = reinterpret_cast<const ColumnOffset*>(record + Slice::offsets_at);
  const auto* value = reinterpret_cast<const Value*>(record + slice.values_at()) + own / pairs;
  const std::ptrdiff_t stride = slice.offsets_per_step();
  const Index last = slice.steps - 1;
  LanePlace place[pairs];
  Index column[pairs][batch];
  const auto read_columns = [&](const Index first) {
    YOKE_UNROLL
    for (int j = 0; j < pairs; ++j) {
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) column[j][k] = offset[min_of(first + k, last) * stride + place[j].list];
    }
  };
  YOKE_UNROLL
  for (int j = 0; j < pairs; ++j) {
    const int lane = own / pairs + j * lanes_apart;
    place[j] = place_of_lane(slice, lane, tags_of(record)[lane]);
  }
  if (last >= 0) read_columns(0);
  Pair sum[pairs] = {};
  YOKE_NO_UNROLL
  for (Index step = 0; step <= last; step += batch, value += std::ptrdiff_t{terms} * slice_lanes) {
    reader.approach(value + std::ptrdiff_t{terms} * slice_lanes);
    double entry[pairs][terms];
    Pair factor[pairs][terms];
    YOKE_UNROLL
    for (int j = 0; j < pairs; ++j) {
      YOKE_UNROLL
      for (int k = 0; k < terms; ++k) {
        const bool counts = k < RunWidth || step < last;
        entry[j][k] = counts ? values.decode(reader.read(value + (k * slice_lanes + j * lanes_apart))) : 0.0;
        const Pair* const run = p + (std::ptrdiff_t{place[j].anchor + column[j][k / RunWidth]} * pairs + own % pairs);
        factor[j][k] = run[std::ptrdiff_t{k % RunWidth} * pairs];
      }
    }
    read_columns(step + batch);  // They arrive with this step's factors.
    YOKE_UNROLL
    for (int j = 0; j < pairs; ++j) {
      YOKE_UNROLL
      for (int k = 0; k < terms; ++k) sum[j].add(entry[j][k], factor[j][k]);
    }
  }
  YOKE_UNROLL
  for (int j = 0; j < pairs; ++j) lane_sums[own + j * slice_lanes] = sum[j];
}

/// A thread takes a segment.
template <class Value>
struct SlicedPanelProduct {
  static constexpr int scratch_rows_per_thread = slice_lanes + lanes_apart;

  const WarpSegment* segments;
  int count;
  const double* dictionary;
  const Pair* p;
  RowUpdate update;
  PanelRow* dots;

  template <class ColumnOffset>
  KOKKOS_INLINE_FUNCTION void walk(const Slice& slice, const std::byte* record, const int own, LookAhead& reader,
                                   Pair* lane_sums) const {
    const VectorOperand values{nullptr, dictionary};
    if (slice.run_width == 1)
      return walk_panel<1, ColumnOffset, Value>(slice, record, own, p, values, reader, lane_sums);
    if (slice.run_width == 2)
      return walk_panel<2, ColumnOffset, Value>(slice, record, own, p, values, reader, lane_sums);
    walk_panel<3, ColumnOffset, Value>(slice, record, own, p, values, reader, lane_sums);
  }

  KOKKOS_INLINE_FUNCTION void multiply(const Team& team, const std::byte* record, const Slice& slice, LookAhead& reader,
                                       Pair* lane_sums, Pair* dot) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int own) {
      slice.has_long_offsets ? walk<std::int32_t>(slice, record, own, reader, lane_sums)
                             : walk<std::int16_t>(slice, record, own, reader, lane_sums);
    });
    lane_barrier(team);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int own) {
      const std::ptrdiff_t first = std::ptrdiff_t{slice.first_row} * pairs;
      Pair part = dot[own];
      for (int item = own; item < static_cast<int>(slice.rows) * pairs; item += slice_lanes) {
        const Pair factor = dots != nullptr ? p[first + item] : Pair{};
        Pair sum{};
        for (int k = item; k < slice_lanes * pairs; k += slice.row_slots() * pairs) sum.add(1.0, lane_sums[k]);
        store_in_panel(update, slice.first_row + item / pairs, item % pairs, sum);
        part.add(1.0, {{factor.at[0] * sum.at[0], factor.at[1] * sum.at[1]}});
      }
      dot[own] = part;
    });
    lane_barrier(team);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::ptrdiff_t threads = team.team_size();
    const std::ptrdiff_t thread = team.team_rank();
    PanelRow* const scratch = panel_scratch(team, scratch_rows_per_thread * team.team_size());
    auto* const dot = reinterpret_cast<Pair*>(scratch + thread * lanes_apart);
    auto* const lane_sums = reinterpret_cast<Pair*>(scratch + threads * lanes_apart + thread * slice_lanes);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int own) { dot[own] = {}; });
    const Share share = share_of(team, count);
    for (int number = share.first; number < count; number += share.stride) {
      const WarpSegment segment = segments[number];
      LookAhead reader{segment.begin, nullptr};
      Kokkos::single(Kokkos::PerThread(team), [&] { reader.end = segment.end; });
      Slice next = segment.begin < segment.end ? slice_at(segment.begin) : Slice{};
      for (const std::byte* record = segment.begin; record < segment.end;) {
        const Slice slice = next;
        const std::byte* after = record + slice.bytes();
        next = slice_at(after < segment.end ? after : record);
        multiply(team, record, slice, reader, lane_sums, dot);
        record = after;
      }
    }
    if (dots != nullptr) add_up_panel_rows(team, scratch, team.team_size() * lanes_apart, dots[team.league_rank()]);
  }
};

template <class Value>
int launch_panel_product(const Executor& gpu, const GpuSliced& a, const PanelRow* p, const RowUpdate& update,
                         PanelRow* dots) {
  const auto count = static_cast<int>(a.plan().segments.size());
  constexpr int threads = GpuSliced::segments_per_team;
  const TeamShape shape{teams_for(count, threads, 32), slice_lanes,
                        sizeof(PanelRow) * (SlicedPanelProduct<Value>::scratch_rows_per_thread * threads + 1)};
  launch_teams<2>(
      gpu.queue(), "yoke::linalg::multiply_panel", shape,
      SlicedPanelProduct<Value>{a.segments(), count, a.dictionary(), reinterpret_cast<const Pair*>(p), update, dots});
  return shape.teams;
}

}  // namespace

int multiply_panel(const Executor& gpu, const GpuSliced& a, const PanelRow* p, const RowUpdate& update,
                   PanelRow* dots) {
  return a.dictionary() != nullptr ? launch_panel_product<std::uint8_t>(gpu, a, p, update, dots)
                                   : launch_panel_product<double>(gpu, a, p, update, dots);
}

PanelMap GpuSliced::panel_map() const {
  if (long_rows().rows > 0 || streamed_bytes() > 0) return nullptr;
  return [this](const PanelRow* x, const RowUpdate& update) { multiply_panel(gpu_, *this, x, update, nullptr); };
}

}  // namespace yoke
