#pragma once

#include <optional>

#include "precond/amg/hierarchy.hpp"
#include "precond/preconditioner.hpp"

namespace yoke::amg {

/// Multigrid where one side has every row, and runs every level.
///
/// The set-up works in the caller's order of rows and on the caller's values. The finest level multiplies with CG's own
/// operator, and so in its tuned format and order; P and R translate between the two.
class Multigrid final : public Preconditioner {
 public:
  /// `given` must last until setup(). The builder is that side, unless the host builds for `gpu`. Both have pools.
  /// `format_bytes` is what the side's own copy of A will take. Until that is stored, `gpu` has `idle_bytes` free.
  Multigrid(Sides& sides, const NearNullSpace& given, std::int64_t format_bytes, Executor builder,
            std::optional<Executor> gpu = std::nullopt, std::int64_t idle_bytes = 0);

  /// About what the cycle's vectors take, where the host builds for the GPU.
  static constexpr std::int64_t vector_bytes_per_row = 28;

  bool setup(const OrderedMatrix& a) override;
  void attach(Operator& a) override;

  /// Keeps the aggregates, and the patterns of P, R and their products.
  bool update_values(const OrderedMatrix& a) override;

  void apply(const MultiVector& r, const MultiVector& z, Reduction* sums) override;
  std::optional<PanelForm> for_panels() override { return levels_.for_panels(); }
  std::int64_t bytes(Processor side) const override;
  std::int64_t streamed_bytes() const override;
  std::optional<HierarchyReport> hierarchy() const override;

 private:
  void compute_values(const OrderedMatrix& ordered, const Modes* modes);

  Sides& sides_;
  NearNullSpace given_;
  std::int64_t format_bytes_;
  std::int64_t idle_bytes_;
  Executor builder_;
  Executor runner_;
  std::optional<NodeMatrix> nodes_;
  Hierarchy levels_;
};

}  // namespace yoke::amg
