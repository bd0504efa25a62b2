#include "planning/scatter.hpp"

#include <algorithm>
#include <array>

#include "core/host_memory.hpp"
#include "planning/plan.hpp"
#include "planning/reordering.hpp"

namespace yoke {
namespace {

/// Whether most entries need a sector of p, four of its entries, that none near them shares. It samples a few runs.
bool is_scattered(const CsrMatrix& a) {
  constexpr int runs = 8;
  std::array<Index, 2048> run{};
  const Executor& home = a.column.home();
  std::size_t sectors = 0;
  for (int k = 0; k < runs; ++k) {
    home.copy_to_host(run.data(), a.column.on(home) + a.entries() * (2 * k + 1) / (Offset{2} * runs), sizeof run);
    for (Index& column : run) column /= 4;
    std::sort(run.begin(), run.end());
    sectors += std::unique(run.begin(), run.end()) - run.begin();
  }
  return 8 * sectors > 5 * run.size() * runs;
}

/// Only `sliced` can shrink to a GPU that is too small, so this errs on the large side.
bool has_room_for_coo(const Options& options, const CsrMatrix& a) {
  const std::int64_t bytes = 18 * a.entries() + std::int64_t{128} * a.rows;
  return a.entries() <= CooPlan::most_entries && bytes <= room_on_gpu(options) && bytes <= available_host_bytes();
}

}  // namespace

bool coo_pays(const Options& options, const CsrMatrix& a) {
  // With fewer entries a strip's start and end take too much of its time, and with fewer rows L1 holds p.
  if (a.entries() < 2'000'000 || a.rows < 25'000) return false;
  // The host sorts the entries. That delays a matrix on the GPU most, which otherwise never leaves it.
  const std::int64_t least_iterations = a.column.home().is_gpu() ? 500 : 100;
  if (options.preconditioner == PreconditionerKind::amg || most_iterations(options, a.rows) < least_iterations)
    return false;
  return is_scattered(a) && has_room_for_coo(options, a);
}

}  // namespace yoke
