#pragma once

// A warp's product over a segment, with the shuffles, cache hints and prefetches that Kokkos cannot express.

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "backend/cuda/stream_reader.hpp"
#include "backend/cuda/warp_sum.hpp"
#include "linalg/sliced/slice.hpp"

namespace yoke::cuda {

/// A record's header and tags, a word to each lane. It is read a slice early; given all four words of a header, the
/// compiler would wait for them at once, to move them to other registers.
struct RecordFront {
  static constexpr int words = Slice::offsets_at / 4;

  std::uint32_t word;

  /// The other lanes bring the offsets into L1, as far as `span` bytes from the record's start.
  template <class Reader>
  __device__ __forceinline__ static RecordFront read(const std::byte* record, const Offset span, const int lane,
                                                     Reader& reader) {
    const int at = lane < words ? 4 * lane : Slice::sector_bytes * (lane - words + 2);
    return {reader.read(reinterpret_cast<const std::uint32_t*>(record + (lane < words || at < span ? at : 0)))};
  }

  __device__ __forceinline__ Slice slice() const {
    const uint4 header{of_lane(0), of_lane(1), of_lane(2), of_lane(3)};
    Slice slice;
    memcpy(&slice, &header, sizeof slice);
    return slice;
  }

  __device__ __forceinline__ int tag(const int lane) const {
    return static_cast<int>(of_lane((Slice::tags_at + lane) / 4) >> 8 * (lane % 4) & 0xff);
  }

 private:
  __device__ __forceinline__ std::uint32_t of_lane(const int lane) const { return __shfl_sync(all_lanes, word, lane); }
};

struct ToTheEnd {
  __device__ __forceinline__ bool operator()(double& /*dot*/, const std::byte* /*next*/) const { return true; }
};

/// Gives `update` the rows of A p in a segment that is not empty; returns this lane's part of its sum.
/// After each slice `goes_on` sees that part so far and the next record, and may end the segment there.
template <Coding Expected, bool HasRuns = true, class Update, class Reader, class GoesOn = ToTheEnd>
__device__ __forceinline__ double multiply_segment(const WarpSegment segment, const VectorOperand p,
                                                   const Update& update, Reader& reader, const GoesOn& goes_on = {}) {
  // With runs the walk reads its offsets ahead, and waits for p itself.
  constexpr bool touches_offsets = !HasRuns && std::is_base_of_v<StreamReader, Reader>;
  const int lane = static_cast<int>(threadIdx.x % 32);
  const std::byte* record = segment.begin;
  RecordFront front = RecordFront::read(record, 0, lane, reader);
  if (!HasRuns) reader.await_operand();
  double dot = 0.0;
  while (true) {
    const Slice slice = front.slice();
    const int tag = front.tag(lane);
    const std::byte* next = record + slice.bytes();
    // The next record's offsets are likely as many as this one's.
    const Offset span = touches_offsets ? min_of<Offset>(slice.values_at(), segment.end - next) : 0;
    front = RecordFront::read(next < segment.end ? next : record, span, lane, reader);

    const bool has_row = lane < static_cast<int>(slice.rows);
    const Index row = slice.first_row + (has_row ? lane : 0);
    double own = HasRuns ? 0.0 : update.load(row);
    const double part = multiply_lane<Expected, HasRuns>(slice, record, lane, tag, p, reader);
    if (HasRuns) {
      reader.await_operand();
      own = update.load(row);
    }
    const double sum = sum_over_lanes(part, slice.row_slots());
    if (has_row) dot += update.store(row, own, sum);
    if (!goes_on(dot, next) || next >= segment.end) return dot;
    record = next;
  }
}

}  // namespace yoke::cuda
