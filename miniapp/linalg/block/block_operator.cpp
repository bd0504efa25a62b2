#include "linalg/block/block_operator.hpp"

#include "backend/cache_hints.hpp"
#include "backend/lanes.hpp"
#include "linalg/block/panel_band.hpp"

namespace yoke {
namespace {

constexpr const char* product_label = "yoke::linalg::multiply_block_rows";

/// A thread for each row.
struct SlotProduct {
  BlockProduct product;

  KOKKOS_INLINE_FUNCTION double operator()(const Team& team) const {
    const Share share = share_of(team, product.a.nodes);
    double dot = 0.0;
    for (Index row = share.first; row < share.end; row += share.stride) {
      const Index place = product.place_of(row);
      const RowUpdate::Operands operands = product.update.load(place);
      dot += product.update.store(place, operands, product.sum_of_slots(row));
    }
    return dot;
  }
};

/// For single unknowns. A team streams the entries of some rows in order, whatever their lengths, and leaves the terms
/// in scratch memory. There a few lanes add up each row.
template <class Real>
struct StreamedProduct {
  static constexpr int batch = 8;
  static constexpr int most_terms = batch * threads_per_team;

  BlockProduct product;
  const Real* value;
  int lanes;
  int rows_per_team;
  bool prefetches;  ///< L2 does not keep what comes over the link

  KOKKOS_INLINE_FUNCTION Offset start_of(const Offset row) const {
    return product.a.start[min_of<Offset>(row, product.a.nodes)];
  }

  /// From a multiple of 16 bytes on.
  KOKKOS_INLINE_FUNCTION void prefetch(const Offset begin, const Offset end) const {
    const Offset first = begin / 4 * 4;
    const auto count = static_cast<int>(min_of<Offset>(end - first, most_terms));
    prefetch_to_l2(product.a.column + first, count);
    prefetch_to_l2(value + first, count);
  }

  KOKKOS_INLINE_FUNCTION void stream(const Offset first, const int count, const int thread, const int threads,
                                     double* terms) const {
    // Every load of a batch starts before the first is used. A thread past the end repeats the last entry.
    Index column[batch];
    Real factor[batch];
    YOKE_UNROLL
    for (int k = 0; k < batch; ++k)
      column[k] = read_once(product.a.column + first + min_of(thread + k * threads, count - 1));
    YOKE_UNROLL
    for (int k = 0; k < batch; ++k) factor[k] = read_once(value + first + min_of(thread + k * threads, count - 1));
    if (product.column_map != nullptr) {
      YOKE_UNROLL
      for (Index& own : column) own = product.column_map[own];
    }
    double input[batch];
    YOKE_UNROLL
    for (int k = 0; k < batch; ++k) input[k] = product.x[column[k]];
    YOKE_UNROLL
    for (int k = 0; k < batch; ++k) terms[thread + k * threads] = factor[k] * input[k];
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Team& team) const {
    const BlockView& a = product.a;
    const Lanes own = Lanes::of(team, lanes);
    auto* const terms = static_cast<double*>(team.team_shmem().get_shmem(sizeof(double) * most_terms));
    const int threads = grants_all_lanes ? threads_per_team : team.team_size() * own.count;
    double dot = 0.0;
    const Index stride = team.league_size() * rows_per_team;
    const Index first_top = team.league_rank() * rows_per_team;
    Offset next_begin = start_of(first_top);
    Offset next_end = start_of(first_top + rows_per_team);
    for (Index top = first_top; top < a.nodes; top += stride) {
      // All that does not depend on the stream is on its way before that.
      const Offset begin = next_begin;
      const Offset end = next_end;
      next_begin = start_of(top + stride);
      next_end = start_of(top + stride + rows_per_team);
      const Index bottom = min_of(top + rows_per_team, a.nodes);
      const Index row = min_of(top + team.team_rank(), bottom);
      const Offset row_begin = a.start[row];
      const Offset row_end = a.start[min_of(row + 1, bottom)];
      const Index place = product.place_of(min_of(row, bottom - 1));
      const RowUpdate::Operands operands = product.update.load(place);
      double sum = 0.0;
      for (Offset first = begin; first < end; first += Offset{batch} * threads) {
        const auto count = static_cast<int>(min_of(end - first, Offset{batch} * threads));
        team.team_barrier();
        stream(first, count, team.team_rank() * own.count + own.lane, threads, terms);
        if (prefetches && first == begin && team.team_rank() + own.lane == 0) prefetch(next_begin, next_end);
        team.team_barrier();
        const auto within = [&](const Offset k) {
          return static_cast<int>(min_of<Offset>(max_of<Offset>(k - first, 0), count));
        };
        for (int k = within(row_begin) + own.lane, last = within(row_end); k < last; k += own.count) sum += terms[k];
      }
      sum = own.sum(sum);
      if (row < bottom && own.lane == 0) dot += product.update.store(place, operands, sum);
    }
    return product.update.partner != nullptr ? own.sum(dot) : 0.0;
  }
};

/// For blocks. Some lanes take `Rows` rows of a node together, which share their entries of x.
template <class Real, int Rows>
struct BandProduct {
  static constexpr int batch = 3;

