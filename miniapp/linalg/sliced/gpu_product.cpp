#include "backend/cache_hints.hpp"
#include "backend/teams.hpp"
#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {
namespace {

static_assert(GpuSliced::segments_per_team * slice_lanes == threads_per_team);

struct SegmentList {
  const WarpSegment* first;
  int count;
  int per_tile;
  int resident_per_tile;
};

/// A thread takes a segment, and its vector lanes are the lanes of each slice.
template <Coding Expected, bool HasRuns, class Update>
struct SlicedProduct {
  SegmentList segments;
  VectorOperand x;
  Update update;

  /// Adds to each vector lane's own `dot`.
  KOKKOS_INLINE_FUNCTION void multiply(const Team& team, const std::byte* record, const Slice& slice, LookAhead& reader,
                                       double* lane_sums, double& dot) const {
    const int rows = slice.rows;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_lanes), [&](const int lane) {
      const auto operands = update.load(slice.first_row + (lane < rows ? lane : 0));
      const double sum = multiply_lane<Expected, HasRuns>(slice, record, lane, tags_of(record)[lane], x, reader);
      if (slice.spread_log2 > 0) lane_sums[lane] = sum;
      if (slice.spread_log2 == 0 && lane < rows) dot += update.store(slice.first_row + lane, operands, sum);
    });
    if (slice.spread_log2 == 0) return;
    // Kokkos has no sum over some of the lanes, so they meet in scratch memory.
    lane_barrier(team);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, rows), [&](const int row) {
      double sum = 0.0;
      for (int lane = row; lane < slice_lanes; lane += slice.row_slots()) sum += lane_sums[lane];
      dot += update.store(slice.first_row + row, update.load(slice.first_row + row), sum);
    });
    lane_barrier(team);
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Team& team) const {
    auto* scratch = static_cast<double*>(team.team_shmem().get_shmem(sizeof(double) * threads_per_team));
    double dot = 0.0;
    const Share share = share_of(team, segments.count);
    for (int number = share.first; number < share.end; number += share.stride) {
      const WarpSegment segment = segments.first[number];
      if (segment.begin == segment.end) continue;
      LookAhead reader{segment.begin, nullptr};
      Kokkos::single(Kokkos::PerThread(team), [&] {
        if (number % segments.per_tile < segments.resident_per_tile) reader.end = segment.end;
        reader.approach(segment.begin);
      });
      Slice next = slice_at(segment.begin);
      for (const std::byte* record = segment.begin; record < segment.end;) {
        const Slice slice = next;
        const std::byte* after = record + slice.bytes();
        next = slice_at(after < segment.end ? after : record);
        multiply(team, record, slice, reader, scratch + std::ptrdiff_t{slice_lanes} * team.team_rank(), dot);
        record = after;
      }
    }
    return sum_over_lanes(team, slice_lanes, dot);
  }
};

template <Coding Expected, bool HasRuns, class Update>
void launch_kernel(GpuQueue& queue, const SegmentList segments, const VectorOperand x, const Update& update,
                   PartialSums* sums) {
  // The leanest kernel leaves room for a team more.
  constexpr int resident =
      GpuSliced::resident_teams(!HasRuns) + (Expected == Coding::codes && std::is_same_v<Update, PlainUpdate> ? 1 : 0);
  const TeamShape shape{teams_for(segments.count, GpuSliced::segments_per_team, resident), slice_lanes,
                        sizeof(double) * (threads_per_team + 2)};
  sum_over_teams<resident>(queue, "yoke::linalg::multiply_sliced", shape, sums,
                           SlicedProduct<Expected, HasRuns, Update>{segments, x, update});
}

template <bool HasRuns, class Update>
void launch_product(GpuQueue& queue, const SegmentList segments, const VectorOperand x, const Update& update,
                    PartialSums* sums) {
  x.dictionary != nullptr ? launch_kernel<Coding::codes, HasRuns>(queue, segments, x, update, sums)
                          : launch_kernel<Coding::none, HasRuns>(queue, segments, x, update, sums);
}

}  // namespace

void GpuSliced::multiply(const Part part, const double* x, const RowUpdate& update, PartialSums* sums) {
  const Range tiles = layout_.tiles_of(part);
  const int per_tile = plan().rules.segments_per_tile;
  const SegmentList list{segments() + std::ptrdiff_t{tiles.begin} * per_tile, tiles.size() * per_tile, per_tile,
                         plan().resident_segments_per_tile};
  const VectorOperand operand{x, dictionary()};
  if (plan().has_runs()) {
    launch_product<true>(gpu_.queue(), list, operand, update, sums);
  } else if (update.is_plain(x)) {
    launch_product<false>(gpu_.queue(), list, operand, PlainUpdate{x, update.y}, sums);
  } else {
    launch_product<false>(gpu_.queue(), list, operand, update, sums);
  }
  if (part == layout_.last_part()) long_rows_.multiply(x, update, sums);
}

}  // namespace yoke
