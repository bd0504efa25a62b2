#pragma once

#include "core/csr.hpp"

namespace yoke {

/// Orders groups of consecutive rows so that coupled groups lie close together (reverse Cuthill-McKee).
/// Group g holds rows [group_start[g], group_start[g + 1]), at least one, and the first stands for them all.
/// Entry k of the result is the group that comes k-th. The result does not depend on the number of threads.
Buffer<Index> reverse_cuthill_mckee(const CsrView& a, const Buffer<Index>& group_start);

/// Whether a breadth-first search spreads so fast, as in a random graph, that no order would leave a narrow band. It
/// reads at most an eighth of the rows.
bool lacks_a_band(const CsrView& a);

}  // namespace yoke
