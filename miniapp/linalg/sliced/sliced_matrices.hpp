#pragma once

#include <memory>
#include <optional>

#include "linalg/side_matrix.hpp"
#include "linalg/sliced/dictionary.hpp"
#include "linalg/sliced/long_rows.hpp"
#include "linalg/sliced/plan.hpp"

namespace yoke {

/// The GPU's rows in the sliced format, with the portable kernel for them.
class GpuSliced final : public SideMatrix {
 public:
  /// The segments that one of that kernel's teams works on at once.
  static constexpr int segments_per_team = 256 / slice_lanes;

  /// Short rows leave each warp few loads to wait for, so more warps pay. Their kernel has the registers for that only
  /// without runs. Longer rows need all registers.
  static bool has_short_rows(const Index rows, const Offset entries) { return entries <= Offset{8} * rows; }
  static constexpr int resident_teams(const bool short_rows) { return short_rows ? 3 : 2; }

  GpuSliced(const Executor& gpu, const SideLayout& layout, SlicePlan plan);

  void multiply(Part part, const double* x, const RowUpdate& update, PartialSums* sums) override;
  void store_values(const SideRows& all, const Executor& builder) override;
  PanelMap panel_map() const override;
  std::int64_t bytes() const override { return plan().gpu_bytes() + plan().streamed_bytes(); }
  std::int64_t streamed_bytes() const override { return plan().streamed_bytes(); }

  /// For kernels that walk the records themselves. The segments lie in GPU memory, tile after tile. New values may
  /// change the plan, the dictionary and what the segments hold.
  const WarpSegment* segments() const { return segments_.data(); }
  const double* dictionary() const { return coded_plan_ ? dictionary_->values() : nullptr; }  ///< null without codes
  const LongRowsView& long_rows() const { return long_rows_.view(); }
  const SlicePlan& plan() const { return coded_plan_ ? *coded_plan_ : full_plan_; }

 private:
  void allocate_records();
  void write_records(const SliceBuilder& records, const Executor& builder, bool with_pattern);

  Executor gpu_;
  const SideLayout& layout_;
  SlicePlan full_plan_;
  std::optional<SlicePlan> coded_plan_;  ///< for as long as all values so far have had a dictionary
  View<std::byte> resident_;
  Streamed<std::byte> streamed_;
  View<WarpSegment> segments_;
  std::optional<Dictionary> dictionary_;
  LongRows long_rows_;
  bool has_pattern_ = false;
};

std::unique_ptr<CpuMatrix> make_cpu_sliced(const OrderedMatrix& a);

}  // namespace yoke
