#include <vector>

#include "kernels/csr_part.hpp"
#include "kernels/cuda/cache_hints.hpp"
#include "kernels/gpu_product.hpp"
#include "kernels/gpu_teams.hpp"

namespace yoke {
namespace {

constexpr int entries_per_thread = 12;
constexpr int entries_per_chunk = entries_per_thread * threads_per_team;
constexpr int resident_teams = 3;
/// Reads start at a multiple of this many entries, and so on a cache line of both arrays.
constexpr int entries_per_line = 32;

/// Where a chunk begins: a run of whole rows with at most entries_per_chunk entries, or one longer row.
template <class RowOffset>
struct alignas(2 * sizeof(RowOffset)) ChunkStart {
  RowOffset entry;
  Index row;
};

template <class RowOffset>
std::vector<ChunkStart<RowOffset>> cut_chunks(const SideRows& side, const Range rows) {
  std::vector<ChunkStart<RowOffset>> starts{{0, 0}};
  RowOffset entry = 0;
  for (Index row = 0; row < rows.size(); ++row) {
    const RowOffset end = entry + side[rows.begin + row].length();
    if (end - (starts.back().entry & -entries_per_line) > entries_per_chunk && row > starts.back().row)
      starts.push_back({entry, row});
    entry = end;
  }
  starts.push_back({entry, rows.size()});
  return starts;
}

/// A team multiplies a chunk's entries into scratch memory, with no regard for rows, so that every load is coalesced
/// and none waits for a row offset. Then its threads sum the rows.
template <class RowOffset>
struct CsrChunks {
  const ChunkStart<RowOffset>* chunk_start;
  const RowOffset* row_start;
  const Index* column;
  const double* value;
  const double* window;
  const double* p;
  double* q;
  int chunks;
  int lanes;

  KOKKOS_INLINE_FUNCTION void multiply_entries(const Team& team, const RowOffset first, const int count,
                                               double* products) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{threads_per_team}), [&](const int thread) {
      // A thread past the end repeats the last entry, which keeps the loads free of conditions.
      Index at[entries_per_thread];
      double entry[entries_per_thread];
      YOKE_UNROLL
      for (int j = 0; j < entries_per_thread; ++j) {
        const int k = thread + j * threads_per_team < count ? thread + j * threads_per_team : count - 1;
        at[j] = read_once(column + first + k);
        entry[j] = read_once(value + first + k);
      }
      YOKE_UNROLL
      for (int j = 0; j < entries_per_thread; ++j) entry[j] *= window[at[j]];
      YOKE_UNROLL
      for (int j = 0; j < entries_per_thread; ++j) products[thread + j * threads_per_team] = entry[j];
    });
  }

  /// Keeps memory busy while the team sums its rows.
  KOKKOS_INLINE_FUNCTION void prefetch(const Team& team, const RowOffset begin, const RowOffset end) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      const RowOffset first = begin & -entries_per_line;
      const int count = end - first < entries_per_chunk ? static_cast<int>(end - first) : entries_per_chunk;
      prefetch_to_l2(column + first, count);
      prefetch_to_l2(value + first, count);
    });
  }

  struct Row {
    RowOffset begin;
    RowOffset end;
    double own;
  };

  KOKKOS_INLINE_FUNCTION Row read_row(const Index row) const { return {row_start[row], row_start[row + 1], p[row]}; }

  /// Sums the part of a row that lies among the `count` products from entry `first` on.
  KOKKOS_INLINE_FUNCTION double sum_row(const Team& team, const Row& row, const RowOffset first, const int count,
                                        const double* products) const {
    const int begin = row.begin > first ? static_cast<int>(row.begin - first) : 0;
    const int end = row.end - first < count ? static_cast<int>(row.end - first) : count;
    double sum = 0.0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, lanes),
        [&](const int lane, double& part) {
          int k = begin + lane;
          for (; k + 3 * lanes < end; k += 4 * lanes) {
            part += (products[k] + products[k + lanes]) + (products[k + 2 * lanes] + products[k + 3 * lanes]);
          }
          YOKE_NO_UNROLL
          for (; k < end; k += lanes) part += products[k];
        },
        sum);
    return sum;
  }

  /// Whatever the sums will need is read beside the entries, so that a chunk waits for memory only twice.
  KOKKOS_INLINE_FUNCTION Sums operator()(const Team& team) const {
    auto* products = static_cast<double*>(team.team_shmem().get_shmem(sizeof(double) * entries_per_chunk));
    Sums sums;
    ChunkStart<RowOffset> next_start = chunk_start[team.league_rank()];
    ChunkStart<RowOffset> next_end = chunk_start[team.league_rank() + 1];
    for (int chunk = team.league_rank(); chunk < chunks; chunk += team.league_size()) {
      const ChunkStart<RowOffset> start = next_start;
      const ChunkStart<RowOffset> end = next_end;
      if (const int next = chunk + team.league_size(); next < chunks) {
        next_start = chunk_start[next];
        next_end = chunk_start[next + 1];
      }
      const Index first_row = start.row + team.team_rank();
      const Row early = read_row(first_row < end.row ? first_row : start.row);
      RowOffset first = start.entry & -entries_per_line;
      do {
        const int count =
            end.entry - first < entries_per_chunk ? static_cast<int>(end.entry - first) : entries_per_chunk;
        if (count > 0) multiply_entries(team, first, count, products);
        if (next_start.entry != start.entry) prefetch(team, next_start.entry, next_end.entry);
        team.team_barrier();
        YOKE_NO_UNROLL
        for (Index i = first_row; i < end.row; i += team.team_size()) {
          const Row row = i == first_row ? early : read_row(i);
          const double sum = sum_row(team, row, first, count, products);
          Kokkos::single(Kokkos::PerThread(team), [&] { q[i] = first <= start.entry ? sum : q[i] + sum; });
          sums.dot += row.own * sum;
        }
        team.team_barrier();
        first += entries_per_chunk;
      } while (first < end.entry);
    }
    return sums;
  }
};

