#pragma once

#include "precond/amg/aggregation.hpp"
#include "precond/amg/spread/subdomain.hpp"

namespace yoke::amg {

struct RankAggregates {
  Buffer<GlobalIndex> of_node;     ///< numbered through the ranks, or -1; set for the rank's own nodes
  std::vector<GlobalIndex> first;  ///< the first aggregate of each rank, and then the end
};

/// `nodes` must outlive the result.
Neighbours neighbours_of(const RankNodes& nodes);

/// The aggregates that one process would make of the same nodes. Each belongs to the rank of its root. Collective.
RankAggregates aggregate_on_ranks(const Executor& host, const Subdomain& fine, const View<std::uint8_t>& strength,
                                  bool fills_gaps);

}  // namespace yoke::amg
