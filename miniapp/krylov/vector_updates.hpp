#pragma once

// The vector algebra of preconditioned CG, for any share of a side's rows on either processor.

#include "backend/share.hpp"
#include "precond/block_diagonal.hpp"

namespace yoke {

/// A side's vectors, each at its row 0. A preconditioner leaves z = M^-1 r in q, which by then has been used up.
struct Vectors {
  double* x = nullptr;
  double* r = nullptr;
  double* q = nullptr;
  double* p = nullptr;  ///< also valid at the side's ghosts
};

YOKE_PORTABLE Sums update_residual_in_blocks(const Vectors& v, const BlockDiagonal& inverse, const double alpha,
                                             const Share blocks) {
  Sums sums;
  for (Index block = blocks.first; block < blocks.end; block += blocks.stride) {
    for (Index i = inverse.block_start[block]; i < inverse.block_start[block + 1]; ++i) v.r[i] -= alpha * v.q[i];
    inverse.apply_block(block, v.r, [&](const Index i, const double z) {
      sums += Sums{v.r[i] * z, v.r[i] * v.r[i]};
      v.q[i] = z;
    });
  }
  return sums;
}

struct JacobiRow {
  double r;  ///< already updated
  double inverse;

  YOKE_PORTABLE Sums store(const Vectors& v, const Index i) const {
    const double z = inverse * r;
    v.r[i] = r;
    v.q[i] = z;
    return {r * z, r * r};
  }
};

/// r -= alpha q and z = M^-1 r; returns r.z and r.r. The items of `share` are blocks under block-Jacobi, else rows.
/// Without a preconditioner z is r, and q gets it only on request.
YOKE_PORTABLE Sums update_residual(const Vectors v, const BlockDiagonal inverse, const double alpha, const Share share,
                                   const bool copies_r = false) {
  if (inverse.has_blocks()) return update_residual_in_blocks(v, inverse, alpha, share);
  if (inverse.kind == PreconditionerKind::jacobi) {
    return for_share(
        share,
        [=](const Index i) {
          return JacobiRow{v.r[i] - alpha * v.q[i], inverse.value[i]};
        },
        [=](const Index i, const JacobiRow row) { return row.store(v, i); });
  }
  const Sums sums = for_share(
      share, [=](const Index i) { return v.r[i] - alpha * v.q[i]; },
      [=](const Index i, const double r) {
        v.r[i] = r;
        if (copies_r) v.q[i] = r;
        return Sums{0.0, r * r};
      });
  return {sums.norm, sums.norm};
}

/// x += alpha p and p = z + beta p. Updating x here rather than with r saves a pass over p.
YOKE_PORTABLE void update_direction(const Vectors v, const bool z_is_in_q, const double alpha, const double beta,
                                    const Share rows) {
  struct Updated {
    double x;
    double p;
  };
  const double* z = z_is_in_q ? v.q : v.r;
  for_share(
      rows,
      [=](const Index i) {
        return Updated{v.x[i] + alpha * v.p[i], z[i] + beta * v.p[i]};
      },
      [=](const Index i, const Updated next) {
        v.x[i] = next.x;
        v.p[i] = next.p;
        return Sums{};
      });
}

}  // namespace yoke
