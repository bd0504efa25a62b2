#pragma once

#include <cstdint>

#include "core/csr.hpp"
#include "distribution/side_layout.hpp"

namespace yoke {

/// One side's rows of the caller's matrix, in that side's numbering and scaled. Kernels build the formats from this.
struct SideRows {
  /// A row's entries, in the caller's order of columns.
  struct Row {
    const Index* given_column;
    const double* given_value;
    const Index* position_of;
    Index origin;
    Index source;
    Index length;
    double scale;

    YOKE_PORTABLE Index column(const Index k) const {
      return (position_of != nullptr ? position_of[given_column[k]] : given_column[k]) - origin;
    }

    YOKE_PORTABLE double value(const Index k) const { return scale * given_value[k]; }

    /// The first entry at or after the column that lies `shift` from the diagonal in the caller's order.
    YOKE_PORTABLE Index diagonal_from(const Index shift) const {
      return count_below(given_column, length, source + shift);
    }
  };

  CsrView a;
  const Index* row_at;  ///< this and the next two are a Layout's, and may be null
  const Index* position_of;
  const std::uint8_t* rank_at;
  Index origin;
  Index rows;
  double scale;               ///< a power of two, so it changes no digit
  Index longest = INT32_MAX;  ///< a row with more entries reads as empty

  YOKE_PORTABLE Row operator[](const Index row) const {
    const Index source = row_at != nullptr ? row_at[origin + row] : origin + row;
    const Offset first = a.row_start[source];
    const double* value = a.value != nullptr ? a.value + first : nullptr;
    const Index length = a.row_length(source);
    return {a.column + first, value, position_of, origin, source, length > longest ? 0 : length, scale};
  }

  SideRows without_long_rows(const SideLayout& layout) const {
    SideRows rest = *this;
    rest.longest = layout.longest_in_tile;
    return rest;
  }

  /// Above 0, the row has the same columns as the one before it.
  YOKE_PORTABLE int rank_in_group(const Index row) const { return rank_at != nullptr ? rank_at[origin + row] : 0; }

  /// The rows of the group that starts at `row`.
  YOKE_PORTABLE Index group_size(const Index row) const {
    Index size = 1;
    while (row + size < rows && rank_in_group(row + size) > 0) ++size;
    return size;
  }
};

}  // namespace yoke
