# Free of Kokkos, so that reports work where Kokkos cannot start.
yoke_add_library(cost_model cost_model.cpp)
target_link_libraries(yoke_cost_model PUBLIC yoke::core)

yoke_add_kokkos_library(planning
  multigrid.cpp plan.cpp planner.cpp preconditioning.cpp presets.cpp rates.cpp reordering.cpp scatter.cpp tiling.cpp)
target_link_libraries(yoke_planning PUBLIC yoke::cost_model yoke::krylov PRIVATE yoke::rates fmt::fmt)
