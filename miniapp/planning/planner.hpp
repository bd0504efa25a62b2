#pragma once

#include "distribution/row_order.hpp"
#include "planning/plan.hpp"

namespace yoke {

/// Plans one matrix for any split, whether or not it fits.
class Planner {
 public:
  Planner(const CsrMatrix& a, const MatrixFacts& facts, const Options& options);

  /// Orders the rows anew if the solve is too short to repay that on one side, but not in a split. Says if they moved.
  bool reorder_for_split();

  /// With `stream_beyond`, the GPU's rows stay in host memory as far as it would need more bytes than that.
  Plan plan_for(double gpu_fraction, std::optional<std::int64_t> stream_beyond = std::nullopt) const;
  /// The first half of plan_for(), which is all that the CPU side needs.
  Plan lay_out_rows(double gpu_fraction, bool may_stream = false) const;

  /// The largest gpu_fraction, to four places, that gives the GPU at most this share of the entries.
  double fraction_with(double share_of_entries) const;

  const CsrMatrix& matrix() const { return a_; }
  const Options& options() const { return options_; }
  /// What a plan with every row on the CPU, or with a split, would say.
  Format cpu_format_alone() const;
  bool steps_a_split() const;
  /// Whether the driver and the memory mode can give rows to both sides.
  bool can_split() const;
  /// How many entries of p a split in the middle would send each way, at most.
  Index halo() const { return options_.exchange == Exchange::whole ? a_.rows / 2 : order_.spread.reach; }

 private:
  void order(RowGroups groups, Reorder reorder);
  /// `has_every_row` in its own memory.
  Format gpu_format(bool has_every_row) const;

  CsrMatrix a_;
  MatrixFacts facts_;
  Options options_;
  RowOrder order_;
  bool split_repays_order_ = false;
  bool coo_pays_ = false;
};

}  // namespace yoke
