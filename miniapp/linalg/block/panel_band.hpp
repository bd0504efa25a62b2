#pragma once

#include <cstdint>

#include "linalg/block/cpu_multiply.hpp"
#include "linalg/panel.hpp"

namespace yoke {

/// A BlockProduct whose vectors are panels. A band is `Rows` rows of one node, which share their rows of x.
template <class Real, int Rows, class Part>
struct PanelBands {
  BlockProduct product;
  const Real* value;

  YOKE_PORTABLE Index count() const { return product.a.nodes * product.a.height / Rows; }

  /// For one part of the panel's rows.
  YOKE_PORTABLE void multiply(const Index band, const int part) const {
    constexpr int batch = YOKE_ON_GPU ? 4 : 1;  // All its loads start before the first is used.
    const BlockView& a = product.a;
    const Index top = band * Rows;
    const Index node = top / a.height;
    const Index length = a.length(node) * a.width;
    const Index* column = a.column + a.begin(node);
    const Real* const entry = value + a.row(node, top - node * a.height);
    const Part* const x = reinterpret_cast<const Part*>(product.x) + part;
    Part sum[Rows] = {};
    int within_block = 0;
    YOKE_NO_UNROLL
    for (Index first = 0; first < length; first += batch) {
      Index at[batch];
      Real factor[batch][Rows];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) {
        const bool counts = k == 0 || first + k < length;
        at[k] = counts ? max_of(*column, 0) * a.width + within_block : 0;
        YOKE_UNROLL
        for (int r = 0; r < Rows; ++r) factor[k][r] = counts ? entry[Offset{r} * length + first + k] : 0;
        const bool ends_block = ++within_block == a.width;
        column += ends_block ? 1 : 0;
        within_block = ends_block ? 0 : within_block;
      }
      if (product.column_map != nullptr) {
        YOKE_UNROLL
        for (Index& place : at) place = product.column_map[place];
      }
      Part input[batch];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) input[k] = x[first_part_of<Part>(at[k])];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) {
        YOKE_UNROLL
        for (int r = 0; r < Rows; ++r) sum[r].add(factor[k][r], input[k]);
      }
    }
    YOKE_UNROLL
    for (int r = 0; r < Rows; ++r) store_in_panel(product.update, product.place_of(top + r), part, sum[r]);
  }
};

/// Calls `work(bands)` with the PanelBands that suit the matrix.
template <class Part, class Work>
void with_panel_bands(const BlockProduct& product, const Work& work) {
  const auto with = [&](const auto* value) {
    using Real = std::decay_t<decltype(*value)>;
    product.a.height % 3 == 0 ? work(PanelBands<Real, 3, Part>{product, value})
                              : work(PanelBands<Real, 1, Part>{product, value});
  };
  product.a.value.doubles != nullptr ? with(product.a.value.doubles) : with(product.a.value.singles);
}

/// On the CPU's threads.
void multiply_panel_on_cpu(const char* label, const BlockProduct& product);

}  // namespace yoke
