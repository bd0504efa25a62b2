// The product of the GPU's rows with a panel, and what other kernels on panels share with it.
#pragma once

#include "backend/teams.hpp"
#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {

/// Queues A p for `update`, where the GPU has every row and none is long. Each team leaves its part of the columns'
/// p.Ap in `dots`, unless that is null. Returns the number of teams.
int multiply_panel(const Executor& gpu, const GpuSliced& a, const PanelRow* p, const RowUpdate& update, PanelRow* dots);

/// The team must have asked for one row more, which pays for the alignment.
KOKKOS_INLINE_FUNCTION PanelRow* panel_scratch(const Team& team, const int rows) {
  return static_cast<PanelRow*>(team.team_shmem().get_shmem_aligned(sizeof(PanelRow) * rows, alignof(PanelRow)));
}

/// Waits for the team to write some rows. Then its first thread adds them up in their order.
KOKKOS_INLINE_FUNCTION void add_up_panel_rows(const Team& team, const PanelRow* rows, const int count,
                                              PanelRow& total) {
  team.team_barrier();
  if (team.team_rank() > 0) return;
  Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, PanelRow::columns), [&](const int k) {
    double sum = 0.0;
    for (int row = 0; row < count; ++row) sum += rows[row].at[k];
    total.at[k] = sum;
  });
}

}  // namespace yoke
