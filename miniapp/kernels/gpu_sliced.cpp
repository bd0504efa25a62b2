#include <utility>

#include "kernels/gpu_product.hpp"
#include "kernels/gpu_teams.hpp"

namespace yoke {
namespace {

constexpr int strands_per_team = threads_per_team / slice_lanes;

/// A thread takes a strand, and its 32 vector lanes are the lanes of each slice.
struct SlicedStrands {
  const Strand* strands;
  int count;
  const double* p;
  double* q;

  KOKKOS_INLINE_FUNCTION double multiply(const Team& team, const std::byte* record, const Slice& slice,
                                         double* lane_sums) const {
    double dot = 0.0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, slice_lanes),
        [&](const int lane, double& part) {
          const int slot = lane & (slice.row_slots() - 1);
          const double own = slot < static_cast<int>(slice.rows) ? p[slice.first_row + slot] : 0.0;
          PlainReader reader;
          const double sum = multiply_lane(slice, record, lane, tags_of(record)[lane], p, reader);
          part += own * sum;
          if (slice.spread_log2 == 0 && lane < static_cast<int>(slice.rows)) q[slice.first_row + lane] = sum;
          if (slice.spread_log2 > 0) lane_sums[lane] = sum;
        },
        dot);
    if (slice.spread_log2 == 0) return dot;

    // Kokkos has no sum over some of the lanes, so they meet in scratch memory. A `single` orders their accesses.
    Kokkos::single(Kokkos::PerThread(team), [] {});
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, static_cast<int>(slice.rows)), [&](const int row) {
      double sum = 0.0;
      for (int lane = row; lane < slice_lanes; lane += slice.row_slots()) sum += lane_sums[lane];
      q[slice.first_row + row] = sum;
    });
    return dot;
  }

  KOKKOS_INLINE_FUNCTION Sums operator()(const Team& team) const {
    auto* scratch = static_cast<double*>(team.team_shmem().get_shmem(sizeof(double) * threads_per_team));
    Sums sums;
    const int stride = team.league_size() * team.team_size();
    for (int number = team.league_rank() * team.team_size() + team.team_rank(); number < count; number += stride) {
      const Strand strand = strands[number];
      for (const std::byte* record = strand.begin; record < strand.end;) {
        const Slice slice = slice_at(record);
        sums.dot += multiply(team, record, slice, scratch + std::ptrdiff_t{slice_lanes} * team.team_rank());
        record += slice.bytes();
      }
    }
    return sums;
  }
};

class GpuSliced final : public GpuProduct {
 public:
  GpuSliced(const SideLayout& layout, GpuSlices slices) : layout_(layout), slices_(std::move(slices)) {}

  int multiply(GpuQueue& queue, const Part part, const Vectors& v, const Reduction& out) const override {
    static const std::string label = "yoke::kernels::multiply_sliced";
    const Range tiles = layout_.tiles_of(part);
    const SlicedStrands strands{slices_.strands.data() + std::ptrdiff_t{tiles.begin} * slices_.strands_per_tile,
                                tiles.size() * slices_.strands_per_tile, v.p, v.q};
    const TeamShape shape{teams_for(strands.count, strands_per_team, 32), slice_lanes,
                          sizeof(double) * (threads_per_team + 1)};
    launch_teams<2>(queue, label, shape, SumOverTeams<Phase::product, SlicedStrands>{strands, out});
    return shape.teams;
  }

  std::int64_t bytes() const override {
    return slices_.resident.bytes() + slices_.streamed.bytes() + slices_.strands.bytes();
  }

 private:
  const SideLayout& layout_;
  GpuSlices slices_;
};

}  // namespace

std::unique_ptr<GpuProduct> make_gpu_sliced(const SideLayout& layout, const GpuSlices& slices) {
  return std::make_unique<GpuSliced>(layout, slices);
}

int portable_strands_per_tile() { return strands_per_team; }

}  // namespace yoke
