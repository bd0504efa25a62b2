#include "apps/report/predictions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace yoke {
namespace {

using Cases = std::vector<const Case*>;

/// A profile holds only for one process with its own number of threads.
std::map<Settings, Cases> modelled_variants(const Problem& problem, const NodeRates& rates) {
  std::map<Settings, Cases> variants;
  for (const Case& measured : problem.cases) {
    const bool is_timed = measured.time && measured.seconds_per_iteration > 0.0;
    if (is_timed && measured.work && measured.work->threads == rates.threads) {
      variants[measured.variant].push_back(&measured);
    }
  }
  return variants;
}

/// The factor on one rate that makes the model meet a case's time, which is a / rate + b. 1 if none does.
double fitting_factor(const Case& alone, NodeRates rates, double NodeRates::*const rate) {
  const double predicted = predict(alone.work->load, rates).total();
  rates.*rate = std::numeric_limits<double>::infinity();
  const double fixed = predict(alone.work->load, rates).total();
  return alone.seconds_per_iteration > fixed ? (predicted - fixed) / (alone.seconds_per_iteration - fixed) : 1.0;
}

/// What share of the profile's rate each processor reached alone. Empty where it did not run alone.
struct Refinement {
  std::optional<double> cpu;
  std::optional<double> gpu;

  NodeRates applied_to(NodeRates rates) const {
    rates.cpu_bytes_per_second *= cpu.value_or(1.0);
    rates.gpu_bytes_per_second *= gpu.value_or(1.0);
    return rates;
  }
};

Refinement refine(const Cases& cases, const NodeRates& rates) {
  std::vector<double> cpu;
  std::vector<double> gpu;
  for (const Case* alone : cases) {
    if (alone->processors == Processors::cpu) {
      cpu.push_back(fitting_factor(*alone, rates, &NodeRates::cpu_bytes_per_second));
    }
    // In other modes, or streaming, the GPU alone may be waiting for the link.
    if (alone->processors == Processors::gpu && alone->work->memory == "explicit" &&
        alone->work->load.streamed_bytes == 0.0) {
      gpu.push_back(fitting_factor(*alone, rates, &NodeRates::gpu_bytes_per_second));
    }
  }
  Refinement refinement;
  if (!cpu.empty()) refinement.cpu = median(cpu);
  if (!gpu.empty()) refinement.gpu = median(gpu);
  return refinement;
}

NodeRates rates_on(const OtherNode& other, NodeRates rates) {
  rates.link_bytes_per_second = other.link_bytes_per_second;
  rates.cpu_bytes_per_second = other.cpu_bytes_per_second;
  return with_round_trip(rates, other.round_trip_seconds.value_or(rates.flag_round_trip_seconds));
}

std::vector<ModelError> median_errors(const std::vector<ModelledCase>& cases) {
  struct Sizes {
    std::vector<double> from_profile;
    std::vector<double> refined;
  };
  std::map<std::pair<Settings, std::string>, Sizes> groups;
  for (const ModelledCase& modelled : cases) {
    Sizes& sizes = groups[{modelled.measured->variant, modelled.measured->memory}];
    sizes.from_profile.push_back(std::abs(modelled.error(modelled.from_profile)));
    if (modelled.refined) sizes.refined.push_back(std::abs(modelled.error(*modelled.refined)));
  }
  std::vector<ModelError> errors;
  errors.reserve(groups.size());
  for (const auto& [key, sizes] : groups) {
    errors.push_back({key.first, key.second, static_cast<int>(sizes.from_profile.size()), median(sizes.from_profile),
                      static_cast<int>(sizes.refined.size()),
                      sizes.refined.empty() ? std::nullopt : std::optional(median(sizes.refined))});
  }
  return errors;
}

}  // namespace

SplitProblem whole_matrix(const Cases& cases) {
  SplitProblem problem;
  problem.stepped_alone = problem.stepped_when_split = true;
  double most_on_cpu = 0.0;
  double most_on_gpu = 0.0;
  for (const Case* measured : cases) {
    const Work& work = *measured->work;
    const IterationLoad& load = work.load;
    problem.rows = load.cpu.rows + load.gpu.rows;
    if (1.0 - work.gpu_share > most_on_cpu) {
      most_on_cpu = 1.0 - work.gpu_share;
      problem.cpu_matrix_bytes = load.cpu.matrix_bytes / most_on_cpu;
    }
    if (work.gpu_share > most_on_gpu) {
      most_on_gpu = work.gpu_share;
      problem.gpu_matrix_bytes = load.gpu.matrix_bytes / most_on_gpu;
      problem.gpu_vector_bytes = std::max(0.0, work.gpu_bytes - load.gpu.matrix_bytes) / most_on_gpu;
    }
    problem.halo_entries = std::max(problem.halo_entries, load.halo_entries);
    problem.halo_is_hidden = load.halo_is_hidden;
    problem.may_stream = problem.may_stream || work.may_stream;
    if (measured->processors != Processors::cpu && !load.stepped) problem.stepped_alone = false;
    if (measured->processors == Processors::hybrid && !load.stepped) problem.stepped_when_split = false;
  }
  const auto is_split = [](const Case* measured) { return measured->processors == Processors::hybrid; };
  if (std::none_of(cases.begin(), cases.end(), is_split)) problem.stepped_when_split = problem.stepped_alone;
  return problem;
}

Predictions predict_cases(const std::vector<Problem>& problems, const Results& results, const OtherNode& other) {
  Predictions predictions;
  if (!results.rates) return predictions;
  const NodeRates& rates = *results.rates;
  for (const Problem& problem : problems) {
    for (const auto& [variant, cases] : modelled_variants(problem, rates)) {
      const Refinement refinement = refine(cases, rates);
      for (const Case* measured : cases) {
        ModelledCase modelled{&problem, measured, predict(measured->work->load, rates), std::nullopt};
        if (measured->processors == Processors::hybrid && (refinement.cpu || refinement.gpu)) {
          modelled.refined = predict(measured->work->load, refinement.applied_to(rates));
        }
        predictions.cases.push_back(modelled);
      }
      if (cases.front()->work->load.levels > 0) continue;  // A hierarchy does not divide as its rows do.
      SplitProblem whole = whole_matrix(cases);
      if (whole.cpu_matrix_bytes <= 0.0 || whole.gpu_matrix_bytes <= 0.0) continue;
      constexpr double unlimited = std::numeric_limits<double>::max();
      whole.gpu_room = std::min(results.gpu_bytes.value_or(unlimited), cases.front()->gpu_cap.value_or(unlimited));
      const NodeRates refined = refinement.applied_to(rates);
      predictions.what_if.push_back({&problem, variant, whole, refined, choose_split(whole, refined),
                                     choose_split(whole, refinement.applied_to(rates_on(other, rates)))});
    }
  }
  predictions.errors = median_errors(predictions.cases);
  return predictions;
}

}  // namespace yoke
