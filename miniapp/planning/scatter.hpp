#pragma once

#include "backend/mirrored.hpp"
#include "core/options.hpp"

namespace yoke {

/// Whether a GPU that has every row, in the matrix's own order, gains by the coo format. `options` come from
/// with_preset().
bool coo_pays(const Options& options, const CsrMatrix& a);

}  // namespace yoke
