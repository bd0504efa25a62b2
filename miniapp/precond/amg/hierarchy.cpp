#include "precond/amg/hierarchy.hpp"

#include "linalg/block/cpu_multiply.hpp"
#include "precond/amg/level_matrix.hpp"

namespace yoke::amg {

static_assert(Rules::most_coarsest_rows <= BlockProduct::most_block_rows);

void Hierarchy::compute(BlockMatrix a, const double scale, const Modes* modes, const Rules& rules,
                        const std::optional<Executor>& idle_gpu) {
  build(std::exchange(a, {}), scale, modes, rules, idle_gpu);
  if (gpu_) copy_levels_to_gpu();
}

void Hierarchy::build(BlockMatrix a, double scale, const Modes* first_modes, Rules rules,
                      const std::optional<Executor>& idle_gpu) {
  const Executor& on = builder_;
  const bool is_first = first_modes != nullptr;
  for (std::size_t number = 0;; ++number, scale = 1.0) {
    const std::size_t depth = first_depth_ + number;
    const Index* const order = number == 0 ? order_.on(on) : nullptr;
    if (is_first) levels_.emplace_back().on = on;
    Level& level = levels_[number];
    level.rows = a.rows();
    level.own_a.reset();
    if (depth > 0 && a.rows() <= Rules::most_coarsest_rows) {
      level.own_a.emplace(on, dense_inverse(on, a));
      return;
    }
    const BlockMatrix smoothing = depth > 0 ? smoothing_matrix(on, a, rules.precision()) : a;
    if (depth > 0) level.own_a.emplace(on, smoothing);
    {
      const auto [inverse, rho, is_dominant] = scaled_inverse_diagonal(on, smoothing, depth == 0);
      level.smoother.emplace(on, rules.smoothing_degree(depth, a.height, smoothing.entries()), inverse, 1.0 / scale,
                             order);
      if (depth == 0 && is_first && !is_dominant) patches_ = Patches::of(on, a, a.nodes, scale, order);
      if (depth == 0 && patches_) patches_->compute(a, scale);
      if (depth == 0) rules.has_flat_elements = patches_.has_value();
      if (is_first) {
        const Modes& modes = number == 0 ? *first_modes : levels_[number - 1].coarsening->coarse_modes();
        level.coarsening = Coarsening::of(on, a, smoothing, scale, modes, rules.aggregation(a.height), idle_gpu);
      }
      if (!level.coarsening) return;
      level.coarsening->smooth(on, smoothing, inverse.data());
    }
    level.prolongation.emplace(on, level.coarsening->prolongation(), order);
    level.restriction.emplace(on, level.coarsening->restriction(), nullptr, order);
    // The set-up's memory peaks in the second product, when two coarse matrices exist in double precision.
    a = level.coarsening->coarse_matrix(on, a, scale, Rules::workspace(rules.entries / (depth == 1 ? 4 : 1)));
    if (depth == 0) scale_diagonal(on, a, 1.0 + rules.coarse_shift());
    // Above a large coarse level there is no memory to spare for what only updates need.
    if (is_first && 4 * Offset{a.nodes} > smoothing.nodes) level.coarsening->forget_half_product();
  }
}

void Hierarchy::forget_half_products() {
  for (Level& level : levels_) {
    if (level.coarsening) level.coarsening->forget_half_product();
  }
}

std::vector<LevelLoad> Hierarchy::loads() const {
  const auto bytes = [](const std::optional<BlockOperator>& part) {
    return part ? static_cast<double>(part->matrix().bytes()) : 0.0;
  };
  std::vector<LevelLoad> loads;
  loads.reserve(levels_.size());
  for (const Level& level : levels_) {
    loads.push_back({static_cast<double>(level.rows), bytes(level.own_a),
                     bytes(level.prolongation) + bytes(level.restriction), level.products()});
  }
  return loads;
}

void Hierarchy::run_on_gpu(const Executor& gpu, const Range levels) {
  gpu_ = gpu;
  for (Index number = levels.begin; number < levels.end; ++number) levels_[number].on = gpu;
}

Hierarchy::Workspace Hierarchy::make_workspace(Operator* finest, const Allocate& allocate) const {
  Workspace space{finest, {}};
  for (const Level& level : levels_) {
    Workspace::OfLevel& own = space.of_level.emplace_back();
    if (level.smoother) own.work = allocate("yoke::precond::work", level.on, level.rows);
    if (!level.coarsening) break;
    const Index coarse_rows = level.coarsening->restriction().rows();
    own.coarse_b = allocate("yoke::precond::coarse_b", level.on, coarse_rows);
    own.coarse_x = allocate("yoke::precond::coarse_x", level.on, coarse_rows);
  }
  return space;
}

void Hierarchy::attach(Operator* finest) {
  workspace_ = make_workspace(
      finest, [](const char* label, const Executor& on, const Index rows) { return MultiVector(label, on, rows); });
  bool is_gpu_above = first_depth_ == 0 ? levels_.front().on.is_gpu() : builder_.is_gpu();
  for (Level& level : levels_) {
    if (std::exchange(is_gpu_above, level.on.is_gpu()) != level.on.is_gpu()) {
      level.handed_b = MultiVector("yoke::precond::coarse_b", level.on, level.rows);
      level.handed_x = MultiVector("yoke::precond::coarse_x", level.on, level.rows);
    }
  }
  if (gpu_) copy_levels_to_gpu();
}

// The GPU streams what comes after its room is full. So what a cycle reads most often comes first, and a small level,
// which would wait for the link's latency, before a large one.
void Hierarchy::copy_levels_to_gpu() {
  const Executor& gpu = *gpu_;
  copied_patches_.reset();
  gpu.pool()->trim();
  const Index* const first_order = levels_.front().on.is_gpu() ? order_.on(gpu) : nullptr;
  const auto for_each_level = [&](const auto& copy) {
    for (std::size_t number = levels_.size(); number-- > 0;) {
      if (levels_[number].on.is_gpu()) copy(levels_[number], number == 0 ? first_order : nullptr);
    }
  };
  for_each_level([&](Level& level, const Index* /*order*/) {
    if (level.smoother) level.smoother = level.smoother->copied_to(gpu);
  });
  for_each_level([&](Level& level, const Index* /*order*/) {
    if (level.own_a) level.own_a = BlockOperator(gpu, level.own_a->matrix().copied_to(gpu));
  });
  if (patches_ && levels_.front().on.is_gpu()) copied_patches_ = patches_->copied_to(gpu, first_order);
  for_each_level([&](Level& level, const Index* order) {
    if (!level.coarsening) return;
    level.restriction.emplace(gpu, level.coarsening->restriction().copied_to(gpu), nullptr, order);
    level.prolongation.emplace(gpu, level.coarsening->prolongation().copied_to(gpu), order);
  });
  builder_.pool()->trim();
}

void Hierarchy::apply(const MultiVector& b, const MultiVector& x, Reduction* sums) {
  cycle(workspace_, 0, b, x, patches_ ? nullptr : sums);
  if (patches_) running_patches().apply(b, x, sums);
}

PanelForm Hierarchy::for_panels() {
  const Index functions = patches_ ? patches_->functions() : 0;
  Offset rows = functions;
  make_workspace(nullptr, [&](const char* /*label*/, const Executor& /*on*/, const Index more) {
    rows += more;
    return MultiVector();
  });
  // They last for one solve, so no pool should keep them.
  const auto allocate = [](const char* label, const Executor& on, const Index size) {
    return MultiVector::panel(label, on.with_pool(nullptr), size);
  };
  return {Offset{sizeof(PanelRow)} * rows, [this, functions, allocate](Operator& a) {
            return [this, space = make_workspace(&a, allocate),
                    amounts = allocate("yoke::precond::patch_amounts", levels_.front().on, functions)](
                       const MultiVector& b, const MultiVector& x) {
              cycle(space, 0, b, x, nullptr);
              if (patches_) running_patches().apply(b, x, amounts, nullptr);
            };
          }};
}

void Hierarchy::cycle(const Workspace& space, const std::size_t number, const MultiVector& b, const MultiVector& x,
                      Reduction* sums) {
  const Level& level = levels_[number];
  if (level.handed_b.columns() == 0) return time_level(space, number, b, x, sums);
  const auto hand_over = [&](const MultiVector& from, const MultiVector& to, const bool to_gpu) {
    const std::size_t bytes = sizeof(double) * level.rows;
    to_gpu ? gpu_->copy_from_host(to.data(Processor::gpu), from.data(Processor::cpu), bytes)
           : gpu_->copy_to_host(to.data(Processor::cpu), from.data(Processor::gpu), bytes);
  };
  hand_over(b, level.handed_b, level.on.is_gpu());
  time_level(space, number, level.handed_b, level.handed_x, nullptr);
  hand_over(level.handed_x, x, !level.on.is_gpu());
}

void Hierarchy::time_level(const Workspace& space, const std::size_t number, const MultiVector& b, const MultiVector& x,
                           Reduction* sums) {
  Level& level = levels_[number];
  const auto run = [&] { run_level(space, number, b, x, sums); };
  if (!is_timed() || b.is_panel()) return run();
  level.clock.time([&] { level.on.is_gpu() ? level.clock.time_on(level.on.queue(), run) : run(); });
}

void Hierarchy::run_level(const Workspace& space, const std::size_t number, const MultiVector& b, const MultiVector& x,
                          Reduction* sums) {
  Level& level = levels_[number];
  Operator& a = level.own_a ? *level.own_a : *space.finest;
  const auto& [work, coarse_b, coarse_x] = space.of_level[number];
  if (!level.smoother) return a.apply(b, x);
  Iterate iterate{&work, &x};
  level.smoother->apply_from_zero(a, b, iterate);
  if (level.coarsening) {
    a.residual(b, *iterate.x, *iterate.spare);
    level.restriction->apply(*iterate.spare, coarse_b);
    cycle(space, number + 1, coarse_b, coarse_x, nullptr);
    level.prolongation->apply_and_add(coarse_x, *iterate.x);
  }
  level.smoother->apply(a, b, iterate, sums);
}

void Hierarchy::describe(LevelReports& levels) const {
  const std::vector<LevelLoad> all = loads();
  for (std::size_t number = 0; number < levels_.size(); ++number) {
    const Level& level = levels_[number];
    const Processor side = level.on.processor();
    // The first level's b and x are its caller's.
    const std::int64_t callers = number == 0 && level.smoother ? std::int64_t{2 * sizeof(double)} * level.rows : 0;
    levels.emplace_back()[side] = {level.rows, static_cast<std::int64_t>(all[number].bytes()) - callers,
                                   level.clock.mean(side), static_cast<std::int64_t>(all[number].bytes_per_cycle())};
    if (number == 0 && patches_) levels.back()[side].bytes_per_cycle += patches_->bytes_per_cycle();
  }
}

Offset Hierarchy::coarse_entries() const {
  Offset entries = 0;
  for (const Level& level : levels_) entries += level.coarsening ? level.coarsening->coarse_pattern().entries() : 0;
  return entries;
}

}  // namespace yoke::amg
