#include "planning/multigrid.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backend/cpu_kernels.hpp"
#include "backend/memory_pool.hpp"
#include "core/errors.hpp"
#include "core/host_memory.hpp"
#include "planning/plan.hpp"
#include "planning/presets.hpp"
#include "planning/rates.hpp"

namespace yoke {
namespace {

void check_finite(const char* name, const TableView& table) {
  const auto faults =
      cpu_reduce<Offset>("yoke::planning::check_table", table.rows, [&](const Offset row, Offset& count) {
        for (int k = 0; k < table.columns; ++k) count += std::isfinite(table(row, k)) ? 0 : 1;
      });
  if (faults > 0) throw InputError(fmt::format("the {} have an entry that is NaN or infinite", name));
}

}  // namespace

std::vector<Candidate> place_multigrid(const Candidate& wanted, const Index rows, const Offset entries) {
  const Options& options = wanted.options;
  const auto on = [&](const double fraction, const bool streams, const std::string& reason) {
    Candidate placed{options, wanted.reason + (wanted.reason.empty() || reason.empty() ? "" : "; ") + reason};
    placed.options.gpu_fraction = fraction;
    placed.options.streaming = streams;
    return placed;
  };
  const std::string streaming = "streaming: the GPU has too little room to build amg, so the host does";
  if (streams_multigrid(options, true)) return {on(1.0, false, ""), on(1.0, true, streaming)};
  if (options.gpu_fraction) return {wanted};
  if (gpu().emulated) return {on(0.0, false, "gpu_fraction 0: this build has no GPU")};

  std::vector<Candidate> ways{on(1.0, false, "gpu_fraction 1: amg is fastest on one side, and the GPU has room")};
  const Options preset = with_preset(options);
  const int threads = options.threads.value_or(cpu_threads());
  if (preset.streaming.value_or(true) && can_stream(*preset.format) &&
      streamed_multigrid_pays(rows, static_cast<double>(entries), static_cast<double>(room_on_gpu(options)),
                              saved_rates(threads).value_or(nominal_rates(threads))))
    ways.push_back(on(1.0, true, "gpu_fraction 1, " + streaming));
  if (options.driver != Driver::queued)
    ways.push_back(on(0.0, false, "gpu_fraction 0: the GPU has too little room for amg"));
  return ways;
}

bool spreads_multigrid(const Options& options, const bool is_alone) {
  return !is_alone || (options.gpu_fraction > 0.0 && options.gpu_fraction < 1.0);
}

bool streams_multigrid(const Options& options, const bool is_alone) {
  return is_alone && options.preconditioner == PreconditionerKind::amg && options.gpu_fraction == 1.0 &&
         options.streaming.value_or(false);
}

Range place_coarse_levels(const std::vector<LevelLoad>& levels, const std::int64_t room, const int threads) {
  return choose_gpu_levels(levels, static_cast<double>(room), nominal_rates(threads));
}

std::shared_ptr<MemoryPool> host_pool_for_multigrid() {
  return std::make_shared<MemoryPool>(Processor::cpu, available_host_bytes(),
                                      "free some memory, or use preconditioner jacobi");
}

std::shared_ptr<MemoryPool> pool_for_multigrid(const Options& options, const Index rows, const Offset entries) {
  if (options.gpu_fraction == 0.0 || streams_multigrid(options, true)) return host_pool_for_multigrid();
  // With room for updates, and for the largest hierarchies that have been seen with up to six modes.
  const std::int64_t ample = 52 * entries + std::int64_t{220} * rows + (1 << 20);
  return std::make_shared<MemoryPool>(
      Processor::gpu, room_on_gpu(options),
      fmt::format("make room for about {} bytes, turn streaming on, or set gpu_fraction to 0 or auto", ample));
}

void check_near_null_space(const NearNullSpace& given, const Offset rows) {
  if (const TableView& table = given.coordinates; !table.empty()) {
    if (table.columns < 2 || table.columns > 3) {
      throw InputError(fmt::format("the coordinates have {} columns, not 2 or 3", table.columns),
                       "give a row for each node");
    }
    if (table.rows < 1 || rows % table.rows != 0 || rows / table.rows > most_rows_in_a_group) {
      throw InputError(
          fmt::format("there are coordinates for {} nodes, which cannot share the matrix's {} rows evenly with at "
                      "most {} each",
                      table.rows, rows, most_rows_in_a_group),
          "leave out the nodes whose unknowns were eliminated");
    }
    check_finite("coordinates", table);
  }
  if (const TableView& table = given.vectors; !table.empty()) {
    if (table.rows != rows || table.columns > NearNullSpace::most_vectors) {
      throw InputError(fmt::format("the near null space has {} rows and {} columns, not {} and at most {}", table.rows,
                                   table.columns, rows, NearNullSpace::most_vectors),
                       "give a row for each unknown, and a column for each vector");
    }
    check_finite("vectors of the near null space", table);
  }
}

}  // namespace yoke
