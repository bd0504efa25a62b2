#include "precond/amg/aggregation.hpp"

#include <cmath>
#include <utility>

#include "backend/lanes.hpp"

namespace yoke::amg {
namespace {

/// The size of a coupling. Between single unknowns only a negative one says that the error varies slowly.
KOKKOS_INLINE_FUNCTION double size_of_block(const BlockView& a, const Index node, const Index k, const double scale,
                                            const bool is_diagonal) {
  if (a.height == 1) return max_of(0.0, (is_diagonal ? scale : -scale) * a.value[a.start[node] + k]);
  double sum = 0.0;
  for (int r = 0; r < a.height; ++r) {
    const Offset row = a.row(node, r) + Offset{k} * a.width;
    for (int j = 0; j < a.width; ++j) sum += std::fabs(scale * a.value[row + j]);
  }
  return sum;
}

constexpr Index no_parent = -1;

/// The strong couplings.
struct Graph {
  const Offset* start;
  const Index* column;
  const std::uint8_t* strength;

  /// Calls `visit(other)` for the node itself too.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void around(const Index node, const Visit& visit) const {
    for (Offset k = start[node], end = start[node + 1]; k < end; ++k) {
      if (strength[k] >= Strength::mutual) visit(column[k]);
    }
  }

  /// The parent that a node has, or else the neighbour with one that it depends on most.
  KOKKOS_INLINE_FUNCTION Index parent_for(const Index node, const Index* parent) const {
    Index found = parent[node];
    int best = 0;
    for (Offset k = start[node], end = found == no_parent ? start[node + 1] : 0; k < end; ++k) {
      if (strength[k] <= best || parent[column[k]] == no_parent) continue;
      best = strength[k];
      found = column[k];
    }
    return found;
  }

  KOKKOS_INLINE_FUNCTION std::uint32_t greatest_around(const Index node, const std::uint32_t* keys) const {
    std::uint32_t greatest = keys[node];
    for (Offset k = start[node], end = start[node + 1]; k < end; ++k) {
      greatest = max_of(greatest, keys[column[k]] & (strength[k] >= Strength::mutual ? ~0U : 0U));
    }
    return greatest;
  }
};

// A node's key is one of these two once it is decided, and its priority until then.
constexpr std::uint32_t excluded = 0;
constexpr std::uint32_t chosen = ~0U;

/// Looks random, and differs for every node: each step is a bijection on 31 bits.
KOKKOS_INLINE_FUNCTION std::uint32_t priority_of(const GlobalIndex node) {
  constexpr std::uint32_t mask = 0x7fffffffU;
  std::uint32_t bits = static_cast<std::uint32_t>(node) * 0x2c1b3c6dU & mask;
  bits = (bits ^ bits >> 15U) * 0x297a2d39U & mask;
  return (bits ^ bits >> 14U) + 1;
}

/// Among the nodes that have no parent, chooses roots that are three or more couplings apart, and gives each its
/// neighbours. A root needs `share` of its neighbours still free, and `least` of them.
void grow_from_new_roots(const Executor& on, const Graph graph, const View<Index>& parent,
                         const View<std::uint32_t>& key, const View<std::uint32_t>& nearby, const int least,
                         const double share, const Neighbours& neighbours) {
  const auto nodes = static_cast<Index>(parent.size()) - neighbours.ghosts;
  const GlobalIndex first = neighbours.first_node;
  parallel_for(
      on, "yoke::precond::find_candidates", nodes, KOKKOS_LAMBDA(const Index node) {
        int all = 0;
        int free = 0;
        if (parent(node) == no_parent) {
          graph.around(node, [&](const Index other) {
            all += other != node ? 1 : 0;
            free += other != node && parent(other) == no_parent ? 1 : 0;
          });
        }
        key(node) = free >= least && free >= share * all ? priority_of(first + node) : excluded;
        nearby(node) = parent(node) == no_parent ? 1 : excluded;
      });
  bool is_first_round = true;
  for (Index undecided = 1; neighbours.any(undecided > 0); is_first_round = false) {
    neighbours.fetch(key.data());
    parallel_for(
        on, "yoke::precond::spread_priorities", nodes, KOKKOS_LAMBDA(const Index node) {
          if (nearby(node) != excluded && nearby(node) != chosen)
            nearby(node) = graph.greatest_around(node, key.data());
        });
    neighbours.fetch(nearby.data());
    undecided = parallel_reduce<Index>(
        on, "yoke::precond::choose_roots", nodes, KOKKOS_LAMBDA(const Index node, Index& count) {
          const std::uint32_t own = key(node);
          if (own == excluded || own == chosen) return;
          // Before any root is chosen, a node that its own neighbours outrank need look no further.
          const bool is_settled = nearby(node) == chosen || (is_first_round && nearby(node) != own);
          const std::uint32_t greatest = is_settled ? nearby(node) : graph.greatest_around(node, nearby.data());
          if (greatest == chosen) {
            key(node) = excluded;
          } else if (greatest == own) {
            key(node) = chosen;
          } else {
            ++count;
          }
        });
  }
  neighbours.fetch(key.data());
  parallel_for(
      on, "yoke::precond::join_roots", nodes, KOKKOS_LAMBDA(const Index node) {
        if (parent(node) != no_parent) return;
        Index found = no_parent;
        graph.around(node, [&](const Index other) { found = key(other) == chosen ? other : found; });
        parent(node) = key(node) == chosen ? node : found;
      });
  neighbours.fetch(parent.data());
}

}  // namespace

