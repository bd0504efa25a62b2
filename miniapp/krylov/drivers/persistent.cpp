#include <algorithm>
#include <optional>
#include <utility>

#include "backend/thread_team.hpp"
#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "krylov/cg.hpp"
#include "krylov/drivers/loop.hpp"
#include "krylov/drivers/persistent_kernel.hpp"
#include "krylov/drivers/resident_state.hpp"
#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {
namespace {

/// Two tables, each with two tiles for every block and an end.
constexpr std::size_t most_table_bytes = 2 * sizeof(Index) * (2 * GridMailbox::most_blocks + 1);
static_assert(most_table_bytes + sizeof(GridMailbox) + sizeof(CgState) < driver_gpu_bytes);

/// The persistent kernel's tables in GPU memory.
class PersistentGpu {
 public:
  PersistentGpu(const Phases& phases, const GpuSliced& a, Mailbox* mailbox)
      : gpu_(phases.sides().on(Processor::gpu)), a_(a), state_(gpu_) {
    const SideLayout& side = phases.sides().layout().gpu;
    work_.vectors = phases.vectors(Processor::gpu);
    work_.inverse = phases.inverse(Processor::gpu);
    tile_start_ = gpu_.mirror("yoke::krylov::tile_start", side.tile_start);
    item_start_ =
        work_.inverse.has_blocks() ? gpu_.mirror("yoke::krylov::tile_group_start", side.tile_group_start) : tile_start_;
    gpu_.fill(grid_mailbox_.data(), 0, sizeof(GridMailbox));

    work_.segments = a.segments();
    work_.long_rows = a.long_rows();
    work_.tile_start = tile_start_.data();
    work_.tile_item_start = item_start_.data();
    work_.grid = {side.shares(), grid_mailbox_.data(), {}};
    if (mailbox != nullptr)
      work_.grid.cpu = {mailbox, phases.p.data(Processor::cpu) - side.rows, side.sent, side.ghosts};
    work_.tiles = side.tiles();
    work_.first_boundary_tile = side.boundary_tiles.begin;
    work_.resident_segments_per_tile = a.plan().resident_segments_per_tile;
    work_.mean_row_length = side.entries / side.rows;
    work_.is_scattered = a.plan().is_scattered;
    work_.has_runs = a.plan().has_runs();
    work_.state = state_.on_gpu();
    std::vector<Index> rows_of_block(side.shares(), 0);
    for (int tile = 0; tile < side.tiles(); ++tile)
      rows_of_block[tile % side.shares()] += side.rows_of_tile(tile).size();
    work_.most_rows_in_a_block = *std::max_element(rows_of_block.begin(), rows_of_block.end());
    gpu_.wait();  // The tables may be freed before any run.
  }

  void start(const Recurrence& cg, const int iterations, const std::uint32_t first_sequence) {
    // New values may have changed both.
    work_.dictionary = a_.dictionary();
    work_.most_bytes_in_a_tile = a_.plan().most_bytes_in_a_tile;
    state_.begin(cg);
    launch_persistent(gpu_.queue(), work_, iterations, first_sequence);
    if (!uses_copy_engines()) state_.end();
  }

  /// The halos' copies may share a hardware queue with the kernel, so nothing may wait behind that until they are done.
  const CgState& wait(Halo& halo) {
    if (uses_copy_engines()) {
      halo.wait_for_copies();
      state_.end();
    }
    return state_.wait();
  }

  /// Leaves the halos to the copy engines, if the memory mode asks for that, and gives what starts them.
  std::function<void()> use_copy_engines(Halo& halo, const MultiVector& p) {
    CpuLink& link = work_.grid.cpu;
    if (link.mailbox == nullptr) return nullptr;
    auto start = halo.record_copies(p.data(), &link.mailbox->from_gpu.halo, &work_.grid.mailbox->sequence);
    if (start) link.p = nullptr;
    return start;
  }

  double seconds() const { return state_.gpu_seconds(); }

 private:
  bool uses_copy_engines() const { return work_.grid.cpu.mailbox != nullptr && work_.grid.cpu.p == nullptr; }

  const Executor& gpu_;
  const GpuSliced& a_;
  ResidentState state_;
  View<Index> tile_start_;
  View<Index> item_start_;
  View<GridMailbox> grid_mailbox_ = allocate_for_gpu<GridMailbox*>("yoke::krylov::grid_mailbox", 1);
  PersistentWork work_{};
};

/// A thread of the CPU's team as the context of conjugate_gradients().
struct TeamThread {
  ThreadTeam::Member& member;
  CpuMatrix& a;
  const CpuPhases& phases;
  Step* steps;
  std::uint32_t sequence;

