#pragma once

// Hints that Kokkos cannot give. They change no result, and off the GPU they are a plain read and nothing.

#include <cstddef>

#include "core/portable.hpp"

namespace yoke {

/// For data that is not needed again in this product, so that the caches keep p instead.
template <class T>
YOKE_PORTABLE T read_once(const T* place) {
#if YOKE_ACCELERATIONS && defined(__CUDA_ARCH__)
  return __ldcs(place);
#else
  return *place;
#endif
}

/// Asks L2 for `count` elements from a multiple of 16 bytes on. Hopper and later GPUs heed it.
template <class T>
YOKE_PORTABLE void prefetch_to_l2([[maybe_unused]] const T* first, [[maybe_unused]] const int count) {
#if YOKE_ACCELERATIONS && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (const unsigned bytes = count * static_cast<unsigned>(sizeof(T)) / 16 * 16; bytes > 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
  }
#endif
}

/// Reads a stream of bytes once, and keeps L2 a little ahead of the reader, whose own loads are too few to keep memory
/// busy.
struct LookAhead {
  const std::byte* fetched;
  const std::byte* end;  ///< of what may be fetched; null in all but one of the threads that read the stream

  YOKE_PORTABLE double read(const double* place) const { return read_once(place); }

  template <class T>
  YOKE_PORTABLE T read(const T* place) const {
    return *place;
  }

  YOKE_PORTABLE void await_operand() const {}

  YOKE_PORTABLE void approach(const void* place) {
    if (end == nullptr) return;
    constexpr std::ptrdiff_t distance = 2560;
    const auto* reached = static_cast<const std::byte*>(place);
    const std::byte* wanted = end - reached < distance ? end : reached + distance;
    if (wanted <= fetched) return;
    prefetch_to_l2(fetched, static_cast<int>(wanted - fetched));
    fetched = wanted;
  }
};

}  // namespace yoke
