#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/annotated_ptr>

#include "core/index.hpp"

namespace yoke::cuda {

/// The L2 policy under which what is read once leaves the cache first, but for a share that is `kept` as usual.
inline std::uint64_t streaming_policy(const float kept = 0.0F) {
  using Property = ::cuda::access_property;
  return static_cast<std::uint64_t>(kept > 0.0F ? Property(Property::normal{}, kept, Property::streaming{})
                                                : Property(Property::streaming{}));
}

/// Reads a matrix from global memory under an L2 policy, a cuda::access_property.
struct StreamReader {
  std::uint64_t policy;
  int lookahead;
  const std::byte* fetched;
  const std::byte* end;  ///< of what may be fetched; null in all lanes but the first

#if __CUDA_ARCH__ >= 800
  // Values are used once, so they bypass L1 and leave it to p. The rest shares its sectors with what is read next.
  __device__ __forceinline__ double read(const double* place) const {
    double value;
    asm("ld.global.nc.L1::no_allocate.L2::cache_hint.f64 %0, [%1], %2;" : "=d"(value) : "l"(place), "l"(policy));
    return value;
  }
  __device__ __forceinline__ Index read(const std::int16_t* place) const {
    Index value;
    asm("ld.global.nc.L2::cache_hint.s16 %0, [%1], %2;" : "=r"(value) : "l"(place), "l"(policy));
    return value;
  }
  __device__ __forceinline__ Index read(const std::int32_t* place) const {
    Index value;
    asm("ld.global.nc.L2::cache_hint.s32 %0, [%1], %2;" : "=r"(value) : "l"(place), "l"(policy));
    return value;
  }
  __device__ __forceinline__ int read(const std::uint8_t* place) const {
    int value;
    asm("ld.global.nc.L2::cache_hint.u8 %0, [%1], %2;" : "=r"(value) : "l"(place), "l"(policy));
    return value;
  }
  __device__ __forceinline__ std::uint32_t read(const std::uint32_t* place) const {
    return static_cast<std::uint32_t>(read(reinterpret_cast<const std::int32_t*>(place)));
  }
#else
  template <class T>
  __device__ __forceinline__ T read(const T* place) const {
    return __ldg(place);
  }
#endif

  __device__ __forceinline__ void await_operand() const {}

  /// Keeps L2 `lookahead` bytes ahead. L1 answers a multiprocessor's loads in order, so while any of them waits for
  /// memory all do, and it holds too few of them to keep memory busy.
  __device__ __forceinline__ void approach([[maybe_unused]] const void* place) {
#if __CUDA_ARCH__ >= 900
    const std::byte* wanted = static_cast<const std::byte*>(place) + lookahead;
    if (wanted > end) wanted = end;
    if (wanted > fetched) {
      asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;" ::"l"(fetched),
                   "r"(static_cast<unsigned>(wanted - fetched)), "l"(policy));
      fetched = wanted;
    }
#endif
  }
};

}  // namespace yoke::cuda