  BlockProduct product;
  const Real* value;
  int lanes;
  std::uint64_t over_width;  ///< 2^32 / width, rounded up

  KOKKOS_INLINE_FUNCTION double multiply(const Index top, const Lanes& own) const {
    const BlockView& a = product.a;
    const Index node = top / a.height;
    const Index count = a.length(node) * a.width;
    const Index* const column = a.column + a.begin(node);
    const Real* const entry = value + a.row(node, top - node * a.height);
    double sum[Rows] = {};
    YOKE_NO_UNROLL
    for (Index first = own.lane; first < count; first += batch * own.count) {
      Index at[batch];
      Real factor[batch][Rows];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) {
        const Index e = min_of(first + k * own.count, count - 1);
        const auto block = static_cast<Index>(e * over_width >> 32U);
        at[k] = (max_of(column[block], 0) - block) * a.width + e;
        YOKE_UNROLL
        for (int r = 0; r < Rows; ++r) factor[k][r] = entry[Offset{r} * count + e];
      }
      if (product.column_map != nullptr) {
        YOKE_UNROLL
        for (Index& place : at) place = product.column_map[place];
      }
      double input[batch];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) input[k] = product.x[at[k]];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) {
        YOKE_UNROLL
        for (int r = 0; r < Rows; ++r) sum[r] += factor[k][r] * (first + k * own.count < count ? input[k] : 0.0);
      }
    }
    YOKE_UNROLL
    for (double& part : sum) part = own.sum(part);
    double dot = 0.0;
    for (int r = own.lane; r < Rows; r += own.count) {
      const Index place = product.place_of(top + r);
      const double total = r == 0 ? sum[0] : r == 1 ? sum[Rows / 2] : sum[Rows - 1];
      dot += product.update.store(place, product.update.load(place), total);
    }
    return dot;
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Team& team) const {
    static_assert(Rows == 1 || Rows == 3);
    const Lanes own = Lanes::of(team, lanes);
    const Share share = share_of(team, product.a.nodes * product.a.height / Rows);
    double dot = 0.0;
    for (Index band = share.first; band < share.end; band += share.stride) dot += multiply(band * Rows, own);
    return product.update.partner != nullptr ? own.sum(dot) : 0.0;
  }
};

/// Neighbouring threads take the parts of a panel's row.
template <class Bands>
struct OnPanelBands {
  static constexpr int parts = PanelRow::columns / PanelPair::columns;

  Bands bands;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Share share = share_of(team, bands.count());
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, parts), [&](const int part) {
      for (Index band = share.first; band < share.end; band += share.stride) bands.multiply(band, part);
    });
  }
};

void multiply_panel_on_gpu(const Executor& on, const char* label, const BlockProduct& product) {
  with_panel_bands<PanelPair>(product, [&](const auto& bands) {
    using Kernel = OnPanelBands<std::decay_t<decltype(bands)>>;
    const TeamShape shape{teams_for(bands.count(), threads_per_team / Kernel::parts, 12), Kernel::parts};
    launch_teams<3>(on.queue(), label, shape, Kernel{bands});
  });
}

