#include "krylov/solve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "backend/runtime.hpp"
#include "core/host_memory.hpp"
#include "core/stopwatch.hpp"
#include "krylov/diagnosis.hpp"
#include "linalg/sliced/sliced_matrices.hpp"

namespace yoke {
namespace {

class Solve {
 public:
  Solve(Krylov& krylov, const CallerVectors& vectors, const Monitor& monitor, const HeadStart& head_start)
      : krylov_(krylov),
        phases_(krylov.phases),
        ranks_(phases_.sides().ranks()),
        facts_(krylov.facts),
        options_(krylov.options),
        vectors_(vectors),
        monitor_(monitor),
        head_start_(head_start),
        evidence_{facts_, options_.rtol, krylov.has_definite_blocks, std::nullopt, krylov.has_callers_preconditioner} {}

  HeadStart enter(PanelCg& panel, const Norm& callers_b) {
    look_at_first_guess(callers_b);
    if (outcome_without_iterating()) return {};
    Recurrence cg;
    start(cg, false);
    return {&panel, panel.add(cg, phases_.vectors(phases_.sides().first())), relative_residual(1.0)};
  }

  Result run(const Norm& callers_b) {
    look_at_first_guess(callers_b);
    result_.relative_residual = result_.true_relative_residual;
    if (options_.history) result_.residual_history.push_back(result_.relative_residual);
    result_.seconds.setup = clock_.lap();
    if (uses_gpu()) result_.seconds.initial_copy = result_.seconds.setup;
    result_.status = solve_from_first_guess();
    phases_.sides().wait_for_gpu();  // It may still be reading b.
    result_.options = options_;
    result_.warning = doubts(result_, evidence_);
    if (ended_as_asked(result_.status) || result_.status == Status::stopped) return std::move(result_);
    result_.condition_estimate = estimate_condition(steps_);
    result_.diagnosis = diagnose(result_, evidence_);
    return std::move(result_);
  }

 private:
  bool uses_gpu() const { return phases_.sides().has(Processor::gpu); }
  bool is_fixed() const { return options_.fixed_iterations.has_value(); }
  bool is_scaled() const { return options_.norm == ResidualNorm::scaled; }
  double tested() const { return is_scaled() ? result_.scaled_relative_residual : result_.true_relative_residual; }
  bool meets_tolerance() const { return tested() <= evidence_.tolerance; }

  double relative_residual(const double r_dot_r) const {
    return Norm{std::sqrt(r_dot_r), residual_.plain.exponent}.relative_to(reference_.plain);
  }

  void look_at_first_guess(const Norm& callers_b) {
    std::tie(b_norm_, x_norm_) = vectors_.norms();
    if (krylov_.null_space != nullptr) remove_null_space();
    b_norm_.is_zero() ? vectors_.clear_x() : measure_first_residual(callers_b);
  }

  /// Takes it out of x, and measures what it leaves of b.
  void remove_null_space() {
    NullSpace& null_space = *krylov_.null_space;
    result_.null_space = {null_space.size(), 0.0};
    if (b_norm_.is_zero()) return;
    r_exponent_ = b_norm_.exponent;
    vectors_.load(phases_.r, PowerOfTwo(-r_exponent_), &phases_.x, PowerOfTwo(-x_norm_.exponent));
    result_.null_space->inconsistent_part = null_space.remove_from(phases_.r) / b_norm_.scaled;
    reference_ = measure_r();
    if (reference_.plain.relative_to(b_norm_) < 1e-14) b_norm_ = {};  // Only rounding is left.
    if (x_norm_.is_zero()) return;
    vectors_.clear_x();
    add_to_x(x_norm_.exponent);
  }

  void measure_first_residual(const Norm& callers_b) {
    recompute_residual();
    // Then |b - A x| / |b| holds for the caller's own b too, unless rounding puts that out of reach.
    const double ratio = callers_b.relative_to(reference_.plain);
    if (ratio < 1.0 && ratio * options_.rtol >= 1e-13) reference_.plain = callers_b;
    record_residual();

    const Norm size_of_b = is_scaled() ? reference_.scaled.times_two_to(-facts_.exponent) : reference_.plain;
    evidence_.tolerance = std::max(options_.rtol, Norm{options_.atol, 0}.relative_to(size_of_b));
    if (facts_.row_sum_error && krylov_.null_space == nullptr) {
      const double sum = vectors_.sum_of_b(PowerOfTwo(-b_norm_.exponent));
      evidence_.constant_part = std::fabs(sum) / std::sqrt(facts_.free_rows) / b_norm_.scaled;
    }
  }

