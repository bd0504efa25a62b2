#include "linalg/sliced/stencil_runs.hpp"

#include <cstring>

#include "backend/instruction_set.hpp"
#include "linalg/side_matrix.hpp"

namespace yoke {
namespace {

struct Stencil {
  const Index* offset;
  const double* value;
  Index terms;

  bool is_that_of(const SideRows::Row& entries, const Index row) const {
    if (entries.length != terms) return false;
    for (Index k = 0; k < terms; ++k) {
      if (entries.column(k) - row != offset[k] || entries.value(k) != value[k]) return false;
    }
    return true;
  }

  /// Of `Vectors` vectors of `Width` rows, the first of which has its entry of x at `own`.
  template <int Width, int Vectors>
  void multiply_block(const double* own, double* products) const {
    using Vector = typename Packed<Width>::type;
    Vector sum[Vectors] = {};
    for (Index k = 0; k < terms; ++k) {
#pragma GCC unroll 4
      for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
        Vector factors;
        std::memcpy(&factors, own + offset[k] + v * Width, sizeof factors);
        sum[v] += value[k] * factors;
      }
    }
#pragma GCC unroll 4
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
      const Vector product = sum[v];
      std::memcpy(products + v * Width, &product, sizeof product);
    }
  }

  /// In the largest blocks that fit. The last overlaps the one before it.
  template <int Width, int Vectors>
  void multiply(const double* own, const Index rows, double* products) const {
    constexpr Index block = Width * Vectors;
    if constexpr (block > 1) {
      if (rows < block) return multiply<(Vectors > 1 ? Width : 1), 1>(own, rows, products);
    }
    for (Index next = 0; next < rows; next += block) {
      const Index first = min_of(next, rows - block);
      multiply_block<Width, Vectors>(own + first, products + first);
    }
  }
};

}  // namespace

std::optional<StencilRuns> StencilRuns::of(const SideRows& side, const Range rows) {
  constexpr Index least_mean_rows = 8;
  const auto is_too_many = [](const std::size_t runs, const Index done) {
    return static_cast<Index>(runs) > done / least_mean_rows;
  };
  StencilRuns found;
  found.rows_ = rows;
  Stencil last{nullptr, nullptr, -1};
  for (Index row = rows.begin; row < rows.end; ++row) {
    const SideRows::Row entries = side[row];
    if (last.is_that_of(entries, row)) {
      ++found.runs_.back().rows;
      continue;
    }
    // A tile may well begin on a ragged boundary.
    if (is_too_many(found.runs_.size(), row - rows.begin + 256)) return std::nullopt;
    found.runs_.push_back({1, entries.length});
    const std::size_t first = found.value_.size();
    for (Index k = 0; k < entries.length; ++k) {
      found.offset_.push_back(entries.column(k) - row);
      found.value_.push_back(entries.value(k));
    }
    last = {found.offset_.data() + first, found.value_.data() + first, entries.length};
  }
  if (is_too_many(found.runs_.size(), rows.size())) return std::nullopt;
  return found;
}

template <int Width>
double StencilRuns::multiply_in_vectors(const double* x, const RowUpdate& update) const {
  // So few that the update's vectors stream in beside x.
  constexpr Index batch = 128;
  double products[batch];
  double dot = 0.0;
  Range done{rows_.begin, rows_.begin};
  Stencil stencil{offset_.data(), value_.data(), 0};
  for (const Run& run : runs_) {
    stencil = {stencil.offset + stencil.terms, stencil.value + stencil.terms, run.terms};
    for (Index rest = run.rows; rest > 0;) {
      const Index count = min_of(rest, batch - done.size());
      stencil.multiply<Width, 4>(x + done.end, count, products + done.size());
      rest -= count;
      done.end += count;
      if (done.size() < batch && done.end < rows_.end) continue;
      dot += finish_rows(update, done, products);
      done.begin = done.end;
    }
  }
  return dot;
}

double StencilRuns::multiply(const double* x, const RowUpdate& update) const {
  return with_widest_vectors([&](auto width) { return multiply_in_vectors<decltype(width)::value>(x, update); });
}

void StencilRuns::multiply(const PanelRow* x, const RowUpdate& update) const {
  with_widest_vectors([this, x, update](auto /*width*/) {
    Index row = rows_.begin;
    Stencil stencil{offset_.data(), value_.data(), 0};
    for (const Run& run : runs_) {
      stencil = {stencil.offset + stencil.terms, stencil.value + stencil.terms, run.terms};
      for (const Index end = row + run.rows; row < end; ++row) {
        PanelRow sum{};
        for (Index k = 0; k < stencil.terms; ++k) sum.add(stencil.value[k], x[row + stencil.offset[k]]);
        store_in_panel(update, row, 0, sum);
      }
    }
  });
}

std::int64_t StencilRuns::bytes() const {
  return static_cast<std::int64_t>(sizeof(Run) * runs_.size() + (sizeof(Index) + sizeof(double)) * value_.size());
}

}  // namespace yoke
