#pragma once

#include <vector>

#include "core/sums.hpp"
#include "distribution/sides.hpp"

namespace yoke {

/// A sum over all rows. Each kernel that contributes appends a part for each of its teams or threads. The parts are
/// added in that order, then the GPU's total to the CPU's, and then the ranks', so the bits never depend on timing.
class Reduction {
 public:
  /// A `reader` that is the GPU must have every row.
  explicit Reduction(Sides& sides, Processor reader = Processor::cpu);

  /// What one takes for Processor::gpu.
  static constexpr std::int64_t gpu_bytes = 96 << 10;

  PartialSums* parts(const Processor side) { return &parts_[side]; }

  /// For the CPU: waits for the parts and adds them up. Collective. The next sum starts empty.
  Sums total() { return over_ranks(own_total()); }

  /// Its two halves.
  Sums own_total();
  Sums over_ranks(const Sums& own) const;

  /// Waits for the parts so far, and adds up their norms. They stay.
  double norm_so_far();

  /// Drops the parts that a failure has left.
  void clear() { parts_ = {{of_gpu_.data()}, {of_cpu_.data()}}; }

  /// For the GPU: the parts, for a later kernel to add up. The next sum starts empty, and beside them.
  PartialSums take_parts();

 private:
  Sides& sides_;
  Processor reader_;
  View<Sums> of_gpu_;
  std::vector<Sums> of_cpu_;
  PerSide<PartialSums> parts_;
};

/// Null for null.
inline PartialSums* parts_of(Reduction* sums, const Processor side) {
  return sums != nullptr ? sums->parts(side) : nullptr;
}

}  // namespace yoke
