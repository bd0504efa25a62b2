#include <cstring>
#include <limits>

#include "backend/caller.hpp"
#include "backend/gpu/device.hpp"
#include "backend/spaces.hpp"

namespace yoke {
namespace {
bool arrays_lie_on_gpu = false;
}  // namespace

Gpu describe_gpu() {
  Gpu emulated;
  emulated.shared_bytes_per_block = 96 << 10;
  emulated.multiprocessors = 5;           // More than one, so that work is cut up as on a real GPU.
  emulated.peak_bytes_per_second = 1e12;  // So that the cost model gives it levels of multigrid.
  emulated.cooperative_launch = true;
  emulated.managed_memory = true;
  emulated.concurrent_managed_access = true;
  emulated.mapped_memory = true;
  emulated.pageable_memory_access = true;
  return emulated;
}

int count_gpus() { return 1; }

std::optional<std::string> why_kokkos_cannot_start() { return std::nullopt; }

std::int64_t free_gpu_bytes() { return std::numeric_limits<std::int64_t>::max(); }

std::optional<int> enter_gpu() { return std::nullopt; }

void return_to_gpu(int /*device*/) {}

void wait_for_caller() { Kokkos::fence(); }

bool lies_on_gpu(const void* /*array*/) { return arrays_lie_on_gpu; }

bool lies_on_this_gpu(const void* /*array*/) { return arrays_lie_on_gpu; }

void emulate_arrays_on_gpu(const bool on_gpu) { arrays_lie_on_gpu = on_gpu; }

void copy_anywhere(void* destination, const void* source, const std::size_t bytes) {
  std::memcpy(destination, source, bytes);
}

}  // namespace yoke