  /// No x can then bring the residual below b's constant part.
  bool cannot_converge() const {
    return !is_fixed() && !is_scaled() && evidence_.b_is_inconsistent() && facts_.row_sum_error <= 0x1p-47;
  }

  std::optional<Status> outcome_without_iterating() const {
    if (facts_.bad_diagonal || !evidence_.has_definite_blocks) return Status::not_positive_definite;
    if (!residual_.plain.is_finite()) return Status::non_finite;
    if (b_norm_.is_zero() || (!is_fixed() && meets_tolerance())) return Status::converged;
    if (cannot_converge()) return Status::not_positive_definite;
    return std::nullopt;
  }

  Status solve_from_first_guess() {
    if (const std::optional<Status> outcome = outcome_without_iterating()) return *outcome;
    for (bool is_restart = false;; is_restart = true) {
      const double before = tested();
      const Status status = correct_x(is_restart);
      recompute_residual();
      record_residual();
      result_.seconds.verify += clock_.lap();
      if (!residual_.plain.is_finite()) return Status::non_finite;
      if (is_fixed()) return status == Status::max_iterations ? Status::fixed_iterations : status;
      if (status != Status::converged && status != Status::max_iterations) return status;
      if (meets_tolerance()) return Status::converged;
      if (status == Status::max_iterations) return status;
      if (is_restart && !(tested() <= 0.5 * before)) return Status::stagnated;
    }
  }

  Norms norms_of_r(const int exponent) const {
    const Norms held = norms_of(phases_.sides(), phases_.r, krylov_.diagonal);
    return {held.plain.times_two_to(exponent), held.scaled.times_two_to(exponent)};
  }

  /// Its part in the null space is no fault of x.
  Norms measure_r() const {
    if (krylov_.null_space != nullptr) {
      krylov_.null_space->remove_from(phases_.r);
      krylov_.null_space->remove_from(phases_.r);  // That part may have been nearly all of it.
    }
    return norms_of_r(r_exponent_);
  }

  /// r = b - A x, by the sides' own product. On its way through r, b is measured if it has not been.
  void recompute_residual() {
    const ProfilingRegion region("yoke::krylov::recompute_residual");
    if (!x_norm_.is_finite()) {
      residual_ = {x_norm_, x_norm_};
      return;
    }
    const bool has_x = !x_norm_.is_zero();
    // As large as A and b allow, since a tiny entry of x still counts in a row of huge entries.
    r_exponent_ = has_x ? std::max(b_norm_.exponent, x_norm_.exponent + facts_.exponent + facts_.diagonal_span) - 900
                        : b_norm_.exponent;
    vectors_.load(phases_.r, PowerOfTwo(-r_exponent_), has_x ? &phases_.p : nullptr,
                  PowerOfTwo(facts_.exponent - r_exponent_));
    if (reference_.plain.is_zero()) reference_ = {b_norm_, measure_r().scaled};
    if (has_x) {
      ranks_.barrier();  // A rank that has failed by now would send no halo.
      krylov_.a.residual(phases_.r, phases_.p, phases_.r);
    }
    residual_ = has_x || krylov_.null_space != nullptr ? measure_r() : Norms{b_norm_, reference_.scaled};
  }

  void record_residual() {
    result_.true_relative_residual = residual_.plain.relative_to(reference_.plain);
    // The diagonal of a matrix that is not definite has not been inverted.
    result_.scaled_relative_residual = facts_.bad_diagonal ? NAN : residual_.scaled.relative_to(reference_.scaled);
  }

  /// x += 2^exponent times CG's own.
  void add_to_x(const int exponent) {
    if (krylov_.null_space != nullptr) krylov_.null_space->remove_from(phases_.x);
    x_norm_ = vectors_.correct_x(phases_.x, PowerOfTwo(exponent));
  }

