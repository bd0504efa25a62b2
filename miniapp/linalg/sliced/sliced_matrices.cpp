#include "linalg/sliced/sliced_matrices.hpp"

#include <algorithm>
#include <utility>

#include "backend/parallel.hpp"
#include "core/row_part.hpp"
#include "linalg/sliced/stencil_runs.hpp"

namespace yoke {
namespace {

/// Writes `count` records, whose store starts `skipped` bytes before `records`.
void write_slices(const Executor& on, const SliceBuilder& builder, const PlacedSlice* slices, const std::size_t count,
                  std::byte* records, const Offset skipped, const bool with_pattern) {
  if (!on.is_gpu()) {
    return for_each_chunk("yoke::linalg::write_slices", static_cast<Offset>(count), 1,
                          [&](const Offset first, const Offset end) {
                            for (Offset k = first; k < end; ++k)
                              builder.write(slices[k].slice, records + (slices[k].at - skipped), with_pattern);
                          });
  }
  parallel_for(
      on, "yoke::linalg::write_slice_patterns", with_pattern ? count : 0, KOKKOS_LAMBDA(const std::size_t k) {
        builder.write_pattern(slices[k].slice, records + (slices[k].at - skipped));
      });
  parallel_for(
      on, "yoke::linalg::write_slice_values", count * slice_lanes, KOKKOS_LAMBDA(const std::size_t k) {
        const PlacedSlice placed = slices[k / slice_lanes];
        builder.write_values(placed.slice, static_cast<int>(k % slice_lanes), records + (placed.at - skipped));
      });
}

/// A tile of long StencilRuns leaves its records untouched, until new values need them.
class CpuSliced final : public CpuMatrix {
 public:
  explicit CpuSliced(const OrderedMatrix& a)
      : CpuMatrix(a.layout.cpu),
        plan_(plan_slices(a, Processor::cpu, {SliceStyle::simd})),
        records_(Executor::cpu().allocate<std::byte>("yoke::linalg::records", plan_.resident.bytes)),
        tiles_(layout_.tiles()),
        long_rows_(Executor::cpu(), layout_) {}

  void store_values(const SideRows& all, const Executor& host) override {
    long_rows_.store_values(all, host);
    const SideRows rows = all.without_long_rows(layout_);
    const SliceBuilder builder{rows, SliceStyle::simd};
    const PlacedSlice* const first = plan_.resident.slices.on(host);
    const PlacedSlice* const last = first + plan_.resident.slices.size();
    for_each_tile("yoke::linalg::write_slices", layout_, [&](const int tile) {
      Tile& own = tiles_[tile];
      own.runs = StencilRuns::of(rows, layout_.rows_of_tile(tile));
      if (own.runs) return;
      const SlicePlan::Extent extent = plan_.segments[tile];
      const auto* next =
          std::partition_point(first, last, [&](const PlacedSlice& one) { return one.at < extent.begin; });
      for (; next != last && next->at < extent.end; ++next)
        builder.write(next->slice, &records_(next->at), !own.has_pattern);
      own.has_pattern = true;
    });
  }

  double multiply_tile(const int tile, const double* x, const RowUpdate& update) override {
    const double of_pieces = long_rows_.view().multiply(pieces_of(tile), x);
    const auto& runs = tiles_[tile].runs;
    return (update.is_plain(x) ? of_pieces : 0.0) +
           (runs ? runs->multiply(x, update) : multiply_with_simd(records_of(tile), x, update));
  }

  PanelMap panel_map() const override {
    if (!layout_.long_rows.empty()) return nullptr;
    return [this](const PanelRow* x, const RowUpdate& update) {
      for_each_tile("yoke::linalg::multiply_panel", layout_, [&](const int tile) {
        const auto& runs = tiles_[tile].runs;
        runs ? runs->multiply(x, update) : multiply_with_simd(records_of(tile), x, update);
      });
    };
  }

  bool needs_completion() const override { return !layout_.long_rows.empty(); }

  double complete_tile(const int tile, const double* x, const RowUpdate& update) override {
    const double dot = long_rows_.view().complete(layout_.rows_of_tile(tile), update);
    return update.is_plain(x) ? 0.0 : dot;
  }

