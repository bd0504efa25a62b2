#pragma once

#include <vector>

#include "distribution/layout.hpp"
#include "linalg/coo/strip.hpp"

namespace yoke {

/// What the team that multiplies a strip has.
struct StripRules {
  int threads;
  int most_slots;  ///< at least a round's entries, and less than 2^15
};

/// Those of the portable kernel. Kokkos gives a team at most 48 KiB of scratch memory.
inline constexpr StripRules team_strip_rules{256, 5120};

/// All of the coo format but its values, made on the host. CooView describes the arrays.
struct CooPlan {
  static constexpr Offset most_entries = UINT32_MAX;  ///< of the whole matrix
  static constexpr Index longest_row = 1 << 17;       ///< in a tile

  std::vector<Strip> strips;
  std::vector<Index> first_strip;
  /// The same for the portable kernel. Where a strip has too many slots for it, several teams read all the entries, and
  /// each keeps those of its own rows.
  std::vector<Strip> team_strips;
  std::vector<Index> first_team_strip;
  Mirrored<std::uint32_t> key;
  Mirrored<Index> base;
  Mirrored<std::uint16_t> slot_end;
  int slot_bits = 0;

  Mirrored<std::uint32_t> source;  ///< each entry's place among the caller's; padding has the first

  Offset product_bytes = 0;  ///< what a product reads, with the long rows
  Offset gpu_bytes = 0;      ///< all that it keeps in GPU memory
};

/// Each of the GPU's tiles becomes one strip, or several if its rows need too many slots.
CooPlan plan_strips(const OrderedMatrix& a, const StripRules& rules);

}  // namespace yoke
