#include "backend/streamed.hpp"

#include "backend/executor.hpp"
#ifdef KOKKOS_ENABLE_CUDA
#include "backend/cuda_check.hpp"
#endif

namespace yoke {

#ifdef KOKKOS_ENABLE_CUDA

// CUDA touches its own pinned pages on one thread, which takes five times as long.
bool pinning_pages_pays(const std::size_t bytes) {
  return bytes >= std::size_t{4} << 20 && device_attribute(cudaDevAttrCanUseHostPointerForRegisteredMem) != 0;
}

std::shared_ptr<void> pin_pages(void* memory, const std::size_t bytes) {
  Executor::cpu().fill(memory, 0, bytes);
  check_cuda(cudaHostRegister(memory, bytes, cudaHostRegisterMapped), "pin host memory");
  return {memory, [](void* pinned) {
            static_cast<void>(cudaDeviceSynchronize());
            static_cast<void>(cudaHostUnregister(pinned));
          }};
}

#else

bool pinning_pages_pays(std::size_t /*bytes*/) { return false; }

std::shared_ptr<void> pin_pages(void* /*memory*/, std::size_t /*bytes*/) { return nullptr; }

#endif

}  // namespace yoke
