#include <cstring>
#include <utility>

#include "backend/instruction_set.hpp"
#include "linalg/side_matrix.hpp"
#include "linalg/sliced/slice.hpp"

namespace yoke {
namespace {

/// Each lane has a column of its own. Plain loads are as quick as a gather instruction, and every processor has them.
template <class Vector, class ColumnOffset, int... Lane>
void add_gathered(Vector& sum, const Vector& entries, const double* own, const ColumnOffset* offset,
                  std::integer_sequence<int, Lane...> /*lanes*/) {
  sum += entries * Vector{(own + Lane)[offset[Lane]]...};
}

/// A slice with a row for every lane: the lanes become the processor's vectors. Leaves the products in `result`, and
/// adds to p.Ap lane by lane unless `dot` is null.
template <int Width, class ColumnOffset, bool IsStencil>
void multiply_full_slice(const std::byte* record, const double* p, double* result, typename Packed<Width>::type* dot) {
  using Vector = typename Packed<Width>::type;
  constexpr std::ptrdiff_t vectors = slice_lanes / Width;
  const Slice& slice = slice_at(record);
  const auto* offset = reinterpret_cast<const ColumnOffset*>(record + Slice::offsets_at);
  const auto* value = reinterpret_cast<const double*>(record + slice.values_at());
  const double* own = p + slice.first_row;
  Vector sum[vectors];
#pragma GCC unroll 16
  for (Vector& part : sum) part = Vector{};
  for (Index step = slice.steps; step > 0; --step, value += slice_lanes, offset += IsStencil ? 1 : slice_lanes) {
    // Offsets and values alternate in one stream, so the prefetches of the values alone would leave gaps.
    for (std::size_t lane = 0; !IsStencil && lane < slice_lanes; lane += 64 / sizeof(ColumnOffset))
      prefetch_beyond(offset + lane);
#pragma GCC unroll 16
    for (std::ptrdiff_t k = 0; k < vectors; ++k) {
      if (k * Width % 8 == 0) prefetch_beyond(value + k * Width);
      Vector entries;
      std::memcpy(&entries, value + k * Width, sizeof entries);
      if constexpr (IsStencil) {
        Vector factors;
        std::memcpy(&factors, own + offset[0] + k * Width, sizeof factors);
        sum[k] += entries * factors;
      } else {
        add_gathered(sum[k], entries, own + k * Width, offset + k * Width, std::make_integer_sequence<int, Width>{});
      }
    }
  }
#pragma GCC unroll 16
  for (std::ptrdiff_t k = 0; k < vectors; ++k) {
    const Vector product = sum[k];
    std::memcpy(result + k * Width, &product, sizeof product);
  }
  if (dot == nullptr) return;
  Vector total{};
#pragma GCC unroll 16
  for (std::ptrdiff_t k = 0; k < vectors; ++k) {
    Vector factors;
    std::memcpy(&factors, own + k * Width, sizeof factors);
    total += factors * sum[k];
  }
  *dot += total;
}

template <class Vector, class ColumnOffset, int... Lane>
void add_gathered(Vector& sum, const Vector& entries, const double* own, const int* row, const ColumnOffset* offset,
                  std::integer_sequence<int, Lane...> /*lanes*/) {
  sum += entries * Vector{(own + row[Lane])[offset[Lane]]...};
}

/// For lanes that each have a list, and so read the offsets in their order.
template <int Width, class ColumnOffset>
void add_own_lists(const Slice& slice, const ColumnOffset* offset, const double* value, const double* p, double* sums) {
  using Vector = typename Packed<Width>::type;
  constexpr std::ptrdiff_t vectors = slice_lanes / Width;
  int row[slice_lanes];
  for (int lane = 0; lane < slice_lanes; ++lane) row[lane] = lane & (slice.row_slots() - 1);
  Vector sum[vectors] = {};
  for (Index step = slice.steps; step > 0; --step, value += slice_lanes, offset += slice_lanes) {
#pragma GCC unroll 16
    for (std::ptrdiff_t k = 0; k < vectors; ++k) {
      if (k * Width % 8 == 0) prefetch_beyond(value + k * Width);
      Vector entries;
      std::memcpy(&entries, value + k * Width, sizeof entries);
      add_gathered(sum[k], entries, p + slice.first_row, row + k * Width, offset + k * Width,
                   std::make_integer_sequence<int, Width>{});
    }
  }
  std::memcpy(sums, sum, sizeof sum);
}

/// Any slice in SliceStyle::simd, whose runs are single columns. It goes step by step and not lane by lane, so that a
/// long row is read once and in order.
template <int Width, class ColumnOffset>
double multiply_spread_slice(const std::byte* record, const double* p, const RowUpdate& update) {
  const Slice& slice = slice_at(record);
  double sum[slice_lanes] = {};
  const auto* offset = reinterpret_cast<const ColumnOffset*>(record + Slice::offsets_at);
  const auto* value = reinterpret_cast<const double*>(record + slice.values_at());
  if (slice.offsets_per_step() == slice_lanes) {
    add_own_lists<Width>(slice, offset, value, p, sum);
  } else {
    LanePlace place[slice_lanes];
    for (int lane = 0; lane < slice_lanes; ++lane) place[lane] = place_of_lane(slice, lane, tags_of(record)[lane]);
    for (Index step = slice.steps; step > 0; --step, value += slice_lanes, offset += slice.offsets_per_step()) {
      for (int lane = 0; lane < slice_lanes; ++lane)
        sum[lane] += value[lane] * p[place[lane].anchor + offset[place[lane].list]];
    }
  }
#pragma GCC unroll 6
  for (int half = slice_lanes / 2; half > 0; half /= 2) {
    if (half < slice.row_slots()) break;
    for (int lane = 0; lane < half; ++lane) sum[lane] += sum[half + lane];
  }
  return finish_rows(update, {slice.first_row, slice.first_row + static_cast<Index>(slice.rows)}, sum);
}

template <int Width>
double multiply_records(const WarpSegment segment, const double* p, const RowUpdate& update) {
  typename Packed<Width>::type by_lane{};
  auto* const plain_dot = update.is_plain(p) ? &by_lane : nullptr;
  double products[slice_lanes];
  double dot = 0.0;
  for (const std::byte* record = segment.begin; record < segment.end; record += slice_at(record).bytes()) {
    const Slice& slice = slice_at(record);
    if (slice.rows < slice_lanes) {
      dot += slice.has_long_offsets ? multiply_spread_slice<Width, std::int32_t>(record, p, update)
                                    : multiply_spread_slice<Width, std::int16_t>(record, p, update);
      continue;
    }
    // The update's operands are on their way while the slices before them are multiplied.
    for (const double* operand : {update.u, update.scale, update.b}) {
      for (int line = 0; operand != nullptr && line < slice_lanes; line += 8)
        __builtin_prefetch(operand + slice.first_row + 4 * slice_lanes + line);
    }
    double* result = plain_dot != nullptr ? update.y + slice.first_row : products;
    if (slice.is_stencil) {
      slice.has_long_offsets ? multiply_full_slice<Width, std::int32_t, true>(record, p, result, plain_dot)
                             : multiply_full_slice<Width, std::int16_t, true>(record, p, result, plain_dot);
    } else {
      slice.has_long_offsets ? multiply_full_slice<Width, std::int32_t, false>(record, p, result, plain_dot)
                             : multiply_full_slice<Width, std::int16_t, false>(record, p, result, plain_dot);
    }
    if (plain_dot == nullptr) dot += finish_rows(update, {slice.first_row, slice.first_row + slice_lanes}, products);
  }
  for (int lane = 0; lane < Width; ++lane) dot += by_lane[lane];
  return dot;
}

/// The panel's columns are the processor's vectors, so the slice's lanes go in turn.
template <class ColumnOffset>
void multiply_slice_by_panel(const std::byte* record, const PanelRow* x, const RowUpdate& update) {
  const Slice slice = slice_at(record);
  for (Offset line = 0; line < slice.bytes(); line += 64) prefetch_beyond(record + line);
  for (int row = 0; row < static_cast<int>(slice.rows); ++row) {
    PanelRow sum{};
    for (int lane = row; lane < slice_lanes; lane += slice.row_slots()) {
      const auto [list, anchor] = place_of_lane(slice, lane, tags_of(record)[lane]);
      const auto* offset = reinterpret_cast<const ColumnOffset*>(record + Slice::offsets_at) + list;
      const auto* value = reinterpret_cast<const double*>(record + slice.values_at()) + lane;
      for (Index step = slice.steps; step > 0; --step, value += slice_lanes, offset += slice.offsets_per_step())
        sum.add(*value, x[anchor + *offset]);
    }
    store_in_panel(update, slice.first_row + row, 0, sum);
  }
}

}  // namespace

[[gnu::noinline]] double multiply_slice(const std::byte* record, const VectorOperand p, const RowUpdate& update) {
  const Slice& slice = slice_at(record);
  PlainReader reader;
  double dot = 0.0;
  for (int row = 0; row < static_cast<int>(slice.rows); ++row) {
    double sum = 0.0;
    for (int lane = row; lane < slice_lanes; lane += slice.row_slots()) {
      sum += multiply_lane<Coding::either>(slice, record, lane, tags_of(record)[lane], p, reader);
    }
    dot += update.store(slice.first_row + row, update.load(slice.first_row + row), sum);
  }
  return dot;
}

double multiply_with_simd(const WarpSegment segment, const double* p, const RowUpdate& update) {
  return with_widest_vectors([&](auto width) { return multiply_records<decltype(width)::value>(segment, p, update); });
}

void multiply_with_simd(const WarpSegment segment, const PanelRow* x, const RowUpdate& update) {
  with_widest_vectors([=](auto /*width*/) {
    for (const std::byte* record = segment.begin; record < segment.end; record += slice_at(record).bytes()) {
      slice_at(record).has_long_offsets ? multiply_slice_by_panel<std::int32_t>(record, x, update)
                                        : multiply_slice_by_panel<std::int16_t>(record, x, update);
    }
  });
}

}  // namespace yoke
