#include "api/solver.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "api/across_ranks.hpp"
#include "api/null_vectors.hpp"
#include "api/staged_matrix.hpp"
#include "api/translation.hpp"
#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "planning/plan.hpp"
#include "planning/preconditioning.hpp"
#include "planning/presets.hpp"
#include "precond/amg/multigrid.hpp"
#include "precond/amg/spread/spread_multigrid.hpp"
#include "precond/callers.hpp"
#include "precond/jacobi.hpp"
#include "precond/projected.hpp"

namespace yoke {
namespace {

/// The system that CG solves, which mostly is the caller's own.
struct SolvedSystem {
  MatrixFacts facts;
  std::optional<DefiniteSystem> definite;

  const OffDiagonalBlock& off_diagonal(const OffDiagonalBlock& given) const {
    return definite ? definite->off_diagonal() : given;
  }
};

/// Leaves that system's matrix in `staged`.
SolvedSystem make_definite(StagedMatrix& staged, const OffDiagonalBlock& off_diagonal, const NullSpaceKind null_space) {
  const CsrMatrix block = staged.matrix();
  const SurveyedMatrix given{block, off_diagonal};
  // No constant is a null vector in an identity row.
  const auto constraints = find_constraints(block, off_diagonal, given.survey, null_space == NullSpaceKind::constant);
  if (!constraints) return {inspect(given), std::nullopt};
  DefiniteSystem definite(block, off_diagonal, *constraints);
  staged.substitute([&] { return DefiniteSystem::block_for(block, *constraints); });
  const MatrixFacts facts = inspect({staged.matrix(), definite.off_diagonal()}, given, *constraints);
  return {facts, std::move(definite)};
}

SolvedSystem check_and_make_definite(StagedMatrix& staged, const OffDiagonalBlock& off_diagonal,
                                     const Options& options) {
  check_shape(staged.matrix(), off_diagonal.ranks);
  return make_definite(staged, off_diagonal, options.null_space);
}

void add_reason(std::string& choice, const std::string& reason) {
  choice += (choice.empty() || reason.empty() ? "" : "; ") + reason;
}

std::unique_ptr<Loop> make_loop(const Driver driver, Phases& phases, SparseOperator& a) {
#if YOKE_ACCELERATIONS
  if (driver == Driver::persistent) return make_persistent_loop(phases, a);
#endif
  return driver == Driver::queued ? make_queued_loop(phases) : make_stepped_loop(phases, a.halo());
}

}  // namespace

/// Carries out a plan.
class Solver::Implementation {
 public:
  Implementation(const Executor& gpu, const CsrMatrix& given, const Candidate& candidate,
                 const OffDiagonalBlock& off_diagonal, const NearNullSpace& modes, const Stopwatch& clock)
      : setup_clock_(clock),
        needs_triangle_(candidate.options.format == Format::triangle),
        callers_rows_(off_diagonal.redistribution ? off_diagonal.redistribution->callers_rows() : given.rows),
        redistribution_(off_diagonal.redistribution),
        staged_(gpu, given, candidate.options, off_diagonal.ranks),
        system_(check_and_make_definite(staged_, off_diagonal, candidate.options)),
        plan_(make_plan(staged_.matrix(), system_.facts, candidate.options, off_diagonal)),
        sides_(gpu, plan_.layout, off_diagonal.ranks),
        sharing_(make_sharing(plan_.sharing(), sides_)),
        null_vectors_(candidate.options.null_space) {
    // In this order, multigrid's workspace, the matrix as given and the vectors never take up memory together.
    m_ = make_preconditioner(modes);
    prepare(&Preconditioner::setup, off_diagonal);
    staged_.make_room_for_format(plan_);
    a_.emplace(sides_, *sharing_, ordered(), system_.off_diagonal(off_diagonal), plan_.storage);
    if (!Jacobi::is_diagonal(sides_.layout(), plan_.options.preconditioner))
      diagonal_.emplace(sides_, PreconditionerKind::jacobi).setup(ordered());
    sides_.wait_for_gpu();
    staged_.release(plan_);
    m_->attach(*a_);
    phases_.emplace(sides_, *sharing_, *a_, *m_, plan_.storage.kernels);
    loop_ = make_loop(*plan_.options.driver, *phases_, *a_);
    krylov_.emplace(
        Krylov{*a_, *phases_, loop_.get(), system_.facts, plan_.options, {}, [this] { return spare_gpu_bytes(); }});
    add_reason(plan_.choice, std::exchange(plan_.choice, candidate.reason));
    finish_setup(off_diagonal);
  }

  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;

