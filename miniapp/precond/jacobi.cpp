#include "precond/jacobi.hpp"

#include "backend/parallel.hpp"

namespace yoke {
namespace {

/// Gauss-Jordan in place. A positive definite block needs no pivoting, and only such a block has positive pivots.
KOKKOS_INLINE_FUNCTION bool invert_block(double* block, const Index size) {
  const auto at = [&](const Index i, const Index j) -> double& { return block[i * size + j]; };
  for (Index k = 0; k < size; ++k) {
    const double pivot = at(k, k);
    if (!(pivot > 0.0)) return false;
    at(k, k) = 1.0;
    for (Index j = 0; j < size; ++j) at(k, j) /= pivot;
    for (Index i = 0; i < size; ++i) {
      if (i == k) continue;
      const double factor = at(i, k);
      at(i, k) = 0.0;
      for (Index j = 0; j < size; ++j) at(i, j) -= factor * at(k, j);
    }
  }
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) at(i, j) = at(j, i);  // CG needs M symmetric to the last bit.
  }
  return true;
}

KOKKOS_INLINE_FUNCTION bool invert_block_of(const SideRows& rows, const Index first, const Index size, double* block) {
  for (Index k = 0; k < size * size; ++k) block[k] = 0.0;
  for (Index i = 0; i < size; ++i) {
    const SideRows::Row row = rows[first + i];
    // A group's rows are neighbours in the caller's order too.
    for (Index k = row.diagonal_from(-i); k < row.length; ++k) {
      const Index j = row.column(k) - first;
      if (j < 0 || j >= size) break;
      block[i * size + j] = row.value(k);
    }
    if (block[i * size + i] == 0.0) block[i * size + i] = 1.0;  // An empty row; the inspection finds any other.
  }
  return invert_block(block, size);
}

/// Blocks of one row need no table.
PreconditionerKind simplest_kind(const Layout& layout, const PreconditionerKind kind) {
  return kind == PreconditionerKind::block_jacobi && layout.rank_in_group.empty() ? PreconditionerKind::jacobi : kind;
}

Mirrored<Offset> place_blocks(const Mirrored<Index>& block_start) {
  const Executor& on = block_start.home();
  const Index* first_row = block_start.on(on);
  const auto start = on.allocate<Offset>("yoke::precond::block_value_start", block_start.size());
  parallel_for(
      on, "yoke::precond::measure_blocks", start.size() - 1, KOKKOS_LAMBDA(const std::size_t k) {
        const Offset size = first_row[k + 1] - first_row[k];
        start(k) = size * size;
      });
  prefix_sum(on, "yoke::precond::place_blocks", start);
  return {on, start};
}

/// Writes the values for the blocks of `shape`, and returns whether all were positive definite.
bool invert_blocks(const Executor& on, const SideRows& rows, const BlockDiagonal shape, const Index blocks,
                   double* value) {
  const auto invert = KOKKOS_LAMBDA(const Index k, Index& failures) {
    const Index first = shape.block_start[k];
    failures += invert_block_of(rows, first, shape.block_start[k + 1] - first, value + shape.value_start[k]) ? 0 : 1;
  };
  return parallel_reduce<Index>(on, "yoke::precond::invert_blocks", blocks, invert) == 0;
}

/// The same for blocks of one row. It goes in the caller's order, in which the matrix is read front to back.
bool invert_diagonal(const Executor& on, const SideRows& rows, double* value) {
  const auto invert = KOKKOS_LAMBDA(const Index source, Index& failures) {
    const Index row = (rows.position_of != nullptr ? rows.position_of[source] : source) - rows.origin;
    if (row < 0 || row >= rows.rows) return;
    const double diagonal = rows.scale * value_at(rows.a, source, source);
    value[row] = diagonal > 0.0 ? 1.0 / diagonal : 1.0;
    failures += diagonal >= 0.0 ? 0 : 1;
  };
  return parallel_reduce<Index>(on, "yoke::precond::invert_diagonal", rows.a.rows, invert) == 0;
}

struct ApplyJacobi {
  BlockDiagonal m;
  const double* r;
  double* z;

