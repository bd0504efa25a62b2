#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "krylov/recurrence.hpp"
#include "krylov/vector_updates.hpp"
#include "linalg/side_matrix.hpp"

namespace yoke {

class GpuSliced;
struct PanelForm;

/// CG for several right-hand sides in step, on a processor that has every row. They share each pass over A and
/// the preconditioner, and nothing else: each has its own scalars, and stops on its own. A column joins after CG's
/// start, and leaves in whatever state it has reached, so a driver can carry on with it.
class PanelCg {
 public:
  /// An iteration costs what a few columns would by themselves.
  static constexpr int few_columns = 4;

  struct Lane {
    Recurrence cg;
    std::vector<Step> steps;
  };

  virtual ~PanelCg() = default;

  /// Takes r and p, and returns the column's lane. There is room for PanelRow::columns.
  int add(const Recurrence& cg, const Vectors& from) {
    const auto lane = static_cast<int>(lanes_.size());
    lanes_.push_back({cg, {}});
    copy_in(lane, from);
    return lane;
  }

  /// Does up to `most` iterations, and returns how many. That is none once too few columns run.
  std::int64_t iterate(const std::int64_t most) {
    const auto running = std::count_if(lanes_.begin(), lanes_.end(), [](const Lane& lane) { return lane.cg.running; });
    // The columns leave at the same iteration however the caller pauses.
    const std::int64_t since_look = done_ % iterations_per_look_;
    if (running < (since_look == 0 ? least_columns_ : 1)) return 0;
    std::int64_t count = std::min(most, iterations_per_look_ - since_look);
    for (const Lane& lane : lanes_) count = std::min(count, lane.cg.running ? lane.cg.limit - done_ : count);
    run(static_cast<int>(count));
    done_ += count;
    return count;
  }

  const std::vector<Lane>& lanes() const { return lanes_; }
  /// Gives x, r and p back.
  virtual void copy_out(int lane, const Vectors& to) const = 0;

 protected:
  explicit PanelCg(const int iterations_per_look, const int least_columns = few_columns)
      : iterations_per_look_(iterations_per_look), least_columns_(least_columns) {}

  std::vector<Lane> lanes_;

 private:
  virtual void copy_in(int lane, const Vectors& from) = 0;
  virtual void run(int iterations) = 0;

  std::int64_t iterations_per_look_;
  int least_columns_;
  std::int64_t done_ = 0;
};

struct PanelResiduals {
  PanelRow dot;
  PanelRow norm;
};

/// The lanes' recurrences as one. A lane that has stopped, or has no column, takes steps of zero.
struct PanelScalars {
  std::vector<PanelCg::Lane>& lanes;
  PanelRow alpha{};
  PanelRow beta{};
  bool running = true;

  void choose_step(const PanelRow& curvature) {
    for (std::size_t k = 0; k < lanes.size(); ++k) {
      lanes[k].cg.choose_step(curvature.at[k]);
      alpha.at[k] = lanes[k].cg.alpha;
    }
  }

  void choose_direction(const PanelResiduals& sums, Step* /*log*/) {
    for (std::size_t k = 0; k < lanes.size(); ++k) {
      Recurrence& cg = lanes[k].cg;
      const bool was_running = cg.running;
      cg.choose_direction({sums.dot.at[k], sums.norm.at[k]}, nullptr);
      if (was_running) lanes[k].steps.push_back({cg.alpha, cg.beta, cg.r_dot_r});
      beta.at[k] = cg.beta;
    }
  }
};

/// Between a vector and a column of a panel.
void copy_column(const Executor& on, Index rows, double* to, Offset to_stride, const double* from, Offset from_stride);

/// For a preconditioner that is not row-local. Null if it would take more of the side's memory than `room`.
std::unique_ptr<PanelCg> make_stepped_panel_cg(const Executor& on, Index rows, PanelMap a, const PanelForm& m,
                                               int least_columns, std::int64_t room);

std::unique_ptr<PanelCg> make_cpu_panel_cg(const SideLayout& layout, std::unique_ptr<PanelProduct> a,
                                           const BlockDiagonal& inverse);

/// Null if it would take more GPU memory than `room`.
std::unique_ptr<PanelCg> make_gpu_panel_cg(const Executor& gpu, const SideLayout& layout, const GpuSliced& a,
                                           const BlockDiagonal& inverse, std::int64_t room);

}  // namespace yoke