  double multiply_part(const int share, const Part part) const {
    const Range tiles = phases.layout.tiles_of(part);
    const Vectors& v = phases.vectors;
    return tiles.empty() ? 0.0 : a.multiply_tile(tiles.begin + share, v.p, plain_product(v.p, v.q));
  }

  double multiply() const {
    member.release_halo(sequence);
    const Sums own = member.sum([&](const int share) {
      const double interior = multiply_part(share, Part::interior);
      member.wait_for_halo(sequence);
      return Sums{interior + multiply_part(share, Part::boundary), 0.0};
    });
    return member.add_gpu(own, Round::curvature, sequence).dot;
  }

  /// The sum of the product was a barrier, so its rows can be completed here without another.
  Sums update_residual(const double alpha) const {
    const Sums own = member.sum([&](const int share) { return phases.update_residual(share, alpha, &a); });
    return member.add_gpu(own, Round::residual, sequence);
  }

  void update_direction(const double alpha, const double beta) {
    member.sum([&](const int share) {
      phases.update_direction(share, alpha, beta);
      return Sums{};
    });
    ++sequence;
  }

  Step* log() const { return member.is_first() ? steps : nullptr; }
};

/// Each side runs its own loop over its own copy of the scalars. In a split they exchange sums and halos through a
/// mailbox, and add the sums in the same order, so the copies never differ.
class PersistentLoop final : public Loop {
 public:
  PersistentLoop(Phases& phases, SparseOperator& a, const std::int64_t patience_ns) : phases_(phases), a_(a) {
    const Layout& layout = phases.sides().layout();
    if (layout.is_split()) {
      mailbox_ = allocate_for_gpu<Mailbox*, PinnedMemory>("yoke::krylov::mailbox", 1);
      mailbox_(0) = {};
      mailbox_(0).patience_ns = patience_ns;
    }
    if (layout.gpu.rows > 0) gpu_.emplace(phases, dynamic_cast<GpuSliced&>(*a.on(Processor::gpu)), mailbox_.data());
    if (layout.cpu.rows > 0)
      team_.emplace(layout.cpu.shares(), mailbox_.data(), gpu_ ? gpu_->use_copy_engines(a.halo(), phases.p) : nullptr);
  }

  void run(CgState& state, const int iterations, Seconds& seconds) override {
    Mailbox* mailbox = mailbox_.data();
    if (mailbox != nullptr) mailbox->gpu_wait_ns = 0;
    if (gpu_) gpu_->start(state.cg, iterations, sequence_);
    Stopwatch watch;
    if (team_) {
      const double waited = run_team(state, iterations);
      seconds.wait += waited;
      seconds.cpu += watch.lap() - waited;
    }
    sequence_ += iterations;
    if (!gpu_) return;

    state = gpu_->wait(a_.halo());
    seconds.wait += watch.lap();
    seconds.gpu += gpu_->seconds();
    if (mailbox == nullptr) return;
    seconds.gpu -= 1e-9 * static_cast<double>(mailbox->gpu_wait_ns);
    if (std::exchange(mailbox->failed, 0) != 0) {
      throw UnsupportedError(
          "the GPU and the CPU lost touch: one of them did not answer the other in time",
          "if the process was suspended or a profiler runs kernels one at a time, use driver stepped");
    }
  }

 private:
  double run_team(CgState& state, const int iterations) {
    auto& a = dynamic_cast<CpuMatrix&>(*a_.on(Processor::cpu));
    const CpuPhases phases = phases_.on_cpu();
    const Recurrence at_start = state.cg;
    return team_->run([&](ThreadTeam::Member& member) {
      TeamThread on{member, a, phases, state.log, sequence_};
      Recurrence cg = at_start;  // Every thread forms the same scalars from the same sums.
      conjugate_gradients(on, cg, iterations);
      if (member.is_first()) state.cg = cg;
    });
  }

  Phases& phases_;
  SparseOperator& a_;
  View<Mailbox> mailbox_;
  std::optional<PersistentGpu> gpu_;
  std::optional<ThreadTeam> team_;
  std::uint32_t sequence_ = 1;
};

}  // namespace

std::unique_ptr<Loop> make_persistent_loop(Phases& phases, SparseOperator& a, const std::int64_t patience_ns) {
  return std::make_unique<PersistentLoop>(phases, a, patience_ns);
}

}  // namespace yoke
