#include "planning/tiling.hpp"

#include <algorithm>

#include "backend/runtime.hpp"
#include "krylov/drivers/cache_plan.hpp"
#include "linalg/coo/gpu_coo.hpp"
#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {
namespace {

int clamped(const Offset count, const int most) { return static_cast<int>(std::clamp<Offset>(count, 1, most)); }

/// A row is long if it has more than one of `parts` equal parts of the entries, and is not one of many like it.
Index longest_in_tile(const Index rows, const Offset entries, const int parts) {
  return clamped(std::max({Offset{1024}, 4 * entries / std::max(rows, 1), entries / parts}), INT32_MAX);
}

Tiling sliced_tiling(const int tiles, const Balance balance, const Index rows, const Offset entries, const int parts) {
  return {tiles, balance, 256, longest_in_tile(rows, entries, parts)};
}

int gpu_tiles(const Plan& plan, const RowSplit& split) {
  const Offset entries = split.gpu_entries();
  if (plan.options.driver != Driver::persistent && plan.storage.format.gpu == Format::coo) {
    // Tiles have equal work, so some have far more rows than the mean, and some rows have several slots.
    const int resident = GpuCoo::resident_teams * gpu().multiprocessors;
    const int turns = divide_up(std::max(split.gpu_rows(), 1), team_strip_rules.most_slots / 2 * resident);
    return clamped(entries / 4096, turns * resident);
  }
  if (plan.options.driver != Driver::persistent) {
    const bool sliced = plan.storage.format.gpu == Format::sliced;
    const bool has_short_rows = sliced && GpuSliced::has_short_rows(split.gpu_rows(), entries);
    const int resident = GpuSliced::resident_teams(has_short_rows) * gpu().multiprocessors;
    // Short rows read little but p. Once that outgrows L2, the teams take small tiles in turn, all in one part of it.
    const bool sweeps = has_short_rows && split.gpu_rows() > 2'000'000;
    const int turns = sweeps ? clamped(split.gpu_rows() / (1024 * resident), 256) : 1;
    return clamped(entries / 2048, turns * resident);
  }
  // One block alone waits for no other. A split spends some on talking to the CPU.
  const int blocks =
      std::min(gpu().multiprocessors, GridMailbox::most_blocks) - (split.cpu_rows() > 0 ? CpuLink::blocks : 0);
  return entries <= 8192 ? 1 : clamped(entries / 4096, blocks);
}

}  // namespace

StripRules gpu_strip_rules(const Options& options) {
  return options.driver == Driver::persistent ? persistent_strip_rules(gpu().shared_bytes_per_block) : team_strip_rules;
}

SliceRules gpu_slice_rules(const Options& options, const SideLayout& side) {
  const bool is_persistent = options.driver == Driver::persistent;
  // Jacobi's diagonal and long rows take the registers that would give the persistent kernel more warps.
  const bool is_lean = options.preconditioner == PreconditionerKind::none && side.long_rows.empty();
  const bool has_runs = !GpuSliced::has_short_rows(side.rows, side.entries) || (is_persistent && !is_lean);
  SliceRules rules{has_runs ? SliceStyle::warp : SliceStyle::warp_without_runs,
                   is_persistent ? persistent_warps(has_runs) : GpuSliced::segments_per_team};
  rules.may_code_values = true;
  return rules;
}

Tiling gpu_tiling(const Plan& plan, const RowSplit& split) {
  const int tiles = gpu_tiles(plan, split);
  if (plan.storage.format.gpu == Format::csr) return {tiles};
  if (plan.storage.format.gpu == Format::coo) {
    const Index longest = longest_in_tile(split.gpu_rows(), split.gpu_entries(), 8 * tiles);
    return {tiles, Balance::work, 0, std::min(longest, CooPlan::longest_row), 0};
  }
  const bool is_persistent = plan.options.driver == Driver::persistent;
  const int warps = tiles * (is_persistent ? persistent_warps(true) : GpuSliced::segments_per_team);
  Tiling tiling = sliced_tiling(tiles, Balance::work, split.gpu_rows(), split.gpu_entries(), 2 * warps);
  // A wider window pads less. With rows of middling length that gains a column less than it costs a panel in locality.
  const Offset mean_length = split.gpu_entries() / std::max(split.gpu_rows(), 1);
  if (mean_length < 20 || mean_length > 64) tiling.sorted_window = 1024;
  if (is_persistent) tiling.entries_per_row = 1;  // Its vectors are on the chip.
  return tiling;
}

Tiling cpu_tiling(const Plan& plan, const RowSplit& split) {
  const Options& options = plan.options;
  // With less work than this a thread costs the others more at the barriers than it saves them.
  constexpr Offset least_entries_per_thread = 4096;
  const int threads = options.balance == Balance::rows
                          ? *options.threads
                          : clamped(split.cpu_entries() / least_entries_per_thread, *options.threads);
  if (plan.storage.format.cpu != Format::sliced) return {threads, *options.balance};
  return sliced_tiling(threads, *options.balance, split.cpu_rows(), split.cpu_entries(), threads > 1 ? 8 * threads : 1);
}

}  // namespace yoke
