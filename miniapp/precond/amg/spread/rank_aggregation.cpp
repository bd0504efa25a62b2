#include "precond/amg/spread/rank_aggregation.hpp"

#include "distribution/ranks/rows.hpp"

namespace yoke::amg {

Neighbours neighbours_of(const RankNodes& nodes) {
  return {nodes.all() - nodes.own(), nodes.first()[nodes.ranks().rank()],
          [&nodes](void* words) { nodes.fetch(static_cast<std::byte*>(words), sizeof(std::uint32_t)); },
          [&nodes](const bool holds) { return nodes.ranks().any(holds); }};
}

RankAggregates aggregate_on_ranks(const Executor& host, const Subdomain& fine, const View<std::uint8_t>& strength,
                                  const bool fills_gaps) {
  const RankNodes& nodes = *fine.nodes;
  const View<Index> parent = choose_parents(host, fine.a, strength, fills_gaps, neighbours_of(nodes));
  Index count = 0;
  for (Index node = 0; node < nodes.own(); ++node) count += parent(node) == node ? 1 : 0;
  RankAggregates found{Buffer<GlobalIndex>(nodes.all()), first_rows(count, nodes.ranks())};
  GlobalIndex next = found.first[nodes.ranks().rank()];
  for (Index node = 0; node < nodes.own(); ++node) found.of_node[node] = parent(node) == node ? next++ : -1;
  Buffer<GlobalIndex> inherited(nodes.all());
  for (int generation = 0; generation < most_generations; ++generation) {
    nodes.fetch(found.of_node.data(), 1);
    cpu_for("yoke::precond::number_aggregates", nodes.own(),
            [&](const Index node) { inherited[node] = parent(node) < 0 ? -1 : found.of_node[parent(node)]; });
    found.of_node.swap(inherited);
  }
  return found;
}

}  // namespace yoke::amg