  /// Runs CG on the residual and adds what it finds to x.
  Status correct_x(const bool is_restart) {
    Seconds& seconds = result_.seconds;
    const std::unique_ptr<CgState> state(new CgState);  // Its log needs no clearing.
    const bool resumes = !is_restart && head_start_.panel != nullptr;
    resumes ? resume(state->cg) : start(state->cg, is_restart);
    // Only some ranks may have a monitor, but all must pause at the same iterations.
    for (const std::int64_t every : ranks_.gather(monitor_.every)) pause_every_ = std::gcd(pause_every_, every);
    (is_restart ? seconds.solve : seconds.setup) += clock_.lap();

    const std::int64_t faults = page_faults();
    const bool was_stopped = resumes && head_start_.is_stopped && state->cg.running;
    const Status status = was_stopped ? Status::stopped : iterate(*state, is_restart);
    result_.page_faults += page_faults() - faults;
    const double iterating = clock_.lap();

    if (status != Status::non_finite) add_to_x(residual_.plain.exponent - facts_.exponent);
    const double copying = clock_.lap();
    seconds.iterate += iterating;
    seconds.final_copy += uses_gpu() ? copying : 0.0;
    seconds.solve += iterating + copying;
    return status;
  }

  /// A restart aims a little lower, so that it does not end on the same near miss.
  double aim(const bool is_restart) const { return is_restart ? 0.5 * evidence_.tolerance : evidence_.tolerance; }

  /// The r.r at which CG stops.
  double target(const bool is_restart) const {
    if (is_fixed()) return -1.0;
    if (is_scaled()) return Recurrence::spent;
    const Norm& b = reference_.plain;
    const double goal = std::ldexp(aim(is_restart) * b.scaled, b.exponent - residual_.plain.exponent);
    return std::max(goal * goal, Recurrence::spent);
  }

  void start(Recurrence& cg, const bool is_restart) {
    cg.target = target(is_restart);
    cg.iteration = result_.iterations;
    cg.limit = options_.fixed_iterations.value_or(*options_.max_iterations);
    krylov_.sums.clear();
    phases_.start(PowerOfTwo(r_exponent_ - residual_.plain.exponent), krylov_.sums);
    cg.start(krylov_.sums.total());
  }

  /// Gives the driver runs of about 50 ms, and between them reads its log and asks the monitor.
  Status iterate(CgState& state, const bool is_restart) {
    const ProfilingRegion region("yoke::krylov::iterate");
    constexpr double seconds_per_run = 0.05;
    double& run_length = krylov_.iterations_per_run;
    // The drivers sum only r.r. So the scaled norm is taken between runs, at iterations that no timing decides.
    const std::int64_t first = state.cg.iteration;
    std::int64_t next_look = is_scaled() && !is_fixed() ? first + 1 : INT64_MAX;
    while (state.cg.running) {
      std::int64_t count =
          std::min(static_cast<std::int64_t>(run_length), std::min(next_look, state.cg.limit) - state.cg.iteration);
      if (pause_every_ > 0) count = std::min(count, pause_every_ - state.cg.iteration % pause_every_);
      if (krylov_.has_callers_preconditioner) {  // Nothing vouches for it, so each r.z is looked at.
        evidence_.preconditioner_is_indefinite = state.cg.r_dot_z <= 0.0 && state.cg.r_dot_r > Recurrence::spent;
        if (evidence_.preconditioner_is_indefinite) return Status::not_positive_definite;
        count = 1;
      }
      const std::int64_t before = state.cg.iteration;
      const Stopwatch watch;
      krylov_.loop->run(state, static_cast<int>(count), result_.seconds);
      const double own_seconds = watch.seconds();
      read_log(state, is_restart);
      const auto [objections, seconds] = ranks_.sum(monitor_agrees() ? 0.0 : 1.0, own_seconds / ranks_.size());
      if (objections > 0.0 && state.cg.running) return Status::stopped;
      const auto done = static_cast<double>(state.cg.iteration - before);
      run_length = std::clamp<double>(seconds_per_run * done / std::max(seconds, 1e-9), 1.0, Recurrence::log_capacity);
      if (state.cg.iteration < next_look || !state.cg.running) continue;
      if (norms_of_r(residual_.plain.exponent).scaled.relative_to(reference_.scaled) <= aim(is_restart))
        return Status::converged;
      next_look += std::max<std::int64_t>(1, (next_look - first) / 16);
    }
    return state.cg.status;
  }

