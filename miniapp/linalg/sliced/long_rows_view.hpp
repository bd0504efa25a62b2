#pragma once

#include "core/algorithm.hpp"
#include "linalg/row_update.hpp"

namespace yoke {

/// Rows that are too long for one warp or one CPU thread, as a kernel reads them. Each is cut into pieces of one
/// length, which any warp or thread may multiply. The pieces' sums are then added in their order, and given to the row.
struct LongRowsView {
  static constexpr int piece_length = 512;
  static constexpr int batch = 8;
  static_assert(piece_length % (batch * gpu_lanes) == 0);

  struct Piece {
    Index row;
    Index first;  ///< among the row's entries
  };

  Index rows = 0;
  Index pieces = 0;
  const Index* row = nullptr;          ///< ascending
  const Index* first_piece = nullptr;  ///< of each row, and then the end
  const Piece* piece = nullptr;
  const Index* column = nullptr;
  const double* value = nullptr;
  double* sum = nullptr;  ///< of each piece

  /// Those among some of the side's rows.
  YOKE_PORTABLE Range among(const Range side_rows) const {
    return {count_below(row, rows, side_rows.begin), count_below(row, rows, side_rows.end)};
  }

  /// The part that one of `lanes` lanes has in a piece's product.
  YOKE_PORTABLE double multiply(const Index number, const int lane, const int lanes, const double* x) const {
    double total = 0.0;
    YOKE_NO_UNROLL
    for (int place = lane; place < piece_length; place += batch * lanes) {
      const Offset first = Offset{number} * piece_length + place;
      Index at[batch];
      double entry[batch];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) at[k] = column[first + Offset{k} * lanes];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) entry[k] = value[first + Offset{k} * lanes];
      double terms = 0.0;
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) terms += entry[k] * x[at[k]];
      total += terms;
    }
    return total;
  }

  /// Likewise in the sum of a long row's pieces.
  YOKE_PORTABLE double add_up(const Index number, const int lane, const int lanes) const {
    const Index end = first_piece[number + 1];
    double total = 0.0;
    YOKE_NO_UNROLL
    for (Index first = first_piece[number] + lane; first < end; first += batch * lanes) {
      double part[batch];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) part[k] = sum[min_of(first + k * lanes, end - 1)];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) total += first + k * lanes < end ? part[k] : 0.0;
    }
    return total;
  }

  /// One thread's product of some pieces. Returns their part of x.Ax.
  double multiply(const Range some, const double* x) const {
    double dot = 0.0;
    for (Index k = some.begin; k < some.end; ++k) {
      sum[k] = multiply(k, 0, 1, x);
      dot += x[piece[k].row] * sum[k];
    }
    return dot;
  }

  /// One thread gives `update` the long rows among `side_rows`, which it has stored as empty. Returns their part of its
  /// sum.
  double complete(const Range side_rows, const RowUpdate& update) const {
    double dot = 0.0;
    for (auto [k, end] = among(side_rows); k < end; ++k) dot += update.add(row[k], add_up(k, 0, 1));
    return dot;
  }
};

}  // namespace yoke
