#pragma once

#include "api/solver.hpp"
#include "distribution/ranks/redistribution.hpp"
#include "krylov/solve.hpp"
#include "linalg/definite_system.hpp"

namespace yoke {

/// Carries vectors between the caller's system and the one that CG solves, whose rows may have moved to other ranks and
/// whose constraints and sign are gone. Every call is collective.
struct Translation {
  Krylov& krylov;
  const Redistribution* redistribution;  ///< may be null, as may the next
  DefiniteSystem* definite;

  Result solve(const std::vector<Column>& columns, const Monitor& monitor, Processor holder) const;
  void apply(LinearMap map, Preconditioner& m, const double* from, double* to, Processor holder) const;

  /// The caller's preconditioner, as one for CG's system.
  CallersMap translate(CallersMap callers, Index callers_rows) const;

 private:
  Sides& sides() const { return krylov.phases.sides(); }
  Result solve_own_rows(const std::vector<Column>& columns, const Monitor& monitor, Processor holder) const;
  /// Does the first iterations of some columns at once, and adds their time to `seconds`.
  std::vector<HeadStart> start_together(const std::vector<Column>& columns, PanelCg& panel, const Monitor& monitor,
                                        Processor holder, Seconds& seconds) const;
  Result solve_column(Column column, const Monitor& monitor, Processor holder, const HeadStart& head_start = {}) const;
  /// CG's vectors for a column, and the norm of the caller's b if they are not the caller's.
  std::pair<CallerVectors, Norm> lift(Column column, Processor holder) const;
  void apply_in_own_rows(LinearMap map, Preconditioner& m, const double* from, double* to, Processor holder) const;
};

}  // namespace yoke