  void resume(Recurrence& cg) {
    const PanelCg::Lane& lane = head_start_.panel->lanes()[head_start_.lane];
    head_start_.panel->copy_out(head_start_.lane, phases_.vectors(phases_.sides().first()));
    cg = lane.cg;
    for (const Step& step : lane.steps) note(step, false);
  }

  void read_log(const CgState& state, const bool is_restart) {
    while (result_.iterations < state.cg.iteration)
      note(state.log[result_.iterations % Recurrence::log_capacity], is_restart);
  }

  void note(const Step& step, const bool is_restart) {
    constexpr std::size_t steps_for_condition = 100'000;
    ++result_.iterations;
    result_.relative_residual = relative_residual(step.r_dot_r);
    if (options_.history) result_.residual_history.push_back(result_.relative_residual);
    if (!is_restart && steps_.size() < steps_for_condition) steps_.push_back(step);
  }

  bool monitor_agrees() const {
    if (!monitor_.keep_going || (monitor_.every > 0 && result_.iterations % monitor_.every != 0)) return true;
    return monitor_.keep_going(
        {result_.iterations, result_.relative_residual, result_.seconds.solve + clock_.seconds()});
  }

  Stopwatch clock_;
  Krylov& krylov_;
  Phases& phases_;
  const Communicator& ranks_;
  const MatrixFacts& facts_;
  const Options& options_;
  const CallerVectors& vectors_;
  const Monitor& monitor_;
  HeadStart head_start_;
  Evidence evidence_;
  std::int64_t pause_every_ = 0;
  Norm b_norm_;
  Norm x_norm_;
  Norms reference_;  ///< what residuals are relative to; zero until b has been measured
  Norms residual_;
  int r_exponent_ = 0;  ///< the residual is 2^r_exponent_ times what the sides hold as r
  std::vector<Step> steps_;
  Result result_;
};

}  // namespace

Result solve(Krylov& krylov, const CallerVectors& vectors, const Monitor& monitor, const Norm& callers_b,
             const HeadStart& head_start) {
  return Solve(krylov, vectors, monitor, head_start).run(callers_b);
}

std::unique_ptr<PanelCg> make_panel(const Krylov& krylov, const int count) {
  const Sides& sides = krylov.phases.sides();
  const Executor& on = sides.on(sides.first());
  const SideLayout& layout = sides.layout()[sides.first()];
  const bool is_plain = krylov.null_space == nullptr && krylov.options.norm == ResidualNorm::plain;
  if (!sides.ranks().is_alone() || sides.layout().is_split() || !is_plain || count < PanelCg::few_columns)
    return nullptr;
  const SideMatrix& a = *krylov.a.on(sides.first());
  // With short rows the vectors are most of the traffic, and a panel of them leaves the caches sooner.
  const Offset mean_length = layout.entries / layout.rows;
  if (const std::optional<PanelForm> m = krylov.phases.preconditioner().for_panels()) {
    if (mean_length < 10 && !on.is_gpu()) return nullptr;
    const int least = mean_length < 10 ? 7 : 5;
    PanelMap product = count >= least ? a.panel_map() : nullptr;
    if (!product) return nullptr;
    return make_stepped_panel_cg(on, layout.rows, std::move(product), *m, least,
                                 on.is_gpu() ? krylov.spare_gpu_bytes() : available_host_bytes());
  }
  if (mean_length < 20 || !krylov.phases.is_fused()) return nullptr;
  const BlockDiagonal inverse = krylov.phases.inverse(sides.first());
  if (!on.is_gpu()) {
    std::unique_ptr<PanelProduct> product = a.panel_product();
    return product ? make_cpu_panel_cg(layout, std::move(product), inverse) : nullptr;
  }
  // A single column hardly reads memory for a matrix that the GPU's caches can hold.
  constexpr std::int64_t cached_bytes = 64 << 20;
  if (!a.panel_map() || (a.bytes() < cached_bytes && !gpu().emulated)) return nullptr;
  return make_gpu_panel_cg(on, layout, dynamic_cast<const GpuSliced&>(a), inverse, krylov.spare_gpu_bytes());
}

HeadStart enter_panel(Krylov& krylov, const CallerVectors& vectors, const Norm& callers_b, PanelCg& panel) {
  return Solve(krylov, vectors, {}, {}).enter(panel, callers_b);
}

}  // namespace yoke
