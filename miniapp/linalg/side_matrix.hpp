#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "core/sums.hpp"
#include "distribution/side_rows.hpp"
#include "linalg/panel.hpp"
#include "linalg/row_update.hpp"

namespace yoke {

class Executor;

/// One side's rows of A in some format.
class SideMatrix {
 public:
  virtual ~SideMatrix() = default;

  /// Starts the product of a part's rows. A side's interior comes first, and then its boundary, even if that is empty.
  virtual void multiply(Part part, const double* x, const RowUpdate& update, PartialSums* sums) = 0;

  /// Takes the values of `rows`, which `builder` can read. The pattern is the one that it was made for.
  virtual void store_values(const SideRows& rows, const Executor& builder) = 0;

  /// Null unless the format has one. This side must have every row.
  virtual PanelMap panel_map() const { return nullptr; }
  virtual std::unique_ptr<PanelProduct> panel_product() const { return nullptr; }

  /// What a product reads, and the part of that which the GPU reads from host memory.
  virtual std::int64_t bytes() const = 0;
  virtual std::int64_t streamed_bytes() const { return 0; }
};

/// A format for the CPU. Different threads may work on different tiles at once.
class CpuMatrix : public SideMatrix {
 public:
  explicit CpuMatrix(const SideLayout& layout) : layout_(layout) {}

  void multiply(Part part, const double* x, const RowUpdate& update, PartialSums* sums) final;

  /// Both return a part of the update's sum. A format may leave a tile's rows unfinished until every tile has been
  /// multiplied. For a plain product, multiply_tile() still gives the whole sum.
  virtual double multiply_tile(int tile, const double* x, const RowUpdate& update) = 0;
  virtual double complete_tile(int /*tile*/, const double* /*x*/, const RowUpdate& /*update*/) { return 0.0; }
  virtual bool needs_completion() const { return false; }

 protected:
  const SideLayout& layout_;
};

/// Calls `work(tile)` on the thread that multiplies the tile, so that it is the first to touch the tile's pages.
void for_each_tile(const char* label, const SideLayout& layout, const std::function<void(int)>& work);

/// A core's own prefetcher stops at the end of each page, and runs too little ahead to keep a server's memory busy.
inline void prefetch_beyond(const void* place) {
  constexpr std::ptrdiff_t distance = 8192;
  __builtin_prefetch(static_cast<const char*>(place) + distance, 0, 2);
}

/// Gives `update` the products of `rows`, which start at `products`, and returns their part of its sum.
double finish_rows(const RowUpdate& update, Range rows, const double* products);

}  // namespace yoke
