#include "planning/planner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "core/split.hpp"
#include "distribution/cuthill_mckee.hpp"
#include "krylov/drivers/loop.hpp"
#include "linalg/csr/csr_matrices.hpp"
#include "planning/cost_model.hpp"
#include "planning/multigrid.hpp"
#include "planning/presets.hpp"
#include "planning/reordering.hpp"
#include "planning/scatter.hpp"
#include "planning/tiling.hpp"
#include "precond/amg/multigrid.hpp"
#include "precond/amg/spread/spread_multigrid.hpp"
#include "precond/jacobi.hpp"

namespace yoke {
namespace {

bool has_persistent_kernel() {
  return built_with_persistent_kernel() && gpu().cooperative_launch && gpu().multiprocessors > CpuLink::blocks;
}

/// Whether a split can hand over through flags, which is the quickest way.
bool flags_can_serve(const Options& options) {
  // Pages that move need the launches and waits of the stepped driver between their moves.
  const bool pages_move = options.memory == MemoryMode::managed && (!*options.advice || *options.prefetch);
  // Kokkos 3 waits for the GPU at the end of each region that a tool sees, and the GPU would wait for the CPU.
  if (options.driver == Driver::automatic && Kokkos::Profiling::profileLibraryLoaded()) return false;
  // Emulated copies need a third thread, for which every iteration would wait.
  const bool copies_are_slow =
      options.memory == MemoryMode::explicit_copy && gpu().emulated && options.driver != Driver::persistent;
  return has_persistent_kernel() && !pages_move && !copies_are_slow &&
         why_driver_cannot_run(Driver::persistent, options, true, true) == nullptr;
}

MemoryMode choose_memory(Options options, const bool is_split) {
  if (options.memory != MemoryMode::automatic) return options.memory;
  options.memory = MemoryMode::mapped;
  const bool wants_flags =
      options.driver == Driver::persistent || (options.driver == Driver::automatic && !gpu().emulated);
  const bool maps = is_split && wants_flags && gpu().mapped_memory && flags_can_serve(options);
  return maps ? MemoryMode::mapped : MemoryMode::explicit_copy;
}

/// The persistent kernel gains by keeping vectors on the chip. Once not even one fits, the queued kernels are quicker.
bool outgrows_the_chip(const Index rows) {
  return !gpu().emulated && std::int64_t{sizeof(double)} * rows > gpu().shared_bytes_per_block * gpu().multiprocessors;
}

Driver choose_driver(const Options& options, const bool uses_gpu, const bool uses_cpu, const bool prefers_queued) {
  const bool has_persistent = uses_gpu ? has_persistent_kernel() : built_with_accelerations();
  if (options.driver != Driver::automatic) {
    if (const char* reason = why_driver_cannot_run(*options.driver, options, uses_gpu, uses_cpu)) {
      throw UnsupportedError(reason);
    }
    if (options.driver == Driver::persistent && !built_with_accelerations()) {
      throw UnsupportedError("driver persistent needs a build with YOKE_ACCELERATIONS", "leave driver out");
    }
    if (options.driver == Driver::persistent && uses_gpu && !built_with_persistent_kernel()) {
      throw UnsupportedError("driver persistent runs on a GPU only with CUDA", "leave driver out");
    }
    if (options.driver == Driver::persistent && !has_persistent) {
      throw UnsupportedError("driver persistent needs cooperativeLaunch, which " + gpu().name + " lacks here");
    }
    return *options.driver;
  }
  const auto can_run = [&](const Driver driver) {
    return why_driver_cannot_run(driver, options, uses_gpu, uses_cpu) == nullptr;
  };
  if (prefers_queued && can_run(Driver::queued)) return Driver::queued;
  if (uses_gpu && uses_cpu ? flags_can_serve(options) : has_persistent && can_run(Driver::persistent))
    return Driver::persistent;
  return can_run(Driver::queued) ? Driver::queued : Driver::stepped;
}

Format choose_cpu_format(const Options& options, const MatrixFacts& facts, const Index rows, const Offset entries,
                         const Spread& spread) {
  if (options.format == Format::triangle && !facts.fits_one_triangle) {
    throw InputError("format triangle needs a matrix that is symmetric to about 15 digits, and this one is not",
                     "leave format out");
  }
  if (options.format != Format::automatic) return options.format == Format::coo ? Format::sliced : *options.format;
  const bool pays = triangle_pays(rows, entries, spread.reach, *options.threads);
  return facts.fits_one_triangle && pays ? Format::triangle : Format::sliced;
}

int choose_offset_bits(const Options& options, const RowSplit& split) {
  if (fits_32_bit_offsets(std::max(split.gpu_entries(), split.cpu_entries()))) return options.offset_bits.value_or(32);
  if (options.offset_bits == 32 || options.kernels == Kernels::kokkos_kernels) {
    throw UnsupportedError("a side has more entries than 32-bit offsets can count",
                           "leave offset_bits and kernels out");
  }
  return 64;
}

}  // namespace

Planner::Planner(const CsrMatrix& a, const MatrixFacts& facts, const Options& options)
    : a_(a), facts_(facts), options_(with_preset(options)) {
  if (!options_.threads) options_.threads = cpu_threads();
  if (!options_.max_iterations) options_.max_iterations = std::int64_t{10} * a.rows;
  if (!options_.gpu_fraction && options_.driver == Driver::queued && !gpu().emulated) options_.gpu_fraction = 1.0;
  const bool needs_groups =
      options_.format != Format::csr || options_.preconditioner >= PreconditionerKind::block_jacobi;
  Options split = options_;
  split.gpu_fraction = 0.5;
  Reorder reorder = reorder_if_it_repays(options_, a.rows, a.entries());
  split_repays_order_ = reorder == Reorder::none && reorder_if_it_repays(split, a.rows, a.entries()) != Reorder::none;
  const bool expects_gpu_alone = expected_gpu_fraction(options_) == 1.0;
  coo_pays_ = expects_gpu_alone && options_.format == Format::automatic && !options_.streaming.value_or(false) &&
              coo_pays(options_, a);
  // Strips are slowest on an order that leaves a row's entries partly close together, and partly scattered.
  const bool wants_coo = coo_pays_ || (expects_gpu_alone && options_.format == Format::coo);
  if (wants_coo && reorder == Reorder::automatic && lacks_a_band(a.pattern_on(Executor::cpu())))
    reorder = Reorder::none;
  order(needs_groups ? group_like_rows(a) : single_rows(a), reorder);
}

void Planner::order(RowGroups groups, const Reorder reorder) {
  order_ = order_rows(a_, std::move(groups), reorder);
  options_.reorder = order_.reordered ? Reorder::rcm : Reorder::none;
}

bool Planner::reorder_for_split() {
  if (!std::exchange(split_repays_order_, false)) return false;
  order(order_.groups, Reorder::automatic);
  return order_.reordered;
}

Format Planner::gpu_format(const bool has_every_row) const {
  if (options_.format == Format::csr || options_.format == Format::coo) return *options_.format;
  return coo_pays_ && has_every_row && !order_.reordered ? Format::coo : Format::sliced;
}

Plan Planner::lay_out_rows(const double gpu_fraction, const bool may_stream) const {
  Plan plan;
  Options& options = plan.options = options_;
  options.gpu_fraction = gpu_fraction;
  options.streaming = false;

  const bool plain = options.format == Format::csr;
  RowSplit split = split_rows(a_, order_.groups, gpu_rows(gpu_fraction, a_.rows),
                              plain ? AtTheSplit::cut_group : AtTheSplit::give_group_to_cpu, *options.exchange);
  const bool uses_gpu = split.gpu_rows() > 0;
  const bool uses_cpu = split.cpu_rows() > 0;
  options.memory = choose_memory(options, uses_gpu && uses_cpu);
  if (const auto reason = why_unsupported(options.memory, uses_gpu && uses_cpu, gpu())) {
    throw UnsupportedError(*reason, "choose another memory mode; explicit works everywhere");
  }
  options.driver = choose_driver(options, uses_gpu, uses_cpu, !may_stream && outgrows_the_chip(split.gpu_rows()));
  options.offset_bits = plan.storage.offset_bits = choose_offset_bits(options, split);
  plan.storage.kernels = *options.kernels;
  plan.storage.format.gpu = gpu_format(!uses_cpu && !may_stream);
  if (uses_cpu)
    plan.storage.format.cpu = choose_cpu_format(options, facts_, split.cpu_rows(), split.cpu_entries(), order_.spread);
  // What would give both sides the same formats again.
  const bool cpu_decides = uses_cpu && !(uses_gpu && plan.storage.format.gpu == Format::coo);
  options.format = cpu_decides ? plan.storage.format.cpu : plan.storage.format.gpu;

  const Tiling on_gpu = gpu_tiling(plan, split);
  const Tiling on_cpu = cpu_tiling(plan, split);
  plan.layout = lay_out(split, on_gpu, on_cpu);
  return plan;
}

Plan Planner::plan_for(const double gpu_fraction, const std::optional<std::int64_t> stream_beyond) const {
  Plan plan = lay_out_rows(gpu_fraction, stream_beyond.has_value());
  const Layout& layout = plan.layout;
  if (layout.gpu.rows == 0) return plan;
  const PreconditionerKind kind = plan.options.preconditioner;
  const bool is_spread = kind == PreconditionerKind::amg && spreads_multigrid(plan.options, facts_.is_on_one_rank);
  const bool streams_levels = stream_beyond && streams_multigrid(options_, facts_.is_on_one_rank);
  const std::int64_t for_cycle = streams_levels ? amg::Multigrid::vector_bytes_per_row * layout.gpu.rows : 0;
  const std::int64_t beside_matrix =
      (is_spread ? amg::SpreadMultigrid::gpu_bytes(plan.sharing(), layout) : 0) + driver_gpu_bytes +
      Phases::gpu_bytes(plan.sharing(), layout) + Jacobi::bytes_for(layout, Processor::gpu, kind) +
      (Jacobi::is_diagonal(layout, kind) ? 0 : Jacobi::bytes_for(layout, Processor::gpu, PreconditionerKind::jacobi)) +
      planned_null_vectors(options_.null_space) * gpu_vector_bytes(plan.sharing(), layout, Ghosts::without);
  std::optional<SlicePlan>& slices = plan.storage.gpu_slices;
  if (plan.storage.format.gpu == Format::sliced) {
    SliceRules rules = gpu_slice_rules(plan.options, layout.gpu);
    if (stream_beyond) rules.most_gpu_bytes = *stream_beyond - beside_matrix - for_cycle;
    slices = plan_slices({a_, layout}, Processor::gpu, rules);
  }
  if (plan.storage.format.gpu == Format::coo)
    plan.storage.gpu_strips = plan_strips({a_, layout}, gpu_strip_rules(plan.options));
  plan.gpu_bytes = beside_matrix + plan.storage.gpu_bytes(layout.gpu);
  if (streams_levels || (slices && slices->streamed_bytes() > 0)) {
    // Which rows are streamed decides the order of the sums, so a repeat needs the same room.
    plan.options.streaming = true;
    plan.options.gpu_memory = stream_beyond;
  }
  return plan;
}

Format Planner::cpu_format_alone() const {
  return choose_cpu_format(options_, facts_, a_.rows, a_.entries(), order_.spread);
}

bool Planner::steps_a_split() const {
  Options options = options_;
  options.memory = choose_memory(options, true);
  return options.driver == Driver::stepped || !flags_can_serve(options);
}

bool Planner::can_split() const {
  Options options = options_;
  options.memory = choose_memory(options, true);
  return why_driver_cannot_run(*options.driver, options, true, true) == nullptr &&
         !why_unsupported(options.memory, true, gpu());
}

double Planner::fraction_with(const double share_of_entries) const {
  const double wanted = share_of_entries * static_cast<double>(a_.entries());
  const GroupsView groups = order_.groups.on(Executor::cpu());
  const Index rows = groups.rows_before(first_where(0, order_.groups.count, [&](const Index k) {
    return static_cast<double>(groups.entries_before(k + 1)) > wanted;
  }));
  return std::floor(1e4 * rows / a_.rows) / 1e4;
}

}  // namespace yoke
