#include "linalg/block/cpu_multiply.hpp"

#include <algorithm>

#include "backend/cpu_kernels.hpp"
#include "backend/instruction_set.hpp"
#include "linalg/block/panel_band.hpp"
#include "linalg/side_matrix.hpp"

namespace yoke {
namespace {

/// As prefetch_beyond(), for the `count` elements from `first` on.
template <class T>
void prefetch_run(const T* first, const Offset count) {
  constexpr Offset line = 64 / sizeof(T);
  for (Offset k = 0; k < count; k += line) __builtin_prefetch(first + k + 32 * line, 0, 2);
}

double finish_row(const BlockProduct& product, const Index row, const double sum) {
  const Index place = product.place_of(row);
  return product.update.store(place, product.update.load(place), sum);
}

/// Gives the update `sum_of(node)` for each node, which has one unknown.
template <class SumOf>
double finish_nodes(const BlockProduct& product, const Range nodes, const SumOf& sum_of) {
  constexpr Index batch = 128;
  double sums[batch];
  double dot = 0.0;
  for (Index first = nodes.begin; first < nodes.end; first += batch) {
    const Range rows{first, first + std::min(batch, nodes.end - first)};
    for (Index node = rows.begin; node < rows.end; ++node) sums[node - first] = sum_of(node);
    if (product.row_map == nullptr) {
      dot += finish_rows(product.update, rows, sums);
    } else {
      for (Index node = rows.begin; node < rows.end; ++node) dot += finish_row(product, node, sums[node - first]);
    }
  }
  return dot;
}

using Four = Packed<4>::type;

/// Adds the terms of four entries in a row to `sum`, each times its `weight`.
template <class Real, class Input>
void add_four(Four& sum, const Index* column, const Real* value, const Input& input,
              const Four& weight = Four{1, 1, 1, 1}) {
  sum += weight * Four{value[0], value[1], value[2], value[3]} *
         Four{input(column[0]), input(column[1]), input(column[2]), input(column[3])};
}

double total_of(const Four& sum) { return (sum[0] + sum[2]) + (sum[1] + sum[3]); }

template <class Input>
double multiply_slots(const BlockProduct& product, const Range nodes, const Input& input) {
  return finish_nodes(product, nodes, [&](const Index node) {
    const Offset first = Offset{node} * slots_per_node;
    prefetch_run(product.a.column + first, 1);
    prefetch_run(product.a.value.singles + first, 1);
    Four sum{};
    add_four(sum, product.a.column + first, product.a.value.singles + first,
             [&](const Index column) { return input(std::max(column, 0)); });
    return total_of(sum);
  });
}

/// The last four of a row reach into the next and are masked, so that rows of like lengths take the same branches.
template <class Real, class Input>
double multiply_entries(const BlockProduct& product, const Real* value, const Range nodes, const Input& input) {
  static constexpr Four leading[] = {{0, 0, 0, 0}, {1, 0, 0, 0}, {1, 1, 0, 0}, {1, 1, 1, 0}, {1, 1, 1, 1}};
  const BlockView& a = product.a;
  const Offset entries = a.start[a.nodes];
  return finish_nodes(product, nodes, [&](const Index node) {
    const Offset end = a.start[node + 1];
    Offset k = a.start[node];
    Four sum{};
    for (; k + 4 < end; k += 4) {
      prefetch_run(a.column + k, 1);
      prefetch_run(value + k, 1);
      // A restriction reads each part of a long vector only a few times.
      if (product.column_map == nullptr) __builtin_prefetch(product.x + a.column[std::min(k + 131, entries - 1)]);
      add_four(sum, a.column + k, value + k, input);
    }
    if (k + 4 <= entries) {
      add_four(sum, a.column + k, value + k, input, leading[end - k]);
      return total_of(sum);
    }
    double total = total_of(sum);
    for (; k < end; ++k) total += value[k] * input(a.column[k]);
    return total;
  });
}

template <class Input>
double multiply_single_unknowns(const BlockProduct& product, const Range nodes, const Input& input) {
  const auto [singles, doubles] = product.a.value;
  if (product.a.has_slots()) return multiply_slots(product, nodes, input);
  return doubles != nullptr ? multiply_entries(product, doubles, nodes, input)
                            : multiply_entries(product, singles, nodes, input);
}

/// Gathers the entries of x for a run of a node's blocks once, which leaves a dense product for each of its rows.
template <int Width, class Real>
double multiply_dense_rows(const BlockProduct& product, const Real* value, const Range nodes) {
  const BlockView& a = product.a;
  const int width = Width > 0 ? Width : a.width;
  constexpr int most_gathered = 2 * BlockProduct::most_block_rows;
  double gathered[most_gathered];
  double sum[BlockProduct::most_block_rows];
  double dot = 0.0;
  for (Index node = nodes.begin; node < nodes.end; ++node) {
    const Index* const columns = a.column + a.begin(node);
    const Index length = a.length(node);
    std::fill_n(sum, a.height, 0.0);
    for (Index first = 0; first < length; first += most_gathered / width) {
      const Index blocks = std::min(most_gathered / width, length - first);
      for (Index k = 0; k < blocks; ++k) {
        const Index column = std::max(columns[first + k], 0) * width;
        for (int j = 0; j < width; ++j) gathered[k * width + j] = product.input(column + j);
      }
      for (int r = 0; r < a.height; ++r) {
        const Real* const row = value + a.row(node, r) + Offset{first} * width;
        prefetch_run(row, Offset{blocks} * width);
        double part = 0.0;
#pragma omp simd simdlen(8) reduction(+ : part)
        for (Index e = 0; e < blocks * width; ++e) part += row[e] * gathered[e];
        sum[r] += part;
      }
    }
    for (int r = 0; r < a.height; ++r) dot += finish_row(product, node * a.height + r, sum[r]);
  }
  return dot;
}

template <class Real>
double multiply_block_rows(const BlockProduct& product, const Real* value, const Range nodes) {
  if (product.a.width == 3) return multiply_dense_rows<3>(product, value, nodes);
  if (product.a.width == 6) return multiply_dense_rows<6>(product, value, nodes);
  return multiply_dense_rows<0>(product, value, nodes);
}

}  // namespace

double multiply_nodes(const BlockProduct& product, const Range nodes) {
  return with_widest_vectors([&](auto /*width*/) {
    // No store can change a copy, so it stays in registers.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const BlockProduct own = product;
    const auto [singles, doubles] = own.a.value;
    if (!own.a.is_scalar())
      return doubles != nullptr ? multiply_block_rows(own, doubles, nodes) : multiply_block_rows(own, singles, nodes);
    if (own.column_map == nullptr)
      return multiply_single_unknowns(own, nodes, [&](const Index column) { return own.x[column]; });
    return multiply_single_unknowns(own, nodes, [&](const Index column) { return own.x[own.column_map[column]]; });
  });
}

void multiply_panel_on_cpu(const char* label, const BlockProduct& product) {
  with_panel_bands<PanelRow>(product, [&](const auto& bands) {
    for_each_chunk(label, bands.count(), 16, [&](const Offset first, const Offset end) {
      with_widest_vectors([=](auto /*width*/) {
        for (auto band = static_cast<Index>(first); band < end; ++band) bands.multiply(band, 0);
      });
    });
  });
}

}  // namespace yoke
