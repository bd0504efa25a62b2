#include "precond/amg/coarsening.hpp"

#include <utility>

#include "linalg/block/products.hpp"
#include "precond/amg/prolongator.hpp"

namespace yoke::amg {

std::optional<Coarsening> Coarsening::of(const Executor& on, const BlockMatrix& a, const BlockMatrix& smoothing,
                                         const double scale, const Modes& modes, const AggregationRules& rules,
                                         const std::optional<Executor>& idle_gpu) {
  Coarsening step;
  if (!idle_gpu || a.height > 1 || !step.find_structure_on_gpu(*idle_gpu, on, a, smoothing, scale, modes.count, rules))
    step.find_structure(on, a, smoothing, scale, modes.count, rules);
  if (step.p_.nodes == 0) return std::nullopt;
  step.modes_ = modes;
  step.coarse_modes_ = amg::coarse_modes(on, step.p_, modes);
  step.p_ = step.p_.with_values(on, "yoke::precond::prolongation", Precision::single);
  step.r_ = step.r_.with_values(on, "yoke::precond::restriction", Precision::single);
  return step;
}

void Coarsening::find_structure(const Executor& on, const BlockMatrix& a, BlockMatrix smoothing, const double scale,
                                const int modes, const AggregationRules& rules) {
  const View<std::uint8_t> strength = strength_of(on, smoothing, scale, rules.threshold);
  smoothing = smoothing.pattern();
  const Aggregates aggregates = aggregate(on, smoothing, strength, rules.fills_gaps);
  if (aggregates.count == 0 || static_cast<double>(aggregates.count) * modes > 0.8 * a.rows()) return;

  // Where the neighbours of neighbours are nearly everyone, as in a power-law graph, the next level would fill in.
  for (const int slots : {slots_per_node, 1}) {
    p_ = prolongator_pattern(on, smoothing, strength, aggregates, modes, slots);
    if (find_patterns(on, a, slots > 1 ? a.blocks() + a.blocks() / 2 : INT64_MAX)) return;
  }
}

bool Coarsening::find_structure_on_gpu(const Executor& gpu, const Executor& host, const BlockMatrix& a,
                                       const BlockMatrix& smoothing, const double scale, const int modes,
                                       const AggregationRules& rules) {
  Coarsening found;
  try {
    BlockMatrix copy = smoothing.copied_to(gpu);
    const BlockMatrix pattern =
        a.column.data() == smoothing.column.data() ? copy.pattern() : a.pattern().copied_to(gpu);
    found.find_structure(gpu, pattern, std::exchange(copy, {}), scale, modes, rules);
  } catch (const UnsupportedError&) {
    return false;
  }
  for (const auto part : {&Coarsening::p_, &Coarsening::r_, &Coarsening::ap_, &Coarsening::coarse_})
    this->*part = (found.*part).pattern_copied_from(gpu, host);
  return true;
}

bool Coarsening::find_patterns(const Executor& on, const BlockMatrix& a, const Offset most_blocks) {
  r_ = ap_ = {};
  r_ = transposed_pattern(on, p_);
  ap_ = product_pattern(on, a, p_).value_or(BlockMatrix());
  coarse_ = product_pattern(on, r_, ap_, most_blocks).value_or(BlockMatrix());
  return coarse_.nodes > 0;
}

void Coarsening::smooth(const Executor& on, const BlockMatrix& smoothing, const double* inverse) {
  smooth_prolongator(on, smoothing, inverse, modes_, coarse_modes_, p_);
  transpose_values(on, p_, r_);
}

BlockMatrix Coarsening::coarse_matrix(const Executor& on, const BlockMatrix& a, const double scale,
                                      const Offset workspace) {
  if (ap_.nodes == 0) ap_ = product_pattern(on, a, p_).value_or(BlockMatrix());
  // From P as it is stored, so that rounding it leaves the cycle a Galerkin one.
  BlockMatrix coarse = coarse_.with_values(on, "yoke::precond::galerkin_product", Precision::full);
  galerkin_values(on, r_, a, p_, ap_, scale, coarse, workspace);
  return coarse;
}

}  // namespace yoke::amg