  ~Implementation() {
    try {
      sides_.wait_for_gpu();  // Queued work may still use the vectors.
    } catch (const std::exception&) {
      // A GPU that has failed uses nothing any more, and the solve has reported it.
    }
  }

  bool is_all_on_gpu() const { return sides_.ranks().is_alone() && !sides_.has(Processor::cpu); }

  Result solve(const std::vector<Column>& columns, const Monitor& monitor, const Processor holder) {
    require_whole();
    const Stopwatch watch;
    if (null_vectors_.kind() != NullSpaceKind::none && null_vectors_.basis() == nullptr) load_null_space();
    setup_seconds_ += watch.seconds();
    Result result = translation().solve(columns, monitor, holder);
    result.seconds.setup += setup_seconds_;
    result.seconds.preconditioner_setup = preconditioner_seconds_;
    describe(result);
    return result;
  }

  void apply(const LinearMap map, const double* from, double* to, const Processor holder) {
    require_whole();
    translation().apply(map, *m_, from, to, holder);
  }

  void set_preconditioner(CallersMap map) {
    require_whole();
    if (sides_.ranks().any(!map.apply) && sides_.ranks().any(static_cast<bool>(map.apply)))
      throw InputError("only some ranks give a preconditioner");
    callers_map_ = std::move(map);
    use_preconditioner(projected_.has_value());
  }

  void set_null_space(const TableView& vectors) {
    null_vectors_.set(vectors, callers_rows_, redistribution_.get(), sides_.ranks());
    plan_.options.null_space = null_vectors_.kind();
    drop_null_space();
  }

  void update_values(const CsrMatrix& given, const OffDiagonalBlock& off_diagonal) {
    setup_clock_.lap();
    staged_.replace(given, plan_);
    SolvedSystem system = make_definite(staged_, off_diagonal, null_vectors_.kind());
    const bool fits_one_triangle = system.facts.fits_one_triangle;
    if (needs_triangle_ && !fits_one_triangle) {
      throw InputError("format triangle needs symmetry to about 15 digits, and the new values lack it",
                       "leave format out");
    }
    sides_.ranks().barrier();  // The old values stay unless every rank accepts the new ones.
    is_whole_ = false;
    system_ = std::move(system);
    drop_null_space();
    Format cpu_format = plan_.storage.format.cpu;
    if (cpu_format == Format::triangle)
      plan_.options.format = cpu_format = fits_one_triangle ? Format::triangle : Format::sliced;
    const std::int64_t bytes_before = gpu_matrix_bytes();  // They change with the way that the values are stored.
    a_->update_values(ordered(), system_.off_diagonal(off_diagonal), cpu_format);
    if (diagonal_) diagonal_->update_values(ordered());
    prepare(&Preconditioner::update_values, off_diagonal);
    staged_.release(plan_);
    if (!phases_->is_fused() || gpu_matrix_bytes() != bytes_before) loop_->forget_kernels();
    finish_setup(off_diagonal);
  }

 private:
  std::unique_ptr<Preconditioner> make_preconditioner(const NearNullSpace& modes) {
    const Options& options = plan_.options;
    if (options.preconditioner != PreconditionerKind::amg)
      return std::make_unique<Jacobi>(sides_, options.preconditioner);
    const bool is_alone = sides_.ranks().is_alone();
    const std::int64_t spare = plan_.spare_gpu_bytes;
    const int threads = *options.threads;
    const Executor in_spare_room = sides_.on(Processor::gpu).with_pool(MemoryPool::streaming_beyond(spare));
    if (streams_multigrid(options, is_alone))
      return std::make_unique<amg::Multigrid>(sides_, modes, plan_.format_bytes(),
                                              Executor::cpu(threads).with_pool(staged_.pool()), in_spare_room,
                                              plan_.gpu_bytes + spare - driver_gpu_bytes);
    if (staged_.pool()) {
      const Executor& side = sides_.on(sides_.first());
      return std::make_unique<amg::Multigrid>(sides_, modes, plan_.format_bytes(), side.with_pool(staged_.pool()));
    }
    std::optional<amg::GpuLevels> on_gpu;
    if (is_alone && sides_.has(Processor::gpu))
      on_gpu = {in_spare_room, [=](const auto& levels) { return place_coarse_levels(levels, spare, threads); }};
    return std::make_unique<amg::SpreadMultigrid>(sides_, *sharing_, modes,
                                                  Executor::cpu(threads).with_pool(host_pool_for_multigrid()), on_gpu);
  }

  OrderedMatrix ordered() const {
    const MatrixFacts& facts = system_.facts;
    return {staged_.matrix(), sides_.layout(), std::ldexp(1.0, -facts.exponent), facts.diagonal_span,
            facts.row_sum_error || null_vectors_.kind() != NullSpaceKind::none};
  }

