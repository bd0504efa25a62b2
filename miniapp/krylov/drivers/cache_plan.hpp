#pragma once

// What the persistent kernel keeps in shared memory and in L2. Where the vectors lie affects the rounding, so that
// does not depend on how the values are stored.

#include <vector>

#include "krylov/drivers/persistent_kernel.hpp"
#include "linalg/coo/plan.hpp"
#include "linalg/sliced/plan.hpp"

namespace yoke {

struct CachePlan {
  std::vector<BlockCache> blocks;
  CacheUse use;
};

/// For a GPU whose blocks may have `shared_bytes` of shared memory.
CachePlan plan_caches(const SideLayout& side, const SlicePlan& slices, Offset shared_bytes);
CachePlan plan_caches(const SideLayout& side, const CooPlan& strips, Offset shared_bytes);

/// The strips that such a block can take.
StripRules persistent_strip_rules(Offset shared_bytes);

}  // namespace yoke
