#include "planning/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/choice_names.hpp"
#include "core/errors.hpp"
#include "core/host_memory.hpp"
#include "planning/planner.hpp"
#include "planning/presets.hpp"
#include "planning/rates.hpp"

namespace yoke {
namespace {

double share_of_entries(const Plan& plan) {
  const Layout& layout = plan.layout;
  return static_cast<double>(layout.gpu.entries) / static_cast<double>(layout.gpu.entries + layout.cpu.entries);
}

/// Plans for a `share` of the entries, and then for smaller ones until it fits.
Plan shrink_to_fit(const Planner& planner, double share, const std::int64_t room, const bool streams) {
  for (double margin = 0.001;; margin *= 2.0) {
    Plan plan = planner.plan_for(planner.fraction_with(share), streams ? std::optional(room) : std::nullopt);
    if (plan.gpu_bytes <= room) return plan;
    share = share_of_entries(plan) * static_cast<double>(room) / static_cast<double>(plan.gpu_bytes) - margin;
  }
}

void check_host_fit(const Plan& plan) {
  const std::int64_t need = plan.host_bytes();
  constexpr std::int64_t worth_asking = 64 << 20;
  if (need < worth_asking) return;
  const std::int64_t available = available_host_bytes();
  if (need <= available) return;
  const double fraction = *plan.options.gpu_fraction;
  const double least = 1.0 - (1.0 - fraction) * static_cast<double>(available) / static_cast<double>(need);
  throw UnsupportedError(
      fmt::format("gpu_fraction {} needs about {} more bytes of host memory, but {} are available", fraction, need,
                  available),
      *plan.options.streaming
          ? std::string("turn streaming off, or free some memory")
          : fmt::format("free some memory, or raise gpu_fraction to about {:.2f}", std::ceil(100.0 * least) / 100.0));
}

Plan for_given_fraction(const Planner& planner) {
  const Options& options = planner.options();
  const double fraction = *options.gpu_fraction;
  if (fraction == 0.0) return planner.plan_for(0.0);
  const std::int64_t room = room_on_gpu(options);
  const bool streams = options.streaming.value_or(false);
  Plan plan = planner.plan_for(fraction, streams ? std::optional(room) : std::nullopt);
  plan.spare_gpu_bytes = room - plan.gpu_bytes;
  if (plan.spare_gpu_bytes >= 0) return plan;

  const std::int64_t need = plan.gpu_bytes;
  // A driver that cannot run a split has no smaller fraction to offer.
  if (why_driver_cannot_run(*options.driver, options, /*uses_gpu=*/true, /*uses_cpu=*/true) != nullptr) {
    throw UnsupportedError(
        fmt::format("gpu_fraction 1 needs {} bytes of GPU memory, but there is room for {}", need, room),
        std::string(streams ? "" : "turn streaming on, or ") + "leave driver and gpu_fraction out");
  }
  const double share = share_of_entries(plan) * static_cast<double>(room) / static_cast<double>(need);
  plan = {};
  throw UnsupportedError(
      fmt::format(
          "gpu_fraction {} needs {} bytes of GPU memory, but {} are {}; the largest gpu_fraction that fits is {}",
          fraction, need, room, options.gpu_memory == room ? "allowed" : "free",
          *shrink_to_fit(planner, share, room, streams).options.gpu_fraction),
      "use that, or gpu_fraction auto");
}

/// `alone` gives every row to the GPU.
SplitProblem describe_problem(const Planner& planner, const Plan& alone, const std::int64_t room) {
  const Options& options = planner.options();
  const auto entries = static_cast<double>(planner.matrix().entries());
  SplitProblem problem;
  problem.rows = planner.matrix().rows;
  problem.cpu_matrix_bytes = cpu_bytes_per_entry(planner.cpu_format_alone()) * entries;
  problem.gpu_matrix_bytes = alone.storage.format.gpu == Format::csr
                                 ? csr_bytes_per_entry * entries
                                 : static_cast<double>(alone.storage.gpu_bytes(alone.layout.gpu));
  problem.gpu_vector_bytes = static_cast<double>(alone.gpu_bytes) - problem.gpu_matrix_bytes;
  problem.gpu_room = static_cast<double>(room);
  problem.halo_entries = 2.0 * planner.halo();
  problem.halo_is_hidden = options.exchange == Exchange::halo;
  problem.stepped_alone = alone.options.driver == Driver::stepped;
  problem.stepped_when_split = planner.steps_a_split();
  problem.may_stream = options.streaming.value_or(true) && alone.storage.gpu_slices.has_value();
  problem.may_split = planner.can_split();
  return problem;
}

std::string explain(const Plan& plan, const SplitProblem& problem, const SplitChoice& choice, const NodeRates& rates,
                    const std::string& source) {
  const auto microseconds = [&](const double share) { return 1e6 * predict_split(problem, share, rates).total(); };
  const double need = problem.gpu_matrix_bytes + problem.gpu_vector_bytes;
  std::string others;
  if (choice.gpu_share > 0.0) others += fmt::format(", against {:.1f} on the CPU alone", microseconds(0.0));
  if (need > problem.gpu_room) {
    others += fmt::format("; the GPU has room for {:.0f}% of the matrix", 100.0 * problem.gpu_room / need);
  } else if (choice.gpu_share < 1.0) {
    others += fmt::format(", against {:.1f} on the GPU alone", microseconds(1.0));
  } else if (problem.may_split) {
    others += "; no split promises 5% more";
  }
  if (!problem.may_split) others += "; these options allow no split";
  return fmt::format("gpu_fraction {}, memory {}{}: predicted {:.1f} us an iteration{} ({})",
                     *plan.options.gpu_fraction, name_of(plan.options.memory),
                     *plan.options.streaming ? ", streaming" : "", 1e6 * choice.prediction.total(), others, source);
}

Plan for_chosen_fraction(Planner& planner) {
  const Options& options = planner.options();
  const std::int64_t room = room_on_gpu(options);
  Plan plan = planner.plan_for(1.0);
  // The order decides the halo, the CPU's format and the GPU's bytes, so the split is chosen for the new one.
  if (plan.gpu_bytes > room && planner.reorder_for_split()) plan = planner.plan_for(1.0);
  const SplitProblem problem = describe_problem(planner, plan, room);

  const std::optional<NodeRates> saved = saved_rates(*options.threads);
  NodeRates rates = saved.value_or(nominal_rates(*options.threads));
  std::string source = saved ? "rates from the saved profile" : "nominal rates";
  SplitChoice choice = choose_split(problem, rates);

  // Only a split hangs on the CPU's rate. Timing it costs about as much as 30 iterations of that split.
  const bool is_split = choice.gpu_share > 0.0 && choice.gpu_share < 1.0;
  const bool may_time = problem.may_split && (is_split || choice.streams);  // The timing lays out a split.
  if (may_time && options.fixed_iterations.value_or(*options.max_iterations) >= 50) {
    rates.cpu_bytes_per_second = time_cpu_rate(planner, {problem.cpu_matrix_bytes, problem.rows});
    if (!saved) rates.link_bytes_per_second = time_link_rate(room);
    source += ", refined by timing";
    choice = choose_split(problem, rates);
  }
  if (choice.gpu_share < 1.0 || choice.streams) {
    plan = {};
    plan = shrink_to_fit(planner, choice.gpu_share, room, choice.streams);
  }
  plan.choice = explain(plan, problem, choice, rates, source);
  return plan;
}

Plan for_any_fraction(Planner planner) {
  const Options& options = planner.options();
  if (options.gpu_fraction) {
    Plan plan = for_given_fraction(planner);
    if (options.memory == MemoryMode::automatic && plan.options.memory == MemoryMode::mapped) {
      plan.choice = "memory mapped: it lets the sides hand over through flags instead of launches and waits";
    }
    return plan;
  }
  if (!gpu().emulated) return for_chosen_fraction(planner);
  Plan plan = planner.plan_for(0.0);
  plan.choice = "gpu_fraction 0: this build has no GPU";
  return plan;
}

}  // namespace

std::int64_t Plan::format_bytes() const {
  return storage.cpu_bytes(layout.cpu) + (layout.gpu.rows > 0 ? storage.gpu_bytes(layout.gpu) : 0);
}

std::int64_t Plan::host_bytes() const {
  const std::int64_t vectors = std::int64_t{sizeof(double)} * (std::int64_t{4} * layout.cpu.rows + layout.rows());
  return storage.cpu_bytes(layout.cpu) + vectors + (storage.gpu_slices ? storage.gpu_slices->streamed_bytes() : 0);
}

std::int64_t room_on_gpu(const Options& options) {
  const std::int64_t free = std::max<std::int64_t>(0, free_gpu_bytes() - gpu_reserve_bytes);
  return std::min(free, options.gpu_memory.value_or(free));
}

Plan make_plan(const CsrMatrix& a, const MatrixFacts& facts, const Options& options) {
  Plan plan = for_any_fraction(Planner(a, facts, options));
  check_host_fit(plan);
  return plan;
}

}  // namespace yoke
