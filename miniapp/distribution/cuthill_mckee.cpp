#include "distribution/cuthill_mckee.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "backend/cpu_kernels.hpp"

// Two breadth-first sweeps for each component: one finds a far end, and one numbers from there. They are serial, since
// a level of a mesh is too little work to repay a barrier, and prefetch, since they know their next nodes well ahead.
// Neighbours are taken as stored: sorting them by degree costs more than both sweeps and narrows the band little.

namespace yoke {
namespace {

/// The neighbours of node i are neighbour[start[i]] up to neighbour[start[i + 1]].
struct Graph {
  Index nodes = 0;
  const Offset* start = nullptr;
  const Index* neighbour = nullptr;
};

/// The graph of the groups, with one edge for each run of a first row's columns that lies in one group.
class GraphOfGroups {
 public:
  GraphOfGroups(const CsrView& a, const Buffer<Index>& group_start)
      : groups_(static_cast<Index>(group_start.size()) - 1), start_(group_start.size()) {
    Buffer<Index> group_of(a.rows);
    cpu_for("yoke::distribution::find_groups", groups_, [&](const Index group) {
      std::fill(group_of.begin() + group_start[group], group_of.begin() + group_start[group + 1], group);
    });
    const auto for_each_neighbour = [&](const Index group, const auto& visit) {
      const Index row = group_start[group];
      Index previous = group;
      for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
        const Index other = group_of[a.column[k]];
        if (other != previous) visit(other);
        previous = other;
      }
    };

    start_[0] = 0;
    cpu_for("yoke::distribution::count_neighbours", groups_, [&](const Index group) {
      Offset degree = 0;
      for_each_neighbour(group, [&](Index /*other*/) { ++degree; });
      start_[group + 1] = degree;
    });
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    neighbour_.resize(start_.back());
    cpu_for("yoke::distribution::list_neighbours", groups_, [&](const Index group) {
      Index* next = neighbour_.data() + start_[group];
      for_each_neighbour(group, [&](const Index other) { *next++ = other; });
    });
  }

  Graph view() const { return {groups_, start_.data(), neighbour_.data()}; }

 private:
  Index groups_;
  Buffer<Offset> start_;
  Buffer<Index> neighbour_;
};

/// Breadth-first sweeps that between them visit each node at most once.
class Sweeps {
 public:
  explicit Sweeps(const Graph& graph) : graph_(graph), visited_(graph.nodes, 0), order_(graph.nodes + std::size_t{1}) {}

  bool visited(const Index node) const { return visited_[node] != 0; }

  /// Visits all that `root`, which is unvisited, reaches through unvisited nodes. Returns the last of them.
  Index from(const Index root) {
    // Locals, because the compiler must assume that a store of a byte changes any member.
    const Offset* const start = graph_.start;
    const Index* const neighbour = graph_.neighbour;
    std::uint8_t* const seen = visited_.data();
    Index* const queue = order_.data();
    std::int64_t tail = count_;

    seen[root] = 1;
    queue[tail++] = root;
    for (std::int64_t head = count_; head < tail; ++head) {
      __builtin_prefetch(start + queue[std::min(head + 2 * lookahead, tail - 1)]);
      const Index soon = queue[std::min(head + lookahead, tail - 1)];
      __builtin_prefetch(neighbour + start[soon]);
      __builtin_prefetch(neighbour + (start[soon] + start[soon + 1]) / 2);
      __builtin_prefetch(neighbour + start[soon + 1]);

      const Offset end = start[queue[head] + 1];
      for (Offset k = start[queue[head]]; k < end; ++k) {
        // Whether a neighbour is new cannot be predicted, so each is written and only the new ones are kept.
        const Index other = neighbour[k];
        queue[tail] = other;
        tail += 1 - seen[other];
        seen[other] = 1;
      }
    }
    count_ = tail;
    return queue[tail - 1];
  }

  Buffer<Index> reversed_order() && {
    order_.resize(count_);
    std::reverse(order_.begin(), order_.end());
    return std::move(order_);
  }

 private:
  static constexpr std::int64_t lookahead = 12;

  Graph graph_;
  std::vector<std::uint8_t> visited_;
  Buffer<Index> order_;  ///< with one spare place
  std::int64_t count_ = 0;
};

Buffer<Index> order_of(const Graph& graph) {
  Sweeps scouting(graph);
  Sweeps numbering(graph);
  for (Index node = 0; node < graph.nodes; ++node) {
    if (!numbering.visited(node) && !scouting.visited(node)) {
      const Index far_end = scouting.from(node);
      if (!numbering.visited(far_end)) numbering.from(far_end);
    }
    // Where the pattern is not symmetric, the far end may not lead back.
    if (!numbering.visited(node)) numbering.from(node);
  }
  return std::move(numbering).reversed_order();
}

}  // namespace

Buffer<Index> reverse_cuthill_mckee(const CsrView& a, const Buffer<Index>& group_start) {
  if (group_start.size() <= 1) return {};
  if (static_cast<Index>(group_start.size()) - 1 == a.rows) return order_of({a.rows, a.row_start, a.column});
  return order_of(GraphOfGroups(a, group_start).view());
}

bool lacks_a_band(const CsrView& a) {
  std::vector<std::uint8_t> seen(a.rows, 0);
  std::vector<Index> queue;
  const auto visit = [&](const Index row) {
    if (std::exchange(seen[row], 1) == 0) queue.push_back(row);
  };
  // The rows that wait are about one level, and a band is about as wide. A cache holds one of the least width.
  const std::size_t eighth = seen.size() / 8;
  const std::size_t widest = std::max<std::size_t>(eighth, 16384);
  Index root = 0;
  for (std::size_t head = 0; head < eighth; ++head) {
    while (head == queue.size()) visit(root++);
    for (Offset k = a.row_start[queue[head]]; k < a.row_start[queue[head] + 1]; ++k) visit(a.column[k]);
    if (queue.size() - head > widest) return true;
  }
  return false;
}

}  // namespace yoke
