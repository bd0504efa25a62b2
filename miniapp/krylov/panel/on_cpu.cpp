#include <utility>

#include "backend/instruction_set.hpp"
#include "krylov/cg.hpp"
#include "krylov/panel/panel_cg.hpp"

namespace yoke {
namespace {

/// to += a b, column by column.
inline void add_product(PanelRow& to, const PanelRow& a, const PanelRow& b) {
#pragma omp simd
  for (int k = 0; k < PanelRow::columns; ++k) to.at[k] += a.at[k] * b.at[k];
}

inline PanelRow spread(const double value) {
  PanelRow row;
  for (double& entry : row.at) entry = value;
  return row;
}

class CpuPanelCg final : public PanelCg {
 public:
  CpuPanelCg(const SideLayout& layout, std::unique_ptr<PanelProduct> a, const BlockDiagonal& inverse);

  void copy_out(int lane, const Vectors& to) const override;

  // What conjugate_gradients() asks of a context.
  PanelRow multiply();
  PanelResiduals update_residual(const PanelRow& alpha);
  void update_direction(const PanelRow& alpha, const PanelRow& beta);
  static Step* log() { return nullptr; }

 private:
  void copy_in(int lane, const Vectors& from) override;
  void run(int iterations) override;

  /// Calls `finish(i, z_i)` for the rows of a tile, after `prepare(i)` for those of their block.
  template <class Prepare, class Finish>
  void precondition(int tile, const Prepare& prepare, const Finish& finish) const;

  const SideLayout& layout_;
  std::unique_ptr<PanelProduct> a_;
  BlockDiagonal inverse_;
  Buffer<PanelRow> x_;
  Buffer<PanelRow> r_;
  Buffer<PanelRow> p_;
  std::vector<PanelResiduals> of_tile_;
};

CpuPanelCg::CpuPanelCg(const SideLayout& layout, std::unique_ptr<PanelProduct> a, const BlockDiagonal& inverse)
    : PanelCg(/*iterations_per_look=*/1),
      layout_(layout),
      a_(std::move(a)),
      inverse_(inverse),
      x_(layout.rows),
      r_(layout.rows),
      p_(layout.rows),
      of_tile_(layout.tiles()) {
  for_each_tile("yoke::krylov::clear_panel", layout_, [&](const int tile) {
    const Range rows = layout_.rows_of_tile(tile);
    for (Index i = rows.begin; i < rows.end; ++i) x_[i] = r_[i] = p_[i] = {};
  });
}

void CpuPanelCg::copy_in(const int lane, const Vectors& from) {
  for_each_tile("yoke::krylov::fill_panel", layout_, [&](const int tile) {
    const Range rows = layout_.rows_of_tile(tile);
    for (Index i = rows.begin; i < rows.end; ++i) {
      r_[i].at[lane] = from.r[i];
      p_[i].at[lane] = from.p[i];
    }
  });
}

void CpuPanelCg::copy_out(const int lane, const Vectors& to) const {
  for_each_tile("yoke::krylov::empty_panel", layout_, [&](const int tile) {
    const Range rows = layout_.rows_of_tile(tile);
    for (Index i = rows.begin; i < rows.end; ++i) {
      to.x[i] = x_[i].at[lane];
      to.r[i] = r_[i].at[lane];
      to.p[i] = p_[i].at[lane];
    }
  });
}

void CpuPanelCg::run(const int iterations) {
  PanelScalars scalars{lanes_};
  conjugate_gradients(*this, scalars, iterations);
}

PanelRow CpuPanelCg::multiply() {
  for_each_tile("yoke::krylov::multiply_panel", layout_,
                [&](const int tile) { a_->multiply_tile(tile, p_.data(), of_tile_[tile].dot); });
  PanelRow total{};
  for (const PanelResiduals& part : of_tile_) add_product(total, spread(1.0), part.dot);
  return total;
}

template <class Prepare, class Finish>
void CpuPanelCg::precondition(const int tile, const Prepare& prepare, const Finish& finish) const {
  const PanelRow* const r = r_.data();
  const BlockDiagonal inverse = inverse_;
  if (!inverse.has_blocks()) {
    for (Index i = layout_.tile_start[tile], end = layout_.tile_start[tile + 1]; i < end; ++i) {
      prepare(i);
      PanelRow z{};
      add_product(z, spread(inverse.kind == PreconditionerKind::none ? 1.0 : inverse.value[i]), r[i]);
      finish(i, z);
    }
    return;
  }
  for (Index block = layout_.tile_group_start[tile]; block < layout_.tile_group_start[tile + 1]; ++block) {
    const Range rows{inverse.block_start[block], inverse.block_start[block + 1]};
    const double* entry = inverse.value + inverse.value_start[block];
    for (Index i = rows.begin; i < rows.end; ++i) prepare(i);
    for (Index i = rows.begin; i < rows.end; ++i) {
      PanelRow z{};
      for (Index j = rows.begin; j < rows.end; ++j) add_product(z, spread(*entry++), r[j]);
      finish(i, z);
    }
  }
}

PanelResiduals CpuPanelCg::update_residual(const PanelRow& alpha) {
  for_each_tile("yoke::krylov::update_panel_residual", layout_, [&](const int tile) {
    const PanelRow* const q = a_->complete_tile(tile);
    with_widest_vectors([&, r = r_.data(), first = layout_.tile_start[tile]](auto /*width*/) {
      PanelRow back{};
      add_product(back, spread(-1.0), alpha);
      PanelResiduals sums{};
      precondition(
          tile, [&](const Index i) { add_product(r[i], back, q[i - first]); },
          [&](const Index i, const PanelRow& z) {
            add_product(sums.dot, r[i], z);
            add_product(sums.norm, r[i], r[i]);
          });
      of_tile_[tile] = sums;
    });
  });
  PanelResiduals total{};
  for (const PanelResiduals& part : of_tile_) {
    add_product(total.dot, spread(1.0), part.dot);
    add_product(total.norm, spread(1.0), part.norm);
  }
  return total;
}

// Forming z again costs less than a panel of it would in memory traffic.
void CpuPanelCg::update_direction(const PanelRow& alpha, const PanelRow& beta) {
  for_each_tile("yoke::krylov::update_panel_direction", layout_, [&](const int tile) {
    with_widest_vectors([&, x = x_.data(), p = p_.data(), alpha = alpha, beta = beta](auto /*width*/) {
      precondition(
          tile, [&](const Index i) { add_product(x[i], alpha, p[i]); },
          [&](const Index i, PanelRow& z) {
            add_product(z, beta, p[i]);
            p[i] = z;
          });
    });
  });
}

}  // namespace

std::unique_ptr<PanelCg> make_cpu_panel_cg(const SideLayout& layout, std::unique_ptr<PanelProduct> a,
                                           const BlockDiagonal& inverse) {
  return std::make_unique<CpuPanelCg>(layout, std::move(a), inverse);
}

}  // namespace yoke