  KOKKOS_INLINE_FUNCTION Sums operator()(const Share share) const {
    struct Row {
      double r;
      double z;
    };
    const auto store = [=, z = z](const Index i, const Row row) {
      z[i] = row.z;
      return Sums{row.r * row.z, 0.0};
    };
    if (m.kind == PreconditionerKind::none) {
      return for_share(
          share,
          [r = r](const Index i) {
            return Row{r[i], r[i]};
          },
          store);
    }
    if (!m.has_blocks()) {
      return for_share(
          share,
          [r = r, value = m.value](const Index i) {
            return Row{r[i], value[i] * r[i]};
          },
          store);
    }
    Sums sums;
    for (Index block = share.first; block < share.end; block += share.stride) {
      m.apply_block(block, r, [&](const Index i, const double entry) { sums += store(i, {r[i], entry}); });
    }
    return sums;
  }
};

}  // namespace

Jacobi::Jacobi(Sides& sides, const PreconditionerKind kind)
    : sides_(sides), kind_(simplest_kind(sides.layout(), kind)) {}

std::int64_t Jacobi::bytes_for(const Layout& layout, const Processor side, const PreconditionerKind kind) {
  constexpr std::int64_t value = sizeof(double);
  if (kind != PreconditionerKind::jacobi && kind != PreconditionerKind::block_jacobi) return 0;
  if (is_diagonal(layout, kind)) return value * layout[side].rows;
  const auto table = static_cast<std::int64_t>((sizeof(Index) + sizeof(Offset)) * layout.group_start[side].size());
  return value * layout[side].block_entries + table;
}

bool Jacobi::is_diagonal(const Layout& layout, const PreconditionerKind kind) {
  return simplest_kind(layout, kind) == PreconditionerKind::jacobi;
}

bool Jacobi::setup(const OrderedMatrix& a) {
  const bool has_blocks = kind_ == PreconditionerKind::block_jacobi;
  for (const Processor side : both_sides) {
    if (!sides_.has(side) || kind_ == PreconditionerKind::none) continue;
    const SideLayout& layout = a.layout[side];
    value_[side] =
        sides_.on(side).allocate<double>("yoke::precond::inverse", has_blocks ? layout.block_entries : layout.rows);
    if (has_blocks) value_start_[side] = place_blocks(a.layout.group_start[side]);
  }
  return update_values(a);
}

bool Jacobi::update_values(const OrderedMatrix& a) {
  bool positive = true;
  for (const Processor side : both_sides) {
    const View<double>& value = value_[side];
    if (value.size() == 0) continue;
    const Executor builder = a.builder(side);
    const BlockDiagonal shape = on(side, builder);
    const bool in_place = builder.processor() == side;
    const auto built = in_place ? value : builder.allocate<double>("yoke::precond::inverse", value.size());
    positive &= shape.has_blocks() ? invert_blocks(builder, a.rows(side), shape, a.layout[side].groups(), built.data())
                                   : invert_diagonal(builder, a.rows(side), built.data());
    if (!in_place) sides_.on(side).copy_from_host(value.data(), built.data(), bytes_of(value));
  }
  return positive;
}

void Jacobi::apply(const MultiVector& r, const MultiVector& z, Reduction* sums) {
  sides_.run_both([&](const Processor side) {
    const BlockDiagonal m = on(side, sides_.on(side));
    const SideLayout& layout = sides_.layout()[side];
    for_each_share(sides_.on(side), "yoke::precond::apply_jacobi", m.has_blocks() ? layout.groups() : layout.rows,
                   parts_of(sums, side), ApplyJacobi{m, r.data(side), z.data(side)});
  });
}

std::optional<PerSide<BlockDiagonal>> Jacobi::row_local() const {
  return {{on(Processor::gpu, sides_.on(Processor::gpu)), on(Processor::cpu, sides_.on(Processor::cpu))}};
}

BlockDiagonal Jacobi::on(const Processor side, const Executor& reader) const {
  if (kind_ != PreconditionerKind::block_jacobi) return {kind_, value_[side].data()};
  return {kind_, value_[side].data(), sides_.layout().group_start[side].on(reader), value_start_[side].on(reader)};
}

}  // namespace yoke
