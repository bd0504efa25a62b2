#include <algorithm>
#include <cstring>

#include "backend/instruction_set.hpp"
#include "linalg/triangle/tile.hpp"

namespace yoke {
namespace {

template <class Distance>
struct PanelCursor {
  const Distance* distance;
  const double* value;
  const PanelRow* p;  ///< at the group's first row
  PanelRow* y;        ///< likewise
};

/// A group's products with the `Width` columns from `first` on.
template <int Rows, int Width>
struct GroupOfPanel {
  using Vector = typename Packed<Width>::type;

  int first;
  Vector own[Rows];
  Vector sum[Rows];

  template <int PieceWidth, class Distance>
  void add_pieces(const Index pieces, PanelCursor<Distance>& at) {
    for (Index piece = 0; piece < pieces; ++piece, at.value += Rows * PieceWidth) {
      for (int line = 0; line < Rows * PieceWidth; line += 8) prefetch_beyond(at.value + line);
      const std::ptrdiff_t back = *at.distance++;
#pragma GCC unroll 4
      for (int j = 0; j < PieceWidth; ++j) {
        Vector p;
        Vector y;
        std::memcpy(&p, at.p[j - back].at + first, sizeof p);
        std::memcpy(&y, at.y[j - back].at + first, sizeof y);
#pragma GCC unroll 8
        for (int i = 0; i < Rows; ++i) {
          const double entry = at.value[i * PieceWidth + j];
          sum[i] += entry * p;
          y += entry * own[i];
        }
        std::memcpy(at.y[j - back].at + first, &y, sizeof y);
      }
    }
  }

  /// Since A is symmetric, each entry before the diagonal block counts twice in p.q.
  template <class Distance>
  void multiply(const TriangleGroup& group, PanelCursor<Distance>& at, PanelRow& dots) {
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      std::memcpy(&own[i], at.p[i].at + first, sizeof(Vector));
      sum[i] = Vector{};
    }
    add_pieces<4>(group.pieces[0], at);
    add_pieces<2>(group.pieces[1], at);
    add_pieces<1>(group.pieces[2], at);
    Vector dot{};
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) dot += own[i] * sum[i];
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
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      dot += own[i] * sum[i];
      std::memcpy(at.y[i].at + first, &sum[i], sizeof(Vector));
    }
    for (int k = 0; k < Width; ++k) dots.at[first + k] += dot[k];
  }
};

template <int Rows, int Width, class Distance>
void multiply_group_of_panel(const TriangleGroup& group, PanelCursor<Distance>& at, PanelRow& dots) {
  if constexpr (Rows < most_rows_in_a_group) {
    if (group.rows > Rows) return multiply_group_of_panel<Rows + 1, Width>(group, at, dots);
  }
  const PanelCursor<Distance> start = at;
#pragma GCC unroll 1
  for (int first = 0; first < PanelRow::columns; first += Width) {
    at = start;
    GroupOfPanel<Rows, Width> part;
    part.first = first;
    part.multiply(group, at, dots);
  }
  at.p += Rows;
  at.y += Rows;
}

/// It has a window for each tile, as the product with one vector does.
class TrianglePanelProduct final : public PanelProduct {
 public:
  explicit TrianglePanelProduct(const std::vector<TriangleTile>& tiles) : tiles_(tiles) {
    for (const TriangleTile& tile : tiles) windows_.emplace_back(tile.rows.end - tile.first_column);
  }

  void multiply_tile(const int number, const PanelRow* p, PanelRow& part) override {
    const TriangleTile& tile = tiles_[number];
    PanelRow* const own = std::fill_n(windows_[number].data(), tile.rows.begin - tile.first_column, PanelRow{});
    PanelRow dots{};
    const auto multiply_with = [&](const auto* distance) {
      with_widest_vectors([&](auto width) {
        PanelCursor<std::decay_t<decltype(*distance)>> at{distance, tile.value.data(), p + tile.rows.begin, own};
        for (const TriangleGroup& group : tile.groups)
          multiply_group_of_panel<1, decltype(width)::value>(group, at, dots);
      });
    };
    tile.long_distance.empty() ? multiply_with(tile.short_distance.data()) : multiply_with(tile.long_distance.data());
    part = dots;
  }

  const PanelRow* complete_tile(const int number) override {
    const Range rows = tiles_[number].rows;
    PanelRow* const own = windows_[number].data() + (rows.begin - tiles_[number].first_column);
    for (std::size_t later = number + 1; later < tiles_.size(); ++later) {
      const Index first_column = tiles_[later].first_column;
      for (Index i = std::max(first_column, rows.begin); i < rows.end; ++i) {
        for (int k = 0; k < PanelRow::columns; ++k)
          own[i - rows.begin].at[k] += windows_[later][i - first_column].at[k];
      }
    }
    return own;
  }

 private:
  const std::vector<TriangleTile>& tiles_;
  std::vector<Buffer<PanelRow>> windows_;
};

}  // namespace

std::unique_ptr<PanelProduct> make_panel_product(const std::vector<TriangleTile>& tiles) {
  return std::make_unique<TrianglePanelProduct>(tiles);
}

}  // namespace yoke