View<double> node_weights(const Executor& on, const BlockMatrix& matrix, const double scale) {
  const BlockView a = matrix.view();
  // A node that is coupled to far more than the others would tie all the aggregates together. It is left to the
  // smoother.
  const auto most_neighbours = static_cast<Index>(max_of(1000.0, 20.0 * matrix.mean_length()));
  auto weight = on.allocate<double>("yoke::precond::node_weight", a.nodes);
  parallel_for(
      on, "yoke::precond::weigh_nodes", a.nodes, KOKKOS_LAMBDA(const Index node) {
        const Index k = a.find(node, node);
        const bool counts = k >= 0 && a.length(node) <= most_neighbours;
        const double diagonal = counts ? size_of_block(a, node, k, scale, true) : 0.0;
        weight(node) = diagonal > 0.0 ? 1.0 / std::sqrt(diagonal) : 0.0;
      });
  return weight;
}

View<std::uint8_t> strength_of(const Executor& on, const BlockMatrix& matrix, const double scale,
                               const double threshold, const Neighbours& neighbours) {
  const BlockView a = matrix.view();
  const View<double> weight = node_weights(on, matrix, scale);
  // A coupling is measured against the strongest that its nodes have, so one threshold serves any stencil.
  const auto strongest = on.allocate<float>("yoke::precond::strongest", a.nodes);
  const auto heaviest = on.allocate<float>("yoke::precond::heaviest", a.nodes);
  const int lanes_per_node = lanes_for(on, matrix.mean_length() * a.width, 8.0);
  // Over the root of the node's own diagonal.
  const auto size_of = KOKKOS_LAMBDA(const Index node, const Index k, const Index other) {
    return (other != node) * size_of_block(a, node, k, scale, false) * weight(node);
  };
  for_each_row(
      on, "yoke::precond::find_strongest", a.nodes, lanes_per_node,
      KOKKOS_LAMBDA(const Index node, const Lanes& lanes) {
        double mutual = 0.0;
        double own = 0.0;
        for (Index k = lanes.lane, end = weight(node) > 0.0 ? a.length(node) : 0; k < end; k += lanes.count) {
          const Index other = a.column[a.start[node] + k];
          const double size = size_of(node, k, other);
          mutual = max_of(mutual, size * weight(other));
          own = max_of(own, size * weight(node));
        }
        strongest(node) = static_cast<float>(min_of(lanes.greatest(mutual), 1e6));
        heaviest(node) = static_cast<float>(min_of(lanes.greatest(own), 1e6));
      });
  neighbours.fetch(strongest.data());
  auto strength = on.allocate<std::uint8_t>("yoke::precond::strength", matrix.blocks());
  for_each_row(
      on, "yoke::precond::grade_couplings", a.nodes, lanes_per_node,
      KOKKOS_LAMBDA(const Index node, const Lanes& lanes) {
        constexpr double negligible = 1e-4;
        const double over_heaviest = heaviest(node) > negligible ? weight(node) / heaviest(node) : 0.0;
        for (Index k = lanes.lane; k < a.length(node); k += lanes.count) {
          const Index other = a.column[a.start[node] + k];
          const double size = size_of(node, k, other);
          const double yardstick = max_of(strongest(node), strongest(other));
          const bool is_strong = size * weight(other) > max_of(negligible, threshold * yardstick);
          const double share = min_of(1.0, size * over_heaviest);
          const int grade = (share >= threshold) * static_cast<int>(share * Strength::grades);
          strength(a.start[node] + k) =
              static_cast<std::uint8_t>(grade | (is_strong | (other == node)) * Strength::mutual);
        }
      });
  return strength;
}

View<Index> choose_parents(const Executor& on, const BlockMatrix& a, const View<std::uint8_t>& strength,
                           const bool fills_gaps, const Neighbours& neighbours) {
  const Graph graph{a.start.data(), a.column.data(), strength.data()};
  auto parent = on.allocate<Index>("yoke::precond::parent", a.nodes);
  const auto key = on.allocate<std::uint32_t>("yoke::precond::key", a.nodes);
  const auto nearby = on.allocate<std::uint32_t>("yoke::precond::nearby_key", a.nodes);
  on.fill(parent.data(), 0xff, bytes_of(parent));
  grow_from_new_roots(on, graph, parent, key, nearby, 1, 0.0, neighbours);
  if (fills_gaps) grow_from_new_roots(on, graph, parent, key, nearby, 2, 0.5, neighbours);
  // The rest join the neighbour that they depend on most, and then those that depend only on such nodes.
  auto next = on.allocate<Index>("yoke::precond::parent", a.nodes);
  for (int generation = 1; generation < most_generations; ++generation) {
    parallel_for(
        on, "yoke::precond::join_strongest", a.nodes - neighbours.ghosts,
        KOKKOS_LAMBDA(const Index node) { next(node) = graph.parent_for(node, parent.data()); });
    neighbours.fetch(next.data());
    std::swap(parent, next);
  }
  return parent;
}

Aggregates aggregate(const Executor& on, const BlockMatrix& a, const View<std::uint8_t>& strength,
                     const bool fills_gaps) {
  const View<Index> parent = choose_parents(on, a, strength, fills_gaps);
  const auto number = on.allocate<Index>("yoke::precond::root_number", a.nodes + std::size_t{1});
  parallel_for(
      on, "yoke::precond::mark_roots", a.nodes,
      KOKKOS_LAMBDA(const Index node) { number(node) = parent(node) == node ? 1 : 0; });
  const Index count = prefix_sum(on, "yoke::precond::number_roots", number);
  const auto of_node = on.allocate<Index>("yoke::precond::aggregate", a.nodes);
  parallel_for(
      on, "yoke::precond::number_aggregates", a.nodes, KOKKOS_LAMBDA(const Index node) {
        Index root = parent(node);
        for (int generation = 1; generation < most_generations && root != no_parent; ++generation) root = parent(root);
        of_node(node) = root == no_parent ? -1 : number(root);
      });
  return {of_node, count};
}

}  // namespace yoke::amg
