#include <algorithm>
#include <cstring>

#include "backend/instruction_set.hpp"
#include "linalg/triangle/tile.hpp"

namespace yoke {
namespace {

template <class Distance>
struct TriangleCursor {
  const Distance* distance;
  const double* value;
  const double* p;  ///< at the group's first row
  double* y;        ///< likewise
};

template <int Rows, int Width, class Distance>
void multiply_pieces(const Index pieces, TriangleCursor<Distance>& at, const double (&own)[Rows], double (&sum)[Rows]) {
  if (pieces == 0) return;
  using Vector = typename Packed<Width>::type;
  Vector direct[Rows] = {};
  for (Index piece = 0; piece < pieces; ++piece, at.value += Rows * Width) {
    for (int line = 0; line < Rows * Width; line += 8) prefetch_beyond(at.value + line);
    const std::ptrdiff_t back = *at.distance++;
    Vector p;
    Vector y;
    std::memcpy(&p, at.p - back, sizeof p);
    std::memcpy(&y, at.y - back, sizeof y);
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      Vector entries;
      std::memcpy(&entries, at.value + std::ptrdiff_t{i} * Width, sizeof entries);
      direct[i] += entries * p;
      y += entries * own[i];
    }
    std::memcpy(at.y - back, &y, sizeof y);
  }
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
    if constexpr (Width == 4) sum[i] += (direct[i][0] + direct[i][2]) + (direct[i][1] + direct[i][3]);
    if constexpr (Width == 2) sum[i] += direct[i][0] + direct[i][1];
    if constexpr (Width == 1) sum[i] += direct[i];
  }
}

template <int Rows, class Distance>
void multiply_group(const TriangleGroup& group, TriangleCursor<Distance>& at) {
  if constexpr (Rows < most_rows_in_a_group) {
    if (group.rows > Rows) return multiply_group<Rows + 1>(group, at);
  }
  double own[Rows];
  double sum[Rows] = {};
  std::copy_n(at.p, Rows, own);
  multiply_pieces<Rows, 4>(group.pieces[0], at, own, sum);
  multiply_pieces<Rows, 2>(group.pieces[1], at, own, sum);
  multiply_pieces<Rows, 1>(group.pieces[2], at, own, sum);
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 8
    for (int j = 0; j < i; ++j) {
      sum[i] += at.value[j] * own[j];
      sum[j] += at.value[j] * own[i];
    }
    sum[i] += at.value[i] * own[i];
    at.value += i + 1;
  }
  std::copy_n(sum, Rows, at.y);  // Only later groups add to these, so y needs no clearing.
  at.p += Rows;
  at.y += Rows;
}

/// The mirror images reach rows of earlier tiles. Each tile therefore sums into a window of its own, from its first
/// column to its last row, and complete_tile() adds the windows up in a fixed order. That needs no atomics and, since
/// p.q is linear in the windows, no barrier beyond CG's own.
class CpuTriangle final : public CpuMatrix {
 public:
  explicit CpuTriangle(const SideLayout& layout) : CpuMatrix(layout), tiles_(layout.tiles()), windows_(tiles_.size()) {}

  void store_values(const SideRows& rows, const Executor& /*builder*/) override {
    for_each_tile("yoke::linalg::write_triangle", layout_, [&](const int number) {
      TriangleTile& tile = tiles_[number];
      if (tile.rows.empty()) tile = plan_triangle_tile(rows, layout_.rows_of_tile(number));
      write_triangle_tile(rows, tile);
      windows_[number].resize(tile.rows.end - tile.first_column, 0.0);
    });
  }

  double multiply_tile(const int number, const double* p, const RowUpdate& update) override {
    const TriangleTile& tile = tiles_[number];
    double* window = windows_[number].data();
    double* own = std::fill_n(window, tile.rows.begin - tile.first_column, 0.0);
    const auto multiply_with = [&](const auto* distance) {
      using Distance = std::decay_t<decltype(*distance)>;
      return with_widest_vectors([&](auto /*width*/) {
        TriangleCursor<Distance> at{distance, tile.value.data(), p + tile.rows.begin, own};
        for (const TriangleGroup& group : tile.groups) multiply_group<1>(group, at);
        if (!update.is_plain(p)) return 0.0;
        // Negative columns are the GPU's rows, whose products the GPU forms itself.
        double dot = 0.0;
#pragma omp simd reduction(+ : dot)
        for (Index i = std::max(tile.first_column, 0); i < tile.rows.end; ++i) {
          dot += p[i] * window[i - tile.first_column];
        }
        return dot;
      });
    };
    return tile.long_distance.empty() ? multiply_with(tile.short_distance.data())
                                      : multiply_with(tile.long_distance.data());
  }

  bool needs_completion() const override { return true; }

  double complete_tile(const int number, const double* p, const RowUpdate& update) override {
    const Range rows = tiles_[number].rows;
    // Other tiles read only what lies before a window's own rows, so those can take the sums.
    double* own = windows_[number].data() + (rows.begin - tiles_[number].first_column);
    for (std::size_t later = number + 1; later < tiles_.size(); ++later) {
      const Index first_column = tiles_[later].first_column;
      const double* window = windows_[later].data();
#pragma omp simd
      for (Index i = std::max(first_column, rows.begin); i < rows.end; ++i)
        own[i - rows.begin] += window[i - first_column];
    }
    if (!update.is_plain(p)) return finish_rows(update, rows, own);
    std::copy_n(own, rows.size(), update.y + rows.begin);
    return 0.0;
  }

  std::unique_ptr<PanelProduct> panel_product() const override { return make_panel_product(tiles_); }

  PanelMap panel_map() const override {
    return [this, product = std::shared_ptr(panel_product())](const PanelRow* x, const RowUpdate& update) {
      for_each_tile("yoke::linalg::multiply_panel", layout_, [&](const int tile) {
        PanelRow dots;
        product->multiply_tile(tile, x, dots);
      });
      for_each_tile("yoke::linalg::complete_panel", layout_, [&](const int tile) {
        const PanelRow* const sums = product->complete_tile(tile);
        with_widest_vectors([=, rows = layout_.rows_of_tile(tile)](auto /*width*/) {
          for (Index i = rows.begin; i < rows.end; ++i) store_in_panel(update, i, 0, sums[i - rows.begin]);
        });
      });
    };
  }

  std::int64_t bytes() const override {
    std::int64_t bytes = 0;
    for (const TriangleTile& tile : tiles_) bytes += tile.bytes();
    for (const auto& window : windows_) bytes += static_cast<std::int64_t>(sizeof(double) * window.size());
    return bytes;
  }

 private:
  std::vector<TriangleTile> tiles_;
  std::vector<Buffer<double>> windows_;
};

}  // namespace

std::unique_ptr<CpuMatrix> make_cpu_triangle(const SideLayout& layout) { return std::make_unique<CpuTriangle>(layout); }

}  // namespace yoke
