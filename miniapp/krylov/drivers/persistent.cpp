#include <algorithm>
#include <optional>
#include <utility>

#include "backend/thread_team.hpp"
#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "krylov/cg.hpp"
#include "krylov/drivers/cache_plan.hpp"
#include "krylov/drivers/loop.hpp"
#include "krylov/drivers/resident_state.hpp"
#include "linalg/coo/gpu_coo.hpp"
#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {
namespace {

/// Two tables, each with two tiles for every block and an end, and the blocks' caches.
constexpr std::size_t most_table_bytes =
    2 * sizeof(Index) * (2 * GridMailbox::most_blocks + 1) + sizeof(BlockCache) * GridMailbox::most_blocks;
static_assert(most_table_bytes + sizeof(GridMailbox) + sizeof(CgState) < driver_gpu_bytes);

/// The persistent kernel's tables in GPU memory.
class PersistentGpu {
 public:
  PersistentGpu(const Phases& phases, const SideMatrix& a, Mailbox* mailbox)
      : gpu_(phases.sides().on(Processor::gpu)),
        side_(phases.sides().layout().gpu),
        sliced_(dynamic_cast<const GpuSliced*>(&a)),
        state_(gpu_) {
    work_.vectors = phases.vectors(Processor::gpu);
    work_.inverse = phases.inverse(Processor::gpu);
    tile_start_ = gpu_.mirror("yoke::krylov::tile_start", side_.tile_start);
    item_start_ = work_.inverse.has_blocks() ? gpu_.mirror("yoke::krylov::tile_group_start", side_.tile_group_start)
                                             : tile_start_;
    gpu_.fill(grid_mailbox_.data(), 0, sizeof(GridMailbox));

    work_.tile_start = tile_start_.data();
    work_.tile_item_start = item_start_.data();
    work_.grid = {side_.shares(), grid_mailbox_.data(), {}};
    if (mailbox != nullptr)
      work_.grid.cpu = {mailbox, phases.p.data(Processor::cpu) - side_.rows, side_.sent, side_.ghosts};
    work_.tiles = side_.tiles();
    work_.first_boundary_tile = side_.boundary_tiles.begin;
    work_.state = state_.on_gpu();
    work_.block_caches = block_caches_.data();
    sliced_ != nullptr ? describe(*sliced_) : describe(dynamic_cast<const GpuCoo&>(a));
    gpu_.wait();  // The tables may be freed before any run.
  }

  void start(const Recurrence& cg, const int iterations, const std::uint32_t first_sequence) {
    if (sliced_ != nullptr && sliced_->dictionary() != work_.dictionary) describe(*sliced_);
    state_.begin(cg);
    launch_persistent(gpu_.queue(), work_, iterations, first_sequence);
    if (!work_.grid.cpu.uses_copy_engines()) state_.end();
  }

  /// The halos' copies may share a hardware queue with the kernel, so nothing may wait behind that until they are done.
  const CgState& wait(Halo& halo) {
    if (work_.grid.cpu.uses_copy_engines()) {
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
  void describe(const GpuSliced& a) {
    work_.segments = a.segments();
    work_.dictionary = a.dictionary();
    work_.long_rows = a.long_rows();
    work_.resident_segments_per_tile = a.plan().resident_segments_per_tile;
    work_.has_runs = a.plan().has_runs();
    adopt(plan_caches(side_, a.plan(), gpu().shared_bytes_per_block));
  }

  void describe(const GpuCoo& a) {
    work_.coo = a.view();
    work_.long_rows = a.long_rows();
    adopt(plan_caches(side_, a.plan(), gpu().shared_bytes_per_block));
  }

  void adopt(const CachePlan& plan) {
    work_.caches = plan.use;
    gpu_.copy_from_host(block_caches_.data(), plan.blocks.data(), bytes_of(block_caches_));
  }

  const Executor& gpu_;
  const SideLayout& side_;
  const GpuSliced* sliced_;  ///< null in the coo format; new values may change its records
  ResidentState state_;
  View<Index> tile_start_;
  View<Index> item_start_;
  View<GridMailbox> grid_mailbox_ = allocate_for_gpu<GridMailbox*>("yoke::krylov::grid_mailbox", 1);
  View<BlockCache> block_caches_ = gpu_.allocate<BlockCache>("yoke::krylov::block_caches", side_.shares());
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
    if (layout.gpu.rows > 0) gpu_.emplace(phases, *a.on(Processor::gpu), mailbox_.data());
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
      if (const std::exception_ptr failure = team_->take_failure()) std::rethrow_exception(failure);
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
