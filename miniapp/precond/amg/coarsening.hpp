#pragma once

#include <optional>

#include "precond/amg/aggregation.hpp"
#include "precond/amg/nodes.hpp"

namespace yoke::amg {

/// The step from one level to the next by smoothed aggregation: P, R = P', and R A P.
class Coarsening {
 public:
  /// Makes the aggregates and every pattern, or nothing if A will not coarsen. `smoothing` is what the cycle keeps of
  /// A, and `scale` times both has a diagonal near 1.
  ///
  /// Between single unknowns that is most of a set-up, and needs little memory. So where the host builds, an `idle_gpu`
  /// does it if its pool has room.
  static std::optional<Coarsening> of(const Executor& on, const BlockMatrix& a, const BlockMatrix& smoothing,
                                      double scale, const Modes& modes, const AggregationRules& rules,
                                      const std::optional<Executor>& idle_gpu);

  /// Gives P and R their values. `inverse` is D^-1 / rho.
  void smooth(const Executor& on, const BlockMatrix& smoothing, const double* inverse);

  /// `scale` R A P in full precision. Its workspace has about `workspace` entries.
  BlockMatrix coarse_matrix(const Executor& on, const BlockMatrix& a, double scale, Offset workspace);

  /// The next coarse_matrix() will have to find the pattern of A P again.
  void forget_half_product() { ap_ = {}; }

  const BlockMatrix& prolongation() const { return p_; }
  const BlockMatrix& restriction() const { return r_; }
  const BlockMatrix& coarse_pattern() const { return coarse_; }
  const Modes& coarse_modes() const { return coarse_modes_; }

 private:
  /// Both leave P without nodes if A will not coarsen. `a` needs no values.
  void find_structure(const Executor& on, const BlockMatrix& a, BlockMatrix smoothing, double scale, int modes,
                      const AggregationRules& rules);
  bool find_structure_on_gpu(const Executor& gpu, const Executor& host, const BlockMatrix& a,
                             const BlockMatrix& smoothing, double scale, int modes, const AggregationRules& rules);
  bool find_patterns(const Executor& on, const BlockMatrix& a, Offset most_blocks);

  Modes modes_;
  Modes coarse_modes_;
  BlockMatrix p_;
  BlockMatrix r_;
  BlockMatrix ap_;
  BlockMatrix coarse_;
};

}  // namespace yoke::amg
