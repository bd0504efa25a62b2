#pragma once

// The sliced format. A slice is the work of one warp: up to a row for each lane, stored as one record.
//
//   | Slice | a tag for each lane | column offsets | padding to a cache line | values[step][run_width][lane] |
//
// - Long rows are spread over 2 or more lanes, which bounds a slice's work and keeps hub rows from padding others.
// - An offset stands for a run of `run_width` consecutive columns, and is counted from the row, so that 16 bits
//   mostly do.
// - Rows share a list of offsets when they have the same columns (a block) or the same offsets (a stencil).
//   A lane's tag says which list it reads, and how many rows before its own the offsets count from.
// - Where the matrix has a Dictionary, each value is a code of one byte.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/algorithm.hpp"
#include "core/index.hpp"
#include "linalg/panel.hpp"

namespace yoke {

inline constexpr int slice_lanes = gpu_lanes;

using LaneTag = std::conditional_t<(slice_lanes > 32), std::uint16_t, std::uint8_t>;

struct alignas(16) Slice {
  Index first_row;
  Index steps;            ///< runs that each lane multiplies
  std::uint32_t sectors;  ///< the record's size
  std::uint32_t rows : 8;
  std::uint32_t lists : 8;
  std::uint32_t spread_log2 : 8;  ///< a row has 2^spread_log2 lanes
  std::uint32_t run_width : 2;
  std::uint32_t has_long_offsets : 1;  ///< 32 bits rather than 16
  std::uint32_t is_stencil : 1;        ///< one list, and every lane counts from its own row
  std::uint32_t is_coded : 1;

  static constexpr int sector_bytes = 32;
  static constexpr int tags_at = 16;
  static constexpr int offsets_at = tags_at + slice_lanes * static_cast<int>(sizeof(LaneTag));
  static constexpr int tag_list_bits = gpu_lanes_log2;

  /// Lane `k * row_slots() + i` takes every 2^spread_log2-th run of row i, from the k-th on.
  YOKE_PORTABLE int row_slots() const { return slice_lanes >> spread_log2; }
  YOKE_PORTABLE int offsets_per_step() const { return static_cast<int>(lists << spread_log2); }

  YOKE_PORTABLE Offset bytes() const { return Offset{sectors} * sector_bytes; }
  YOKE_PORTABLE Offset values() const { return Offset{steps} * static_cast<int>(run_width * slice_lanes); }
  YOKE_PORTABLE Offset value_bytes() const { return values() * (is_coded ? 1 : 8); }
  YOKE_PORTABLE Offset values_at() const { return bytes() - value_bytes(); }

  /// Sets `sectors`, so that the record ends on a multiple of `line` bytes.
  YOKE_PORTABLE void measure(const Offset line) {
    const Offset offset_bytes = Offset{steps} * offsets_per_step() * (has_long_offsets ? 4 : 2);
    sectors =
        static_cast<std::uint32_t>(divide_up(offsets_at + offset_bytes + value_bytes(), line) * line / sector_bytes);
  }
};

static_assert(sizeof(Slice) == Slice::tags_at);

/// The records that one warp works through, end to end.
struct alignas(16) WarpSegment {
  const std::byte* begin;
  const std::byte* end;
};

/// How a kernel reads records. CUDA kernels substitute their own, with cache hints.
struct PlainReader {
  template <class T>
  YOKE_PORTABLE T read(const T* place) const {
    return *place;
  }
  /// The lane is about to read up to `place`.
  YOKE_PORTABLE void approach(const void* /*place*/) const {}
  /// The lane is about to read x.
  YOKE_PORTABLE void await_operand() const {}
};

/// What a product needs beside the records.
struct VectorOperand {
  const double* x;
  const double* dictionary = nullptr;  ///< the matrix's values by their codes

  YOKE_PORTABLE double decode(const double value) const { return value; }
  YOKE_PORTABLE double decode(const int code) const { return dictionary[code]; }
};

/// One lane's way through a slice. Each batch is straight-line code, so that all its loads start before the first is
/// used; given conditions, the compiler would take them one at a time.
///
/// With `ReadsAhead` a batch's columns arrive with the factors of the one before, so it waits for memory once and not
/// twice. That takes registers, and gains nothing in short rows.
template <int RunWidth, bool ReadsAhead, class ColumnOffset, class Value, class Reader>
struct LaneWalk {
  static constexpr int batch = RunWidth == 1 ? 8 : 4;

  Reader& reader;
  const ColumnOffset* offset;
  int offsets_per_step;
  const Value* value;
  VectorOperand operand;
  Index anchor;
  Index column[batch] = {};

  YOKE_PORTABLE void read_columns(const Index steps) {
    YOKE_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (k < steps) column[k] = reader.read(offset + std::ptrdiff_t{k} * offsets_per_step);
    }
    offset += std::ptrdiff_t{batch} * offsets_per_step;
  }

