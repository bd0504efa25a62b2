#include "precond/amg/spread/coarse_correction.hpp"

#include <utility>

#include "linalg/block/products.hpp"
#include "precond/amg/level_matrix.hpp"

namespace yoke::amg {
namespace {

constexpr Processor cpu = Processor::cpu;

BlockMatrix transpose_of(const Executor& host, const BlockMatrix& p) {
  BlockMatrix r = transposed_pattern(host, p).with_values(host, "yoke::precond::restriction", Precision::single);
  transpose_values(host, p, r);
  return r;
}

}  // namespace

RankOperator::RankOperator(const Executor& host, const BlockMatrix& rows, std::shared_ptr<const RankNodes> columns)
    : rows_(host, rows),
      columns_(std::move(columns)),
      with_ghosts_("yoke::precond::with_ghosts", host, columns_->all() * rows.width) {}

void RankOperator::apply(const MultiVector& x, const Update& update, Reduction* sums) {
  if (columns_->ranks().is_alone()) return rows_.apply(x, update, sums);
  const int width = rows_.matrix().width;
  std::copy_n(x.data(cpu), Offset{columns_->own()} * width, with_ghosts_.data(cpu));
  columns_->fetch(with_ghosts_.data(cpu), width);
  rows_.apply(with_ghosts_, update, sums);
}

CoarseCorrection::CoarseCorrection(const Executor& host, RankCoarsening step, const Rules& rules,
                                   const std::size_t depth, const std::optional<GpuLevels>& gpu)
    : nodes_(step.columns),
      block_size_(step.coarse.block_size),
      prolongation_(host, step.prolongation, nodes_),
      restriction_(host, transpose_of(host, step.prolongation)),
      b_("yoke::precond::coarse_b", host, nodes_->all() * block_size_),
      x_("yoke::precond::coarse_x", host, nodes_->own() * block_size_) {
  if (nodes_->first()[1] < nodes_->first().back()) {
    spread_level(host, step, rules, depth);
    return;
  }
  if (nodes_->ranks().is_first()) build_whole(host, step, rules, depth, gpu);
  entries_ = nodes_->ranks().total(entries_);
}

void CoarseCorrection::build_whole(const Executor& host, RankCoarsening& step, const Rules& rules,
                                   const std::size_t depth, const std::optional<GpuLevels>& gpu) {
  BlockMatrix a = assemble_whole(host, std::exchange(step.coarse, {}));
  entries_ = a.entries();
  Hierarchy& whole = whole_.emplace(host, depth);
  whole.compute(std::exchange(a, {}), 1.0, &step.coarse_modes, rules);
  whole.forget_half_products();
  entries_ += whole.coarse_entries();
  if (gpu) whole.run_on_gpu(gpu->on, gpu->choose(whole.loads()));
  whole.attach(nullptr);
}

void CoarseCorrection::spread_level(const Executor& host, RankCoarsening& step, const Rules& rules,
                                    const std::size_t depth) {
  std::optional<RankCoarsening> next;
  {
    const Subdomain level = assemble_subdomain(host, std::exchange(step.coarse, {}), nodes_->ranks());
    // It must be a copy, since coarsening spoils A. Two ranks must drop the same entries, to keep the cycle symmetric.
    const FetchGhosts fetch = [&](double* values) { level.nodes->fetch(values, 1); };
    const BlockMatrix smoothing = block_size_ == 1 ? smoothing_matrix(host, level.a, rules.precision(), fetch)
                                                   : scaled_copy(host, level.a, 1.0, rules.precision());
    const BlockMatrix own = leading_rows(smoothing, nodes_->own());
    entries_ = nodes_->ranks().total(own.entries());
    a_.emplace(host, own, level.nodes);
    const View<double> inverse = scaled_inverse_diagonal(host, smoothing, false).over_rho;
    smoother_.emplace(host, rules.smoothing_degree(depth, block_size_, entries_),
                      View<double>(inverse, std::pair<Index, Index>(0, own.rows())), 1.0, nullptr);
    work_ = MultiVector("yoke::precond::work", host, own.rows());
    next = coarsen(host, level, smoothing, inverse.data(), step.coarse_modes, rules, false);
  }
  if (next) next_ = std::make_unique<CoarseCorrection>(host, std::move(*next), rules, depth + 1);
}

void CoarseCorrection::apply(const MultiVector& residual, const Update& update) {
  restriction_.apply(residual, b_);
  nodes_->add_to_owners(b_.data(cpu), block_size_);
  if (a_) clock_.time([this] { cycle_spread(); });
  if (whole_) whole_->apply(b_, x_, nullptr);
  prolongation_.apply(x_, update, nullptr);
}

void CoarseCorrection::cycle_spread() {
  Iterate iterate{&work_, &x_};
  smoother_->apply_from_zero(*a_, b_, iterate);
  if (next_) {
    a_->residual(b_, *iterate.x, *iterate.spare);
    next_->apply(*iterate.spare, {{iterate.x, nullptr, 1.0, iterate.x}});
  }
  smoother_->apply(*a_, b_, iterate, nullptr);
}

void CoarseCorrection::describe(LevelReports& levels) const {
  const std::int64_t transfers = prolongation_.matrix().bytes() + restriction_.matrix().bytes();
  levels.back().cpu.bytes += transfers;
  levels.back().cpu.bytes_per_cycle += transfers;
  if (a_) {
    const Index rows = a_->matrix().rows();
    const LevelLoad load{static_cast<double>(rows), static_cast<double>(a_->matrix().bytes()), 0.0,
                         2 * smoother_->degree()};
    levels.emplace_back().cpu = {rows, a_->matrix().bytes() + std::int64_t{5 * sizeof(double)} * rows, clock_.mean(cpu),
                                 static_cast<std::int64_t>(load.bytes_per_cycle())};
    if (next_) next_->describe(levels);
  } else if (whole_) {
    whole_->describe(levels);
  }
}

Offset CoarseCorrection::entries() const { return entries_ + (next_ ? next_->entries() : 0); }

}  // namespace yoke::amg
