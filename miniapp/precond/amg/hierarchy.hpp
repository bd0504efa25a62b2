#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/level_load.hpp"
#include "linalg/block/block_operator.hpp"
#include "precond/amg/coarsening.hpp"
#include "precond/amg/cycle_clock.hpp"
#include "precond/amg/patches.hpp"
#include "precond/amg/rules.hpp"
#include "precond/amg/smoother.hpp"
#include "precond/preconditioner.hpp"

namespace yoke::amg {

/// Smoothed aggregation as one symmetric V-cycle. One processor builds the levels, and each lies wholly with one.
class Hierarchy {
 public:
  /// `depth` levels lie above its first. `order` has the place of each of that level's rows in a vector, or is empty.
  Hierarchy(Executor builder, const std::size_t depth, Mirrored<Index> order = {})
      : builder_(std::move(builder)), first_depth_(depth), order_(std::move(order)) {}

  /// Given the modes, it makes the levels; later calls only renew their values. The coarse matrices are of `scale` A.
  /// Coarsening::of() says what `idle_gpu` is for.
  void compute(BlockMatrix a, double scale, const Modes* modes, const Rules& rules,
               const std::optional<Executor>& idle_gpu = std::nullopt);

  /// Frees what only a later compute() needs.
  void forget_half_products();

  Index size() const { return static_cast<Index>(levels_.size()); }
  std::vector<LevelLoad> loads() const;
  /// With the matrix of its first level.
  int products_per_cycle() const { return levels_.front().products(); }

  /// Has the GPU run some levels that the host has built. It comes before attach().
  void run_on_gpu(const Executor& gpu, Range levels);

  /// Allocates the vectors. At depth 0 it multiplies with `finest`; below it has a matrix of its own.
  void attach(Operator* finest);

  /// At depth 0 the vectors lie with the first level, and b.x goes to `sums` unless that is null. Below, they lie with
  /// the builder, and it must be null.
  void apply(const MultiVector& b, const MultiVector& x, Reduction* sums);

  /// The same cycle. It starts at depth 0, and one processor runs it all.
  PanelForm for_panels();

  /// Appends its levels, each with the time of those below it. Where the GPU has the finest level, it replays its
  /// cycles from a graph, and there are no times.
  void describe(LevelReports& levels) const;
  /// Of the levels below its first.
  Offset coarse_entries() const;

 private:
  /// One without a coarsening is the last. It is inverted if it is small, and otherwise smoothing is all that it gets.
  struct Level {
    Executor on;
    Index rows = 0;
    std::optional<BlockOperator> own_a;  ///< below the finest; without a smoother, the inverse
    std::optional<Smoother> smoother;
    std::optional<Coarsening> coarsening;
    std::optional<BlockOperator> prolongation;
    std::optional<BlockOperator> restriction;
    MultiVector handed_b;  ///< both only if the level above lies with the other processor
    MultiVector handed_x;
    CycleClock clock;

    int products() const { return smoother ? 2 * smoother->degree() : 1; }
  };

  /// What a cycle needs beside the levels, for single vectors or for panels.
  struct Workspace {
    struct OfLevel {
      MultiVector work;
      MultiVector coarse_b;
      MultiVector coarse_x;
    };

    Operator* finest = nullptr;
    std::vector<OfLevel> of_level;
  };

  using Allocate = std::function<MultiVector(const char* label, const Executor& on, Index rows)>;

  Workspace make_workspace(Operator* finest, const Allocate& allocate) const;
  Patches& running_patches() { return copied_patches_ ? *copied_patches_ : *patches_; }

  void build(BlockMatrix a, double scale, const Modes* first_modes, Rules rules,
             const std::optional<Executor>& idle_gpu);
  void copy_levels_to_gpu();
  bool is_timed() const { return first_depth_ > 0 || !levels_.front().on.is_gpu(); }

  void cycle(const Workspace& space, std::size_t number, const MultiVector& b, const MultiVector& x, Reduction* sums);
  void time_level(const Workspace& space, std::size_t number, const MultiVector& b, const MultiVector& x,
                  Reduction* sums);
  void run_level(const Workspace& space, std::size_t number, const MultiVector& b, const MultiVector& x,
                 Reduction* sums);

  Executor builder_;
  std::optional<Executor> gpu_;  ///< if it runs levels that it did not build
  std::size_t first_depth_;
  Mirrored<Index> order_;
  Workspace workspace_;
  std::optional<Patches> patches_;
  std::optional<Patches> copied_patches_;
  std::vector<Level> levels_;
};

}  // namespace yoke::amg
