#include "linalg/sliced/gpu_panel.hpp"

#include "backend/cache_hints.hpp"

namespace yoke {
namespace {

/// Two columns of a panel's row: the most that one load brings.
struct alignas(16) Pair {
  double first;
  double second;

  KOKKOS_INLINE_FUNCTION void operator+=(const Pair& other) { *this = {first + other.first, second + other.second}; }
  KOKKOS_INLINE_FUNCTION friend Pair operator*(const double factor, const Pair& pair) {
    return {factor * pair.first, factor * pair.second};
  }
};

constexpr int pairs = PanelRow::columns / 2;

struct PairOperand {
  using Entry = Pair;

  const Pair* x;  ///< in the panel's first row
  const double* dictionary;

  KOKKOS_INLINE_FUNCTION Pair at(const Index column, const int further) const {
    return (x + std::ptrdiff_t{column} * pairs)[std::ptrdiff_t{further} * pairs];
  }
};

/// A thread takes a segment. Neighbouring vector lanes take the pairs of one lane of a slice, so that together they
/// read whole rows of p. A slice therefore needs a pass for each pair.
struct SlicedPanelProduct {
  static constexpr int lanes_per_pass = slice_lanes / pairs;
  static constexpr int scratch_rows_per_thread = slice_lanes + lanes_per_pass;

  const WarpSegment* segments;
  int count;
  const double* dictionary;
  const Pair* p;
  Pair* q;
  PanelRow* dots;

  KOKKOS_INLINE_FUNCTION void multiply(const Team& team, const std::byte* record, const Slice& slice, LookAhead& reader,
                                       Pair* lane_sums, Pair* dot) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int own) {
      const PairOperand operand{p + own % pairs, dictionary};
      YOKE_NO_UNROLL
      for (int item = own; item < slice_lanes * pairs; item += slice_lanes)
        lane_sums[item] = multiply_lane(slice, record, item / pairs, tags_of(record)[item / pairs], operand, reader);
    });
    lane_barrier(team);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int own) {
      const std::ptrdiff_t first = std::ptrdiff_t{slice.first_row} * pairs;
      Pair part = dot[own];
      for (int item = own; item < static_cast<int>(slice.rows) * pairs; item += slice_lanes) {
        const Pair factor = p[first + item];
        Pair sum{};
        for (int k = item; k < slice_lanes * pairs; k += slice.row_slots() * pairs) sum += lane_sums[k];
        q[first + item] = sum;
        part += {factor.first * sum.first, factor.second * sum.second};
      }
      dot[own] = part;
    });
    lane_barrier(team);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::ptrdiff_t threads = team.team_size();
    const std::ptrdiff_t thread = team.team_rank();
    PanelRow* const scratch = panel_scratch(team, scratch_rows_per_thread * team.team_size());
    auto* const dot = reinterpret_cast<Pair*>(scratch + thread * lanes_per_pass);
    auto* const lane_sums = reinterpret_cast<Pair*>(scratch + threads * lanes_per_pass + thread * slice_lanes);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int own) { dot[own] = {}; });
    const Share share = share_of(team, count);
    for (int number = share.first; number < count; number += share.stride) {
      const WarpSegment segment = segments[number];
      LookAhead reader{segment.begin, nullptr};
      Kokkos::single(Kokkos::PerThread(team), [&] { reader.end = segment.end; });
      for (const std::byte* record = segment.begin; record < segment.end;) {
        const Slice slice = slice_at(record);
        multiply(team, record, slice, reader, lane_sums, dot);
        record += slice.bytes();
      }
    }
    add_up_panel_rows(team, scratch, team.team_size() * lanes_per_pass, dots[team.league_rank()]);
  }
};

}  // namespace

int multiply_panel(const Executor& gpu, const GpuSliced& a, const PanelRow* p, PanelRow* q, PanelRow* dots) {
  const auto count = static_cast<int>(a.plan().segments.size());
  constexpr int threads = GpuSliced::segments_per_team;
  const TeamShape shape{teams_for(count, threads, 32), slice_lanes,
                        sizeof(PanelRow) * (SlicedPanelProduct::scratch_rows_per_thread * threads + 1)};
  launch_teams<2>(gpu.queue(), "yoke::linalg::multiply_panel", shape,
                  SlicedPanelProduct{a.segments(), count, a.dictionary(), reinterpret_cast<const Pair*>(p),
                                     reinterpret_cast<Pair*>(q), dots});
  return shape.teams;
}

}  // namespace yoke
