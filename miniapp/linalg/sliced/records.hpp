// Turns rows into records of the sliced format. It needs no scratch space, so a GPU thread can do it.
#pragma once

#include <cstdint>
#include <cstring>

#include "distribution/side_rows.hpp"
#include "linalg/sliced/slice.hpp"
#include "linalg/sliced/value_coder.hpp"

namespace yoke {

/// Which slices a kernel is quick on.
enum class SliceStyle {
  warp,  ///< any: the fewest bytes win
  warp_without_runs,
  simd,  ///< runs of one column, and a list for every row unless all form a stencil
};

/// Typical of SliceStyle::simd: a value and a 16-bit offset.
inline constexpr double simd_slice_bytes_per_entry = 10.0;

struct SliceBuilder {
  SideRows side;
  SliceStyle style;
  ValueCoder coder = {};  ///< for slices that are coded

  /// Slice::spread_log2 for the front of `rows`, with at most `most_per_lane` entries to a lane if spreading allows.
  YOKE_PORTABLE int choose_spread(const Range rows, const Offset most_per_lane) const {
    constexpr int spreads = gpu_lanes_log2 + 1;
    double padding[spreads];
    Index longest = 0;
    Offset entries = 0;
    int taken = 0;
    YOKE_UNROLL
    for (int spread_log2 = spreads - 1; spread_log2 >= 0; --spread_log2) {
      for (; taken < min_of(rows.size(), slice_lanes >> spread_log2); ++taken) {
        const Index length = side[rows.begin + taken].length;
        longest = max_of(longest, length);
        entries += length;
      }
      const Index steps = divide_up(longest, 1 << spread_log2);
      padding[spread_log2] = steps <= most_per_lane ? (steps + 1.0) / static_cast<double>(entries + taken) : -1.0;
    }
    // Spreading shortens the slice but shares fewer offsets, so it must save a good deal of padding.
    constexpr double saving_needed = 0.8;
    int best = spreads - 1;
    double least_padding = 1e300;
    YOKE_UNROLL
    for (int spread_log2 = 0; spread_log2 < spreads; ++spread_log2) {
      if (padding[spread_log2] < 0.0 || padding[spread_log2] >= saving_needed * least_padding) continue;
      best = spread_log2;
      least_padding = padding[spread_log2];
    }
    return best;
  }

  /// Fills in a slice of which the rows and the spread are known.
  YOKE_PORTABLE Slice describe(Slice slice) const {
    const Lists lists = survey(slice);
    const bool has_list_for_each = style == SliceStyle::simd && lists.count > 1;
    slice.lists = static_cast<std::uint8_t>(has_list_for_each ? slice.rows : lists.count);
    slice.is_stencil = lists.is_stencil;
    slice.has_long_offsets = lists.has_long_offsets;
    Slice best = with_runs_of(1, slice, lists.longest);
    for (int width = 3; width > 1; --width) {
      const Slice candidate = with_runs_of(width, slice, lists.longest);
      if ((width == 3 ? lists.has_triples : lists.has_pairs) && candidate.bytes() < best.bytes()) best = candidate;
    }
    return best;
  }

  /// Writes all of a record but its values.
  YOKE_PORTABLE void write_pattern(const Slice& slice, std::byte* record) const {
    *reinterpret_cast<Slice*>(record) = slice;
    auto* tags = reinterpret_cast<LaneTag*>(record + Slice::tags_at);
    for (int lane = 0; lane < slice_lanes; ++lane) tags[lane] = 0;
    int lists = 0;
    Index list_row = slice.first_row;
    for (int i = 0; i < static_cast<int>(slice.is_stencil ? 1 : slice.rows); ++i) {
      const Index row = slice.first_row + i;
      int tag = lists - 1;
      if (i > 0 && follows_in_block(row)) {
        tag = tags[i - 1] + (1 << Slice::tag_list_bits);
      } else if (i == 0 || slice.lists == slice.rows || !have_same_offsets(row, list_row)) {
        list_row = row;
        tag = lists++;
        slice.has_long_offsets ? write_list<std::int32_t>(slice, row, tag, record)
                               : write_list<std::int16_t>(slice, row, tag, record);
      }
      for (int lane = i; lane < slice_lanes; lane += slice.row_slots()) tags[lane] = static_cast<LaneTag>(tag);
    }
  }

  YOKE_PORTABLE void write_values(const Slice& slice, const int lane, std::byte* record) const {
    slice.is_coded ? write_lane<std::uint8_t>(slice, lane, record) : write_lane<double>(slice, lane, record);
  }

  /// All of that on one CPU thread, which reads each row once and in order.
  void write(const Slice slice, std::byte* record, const bool with_pattern) const {
    prefetch_rows(slice, with_pattern);
    if (with_pattern) write_pattern(slice, record);
    slice.is_coded ? write_rows<std::uint8_t>(slice, record) : write_rows<double>(slice, record);
  }

 private:
  /// Sorted rows lie all over the caller's arrays. Without this, a CPU thread would wait for each in turn.
  void prefetch_rows(const Slice& slice, const bool with_pattern) const {
    if (side.row_at == nullptr) return;
    constexpr Index line = 8;
    constexpr Index most = 8 * line;
    for (Index i = slice.first_row; i < slice.first_row + static_cast<Index>(slice.rows); ++i) {
      const SideRows::Row row = side[i];
      for (Index k = min_of(row.length, most); k > -line; k -= line) {
        __builtin_prefetch(row.given_value + max_of(k, 0));
        if (with_pattern) __builtin_prefetch(row.given_column + max_of(k, 0));
      }
    }
    if (!with_pattern || !slice.has_long_offsets) return;
    for (Index i = slice.first_row; i < slice.first_row + static_cast<Index>(slice.rows); ++i) {
      const SideRows::Row row = side[i];
      for (Index k = 0; k < min_of(row.length, most); ++k) __builtin_prefetch(side.position_of + row.given_column[k]);
    }
  }

