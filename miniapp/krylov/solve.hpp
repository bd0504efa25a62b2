#pragma once

#include <functional>

#include "krylov/drivers/loop.hpp"
#include "krylov/monitor.hpp"
#include "krylov/panel/panel_cg.hpp"
#include "krylov/result.hpp"
#include "linalg/caller_order.hpp"
#include "linalg/inspection.hpp"
#include "linalg/null_space.hpp"

namespace yoke {

/// A system that has been set up, and what its solves share.
struct Krylov {
  SparseOperator& a;
  Phases& phases;
  Loop* loop;
  const MatrixFacts& facts;
  const Options& options;  ///< with nothing left open
  DiagonalScaling diagonal;
  std::function<std::int64_t()> spare_gpu_bytes;  ///< what a solve may still take
  NullSpace* null_space = nullptr;
  Reduction sums{phases.sides()};
  bool has_definite_blocks = true;
  bool has_callers_preconditioner = false;
  double iterations_per_run = 2.0;  ///< learnt from the runs so far; it changes no bit
};

/// Where a column has done its first iterations together with others.
struct HeadStart {
  const PanelCg* panel = nullptr;
  int lane = 0;
  double relative_unit = 0.0;  ///< the relative residual at which the lane's r.r is 1
  bool is_stopped = false;
};

/// Solves A x = b from the first guess in x, and fills in what a Result says of the iteration. Collective.
///
/// CG solves for a correction to x, from a residual scaled to about 1. When its recurrence claims convergence, the
/// residual is recomputed from x; if that falls short, CG restarts from it for as long as doing so helps.
///
/// Where the vectors are a DefiniteSystem's, `callers_b` is the norm of the b that they came from.
Result solve(Krylov& krylov, const CallerVectors& vectors, const Monitor& monitor, const Norm& callers_b = {},
             const HeadStart& head_start = {});

/// Null unless so many columns gain by sharing their passes over this system.
std::unique_ptr<PanelCg> make_panel(const Krylov& krylov, int count);

/// Goes as far as solve() does before its first iteration, and gives that state to a lane of `panel`, unless there will
/// be no iteration. It changes x only as solve() is going to.
HeadStart enter_panel(Krylov& krylov, const CallerVectors& vectors, const Norm& callers_b, PanelCg& panel);

}  // namespace yoke