  template <int Steps>
  YOKE_PORTABLE double add_steps(double sum, const Index later_steps) {
    double entry[Steps * RunWidth];
    double factor[Steps * RunWidth];
    if (!ReadsAhead) read_columns(Steps);
    YOKE_UNROLL
    for (int k = 0; k < Steps * RunWidth; ++k)
      entry[k] = operand.decode(reader.read(value + std::ptrdiff_t{k} * slice_lanes));
    if (ReadsAhead) reader.await_operand();
    YOKE_UNROLL
    for (int k = 0; k < Steps * RunWidth; ++k) factor[k] = (operand.x + (anchor + column[k / RunWidth]))[k % RunWidth];
    if (ReadsAhead) read_columns(later_steps);
    YOKE_UNROLL
    for (int k = 0; k < Steps * RunWidth; ++k) sum += entry[k] * factor[k];
    return sum;
  }

  /// Finds the batch for `steps` in [Least, Most] by bisection.
  template <int Least, int Most>
  YOKE_PORTABLE double add_last(const Index steps, const double sum) {
    if constexpr (Least == Most) {
      return add_steps<Least>(sum, 0);
    } else {
      constexpr int middle = (Least + Most) / 2;
      return steps <= middle ? add_last<Least, middle>(steps, sum) : add_last<middle + 1, Most>(steps, sum);
    }
  }

  YOKE_PORTABLE double multiply(Index steps) {
    double sum = 0.0;
    if (ReadsAhead) read_columns(steps);
    YOKE_NO_UNROLL
    for (; steps >= batch; steps -= batch) {
      reader.approach(value + std::ptrdiff_t{batch} * RunWidth * slice_lanes);
      sum = add_steps<batch>(sum, steps - batch);
      value += std::ptrdiff_t{batch} * RunWidth * slice_lanes;
    }
    reader.approach(value + std::ptrdiff_t{steps} * RunWidth * slice_lanes);
    return steps > 0 ? add_last<1, batch - 1>(steps, sum) : sum;
  }
};

struct LanePlace {
  int list;      ///< among a step's offsets
  Index anchor;  ///< the column that they count from
};

YOKE_PORTABLE LanePlace place_of_lane(const Slice& slice, const int lane, const int tag) {
  const int slot = lane & (slice.row_slots() - 1);
  const int turn = lane >> (gpu_lanes_log2 - slice.spread_log2);
  const int list = turn * static_cast<int>(slice.lists) + (tag & ((1 << Slice::tag_list_bits) - 1));
  const Index anchor =
      slice.first_row + (slot < static_cast<int>(slice.rows) ? slot : 0) - (tag >> Slice::tag_list_bits);
  return {list, anchor};
}

template <class ColumnOffset, class Value, bool HasRuns, class Reader>
YOKE_PORTABLE double multiply_lane_with(const Slice& slice, const std::byte* record, const int lane, const int tag,
                                        const VectorOperand& x, Reader& reader) {
  const auto [list, anchor] = place_of_lane(slice, lane, tag);
  const auto* offset = reinterpret_cast<const ColumnOffset*>(record + Slice::offsets_at) + list;
  const auto* value = reinterpret_cast<const Value*>(record + slice.bytes()) - slice.values() + lane;
  const int stride = slice.offsets_per_step();
  const auto walk = [&, from = anchor](const auto width) {
    return LaneWalk<decltype(width)::value, HasRuns, ColumnOffset, Value, Reader>{reader, offset, stride,
                                                                                  value,  x,      from}
        .multiply(slice.steps);
  };
  if (!HasRuns || slice.run_width == 1) return walk(std::integral_constant<int, 1>{});
  return slice.run_width == 2 ? walk(std::integral_constant<int, 2>{}) : walk(std::integral_constant<int, 3>{});
}

/// How a kernel expects the values to be stored. It is smaller and quicker if it knows.
enum class Coding { none, codes, either };

/// One lane's part of its row's product with x. Lanes beyond the slice's rows give 0.
template <Coding Expected, bool HasRuns = true, class Reader>
YOKE_PORTABLE double multiply_lane(const Slice& slice, const std::byte* record, const int lane, const int tag,
                                   const VectorOperand& x, Reader& reader) {
  if constexpr (Expected == Coding::either) {
    return slice.is_coded ? multiply_lane<Coding::codes>(slice, record, lane, tag, x, reader)
                          : multiply_lane<Coding::none>(slice, record, lane, tag, x, reader);
  } else {
    using Value = std::conditional_t<Expected == Coding::codes, std::uint8_t, double>;
    return slice.has_long_offsets
               ? multiply_lane_with<std::int32_t, Value, HasRuns>(slice, record, lane, tag, x, reader)
               : multiply_lane_with<std::int16_t, Value, HasRuns>(slice, record, lane, tag, x, reader);
  }
}

YOKE_PORTABLE const Slice& slice_at(const std::byte* record) { return *reinterpret_cast<const Slice*>(record); }

YOKE_PORTABLE const LaneTag* tags_of(const std::byte* record) {
  return reinterpret_cast<const LaneTag*>(record + Slice::tags_at);
}

/// The product of a slice's rows, lane after lane on one host thread; returns their part of the update's sum.
double multiply_slice(const std::byte* record, VectorOperand p, const RowUpdate& update);

/// The same for records in SliceStyle::simd, with the host's vector instructions.
double multiply_with_simd(WarpSegment segment, const double* p, const RowUpdate& update);
void multiply_with_simd(WarpSegment segment, const PanelRow* x, const RowUpdate& update);

}  // namespace yoke
