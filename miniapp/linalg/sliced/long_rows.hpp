#pragma once

#include "backend/mirrored.hpp"
#include "core/sums.hpp"
#include "distribution/side_rows.hpp"
#include "linalg/sliced/long_rows_view.hpp"

namespace yoke {

/// The entries of a side's long rows, which its tiles leave out.
class LongRows {
 public:
  /// The GPU reads `streamed` entries from pinned host memory.
  LongRows(const Executor& on, const SideLayout& layout, bool streamed = false);

  /// What the entries will take, and the rest.
  static Offset entry_bytes(const SideLayout& layout);
  static Offset table_bytes(const SideLayout& layout);

  void store_values(const SideRows& rows, const Executor& builder);

  /// Queues the product on the GPU, after that of all tiles.
  void multiply(const double* x, const RowUpdate& update, PartialSums* sums) const;

  const LongRowsView& view() const { return view_; }

 private:
  Executor on_;
  bool is_streamed_;
  View<Index> row_;
  View<Index> first_piece_;
  Mirrored<LongRowsView::Piece> pieces_;
  Streamed<Index> column_;  ///< both without a pin unless they are streamed
  Streamed<double> value_;
  bool has_columns_ = false;
  View<double> sum_;
  LongRowsView view_;
};

}  // namespace yoke
