#pragma once

#include "backend/executor.hpp"
#include "linalg/block/block_view.hpp"

namespace yoke {

enum class Precision { single, full };

/// The arrays of a BlockView, in one processor's memory. Copies share them.
struct BlockMatrix {
  Index nodes = 0;
  Index column_nodes = 0;
  int height = 1;
  int width = 1;
  View<const Offset> start;
  View<const Index> column;  ///< ascending for each node, unless it has slots
  View<float> singles;       ///< at most one of these two has entries
  View<double> doubles;

  Index rows() const { return nodes * height; }
  Offset blocks() const { return static_cast<Offset>(column.size()); }
  Offset entries() const { return blocks() * height * width; }
  std::int64_t bytes() const { return bytes_of(start, column, singles, doubles); }
  double mean_length() const { return static_cast<double>(blocks()) / max_of(nodes, 1); }

  BlockView view() const {
    return {nodes, height, width, start.data(), column.data(), {singles.data(), doubles.data()}};
  }

  BlockMatrix pattern() const { return {nodes, column_nodes, height, width, start, column, {}, {}}; }

  /// The same pattern, with room for values.
  BlockMatrix with_values(const Executor& on, const char* label, const Precision precision) const {
    BlockMatrix other = pattern();
    if (precision == Precision::single) other.singles = on.allocate<float>(label, entries());
    if (precision == Precision::full) other.doubles = on.allocate<double>(label, entries());
    return other;
  }

  /// Of a matrix on the host.
  BlockMatrix copied_to(const Executor& gpu) const {
    constexpr const char* label = "yoke::linalg::block_matrix";
    return {nodes,
            column_nodes,
            height,
            width,
            gpu.mirror(label, start),
            gpu.mirror(label, column),
            gpu.mirror(label, singles),
            gpu.mirror(label, doubles)};
  }

  /// Of a matrix on the GPU.
  BlockMatrix pattern_copied_from(const Executor& gpu, const Executor& host) const {
    const auto fetch = [&](const auto& view) {
      using T = typename std::decay_t<decltype(view)>::non_const_value_type;
      View<T> copy = host.allocate<T>("yoke::linalg::block_matrix", view.size());
      gpu.copy_to_host(copy.data(), view.data(), bytes_of(view));
      return copy;
    };
    return {nodes, column_nodes, height, width, fetch(start), fetch(column), {}, {}};
  }
};

}  // namespace yoke
