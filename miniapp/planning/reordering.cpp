#include "planning/reordering.hpp"

#include "backend/runtime.hpp"

namespace yoke {

double expected_gpu_fraction(const Options& options) {
  return options.gpu_fraction.value_or(gpu().emulated ? 0.0 : 1.0);
}

std::int64_t most_iterations(const Options& options, const Offset rows) {
  return options.fixed_iterations.value_or(options.max_iterations.value_or(10 * rows));
}

// Reordering costs as much as some hundred iterations on the GPU, or some ten on the CPU. A matrix that fits in the
// caches gains nothing from it, unless it is split and the halo shrinks.
Reorder reorder_if_it_repays(const Options& options, const Offset rows, const Offset entries) {
  if (options.reorder != Reorder::automatic) return *options.reorder;
  const double fraction = expected_gpu_fraction(options);
  const std::int64_t iterations = most_iterations(options, rows);
  const bool is_split = fraction > 0.0 && fraction < 1.0;
  if (options.preconditioner == PreconditionerKind::amg && !is_split) return Reorder::none;  // Too few iterations.
  const bool repays = is_split ? iterations >= 20 : entries > 1'000'000 && iterations >= (fraction == 1.0 ? 500 : 40);
  return repays ? Reorder::automatic : Reorder::none;
}

// Moving a large mesh's rows was measured to cost what about a hundred iterations on the CPU then save.
bool is_too_short_to_redistribute(const Options& options, const Offset rows) {
  return options.reorder == Reorder::automatic && most_iterations(options, rows) < 100;
}

}  // namespace yoke
