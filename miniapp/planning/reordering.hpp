#pragma once

// When a solve is long enough to repay another order of the rows. `options` come from with_preset().

#include "core/index.hpp"
#include "core/options.hpp"

namespace yoke {

/// The GPU's share of the rows, before any split is chosen.
double expected_gpu_fraction(const Options& options);

/// The iterations that a solve is limited to.
std::int64_t most_iterations(const Options& options, Offset rows);

/// The option `reorder` for a matrix of this size, with Reorder::none in place of an `auto` that would not repay.
Reorder reorder_if_it_repays(const Options& options, Offset rows, Offset entries);

/// Whether `auto` leaves the rows on their ranks, even where it would order them within each.
bool is_too_short_to_redistribute(const Options& options, Offset rows);

}  // namespace yoke
