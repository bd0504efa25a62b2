#include <algorithm>
#include <functional>

#include "core/stopwatch.hpp"
#include "krylov/cg.hpp"
#include "krylov/drivers/loop.hpp"
#include "krylov/drivers/resident_state.hpp"

namespace yoke {
namespace {

static_assert(Reduction::gpu_bytes + sizeof(CgState) + sizeof(Recurrence) < driver_gpu_bytes);

/// A context and its scalars for conjugate_gradients(), which only queue kernels. Alpha and beta never leave the GPU.
class Recording {
 public:
  Recording(Phases& phases, CgState* state) : phases_(phases), sums_(phases.sides(), Processor::gpu), state_(state) {}

  PartialSums multiply() {
    sums_.clear();
    phases_.multiply(sums_);
    return sums_.take_parts();
  }

  PartialSums update_residual(const Scalar step) {
    phases_.update_residual(step, sums_, target);
    return sums_.take_parts();
  }

  void update_direction(const Scalar step, const Scalar weight) { phases_.update_direction(step, weight); }
  Step* log() const { return state_->log; }

  void choose_step(const PartialSums sums) { alpha = {0.0, sums, &state_->cg, halfway_.data()}; }
  void choose_direction(const PartialSums sums, Step* steps) {
    beta = {0.0, sums, halfway_.data(), &state_->cg, steps};
  }

  static constexpr bool running = true;  ///< Iterations that are queued beyond the stop change nothing.
  Scalar alpha;
  Scalar beta;
  double target = -1.0;  ///< for Phases::update_residual(); no graph can hold one

 private:
  Phases& phases_;
  Reduction sums_;
  CgState* state_;
  View<Recurrence> halfway_ = allocate_for_gpu<Recurrence*>("yoke::krylov::state", 1);
};

/// Queues the portable kernels many iterations ahead, and replays them from a graph.
class QueuedLoop final : public Loop {
 public:
  explicit QueuedLoop(Phases& phases)
      : gpu_(phases.sides().on(Processor::gpu)),
        state_(gpu_),
        recording_(phases, state_.on_gpu()),
        per_graph_(phases.is_fused() ? 16 : 1) {}

  void run(CgState& state, int iterations, Seconds& seconds) override {
    while (iterations > 0 && state.cg.running) {
      const int count = state.cg.target < 0.0 ? iterations : std::min(iterations, until_next_look(state.cg));
      state_.begin(state.cg);
      recording_.target = may_stop_next(state.cg) ? state.cg.target : -1.0;
      r_dot_r_before_ = state.cg.r_dot_r;
      recording_.target > 0.0 ? iterate(count) : enqueue(count);
      state_.end();
      add_time(seconds.wait, [&] { state = state_.wait(); });
      seconds.gpu += state_.gpu_seconds();
      iterations -= count;
      if (!state.cg.running) last_solve_ = state.cg.iteration;
    }
  }

  void forget_kernels() override {
    graph_ = nullptr;
    launched_ = false;
  }

 private:
  /// Iterations beyond the stop still take their time. The last solve tells how many to expect.
  int until_next_look(const Recurrence& cg) const {
    if (per_graph_ == 1) return 1;
    const std::int64_t count =
        std::clamp<std::int64_t>(std::max(last_solve_ - cg.iteration, cg.iteration / 4), 1, 2 * per_graph_);
    return static_cast<int>(count < per_graph_ ? count : count / per_graph_ * per_graph_);
  }

  /// Whether an iteration with a preconditioner of its own comes near the target, if it gains as much as the last.
  bool may_stop_next(const Recurrence& cg) const {
    return per_graph_ == 1 && cg.iteration > 0 && cg.r_dot_r * cg.r_dot_r <= 4.0 * cg.target * r_dot_r_before_;
  }

  void iterate(const int iterations) { conjugate_gradients(recording_, recording_, iterations); }

  void enqueue(int iterations) {
    // Kokkos prepares a kernel at its first launch, in ways that a capture forbids.
    for (; iterations > 0 && (iterations % per_graph_ != 0 || !launched_); --iterations, launched_ = true) iterate(1);
    if (iterations > 0 && !graph_) graph_ = gpu_.queue().capture([this] { iterate(per_graph_); });
    for (; iterations > 0; iterations -= per_graph_) graph_();
  }

  const Executor& gpu_;
  ResidentState state_;
  Recording recording_;
  int per_graph_;  ///< iterations; one with a preconditioner of its own costs far more than a look at the state
  std::int64_t last_solve_ = 0;  ///< its iterations
  double r_dot_r_before_ = 0.0;
  bool launched_ = false;
  std::function<void()> graph_;
};

}  // namespace

std::unique_ptr<Loop> make_queued_loop(Phases& phases) { return std::make_unique<QueuedLoop>(phases); }

}  // namespace yoke
