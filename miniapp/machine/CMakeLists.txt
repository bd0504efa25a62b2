# The description of the node. Free of Kokkos, so that it works where Kokkos cannot start.
yoke_add_library(node gpu_sensors.cpp node.cpp system_files.cpp warnings.cpp)
target_link_libraries(yoke_node PUBLIC yoke::base nlohmann_json::nlohmann_json PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
yoke_compile_quickly(yoke_node)
set_property(SOURCE node.cpp PROPERTY COMPILE_DEFINITIONS
  YOKE_VERSION="${PROJECT_VERSION}"
  YOKE_BUILD_TYPE="$<CONFIG>"
  YOKE_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")

yoke_add_library(machine caller.cpp cpu_shares.cpp memory.cpp runtime.cpp staging.cpp)
target_link_libraries(yoke_machine PUBLIC yoke::base PRIVATE Kokkos::kokkos)
if(YOKE_CUDA)
  target_sources(yoke_machine PRIVATE cuda_queue.cpp)
  target_link_libraries(yoke_machine PRIVATE CUDA::cudart)
else()
  target_sources(yoke_machine PRIVATE emulated_queue.cpp worker_thread.cpp)
  target_link_libraries(yoke_machine PRIVATE Threads::Threads)
endif()

add_subdirectory(probe)
