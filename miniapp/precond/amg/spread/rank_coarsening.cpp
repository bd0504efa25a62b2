#include "precond/amg/spread/rank_coarsening.hpp"

#include <iterator>
#include <map>
#include <numeric>

#include "linalg/block/products.hpp"
#include "precond/amg/level_matrix.hpp"
#include "precond/amg/prolongator.hpp"
#include "precond/amg/spread/rank_aggregation.hpp"

namespace yoke::amg {
namespace {

/// `numbers` has the aggregate of each fine node, or -1. Those of the rank's own nodes count through the ranks. Fetches
/// the ghosts', and writes all to `local` as numbered by the aggregates that it returns.
RankNodes share_aggregates(const RankNodes& fine, Buffer<GlobalIndex> numbers, const std::vector<GlobalIndex>& first,
                           Index* local) {
  fine.fetch(numbers.data(), 1);
  const int rank = fine.ranks().rank();
  Buffer<GlobalIndex> named;
  std::copy_if(numbers.begin(), numbers.end(), std::back_inserter(named),
               [&](const GlobalIndex node) { return node >= 0 && (node < first[rank] || node >= first[rank + 1]); });
  RankNodes near(named, first, fine.ranks());
  cpu_for("yoke::precond::number_near_aggregates", numbers.size(),
          [&](const std::size_t k) { local[k] = numbers[k] < 0 ? -1 : near.local(numbers[k]); });
  return near;
}

/// Only its owner has the whole row of a ghost, and so its true row of P. Fetches those. P's columns were `near`, and
/// become the coarse nodes that it returns, which `first` shares out.
std::shared_ptr<const RankNodes> share_prolongator(const Executor& host, const RankNodes& fine, const RankNodes& near,
                                                   const std::vector<GlobalIndex>& first, BlockMatrix& p) {
  fine.fetch(p.singles.data(), Offset{slots_per_node} * p.height * p.width);
  const Offset own_slots = Offset{fine.own()} * slots_per_node;
  Buffer<GlobalIndex> of_ghosts(p.column.size() - own_slots);
  const auto global_column = [&](const Offset k) { return p.column(k) < 0 ? -1 : near.global(p.column(k)); };
  fine.fetch(of_ghosts.data(), slots_per_node, global_column);

  Buffer<GlobalIndex> named(near.all());
  for (Index node = 0; node < near.all(); ++node) named[node] = near.global(node);
  std::copy_if(of_ghosts.begin(), of_ghosts.end(), std::back_inserter(named),
               [](const GlobalIndex node) { return node >= 0; });
  auto coarse = std::make_shared<const RankNodes>(named, first, fine.ranks());
  const auto column = host.allocate<Index>("yoke::precond::prolongator_column", p.column.size());
  cpu_for("yoke::precond::number_coarse_nodes", static_cast<Offset>(p.column.size()), [&](const Offset k) {
    const GlobalIndex node = k < own_slots ? global_column(k) : of_ghosts[k - own_slots];
    column(k) = node < 0 ? -1 : coarse->local(node);
  });
  p.column = column;
  p.column_nodes = coarse->all();
  return coarse;
}

Modes with_ghosts(const Executor& host, const Modes& own, const RankNodes& nodes, const int block_size) {
  if (!nodes.ranks().any(own.value.size() > 0)) return own;
  const Offset width = Offset{block_size} * own.count;
  Modes all{host.allocate<double>("yoke::precond::modes", nodes.all() * width), own.count};
  std::copy_n(own.value.data(), nodes.own() * width, all.value.data());
  nodes.fetch(all.value.data(), width);
  return all;
}

/// Every rank whose number is a multiple of this takes the coarse nodes of those up to the next.
int ranks_per_owner(const Offset coarse_rows, const int ranks) {
  int stride = 1;
  while (stride < ranks && coarse_rows < Rules::fewest_rows_per_rank * divide_up(ranks, stride)) stride *= 2;
  return stride;
}

std::vector<GlobalIndex> first_of_owners(const std::vector<GlobalIndex>& first, const int stride) {
  std::vector<GlobalIndex> gathered(first.size());
  const int ranks = static_cast<int>(first.size()) - 1;
  for (int rank = 0; rank <= ranks; ++rank) gathered[rank] = first[std::min(divide_up(rank, stride) * stride, ranks)];
  return gathered;
}

/// `made` starts with the modes of the aggregates that this rank made, which `first` counts.
Modes send_to_owners(const Executor& host, const Modes& made, const std::vector<GlobalIndex>& first, const int stride,
                     const Communicator& ranks) {
  const int rank = ranks.rank();
  const Offset width = Offset{made.count} * made.count;
  const auto bytes_of = [&](const int maker) { return sizeof(double) * width * (first[maker + 1] - first[maker]); };
  const int end = rank % stride == 0 ? std::min(rank + stride, ranks.size()) : rank;
  Modes owned{host.allocate<double>("yoke::precond::modes", (first[end] - first[rank]) * width), made.count};
  std::vector<Message> sends;
  std::vector<Message> receives;
  if (bytes_of(rank) > 0) sends.push_back({rank - rank % stride, made.value.data(), bytes_of(rank)});
  for (int maker = rank; maker < end; ++maker) {
    if (bytes_of(maker) > 0)
      receives.push_back({maker, owned.value.data() + (first[maker] - first[rank]) * width, bytes_of(maker)});
  }
  ranks.exchange(sends, receives);
  return owned;
}

/// Leaves this rank's term of a sum over the ranks that is A. Each is symmetric, as the Galerkin product needs: a
/// coupling between two ranks is half with either.
void keep_own_term(const Subdomain& fine) {
  const BlockView a = fine.a.view();
  const Index own = fine.nodes->own();
  cpu_for("yoke::precond::keep_own_term", a.nodes, [&](const Index node) {
    for (Index k = 0; k < a.length(node); ++k) {
      const int ghosts = (node >= own ? 1 : 0) + (a.column[a.start[node] + k] >= own ? 1 : 0);
      for (int e = 0; ghosts > 0 && e < a.height * a.width; ++e)
        a.value.doubles[a.row(node, e / a.width) + Offset{k} * a.width + e % a.width] *= ghosts == 1 ? 0.5 : 0.0;
    }
  });
}

/// `sent` are the nodes that get terms from other ranks.
InteriorNodes interior_of(const BlockMatrix& term, const Index own, const Buffer<Index>& sent) {
  const BlockView c = term.view();
  Buffer<Index> blocks(own);
  cpu_for("yoke::precond::find_interior", own, [&](const Index node) {
    blocks[node] = c.length(node) > 0 && c.column[c.start[node + 1] - 1] < own ? c.length(node) : 0;
  });
  for (const Index node : sent) blocks[node] = 0;
  return {std::move(blocks), [term](const Index node, Index* columns, double* values) {
            const BlockView from = term.view();
            std::copy_n(from.column + from.start[node], from.length(node), columns);
            std::copy(from.value.doubles + from.row(node, 0), from.value.doubles + from.row(node, from.height), values);
          }};
}

/// The sum over the ranks of their `term`, whose rows and columns are `nodes`.
ListedLevel sum_of_terms(const BlockMatrix& term, const std::shared_ptr<const RankNodes>& nodes) {
  const ListRow list_own = [term, nodes](const Index node, std::vector<BlockEntry>& terms) {
    const BlockView c = term.view();
    for (Index k = 0; k < c.length(node); ++k) {
      const GlobalIndex other = nodes->global(c.column[c.start[node] + k]);
      for (int r = 0; r < c.height; ++r) {
        const double* const values = c.value.doubles + c.row(node, r) + Offset{k} * c.width;
        for (int j = 0; j < c.width; ++j) {
          // The couplings between ghosts leave whole blocks of zeros.
          if (values[j] != 0.0) terms.emplace_back(other, r, j, values[j]);
        }
      }
    }
  };
  const GhostMap& map = nodes->map();
  Buffer<Index> ghosts(map.ghosts.size());
  std::iota(ghosts.begin(), ghosts.end(), nodes->own());
  std::multimap<Index, Offset> arrivals;
  for (std::size_t k = 0; k < map.sent.size(); ++k) arrivals.emplace(map.sent[k], k);
  return {term.height, nodes->first(),
          [list_own, arrivals = std::move(arrivals),
           arrived = send_rows(ghosts, map.ghost_start, list_own, nodes->ranks())](const Index node,
                                                                                   std::vector<BlockEntry>& terms) {
            list_own(node, terms);
            for (auto [next, end] = arrivals.equal_range(node); next != end; ++next) arrived.list(next->second, terms);
          },
          interior_of(term, nodes->own(), map.sent)};
}

}  // namespace

std::optional<RankCoarsening> coarsen(const Executor& host, const Subdomain& fine, const BlockMatrix& smoothing,
                                      const double* inverse, const Modes& own_modes, const Rules& rules,
                                      const bool is_finest) {
  const RankNodes& nodes = *fine.nodes;
  const Communicator& ranks = nodes.ranks();
  const BlockMatrix& a = fine.a;
  const AggregationRules how = rules.aggregation(a.height);
  const View<std::uint8_t> strength = strength_of(host, smoothing, 1.0, how.threshold, neighbours_of(nodes));
  RankAggregates found = aggregate_on_ranks(host, {fine.nodes, smoothing}, strength, how.fills_gaps);
  const std::vector<GlobalIndex>& first = found.first;
  if (count_items(first) == 0 || 10 * count_items(first) * own_modes.count > 8 * count_items(nodes.first()) * a.height)
    return std::nullopt;

  const auto of_node = host.allocate<Index>("yoke::precond::aggregate", nodes.all());
  const RankNodes near = share_aggregates(nodes, std::move(found.of_node), first, of_node.data());
  const Aggregates aggregates{of_node, near.all()};
  const Modes modes = with_ghosts(host, own_modes, nodes, a.height);

  const int stride = ranks_per_owner(count_items(first) * modes.count, ranks.size());

  RankCoarsening step;
  BlockMatrix p;
  BlockMatrix r;
  BlockMatrix ap;
  std::optional<BlockMatrix> term;
  // As on one rank, an unsmoothed P keeps a power-law graph from filling in.
  for (const int slots : {slots_per_node, 1}) {
    p = prolongator_pattern(host, smoothing, strength, aggregates, modes.count, slots)
            .with_values(host, "yoke::precond::prolongation", Precision::single);
    step.coarse_modes = coarse_modes(host, p, modes);
    if (!p.view().is_scalar()) near.fetch(step.coarse_modes.value.data(), Offset{p.width} * p.width);
    smooth_prolongator(host, smoothing, inverse, modes, step.coarse_modes, p);

    step.columns = share_prolongator(host, nodes, near, first_of_owners(first, stride), p);
    r = transposed_pattern(host, p);
    ap = product_pattern(host, a, p).value_or(BlockMatrix());
    term = product_pattern(host, r, ap, slots > 1 ? a.blocks() + a.blocks() / 2 + 10'000 : INT64_MAX);
    if (!ranks.any(!term)) break;
  }

  r = r.with_values(host, "yoke::precond::restriction", Precision::single);
  transpose_values(host, p, r);
  keep_own_term(fine);
  const BlockMatrix coarse =
      term.value_or(BlockMatrix()).with_values(host, "yoke::precond::galerkin_product", Precision::full);
  galerkin_values(host, r, a, p, ap, 1.0, coarse, Rules::workspace(a.entries()));
  if (is_finest) scale_diagonal(host, coarse, 1.0 + rules.coarse_shift());
  if (stride > 1 && !p.view().is_scalar())
    step.coarse_modes = send_to_owners(host, step.coarse_modes, first, stride, ranks);
  step.prolongation = leading_rows(p, nodes.own());
  step.coarse = sum_of_terms(coarse, step.columns);
  return step;
}

}  // namespace yoke::amg
