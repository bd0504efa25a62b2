# Options and results as text. Free of Kokkos, so that decks and reports work where Kokkos cannot start.
yoke_add_library(options option_table.cpp option_text.cpp record.cpp)
target_link_libraries(yoke_options PUBLIC yoke::base nlohmann_json::nlohmann_json PRIVATE fmt::fmt FastFloat::fast_float)
yoke_compile_quickly(yoke_options)

yoke_add_library(solver
  across_ranks.cpp
  blueprint.cpp
  border_product.cpp
  cpu_border.cpp
  diagnosis.cpp
  drafter.cpp
  drivers/cpu_team.cpp
  drivers/make_loop.cpp
  drivers/persistent.cpp
  drivers/queued.cpp
  inspection.cpp
  new_values.cpp
  presets.cpp
  rank_matrix.cpp
  rates.cpp
  reordering.cpp
  scaling.cpp
  sides.cpp
  solver.cpp
  vector_transfer.cpp)
target_link_libraries(yoke_solver PUBLIC yoke::matrix yoke::machine yoke::ranks PRIVATE yoke::sharing yoke::rates fmt::fmt)
