yoke_add_simd_library(cpu_formats
  csr/cpu_product.cpp off_diagonal/cpu_rows.cpp side_matrix.cpp sliced/simd_product.cpp sliced/stencil_runs.cpp
  triangle/cpu_triangle.cpp triangle/panel_product.cpp triangle/tile.cpp)
target_link_libraries(yoke_cpu_formats PUBLIC yoke::backend)

yoke_add_kokkos_library(linalg
  caller_order.cpp constraints.cpp coo/gpu_coo.cpp coo/plan.cpp csr/csr_rows.cpp csr/gpu_csr.cpp definite_system.cpp
  inspection.cpp library.cpp null_space.cpp off_diagonal/off_diagonal_rows.cpp sliced/dictionary.cpp
  sliced/gpu_panel.cpp sliced/gpu_product.cpp sliced/long_rows.cpp sliced/plan.cpp sliced/sliced_matrices.cpp
  sparse_operator.cpp survey.cpp vector_algebra.cpp)
target_link_libraries(yoke_linalg PUBLIC yoke::cpu_formats yoke::distribution PRIVATE Kokkos::kokkoskernels fmt::fmt)
set_property(SOURCE library.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # It takes as long as the rest together.

yoke_add_simd_library(cpu_blocks block/cpu_multiply.cpp block/cpu_transpose.cpp block/gustavson.cpp)
target_link_libraries(yoke_cpu_blocks PUBLIC yoke::backend)

yoke_add_kokkos_library(block_matrices block/block_operator.cpp block/galerkin.cpp block/patterns.cpp)
target_link_libraries(yoke_block_matrices PUBLIC yoke::cpu_blocks yoke::linalg)
