#pragma once

#include "core/choices.hpp"
#include "core/index.hpp"

namespace yoke {

/// A side's rows of an M^-1 that couples only the rows of a group, in that side's memory. CG applies it inside the
/// residual's pass.
struct BlockDiagonal {
  PreconditionerKind kind = PreconditionerKind::none;
  const double* value = nullptr;        ///< one for each row, or the dense blocks row by row
  const Index* block_start = nullptr;   ///< block-Jacobi: each block's first row, then the end
  const Offset* value_start = nullptr;  ///< block-Jacobi: each block's first value

  /// Whether the items of a pass are blocks, and not rows.
  YOKE_PORTABLE bool has_blocks() const { return kind == PreconditionerKind::block_jacobi; }

  /// z = M^-1 r on one block; calls `finish(i, z_i)` for each row. The entries of r lie `Stride` apart.
  template <Offset Stride = 1, class Finish>
  YOKE_PORTABLE void apply_block(const Index block, const double* r, const Finish& finish) const {
    const Index first = block_start[block];
    const Index end = block_start[block + 1];
    const double* entry = value + value_start[block];
    for (Index i = first; i < end; ++i) {
      double z = 0.0;
      for (Index j = first; j < end; ++j) z += *entry++ * r[j * Stride];
      finish(i, z);
    }
  }
};

}  // namespace yoke
