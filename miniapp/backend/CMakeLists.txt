yoke_add_library(system_files system_files.cpp)
target_link_libraries(yoke_system_files PUBLIC yoke::core)

# The description of the node. Free of Kokkos, so that it works where Kokkos cannot start. Only the programs link it,
# so that the installed library needs no hwloc.
yoke_add_library(node gpu_sensors.cpp node.cpp topology.cpp warnings.cpp)
target_include_directories(yoke_node SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
target_link_libraries(yoke_node PUBLIC yoke::system_files nlohmann_json::nlohmann_json
                      PRIVATE fmt::fmt ${HWLOC_LIBRARY} ${CMAKE_DL_LIBS})
yoke_compile_quickly(yoke_node)
set_property(SOURCE node.cpp PROPERTY COMPILE_DEFINITIONS
  YOKE_VERSION="${PROJECT_VERSION}"
  YOKE_BUILD_TYPE="$<CONFIG>"
  YOKE_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")

yoke_add_kokkos_library(backend
  caller.cpp cpu_kernels.cpp crowding.cpp executor.cpp memory_pool.cpp parallel.cpp runtime.cpp streamed.cpp
  worker_thread.cpp)
target_link_libraries(yoke_backend PUBLIC yoke::core PRIVATE Threads::Threads)
if(YOKE_GPU MATCHES "cuda|hip")
  target_sources(yoke_backend PRIVATE gpu/cuda_device.cpp gpu/cuda_queue.cpp)
elseif(YOKE_GPU STREQUAL "sycl")
  target_sources(yoke_backend PRIVATE gpu/sycl_device.cpp gpu/sycl_queue.cpp)
else()
  target_sources(yoke_backend PRIVATE gpu/emulated_device.cpp gpu/emulated_queue.cpp)
endif()
if(YOKE_CUDA)
  target_link_libraries(yoke_backend PRIVATE CUDA::cudart)
endif()

# What the persistent driver stands on.
yoke_add_library(thread_team mailbox.cpp thread_team.cpp)
target_link_libraries(yoke_thread_team PUBLIC yoke::backend)

# The profile and where it is kept. Free of Kokkos, so that reports work where Kokkos cannot start.
yoke_add_library(profile profile/record.cpp profile/store.cpp)
target_link_libraries(yoke_profile PUBLIC yoke::system_files nlohmann_json::nlohmann_json)
yoke_compile_quickly(yoke_profile)

# The saved rates of the node that is running.
yoke_add_library(rates profile/profile.cpp)
target_link_libraries(yoke_rates PRIVATE yoke::backend yoke::profile)