  void prepare(bool (Preconditioner::*step)(const OrderedMatrix&), const OffDiagonalBlock& off_diagonal) {
    const Stopwatch watch;
    OrderedMatrix a = ordered();
    a.off_diagonal = &system_.off_diagonal(off_diagonal);
    m_is_definite_ = (*m_.*step)(a);
    sides_.wait_for_gpu();  // It may still be reading the caller's values.
    preconditioner_seconds_ = watch.seconds();
  }

  void finish_setup(const OffDiagonalBlock& off_diagonal) {
    krylov_->has_definite_blocks = !sides_.ranks().any(!m_is_definite_);
    const PerSide<BlockDiagonal> inverse = *(diagonal_ ? diagonal_->row_local() : m_->row_local());
    krylov_->diagonal = {{inverse.gpu.value, inverse.cpu.value}, system_.facts.diagonal_span};
    is_whole_ = true;
    setup_seconds_ = off_diagonal.seconds + setup_clock_.seconds();
  }

  std::int64_t gpu_matrix_bytes() const { return sides_.has(Processor::gpu) ? a_->on(Processor::gpu)->bytes() : 0; }

  std::int64_t spare_gpu_bytes() const {
    Options rest = plan_.options;
    if (rest.gpu_memory) *rest.gpu_memory -= report(Processor::gpu).bytes;
    return room_on_gpu(rest);
  }

  void require_whole() const {
    if (!is_whole_) throw UnsupportedError("the last update of the values failed half way", "update them again");
  }

  void load_null_space() {
    if (system_.facts.bad_diagonal) return;  // The solve will say so.
    const std::int64_t need = report(Processor::gpu).bytes;
    if (plan_.options.gpu_memory && need > *plan_.options.gpu_memory) {
      throw UnsupportedError(
          fmt::format("with its null space the solver needs {} bytes of GPU memory, but {} are allowed", need,
                      *plan_.options.gpu_memory),
          "lower gpu_fraction");
    }
    const double error = null_vectors_.load(*krylov_, *sharing_, translation().definite);
    krylov_->null_space = null_vectors_.basis();
    // Otherwise r stays clear of the null space by itself, for as long as the solve lasts.
    if (error > std::min(1e-14, 1e-6 * plan_.options.rtol)) use_preconditioner(true);
  }

  void drop_null_space() {
    krylov_->null_space = nullptr;
    null_vectors_.forget_basis();
    if (projected_ || callers_) use_preconditioner(false);
  }

  void use_preconditioner(const bool projects) {
    Preconditioner* m = m_.get();
    callers_.reset();
    projected_.reset();
    if (callers_map_.apply)
      m = &callers_.emplace(sides_, *sharing_, translation().translate(callers_map_, callers_rows_),
                            system_.facts.exponent);
    if (projects) m = &projected_.emplace(*m, *krylov_->null_space);
    phases_->use(*m);
    loop_ = make_loop(m == m_.get() ? *plan_.options.driver : Driver::stepped, *phases_, *a_);
    krylov_->loop = loop_.get();
    krylov_->has_callers_preconditioner = callers_.has_value();
  }

  Translation translation() {
    return {*krylov_, redistribution_.get(), system_.definite ? &*system_.definite : nullptr};
  }

  /// The rest of a cycle's traffic is in the hierarchy's report.
  SideReport report(const Processor side, const int products_per_cycle = 0) const {
    if (!sides_.has(side)) return {};
    const SideLayout& layout = sides_.layout()[side];
    const OffDiagonalRows* off_diagonal = a_->off_diagonal_on(side);
    const std::int64_t outside = off_diagonal != nullptr ? off_diagonal->bytes() : 0;
    const std::int64_t matrix = a_->on(side)->bytes() + outside;
    const std::int64_t stored = matrix + m_->bytes(side);
    const std::int64_t vector = std::int64_t{sizeof(double)} * layout.rows;
    const int unplanned = std::max(0, null_vectors_.count() - null_vectors_.planned());
    return {layout.rows,
            layout.entries + (off_diagonal != nullptr ? off_diagonal->entries() : 0),
            layout.sent.size(),
            a_->format(side),
            side == Processor::gpu
                ? plan_.gpu_bytes + outside + (m_->row_local() ? 0 : m_->bytes(side)) + unplanned * vector
                : stored + Phases::bytes(layout) + (null_vectors_.count() + (diagonal_ ? 1 : 0)) * vector,
            (m_->row_local() ? stored : (1 + products_per_cycle) * matrix) + phases_->bytes_per_iteration(side),
            a_->on(side)->streamed_bytes() + (side == Processor::gpu ? m_->streamed_bytes() : 0)};
  }

