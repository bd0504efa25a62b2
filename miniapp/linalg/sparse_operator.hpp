#pragma once

#include <memory>
#include <optional>

#include "distribution/halo.hpp"
#include "linalg/coo/plan.hpp"
#include "linalg/off_diagonal/off_diagonal_rows.hpp"
#include "linalg/operator.hpp"
#include "linalg/side_matrix.hpp"
#include "linalg/sliced/plan.hpp"

namespace yoke {

/// How the sides store A.
struct Storage {
  PerSide<Format> format{Format::csr, Format::csr};
  Kernels kernels = Kernels::fused;
  int offset_bits = 32;
  std::optional<SlicePlan> gpu_slices;  ///< with Format::sliced on the GPU
  std::optional<CooPlan> gpu_strips;    ///< with Format::coo

  /// What the GPU's format will keep in GPU memory.
  std::int64_t gpu_bytes(const SideLayout& side) const;
  /// About what the CPU's will take.
  std::int64_t cpu_bytes(const SideLayout& side) const;
};

/// An estimate of what a format takes on the CPU for each entry, before it is built.
double cpu_bytes_per_entry(Format format);

std::unique_ptr<SideMatrix> make_side_matrix(const Sides& sides, Processor side, const OrderedMatrix& a,
                                             const Storage& storage);

/// The caller's matrix: each side's rows in a format of its own, and on several ranks their entries in other ranks'
/// columns. A product overlaps the sides with each other, and the halo with the interior rows.
class SparseOperator final : public Operator {
 public:
  SparseOperator(Sides& sides, const Sharing& sharing, const OrderedMatrix& a, const OffDiagonalBlock& off_diagonal,
                 Storage storage);

  using Operator::apply;
  void apply(const MultiVector& x, const Update& update, Reduction* sums) override;

  /// The pattern stays. The CPU's rows are built anew if `cpu_format` is not what they have.
  void update_values(const OrderedMatrix& a, const OffDiagonalBlock& off_diagonal, Format cpu_format);

  /// Null for a side without rows.
  SideMatrix* on(const Processor side) const { return matrices_[side].get(); }
  const OffDiagonalRows* off_diagonal_on(const Processor side) const { return off_diagonal_[side].get(); }
  Format format(const Processor side) const { return storage_.format[side]; }
  Halo& halo() { return halo_; }

 private:
  void store_off_diagonal(const OffDiagonalBlock& off_diagonal, double scale);
  void multiply(const PerSide<double*>& x, const Update& update, Reduction* sums);

  Sides& sides_;
  Storage storage_;
  Halo halo_;
  PerSide<std::unique_ptr<SideMatrix>> matrices_;
  PerSide<std::unique_ptr<OffDiagonalRows>> off_diagonal_;
};

}  // namespace yoke