template <class RowOffset>
class GpuCsr final : public GpuProduct {
 public:
  GpuCsr(const SideRows& rows, Staging& staging)
      : interior_(place(rows, Part::interior, staging)), boundary_(place(rows, Part::boundary, staging)) {}

  int multiply(GpuQueue& queue, const Part part, const Vectors& v, const Reduction& out) const override {
    static const std::string label = "yoke::kernels::multiply_csr";
    const auto& [a, chunk_start] = part == Part::interior ? interior_ : boundary_;
    // About as many rows in a chunk as threads in a team.
    int lanes = 1;
    while (lanes < 32 && std::size_t{16} * lanes * a.rows.size() <= a.value.size()) lanes *= 2;
    const int count = static_cast<int>(chunk_start.size()) - 1;
    const CsrChunks<RowOffset> chunks{
        chunk_start.data(), a.row_start.data(), a.column.data(), a.value.data(), v.p + a.first_column,
        v.p + a.rows.begin, v.q + a.rows.begin, count,           lanes};
    const TeamShape shape{teams_for(count, 1, resident_teams), lanes, sizeof(double) * (entries_per_chunk + 1)};
    launch_teams<resident_teams>(queue, label, shape, SumOverTeams<Phase::product, CsrChunks<RowOffset>>{chunks, out});
    return shape.teams;
  }

  std::int64_t bytes() const override { return interior_.bytes() + boundary_.bytes(); }

 private:
  struct Placed {
    CsrPart<RowOffset> csr;
    Array<ChunkStart<RowOffset>> chunk_start;

    std::int64_t bytes() const { return csr.bytes() + chunk_start.bytes(); }
  };

  static Placed place(const SideRows& rows, const Part part, Staging& staging) {
    return {csr_on_gpu<RowOffset>(rows, part, staging),
            staging.mirror("yoke::kernels::csr_chunks", cut_chunks<RowOffset>(rows, rows.layout().rows_of(part)))};
  }

  Placed interior_;
  Placed boundary_;
};

}  // namespace

std::unique_ptr<GpuProduct> make_gpu_csr(const SideRows& rows, const int offset_bits, Staging& staging) {
  if (offset_bits == 32) return std::make_unique<GpuCsr<std::int32_t>>(rows, staging);
  return std::make_unique<GpuCsr<std::int64_t>>(rows, staging);
}

std::int64_t gpu_csr_bytes(const SideLayout& layout, const int offset_bits) {
  const std::int64_t chunk_table = layout.entries / 50;  // Several times what even half-empty chunks need.
  const std::int64_t row_starts = std::int64_t{offset_bits} / 8 * (layout.rows + 2);  // Each part has an end.
  return csr_bytes_per_entry * layout.entries + chunk_table + row_starts;
}

}  // namespace yoke
