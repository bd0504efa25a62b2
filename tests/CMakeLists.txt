add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(backend)
add_subdirectory(comm)
add_subdirectory(distribution/ranks)
add_subdirectory(planning)
add_subdirectory(api)
add_subdirectory(python)
add_subdirectory(apps/probe)
add_subdirectory(apps/study)
add_subdirectory(apps/report)
add_subdirectory(apps/predict)
add_subdirectory(apps/bench)
add_subdirectory(apps/preempt)
add_subdirectory(apps/cli)
add_subdirectory(races)
add_subdirectory(regression)
add_subdirectory(release)
add_subdirectory(package)

# The tests that need Kokkos running share one program, so that it is linked and started once.
if(YOKE_GPU)
  set(label gpu)
else()
  set(label unit)
endif()
yoke_add_test(solver
  SOURCES api/test_new_values.cpp distribution/test_cuthill_mckee.cpp io/test_stand_ins.cpp krylov/test_answers.cpp
          krylov/test_outcomes.cpp krylov/test_panels.cpp krylov/test_systems.cpp planning/test_fitting.cpp
          precond/test_multigrid.cpp precond/test_multigrid_placement.cpp
  MAIN support/kokkos_main.cpp
  LIBRARIES yoke::api
  LABELS ${label})

# Two parts of it include Kokkos. One sees the layers' own headers, and the other only the installed ones.
add_library(test_layers OBJECT distribution/test_layout.cpp distribution/test_sharing.cpp krylov/test_caches.cpp
            krylov/test_drivers.cpp linalg/test_block_products.cpp linalg/test_formats.cpp linalg/test_scaling.cpp
            linalg/test_strips.cpp)
target_link_libraries(test_layers PRIVATE yoke::api Kokkos::kokkos)
target_compile_definitions(test_layers PRIVATE YOKE_ACCELERATIONS=$<BOOL:${YOKE_ACCELERATIONS}>)
add_library(test_api OBJECT api/test_embedding.cpp api/test_kokkos_tools.cpp api/test_library.cpp)
target_link_libraries(test_api PRIVATE yoke::yoke)
foreach(part IN ITEMS test_layers test_api)
  yoke_set_build_options(${part})
  yoke_compile_quickly(${part})
  target_include_directories(${part} PRIVATE . ${PROJECT_SOURCE_DIR}/miniapp)
  target_link_libraries(${part} PRIVATE GTest::gtest)
  target_sources(test_solver PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
target_link_libraries(test_solver PRIVATE yoke::thread_team)