bool is_streamed(const Executor& on, const void* array) { return on.pool() != nullptr && on.pool()->streams(array); }

template <class Real>
void stream_entries(const Executor& on, const BlockMatrix& a, const BlockProduct& product, const Real* value,
                    PartialSums* sums) {
  using Kernel = StreamedProduct<Real>;
  // The rows of most teams fit in one batch. A small matrix is spread over all multiprocessors.
  const double rows = std::min(0.9 * Kernel::most_terms / std::max(a.mean_length(), 1.0),
                               static_cast<double>(a.nodes) / gpu().multiprocessors);
  const int per_team = gpu_is_emulated ? 1 : std::clamp(static_cast<int>(rows), 1, threads_per_team);
  const int lanes = std::min(gpu_lanes, 1 << std::ilogb(threads_per_team / per_team));
  const TeamShape shape{teams_for(a.nodes, per_team, 3), lanes, sizeof(double) * (Kernel::most_terms + 1)};
  const bool is_resident = !is_streamed(on, value) && !is_streamed(on, product.a.column);
  sum_over_teams<3>(on.queue(), product_label, shape, sums, Kernel{product, value, lanes, per_team, is_resident});
}

template <int Rows, class Real>
void multiply_bands(const Executor& on, const BlockMatrix& a, const BlockProduct& product, const Real* value,
                    PartialSums* sums) {
  // A small matrix leaves most of the GPU idle, and is quickest with the shortest chain of loads. The link is quick
  // only when each load is a long one.
  const double per_lane = is_streamed(on, value) ? 1.0 : a.entries() < 1'000'000 ? 3.0 : 6.0;
  const int lanes = lanes_for(on, a.mean_length() * a.width, per_lane);
  const std::uint64_t over_width = ((std::uint64_t{1} << 32U) + a.width - 1) / a.width;
  const TeamShape shape{teams_for(Offset{a.rows()} / Rows * lanes, threads_per_team, 4), lanes};
  sum_over_teams<4>(on.queue(), product_label, shape, sums, BandProduct<Real, Rows>{product, value, lanes, over_width});
}

template <class Real>
void multiply_on_gpu(const Executor& on, const BlockMatrix& a, const BlockProduct& product, const Real* value,
                     PartialSums* sums) {
  if (product.a.is_scalar()) return stream_entries(on, a, product, value, sums);
  a.height % 3 == 0 ? multiply_bands<3>(on, a, product, value, sums) : multiply_bands<1>(on, a, product, value, sums);
}

}  // namespace

void BlockOperator::apply(const MultiVector& x, const Update& update, Reduction* sums) {
  const Processor side = on_.processor();
  const BlockProduct product{a_.view(), row_map_, column_map_, x.data(side), update.on(side)};
  if (x.is_panel()) {
    constexpr const char* label = "yoke::linalg::multiply_block_panel";
    return on_.is_gpu() ? multiply_panel_on_gpu(on_, label, product) : multiply_panel_on_cpu(label, product);
  }
  PartialSums* const parts = parts_of(sums, side);
  if (!on_.is_gpu()) {
    const int shares = static_cast<int>(std::clamp<Offset>(a_.entries() / 4096, 1, on_.threads()));
    Sums* const of_share = parts != nullptr ? parts->append(shares) : nullptr;
    for_each_task(product_label, shares, [&](const int share) {
      const double dot = multiply_nodes(product, RowPart{share, shares}.of(a_.nodes));
      if (of_share != nullptr) of_share[share] = {dot, 0.0};
    });
  } else if (product.a.is_scalar() && product.a.has_slots()) {
    sum_over_teams<6>(on_.queue(), product_label, {teams_for(a_.nodes, threads_per_team, 12)}, parts,
                      SlotProduct{product});
  } else if (a_.doubles.size() > 0) {
    multiply_on_gpu(on_, a_, product, a_.doubles.data(), parts);
  } else {
    multiply_on_gpu(on_, a_, product, a_.singles.data(), parts);
  }
}

}  // namespace yoke
