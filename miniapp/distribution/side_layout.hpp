#pragma once

#include <cstdint>
#include <vector>

#include "core/index.hpp"

namespace yoke {

inline constexpr Index most_rows_in_a_group = 8;

/// Interior rows read only their own side's entries of a vector, so they need not wait for the halo.
enum class Part { interior, boundary };

struct LongRow {
  Index row;
  Index length;
};

/// One side's rows. It numbers them from 0, and the other side's entries of a vector continue that numbering:
/// upwards on the GPU, and below zero on the CPU.
struct SideLayout {
  Index first_position = 0;  ///< of its row 0 in the solver's order
  Index rows = 0;
  Offset entries = 0;
  Offset block_entries = 0;  ///< of the square blocks that its groups have on the diagonal
  Range sent;                ///< its entries of a vector that the other side is given
  Range ghosts;              ///< the other side's entries that it is given

  /// A tile is what one CPU thread or GPU block works on. Each part has the same number of tiles, or none.
  /// Tiles hold whole groups, and may be empty. These count the rows, groups and entries before each, and in all.
  std::vector<Index> tile_start{0};
  std::vector<Index> tile_group_start{0};
  std::vector<Offset> tile_entry_start{0};
  Range interior_tiles;
  Range boundary_tiles;

  /// A row with more entries counts as empty in its tile, and all tiles share its work.
  Index longest_in_tile = INT32_MAX;
  std::vector<LongRow> long_rows;  ///< ascending

  int tiles() const { return static_cast<int>(tile_start.size()) - 1; }
  Index groups() const { return tile_group_start.back(); }

  /// A share is one thread's or block's work: the tiles s and, if there is one, s + shares().
  int shares() const { return interior_tiles.empty() ? boundary_tiles.size() : interior_tiles.size(); }

  Range tiles_of(const Part part) const { return part == Part::interior ? interior_tiles : boundary_tiles; }
  Range rows_of_tile(const int tile) const { return {tile_start[tile], tile_start[tile + 1]}; }
  Range rows_of(const Part part) const { return {tile_start[tiles_of(part).begin], tile_start[tiles_of(part).end]}; }

  /// The part that is multiplied last, and so has every ghost.
  Part last_part() const { return boundary_tiles.empty() ? Part::interior : Part::boundary; }

  /// All the entries of a vector that it reads.
  Range window() const { return {ghosts.begin < 0 ? ghosts.begin : 0, ghosts.end > rows ? ghosts.end : rows}; }
};

}  // namespace yoke
