#pragma once

#include <functional>

#include "linalg/row_update.hpp"

namespace yoke {

/// Neighbouring columns in one row of several vectors.
template <int Columns>
struct alignas(sizeof(double) * Columns) PanelPart {
  static constexpr int columns = Columns;

  double at[Columns];

  YOKE_PORTABLE void add(const double factor, const PanelPart& other) {
    YOKE_UNROLL
    for (int k = 0; k < Columns; ++k) at[k] += factor * other.at[k];
  }
};

/// A whole row fills a cache line. An array of them is a panel: a product with it reads each entry of A once for all,
/// and needs no gathers.
using PanelRow = PanelPart<8>;

/// The most that one load of a GPU thread brings.
using PanelPair = PanelPart<2>;

/// Where a row of a panel starts, in parts of this kind.
template <class Part>
YOKE_PORTABLE Offset first_part_of(const Index row) {
  return Offset{row} * (PanelRow::columns / Part::columns);
}

/// RowUpdate::store() for one part of row i. The update's y, u and b are panels, and it has no sum.
template <class Part>
YOKE_PORTABLE void store_in_panel(const RowUpdate& update, const Index i, const int part, const Part& row) {
  const Offset place = first_part_of<Part>(i) + part;
  Part product = row;
  Part result{};
  if (update.u != nullptr) result = reinterpret_cast<const Part*>(update.u)[place];
  if (update.b != nullptr) product.add(-1.0, reinterpret_cast<const Part*>(update.b)[place]);
  result.add(update.scale != nullptr ? update.factor * update.scale[i] : update.factor, product);
  reinterpret_cast<Part*>(update.y)[place] = result;
}

/// Gives `update` the product of a matrix with a panel, where one side has every row. It does not wait for the GPU.
using PanelMap = std::function<void(const PanelRow* x, const RowUpdate& update)>;

/// q = A p for a panel in two stages, so that CG on the CPU needs no panel for q. Different threads may work on
/// different tiles at once.
class PanelProduct {
 public:
  virtual ~PanelProduct() = default;

  /// Gives the tile's part of each column's p.q. GCC 12 misaligns such a row if it is returned and dropped.
  virtual void multiply_tile(int tile, const PanelRow* p, PanelRow& part) = 0;
  /// The tile's rows of q, once every tile has been multiplied.
  virtual const PanelRow* complete_tile(int tile) = 0;
};

}  // namespace yoke
