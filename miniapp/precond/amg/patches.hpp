#pragma once

#include <optional>

#include "linalg/block/block_operator.hpp"

namespace yoke::amg {

/// A nearly flat element ties its nodes so stiffly that no node can move alone. The ways in which they can move
/// together are then too cheap for the smoother, and too local for the coarse levels.
///
/// So each such node gets a basis function of its own: the cheapest way to move it together with its stiffest
/// neighbours, its patch. These are the columns of G, with an energy of 1 each, and the preconditioner gains a multiple
/// of G G'.
class Patches {
 public:
  /// For the first `centres` nodes; nothing if none needs one. `scale` times A has a diagonal near 1. `order` has the
  /// place of each row, or is null.
  static std::optional<Patches> of(const Executor& on, const BlockMatrix& a, Index centres, double scale,
                                   const Index* order);

  void compute(const BlockMatrix& a, double scale) const;

  /// Of patches on the host. `order` lies with `gpu`.
  Patches copied_to(const Executor& gpu, const Index* order) const;

  /// Adds to z. r.z goes to `sums` unless that is null.
  void apply(const MultiVector& r, const MultiVector& z, Reduction* sums) { apply(r, z, amounts_, sums); }
  /// The same with a work vector of functions() rows. All three may be panels.
  void apply(const MultiVector& r, const MultiVector& z, const MultiVector& amounts, Reduction* sums);
  Index functions() const { return gather_.matrix().rows(); }

  std::int64_t bytes_per_cycle() const {
    return gather_.matrix().bytes() + spread_.matrix().bytes() +
           std::int64_t{4 * sizeof(double)} * spread_.matrix().rows();
  }

 private:
  Patches(const Executor& on, const BlockMatrix& transpose, const BlockMatrix& functions, const Index* order);

  Executor on_;
  BlockOperator gather_;  ///< G', with the patch's own node first
  BlockOperator spread_;
  MultiVector amounts_;
};

}  // namespace yoke::amg