  YOKE_PORTABLE void store(double& place, const double value) const { place = value; }
  YOKE_PORTABLE void store(std::uint8_t& place, const double value) const { place = coder(value); }

  template <class Value>
  YOKE_PORTABLE void write_lane(const Slice& slice, const int lane, std::byte* record) const {
    const int slot = lane & (slice.row_slots() - 1);
    const int width = slice.run_width;
    Value* value = reinterpret_cast<Value*>(record + slice.values_at()) + lane;
    const Value* const end = value + std::ptrdiff_t{slice.steps} * width * slice_lanes;
    if (slot < static_cast<int>(slice.rows)) {
      const SideRows::Row row = side[slice.first_row + slot];
      for (Offset k = Offset{lane >> (gpu_lanes_log2 - slice.spread_log2)} * width; k < row.length;
           k += width << slice.spread_log2) {
        for (int j = 0; j < width; ++j, value += slice_lanes) store(*value, row.value(static_cast<Index>(k + j)));
      }
    }
    for (; value < end; value += slice_lanes) *value = 0;
  }

  template <class Value>
  void write_rows(const Slice slice, std::byte* record) const {
    auto* values = reinterpret_cast<Value*>(record + slice.values_at());
    std::memset(values, 0, slice.value_bytes());
    const int width = slice.run_width;
    const int slots = slice.row_slots();
    for (int i = 0; i < static_cast<int>(slice.rows); ++i) {
      const SideRows::Row row = side[slice.first_row + i];
      Value* step = values;
      for (Index k = 0, lane = i; k < row.length; k += width) {
        for (int j = 0; j < width; ++j) store(step[j * slice_lanes + lane], row.value(k + j));
        if ((lane += slots) < slice_lanes) continue;
        lane = i;
        step += std::ptrdiff_t{width} * slice_lanes;
      }
    }
  }

  struct Lists {
    int count = 0;
    Index longest = 0;
    bool has_long_offsets = false;
    bool is_stencil = true;
    bool has_pairs = true;  ///< of consecutive columns, throughout
    bool has_triples = true;
  };

  YOKE_PORTABLE bool follows_in_block(const Index row) const {
    return style != SliceStyle::simd && side.rank_in_group(row) > 0;
  }

  YOKE_PORTABLE bool have_same_offsets(const Index one, const Index other) const {
    const SideRows::Row left = side[one];
    const SideRows::Row right = side[other];
    if (left.length != right.length) return false;
    for (Index k = 0; k < left.length; ++k) {
      if (left.column(k) - one != right.column(k) - other) return false;
    }
    return true;
  }

  YOKE_PORTABLE static bool has_runs_of(const int width, const SideRows::Row& row) {
    if (row.length == 0 || row.length % width != 0) return false;
    for (Index k = 0; k < row.length; k += width) {
      for (int j = 1; j < width; ++j) {
        if (row.column(k + j) != row.column(k) + j) return false;
      }
    }
    return true;
  }

  YOKE_PORTABLE static bool reaches_far(const SideRows::Row& row, const Index i) {
    Index lowest = i;
    Index highest = i;
    for (Index k = 0; k < row.length; ++k) {
      lowest = min_of(lowest, row.column(k));
      highest = max_of(highest, row.column(k));
    }
    return lowest - i < INT16_MIN || highest - i > INT16_MAX;
  }

  YOKE_PORTABLE Lists survey(const Slice& slice) const {
    Lists lists;
    lists.has_pairs = lists.has_triples = style == SliceStyle::warp;
    Index list_row = slice.first_row;
    for (Index i = slice.first_row; i < slice.first_row + static_cast<Index>(slice.rows); ++i) {
      const bool is_first = i == slice.first_row;
      if (!is_first && follows_in_block(i)) lists.is_stencil = false;
      if (!is_first && (follows_in_block(i) || have_same_offsets(i, list_row))) continue;
      list_row = i;
      const SideRows::Row row = side[i];
      lists.is_stencil = ++lists.count == 1;
      lists.longest = max_of(lists.longest, row.length);
      lists.has_pairs = lists.has_pairs && has_runs_of(2, row);
      lists.has_triples = lists.has_triples && has_runs_of(3, row);
      lists.has_long_offsets = lists.has_long_offsets || reaches_far(row, i);
    }
    return lists;
  }

  YOKE_PORTABLE Slice with_runs_of(const int width, Slice slice, const Index longest) const {
    slice.run_width = static_cast<std::uint8_t>(width);
    slice.steps = divide_up(longest / width, 1 << slice.spread_log2);
    // Records end on a cache line, so that no load of values straddles one more than it must.
    slice.measure(style == SliceStyle::simd ? 64 : 128);
    return slice;
  }

  template <class ColumnOffset>
  YOKE_PORTABLE void write_list(const Slice& slice, const Index i, const int list, std::byte* record) const {
    const SideRows::Row row = side[i];
    auto* offsets = reinterpret_cast<ColumnOffset*>(record + Slice::offsets_at) + list;
    const Index runs = row.length / static_cast<Index>(slice.run_width);
    Index offset = 0;  // Padding repeats the last run, which is sure to lie inside the vector.
    for (Offset run = 0; run < Offset{slice.steps} << slice.spread_log2; ++run) {
      if (run < runs) offset = row.column(static_cast<Index>(run * slice.run_width)) - i;
      offsets[run * slice.lists] = static_cast<ColumnOffset>(offset);
    }
  }
};

}  // namespace yoke
