#pragma once

#include "linalg/coo/plan.hpp"
#include "linalg/side_matrix.hpp"
#include "linalg/sliced/long_rows.hpp"

namespace yoke {

/// The GPU's rows in the coo format, with the portable kernel for them.
class GpuCoo final : public SideMatrix {
 public:
  static constexpr int resident_teams = 3;

  GpuCoo(const Executor& gpu, const SideLayout& layout, CooPlan plan);

  void multiply(Part part, const double* x, const RowUpdate& update, PartialSums* sums) override;
  void store_values(const SideRows& all, const Executor& builder) override;
  std::int64_t bytes() const override { return plan_.product_bytes; }

  /// For kernels that walk the strips themselves.
  const CooView& view() const { return view_; }
  const LongRowsView& long_rows() const { return long_rows_.view(); }
  const CooPlan& plan() const { return plan_; }

 private:
  Executor gpu_;
  const SideLayout& layout_;
  CooPlan plan_;
  View<Strip> strips_;
  View<Index> first_strip_;
  View<double> value_;
  View<Strip> team_strips_;
  LongRows long_rows_;
  CooView view_;
};

}  // namespace yoke