  void describe(Result& result) const {
    const Layout& layout = sides_.layout();
    result.amg = m_->hierarchy();
    const int products = result.amg ? result.amg->products_per_cycle : 0;
    result.gpu = report(Processor::gpu, products);
    result.cpu = report(Processor::cpu, products);
    result.border_entries = result.gpu.nonzeros + result.cpu.nonzeros - layout.gpu.entries - layout.cpu.entries;
    result.shared_pages = layout.shared_pages;
    result.device = gpu_backend();
    result.constraints = system_.facts.constraints;
    result.choice = plan_.choice;
    if (callers_) add_reason(result.choice, "the stepped driver runs the caller's own preconditioner");
    if (projected_) {
      add_reason(result.choice,
                 "the stepped driver removes the null space in each iteration, since A only nearly maps it to zero");
    }
    combine_results(result, sides_.ranks());
    for (const PerSide<LevelReport>& level : result.amg ? result.amg->by_level : LevelReports()) {
      result.gpu.bytes_per_iteration += level.gpu.bytes_per_cycle;
      result.cpu.bytes_per_iteration += level.cpu.bytes_per_cycle;
    }
    result.rows = result.gpu.rows + result.cpu.rows;
    result.nonzeros = result.gpu.nonzeros + result.cpu.nonzeros;
  }

  Stopwatch setup_clock_;
  double setup_seconds_ = 0.0;
  double preconditioner_seconds_ = 0.0;
  bool is_whole_ = false;
  bool needs_triangle_;
  Index callers_rows_;
  std::shared_ptr<const Redistribution> redistribution_;
  StagedMatrix staged_;
  SolvedSystem system_;
  Plan plan_;
  Sides sides_;
  std::unique_ptr<Sharing> sharing_;
  std::optional<SparseOperator> a_;
  std::unique_ptr<Preconditioner> m_;
  bool m_is_definite_ = true;
  std::optional<Jacobi> diagonal_;  ///< for the scaled residual, unless m_ is the same
  NullVectors null_vectors_;
  CallersMap callers_map_;
  std::optional<CallersPreconditioner> callers_;
  std::optional<Projected> projected_;
  std::optional<Phases> phases_;
  std::unique_ptr<Loop> loop_;
  std::optional<Krylov> krylov_;
};

Solver::Solver(const CsrView& a, const Options& options, const OffDiagonalBlock& off_diagonal,
               const NearNullSpace& modes)
    : Solver(Executor::gpu(), CsrMatrix::borrow(a), options, off_diagonal, modes) {}

Solver::Solver(const Executor& gpu, const CsrMatrix& a, const Options& options, const OffDiagonalBlock& off_diagonal,
               const NearNullSpace& modes)
    : ranks_(off_diagonal.ranks) {
  ranks_.together([&] {
    check_options(options);
    require_same_problem(options, ranks_);
    const ProfilingRegion region("yoke::api::set_up");
    const Stopwatch clock;
    const std::vector<Candidate> candidates = candidates_for(a, options, modes, ranks_);
    for (const Candidate& candidate : candidates) {
      try {
        implementation_ = std::make_unique<Implementation>(gpu, a, candidate, off_diagonal, modes, clock);
        return;
      } catch (const UnsupportedError&) {
        if (&candidate == &candidates.back()) throw;
        a.leave_gpu();
      }
    }
  });
}

Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

bool Solver::is_all_on_gpu() const { return implementation_->is_all_on_gpu(); }

Result Solver::solve(const std::vector<Column>& columns, const Monitor& monitor, const Processor holder) {
  const ProfilingRegion region("yoke::api::solve");
  Result result;
  ranks_.together([&] { result = implementation_->solve(columns, monitor, holder); });
  return result;
}

void Solver::apply(const LinearMap map, const double* from, double* to, const Processor holder) {
  const ProfilingRegion region(map == LinearMap::matrix ? "yoke::api::apply" : "yoke::api::precondition");
  ranks_.together([&] { implementation_->apply(map, from, to, holder); });
}

void Solver::set_preconditioner(CallersMap map) {
  ranks_.together([&] { implementation_->set_preconditioner(std::move(map)); });
}

void Solver::set_null_space(const TableView& vectors) {
  ranks_.together([&] { implementation_->set_null_space(vectors); });
}

void Solver::update_values(const CsrMatrix& a, const OffDiagonalBlock& off_diagonal) {
  const ProfilingRegion region("yoke::api::update_values");
  ranks_.together([&] { implementation_->update_values(a, off_diagonal); });
}

void Solver::update_values(const CsrView& a, const OffDiagonalBlock& off_diagonal) {
  update_values(CsrMatrix::borrow(a), off_diagonal);
}

}  // namespace yoke
