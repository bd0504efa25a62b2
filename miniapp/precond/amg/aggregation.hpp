#pragma once

#include <cstdint>
#include <functional>

#include "linalg/block/block_matrix.hpp"

namespace yoke::amg {

struct AggregationRules {
  double threshold;  ///< the share of a node's strongest coupling from which another is strong too
  bool fills_gaps;   ///< seeks further roots between the first, which makes the aggregates smaller
};

/// The parts of a coupling's byte.
struct Strength {
  /// How much the row's node depends on the other, beside the one that it depends on most. 0 if that is little.
  static constexpr int grades = 0x7f;
  /// Set if the coupling is strong for both nodes, and on the diagonal. Beside a jump it may be so for only one.
  static constexpr int mutual = 0x80;
};

/// How a rank works with the others, whose nodes end its matrix as ghosts. By default there are none.
struct Neighbours {
  Index ghosts = 0;
  GlobalIndex first_node = 0;  ///< of its own
  /// Gives the ghosts their owners' values, in an array of four bytes a node.
  std::function<void(void*)> fetch = [](void* /*words*/) {};
  std::function<bool(bool)> any = [](const bool holds) { return holds; };
};

/// One over the root of the size of each diagonal block of `scale` A, or 0 for a node that is left to the smoother.
View<double> node_weights(const Executor& on, const BlockMatrix& matrix, double scale);

/// A byte for each block of A.
/// `scale` times A has a diagonal near 1.
View<std::uint8_t> strength_of(const Executor& on, const BlockMatrix& matrix, double scale, double threshold,
                               const Neighbours& neighbours = {});

struct Aggregates {
  View<Index> of_node;  ///< -1 for a node that is strongly coupled to none
  Index count = 0;
};

/// A node is at most so many parents away from its root.
inline constexpr int most_generations = 3;

/// Joins each node with some of its strong neighbours, around the roots of a distance-2 independent set. Returns the
/// neighbour that each has joined: itself for a root, and -1 for none. That depends on nothing but the arguments.
View<Index> choose_parents(const Executor& on, const BlockMatrix& a, const View<std::uint8_t>& strength,
                           bool fills_gaps, const Neighbours& neighbours = {});

/// The same, with the aggregates numbered.
Aggregates aggregate(const Executor& on, const BlockMatrix& a, const View<std::uint8_t>& strength, bool fills_gaps);

}  // namespace yoke::amg
