#pragma once

// A warp's product over a strand, with the shuffles, cache hints and prefetches that Kokkos cannot express.

#include <cstdint>
#include <cstring>

#include "kernels/cuda/warp_sum.hpp"
#include "kernels/slice.hpp"

namespace yoke::cuda {

/// Reads records from global memory under an L2 policy, a cuda::access_property.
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
  __device__ __forceinline__ uint4 read(const uint4* place) const {
    uint4 value;
    asm("ld.global.nc.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
        : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
        : "l"(place), "l"(policy));
    return value;
  }
#else
  template <class T>
  __device__ __forceinline__ T read(const T* place) const {
    return __ldg(place);
  }
#endif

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

struct ToTheEnd {
  __device__ __forceinline__ bool operator()(double& /*dot*/, const std::byte* /*next*/) const { return true; }
};

/// q = A p on a strand that is not empty; returns this lane's part of p.q. Each header is read a slice early.
/// After each slice `goes_on` sees that part so far and the next record, and may end the strand there.
template <class Reader, class GoesOn = ToTheEnd>
__device__ __forceinline__ double multiply_strand(const Strand strand, const double* p, double* q, Reader& reader,
                                                  const GoesOn& goes_on = {}) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const std::byte* record = strand.begin;
  uint4 header = reader.read(reinterpret_cast<const uint4*>(record));
  int tag = reader.read(tags_of(record) + lane);
  double dot = 0.0;
  while (true) {
    Slice slice;
    memcpy(&slice, &header, sizeof slice);
    const int own_tag = tag;
    const std::byte* next = record + slice.bytes();
    const std::byte* next_or_same = next < strand.end ? next : record;
    header = reader.read(reinterpret_cast<const uint4*>(next_or_same));
    tag = reader.read(tags_of(next_or_same) + lane);

    const bool has_row = lane < static_cast<int>(slice.rows);
    const double own = p[slice.first_row + (has_row ? lane : 0)];
    double sum = multiply_lane(slice, record, lane, own_tag, p, reader);
#pragma unroll 1
    for (int distance = slice.row_slots(); distance < 32; distance *= 2) {
      sum += __shfl_xor_sync(all_lanes, sum, distance);
    }
    if (has_row) {
      q[slice.first_row + lane] = sum;
      dot += own * sum;
    }
    if (!goes_on(dot, next) || next >= strand.end) return dot;
    record = next;
  }
}

}  // namespace yoke::cuda
