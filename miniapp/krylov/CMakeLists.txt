yoke_add_simd_library(cpu_phases cpu_phases.cpp panel/on_cpu.cpp)
target_link_libraries(yoke_cpu_phases PUBLIC yoke::cpu_formats)

yoke_add_kokkos_library(krylov
  building_blocks.cpp columns.cpp diagnosis.cpp drivers/cache_plan.cpp drivers/queued.cpp drivers/stepped.cpp
  panel/on_gpu.cpp panel/stepped.cpp phases.cpp solve.cpp)
target_link_libraries(yoke_krylov PUBLIC yoke::precond PRIVATE yoke::cpu_phases fmt::fmt)
if(YOKE_ACCELERATIONS)
  target_sources(yoke_krylov PRIVATE drivers/persistent.cpp)
  target_link_libraries(yoke_krylov PRIVATE yoke::thread_team)
  if(YOKE_CUDA)
    target_sources(yoke_krylov PRIVATE drivers/persistent_cuda.cpp)
    target_link_libraries(yoke_krylov PRIVATE CUDA::cudart)
  elseif(YOKE_GPU)
    target_sources(yoke_krylov PRIVATE drivers/persistent_absent.cpp)
  else()
    target_sources(yoke_krylov PRIVATE drivers/persistent_emulated.cpp)
  endif()
endif()