  std::int64_t bytes() const override {
    std::int64_t total = plan_.long_row_bytes;
    for (int tile = 0; tile < layout_.tiles(); ++tile) {
      const auto& runs = tiles_[tile].runs;
      total += runs ? runs->bytes() : plan_.segments[tile].end - plan_.segments[tile].begin;
    }
    return total;
  }

 private:
  struct Tile {
    std::optional<StencilRuns> runs;
    bool has_pattern = false;  ///< in its records
  };

  WarpSegment records_of(const int tile) const {
    return {records_.data() + plan_.segments[tile].begin, records_.data() + plan_.segments[tile].end};
  }

  Range pieces_of(const int tile) const {
    const Range last = layout_.tiles_of(layout_.last_part());
    if (tile < last.begin || tile >= last.end) return {};
    return RowPart{tile - last.begin, last.size()}.of(long_rows_.view().pieces);
  }

  SlicePlan plan_;
  View<std::byte> records_;
  std::vector<Tile> tiles_;
  LongRows long_rows_;
};

}  // namespace

GpuSliced::GpuSliced(const Executor& gpu, const SideLayout& layout, SlicePlan plan)
    : gpu_(gpu),
      layout_(layout),
      full_plan_(std::move(plan)),
      segments_(gpu.allocate<WarpSegment>("yoke::linalg::segments", full_plan_.segments.size())),
      long_rows_(gpu, layout, full_plan_.streams_long_rows) {
  if (full_plan_.rules.may_code_values) dictionary_.emplace(gpu);
}

void GpuSliced::allocate_records() {
  resident_ = {};
  streamed_.clear();
  resident_ = gpu_.allocate<std::byte>("yoke::linalg::records", plan().resident.bytes);
  streamed_ = Streamed<std::byte>::allocate("yoke::linalg::streamed_records", plan().streamed.bytes);
  std::vector<WarpSegment> segments;
  for (const SlicePlan::Extent& extent : plan().segments) {
    const std::byte* store = extent.streamed ? streamed_.view.data() : resident_.data();
    segments.push_back({store + extent.begin, store + extent.end});
  }
  gpu_.copy_from_host(segments_.data(), segments.data(), bytes_of(segments_));
}

void GpuSliced::store_values(const SideRows& all, const Executor& builder) {
  long_rows_.store_values(all, builder);
  const SideRows rows = all.without_long_rows(layout_);
  const bool may_code = dictionary_ && (coded_plan_ || !has_pattern_);
  const std::optional<ValueCoder> coder = may_code ? dictionary_->learn(rows, builder) : std::nullopt;
  if (coder.has_value() != coded_plan_.has_value()) {
    has_pattern_ = false;
    coded_plan_ = coder ? std::optional(full_plan_.coded()) : std::nullopt;
  }
  if (!has_pattern_) allocate_records();
  write_records({rows, plan().rules.style, coder.value_or(ValueCoder{})}, builder, !has_pattern_);
  has_pattern_ = true;
}

void GpuSliced::write_records(const SliceBuilder& records, const Executor& builder, const bool with_pattern) {
  write_slices(builder, records, plan().streamed.slices.on(builder), plan().streamed.slices.size(),
               streamed_.view.data(), 0, with_pattern);
  const PlacedSlice* first = plan().resident.slices.on(builder);
  const PlacedSlice* const end = first + plan().resident.slices.size();
  if (builder.is_gpu()) return write_slices(builder, records, first, end - first, resident_.data(), 0, with_pattern);

  const auto end_of = [](const PlacedSlice& one) { return one.at + one.slice.bytes(); };
  while (first != end) {
    const Offset limit = first->at + static_cast<Offset>(Executor::piece_bytes);
    const auto* last =
        std::partition_point(first + 1, end, [&](const PlacedSlice& one) { return end_of(one) <= limit; });
    gpu_.send(resident_.data() + first->at, end_of(*(last - 1)) - first->at, [&](void* buffer) {
      write_slices(builder, records, first, last - first, static_cast<std::byte*>(buffer), first->at, true);
    });
    first = last;
  }
}

std::unique_ptr<CpuMatrix> make_cpu_sliced(const OrderedMatrix& a) { return std::make_unique<CpuSliced>(a); }

}  // namespace yoke
