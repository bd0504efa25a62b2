#pragma once

// How each side's rows are cut up, once its format and the driver are chosen.

#include "planning/plan.hpp"

namespace yoke {

Tiling gpu_tiling(const Plan& plan, const RowSplit& split);
Tiling cpu_tiling(const Plan& plan, const RowSplit& split);

SliceRules gpu_slice_rules(const Options& options, const SideLayout& side);
StripRules gpu_strip_rules(const Options& options);

}  // namespace yoke
