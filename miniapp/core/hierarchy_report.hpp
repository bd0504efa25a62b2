#pragma once

#include <cstdint>
#include <vector>

#include "core/per_side.hpp"

namespace yoke {

/// One side's part of a level of multigrid, with the transfers to the next.
struct LevelReport {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;            ///< of the matrices and vectors that a cycle uses, but for CG's own
  double seconds_per_cycle = 0.0;    ///< 0 where it is not timed
  std::int64_t bytes_per_cycle = 0;  ///< read and written, but for the finest level's matrix
  int ranks = rows > 0 ? 1 : 0;      ///< that have rows of it
};

using LevelReports = std::vector<PerSide<LevelReport>>;

/// The size of a multigrid hierarchy.
struct HierarchyReport {
  double operator_complexity = 0.0;  ///< the entries of all levels' matrices, over those of A
  std::int64_t bytes = 0;            ///< all that the preconditioner keeps
  LevelReports by_level;
  int products_per_cycle = 0;  ///< with the finest matrix

  int levels() const { return static_cast<int>(by_level.size()); }
};

}  // namespace yoke
