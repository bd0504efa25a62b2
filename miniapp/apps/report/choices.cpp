#include "apps/report/choices.hpp"

#include <algorithm>
#include <map>

#include "apps/report/predictions.hpp"

namespace yoke {

bool AutoChoice::is_same_split() const {
  return chosen->work && best_fixed->work && chosen->work->load.gpu.rows == best_fixed->work->load.gpu.rows &&
         chosen->work->memory == best_fixed->work->memory;
}

std::vector<AutoChoice> compare_auto_choices(const std::vector<Problem>& problems) {
  std::vector<AutoChoice> choices;
  for (const Problem& problem : problems) {
    std::map<Settings, const Case*> best_fixed;
    for (const Case& measured : problem.cases) {
      if (!measured.time || measured.gpu_fraction == "auto") continue;
      const Case*& best = best_fixed[measured.variant];
      if (best == nullptr || measured.time->median < best->time->median) best = &measured;
    }
    for (const Case& measured : problem.cases) {
      const auto best = best_fixed.find(measured.variant);
      if (!measured.time || measured.gpu_fraction != "auto" || best == best_fixed.end()) continue;
      choices.push_back({&problem, &measured, best->second});
    }
  }
  return choices;
}

std::vector<CappedCase> capped_cases(const std::vector<Problem>& problems, const std::optional<NodeRates>& rates) {
  std::vector<CappedCase> capped;
  for (const Problem& problem : problems) {
    std::vector<const Case*> cases;
    for (const Case& measured : problem.cases) {
      if (measured.time && measured.work && measured.work->load.levels == 0 &&
          measured.variant.count("gpu_memory") > 0) {
        cases.push_back(&measured);
      }
    }
    const SplitProblem whole = whole_matrix(cases);
    const double need = whole.gpu_matrix_bytes + whole.gpu_vector_bytes;
    if (need <= 0.0) continue;
    for (const Case* measured : cases) {
      const double resident = std::min(need, measured->gpu_cap.value_or(need));
      CappedCase& entry = capped.emplace_back(CappedCase{&problem, measured, resident / need, std::nullopt});
      if (rates) {
        entry.limit = std::max(resident / rates->gpu_bytes_per_second, (need - resident) / rates->cpu_bytes_per_second);
      }
    }
  }
  return capped;
}

}  // namespace yoke
