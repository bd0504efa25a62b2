#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "krylov/recurrence.hpp"
#include "krylov/vector_updates.hpp"
#include "linalg/side_matrix.hpp"

namespace yoke {

class GpuSliced;

/// CG for several right-hand sides in step, on a processor that has every row. They share each pass over A, and nothing
/// else: each has its own scalars, and stops on its own. A column joins after CG's start, and leaves in whatever state
/// it has reached, so a driver can carry on with it.
class PanelCg {
 public:
  /// An iteration costs what a few columns would by themselves.
  static constexpr int least_columns = 4;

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
    if (running < (since_look == 0 ? least_columns : 1)) return 0;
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
  explicit PanelCg(const int iterations_per_look) : iterations_per_look_(iterations_per_look) {}

  std::vector<Lane> lanes_;

 private:
  virtual void copy_in(int lane, const Vectors& from) = 0;
  virtual void run(int iterations) = 0;

  std::int64_t iterations_per_look_;
  std::int64_t done_ = 0;
};

std::unique_ptr<PanelCg> make_cpu_panel_cg(const SideLayout& layout, std::unique_ptr<PanelProduct> a,
                                           const BlockDiagonal& inverse);

/// Null if it would take more GPU memory than `room`.
std::unique_ptr<PanelCg> make_gpu_panel_cg(const Executor& gpu, const SideLayout& layout, const GpuSliced& a,
                                           const BlockDiagonal& inverse, std::int64_t room);

}  // namespace yoke
