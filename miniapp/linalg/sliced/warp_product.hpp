#pragma once

// A warp's product over a segment, with the shuffles, cache hints and prefetches that Kokkos cannot express.

#include <cstdint>
#include <cstring>

#include "backend/cuda/stream_reader.hpp"
#include "backend/cuda/warp_sum.hpp"
#include "linalg/sliced/slice.hpp"

namespace yoke::cuda {

struct ToTheEnd {
  __device__ __forceinline__ bool operator()(double& /*dot*/, const std::byte* /*next*/) const { return true; }
};

/// q = A p on a segment that is not empty; returns this lane's part of p.q. Each header is read a slice early.
/// After each slice `goes_on` sees that part so far and the next record, and may end the segment there.
template <Coding Expected, bool HasRuns = true, class Reader, class GoesOn = ToTheEnd>
__device__ __forceinline__ double multiply_segment(const WarpSegment segment, const VectorOperand p, double* q,
                                                   Reader& reader, const GoesOn& goes_on = {}) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const std::byte* record = segment.begin;
  uint4 header = reader.read(reinterpret_cast<const uint4*>(record));
  int tag = reader.read(tags_of(record) + lane);
  double dot = 0.0;
  while (true) {
    Slice slice;
    memcpy(&slice, &header, sizeof slice);
    const int own_tag = tag;
    const std::byte* next = record + slice.bytes();
    const std::byte* next_or_same = next < segment.end ? next : record;
    header = reader.read(reinterpret_cast<const uint4*>(next_or_same));
    tag = reader.read(tags_of(next_or_same) + lane);

    const bool has_row = lane < static_cast<int>(slice.rows);
    const double own = p.x[slice.first_row + (has_row ? lane : 0)];
    const double sum =
        sum_over_lanes(multiply_lane<Expected, HasRuns>(slice, record, lane, own_tag, p, reader), slice.row_slots());
    if (has_row) {
      q[slice.first_row + lane] = sum;
      dot += own * sum;
    }
    if (!goes_on(dot, next) || next >= segment.end) return dot;
    record = next;
  }
}

}  // namespace yoke::cuda
