#pragma once

#include <cstdint>

#include "distribution/row_split.hpp"
#include "distribution/side_rows.hpp"

namespace yoke {

/// Where each of the caller's rows stands in the solver's order, which has the GPU's rows first.
struct Layout : PerSide<SideLayout> {
  // Both are empty if the orders are the same.
  Mirrored<Index> row_at;
  Mirrored<Index> position_of;

  // These are empty if every row stands alone.
  Mirrored<std::uint8_t> rank_in_group;  ///< by position; 0 for a group's first row
  PerSide<Mirrored<Index>> group_start;  ///< in the side's numbering, and then the end

  std::int64_t shared_pages = 0;

  Index rows() const { return gpu.rows + cpu.rows; }
  bool is_split() const { return gpu.rows > 0 && cpu.rows > 0; }
};

struct Tiling {
  int tiles = 1;  ///< for each part
  Balance balance = Balance::work;
  /// Among so many groups, at most 4,096, rows of like length are brought together where a sliced format would
  /// otherwise store much padding. With 0 none are.
  Index sorted_window = 0;
  Index longest_row = INT32_MAX;  ///< see SideLayout::longest_in_tile
  /// What a row itself costs: its loop, and its entries of p and q.
  Offset entries_per_row = 2;
};

Layout lay_out(const RowSplit& split, const Tiling& gpu, const Tiling& cpu);

struct OffDiagonalBlock;

/// A as the sides store it: scaled, and in the layout's order.
struct OrderedMatrix {
  const CsrMatrix& a;
  const Layout& layout;
  double scale = 1.0;
  int diagonal_span = 0;  ///< the scaled diagonal lies between about 2^-span and 2^span
  bool may_be_singular = false;
  const OffDiagonalBlock* off_diagonal = nullptr;  ///< not scaled; given to preconditioners

  /// Who reads the values for a side. They leave the GPU only for rows that the CPU has.
  Executor builder(const Processor side) const { return side == Processor::gpu ? a.value.home() : Executor::cpu(); }

  SideRows rows(const Processor side) const { return with(a.on(builder(side)), side, builder(side)); }
  SideRows pattern(const Processor side) const { return pattern_on(builder(side), side); }
  SideRows pattern_on(const Executor& reader, const Processor side) const {
    return with(a.pattern_on(reader), side, reader);
  }

 private:
  SideRows with(const CsrView& view, const Processor side, const Executor& reader) const {
    return {view,
            layout.row_at.on(reader),
            layout.position_of.on(reader),
            layout.rank_in_group.on(reader),
            layout[side].first_position,
            layout[side].rows,
            scale};
  }
};

}  // namespace yoke
