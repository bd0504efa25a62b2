#include "krylov/phases.hpp"

#include "backend/parallel.hpp"
#include "linalg/library.hpp"

namespace yoke {
namespace {

/// Also gives p, unless the preconditioner needs a pass of its own.
struct StartResidual {
  Vectors v;
  PowerOfTwo scale;
  const double* inverse;  ///< may be null
  bool gives_p;

  KOKKOS_INLINE_FUNCTION Sums operator()(const Share share) const {
    if (!gives_p) return run<false>(share, [](Index /*i*/) { return 0.0; });
    if (inverse == nullptr) return run<true>(share, [](Index /*i*/) { return 1.0; });
    return run<true>(share, [inverse = inverse](const Index i) { return inverse[i]; });
  }

  template <bool GivesP, class InverseAt>
  KOKKOS_INLINE_FUNCTION Sums run(const Share share, const InverseAt inverse_at) const {
    return for_share(
        share,
        [r = v.r, scale = scale, inverse_at](const Index i) {
          return JacobiRow{scale(r[i]), inverse_at(i)};
        },
        [v = v](const Index i, const JacobiRow row) {
          v.r[i] = row.r;
          v.x[i] = 0.0;
          if (GivesP) v.p[i] = row.inverse * row.r;
          return Sums{row.r * (row.inverse * row.r), row.r * row.r};
        });
  }
};

struct Steps {
  double alpha;
  double beta;
};

TeamShape shape_for(const Index items, const Scalar& scalar) {
  TeamShape shape = shape_for_vectors(items);
  if (scalar.before != nullptr) shape.scratch_bytes = scratch_for_sum() + static_cast<int>(2 * sizeof(Steps));
  return shape;
}

/// Every team adds the same parts in the same order.
KOKKOS_INLINE_FUNCTION Steps choose(const Team& team, const Scalar& scalar) {
  Recurrence cg = *scalar.before;
  const Sums own = for_share(
      {team.team_rank(), scalar.sums.count, team.team_size()}, [&](const Index k) { return scalar.sums.parts[k]; },
      [](Index /*k*/, const Sums& part) { return part; });
  const Sums total = sum_for_first_thread(team, own);
  auto* const steps = static_cast<Steps*>(team.team_shmem().get_shmem(sizeof(Steps)));
  if (team.team_rank() == 0) {
    const bool is_first = team.league_rank() == 0;
    scalar.log == nullptr ? cg.choose_step(total.dot) : cg.choose_direction(total, is_first ? scalar.log : nullptr);
    *steps = {cg.alpha, cg.beta};
    if (is_first) *scalar.after = cg;
  }
  team.team_barrier();
  return *steps;
}

struct UpdateResidual {
  Vectors vectors;
  BlockDiagonal inverse;
  Index items;
  Scalar alpha;
  bool gives_dot;

  KOKKOS_INLINE_FUNCTION Sums operator()(const Team& team) const {
    const double step = alpha.before != nullptr ? choose(team, alpha).alpha : alpha.value;
    const Sums sums = update_residual(vectors, inverse, step, share_of(team, items));
    return {gives_dot ? sums.dot : 0.0, sums.norm};
  }
};

struct UpdateDirection {
  Vectors vectors;
  bool is_preconditioned;
  Index rows;
  double alpha;
  Scalar beta;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Steps steps = beta.before != nullptr ? choose(team, beta) : Steps{alpha, beta.value};
    update_direction(vectors, is_preconditioned, steps.alpha, steps.beta, share_of(team, rows));
  }
};

}  // namespace

Phases::Phases(Sides& sides, const Sharing& sharing, Operator& a, Preconditioner& m, const Kernels kernels)
    : x("yoke::krylov::x", sharing),
      r("yoke::krylov::r", sharing),
      q("yoke::krylov::q", sharing),
      p("yoke::krylov::p", sharing, Ghosts::with),
      sides_(sides),
      a_(a),
      uses_library_(kernels == Kernels::kokkos_kernels) {
  use(m);
}

void Phases::use(Preconditioner& m) {
  m_ = &m;
  fused_ = m.row_local();
  if (uses_library_ && is_preconditioned()) fused_.reset();
}

std::int64_t Phases::gpu_bytes(const SharingChoice& choice, const Layout& layout) {
  return 3 * gpu_vector_bytes(choice, layout, Ghosts::without) + gpu_vector_bytes(choice, layout, Ghosts::with);
}

std::int64_t Phases::bytes(const SideLayout& side) {
  return std::int64_t{sizeof(double)} * (std::int64_t{3} * side.rows + side.window().size());
}

// The product reads p and writes q. The residual's update reads q and rewrites r, and writes z if there is one. The
// direction's reads z and rewrites x and p.
std::int64_t Phases::bytes_per_iteration(const Processor side) const {
  return std::int64_t{sizeof(double)} * (is_preconditioned() ? 11 : 10) * sides_.layout()[side].rows;
}

CpuPhases Phases::on_cpu() const {
  return {sides_.layout().cpu, vectors(Processor::cpu), inverse(Processor::cpu), is_preconditioned()};
}

void Phases::start(const PowerOfTwo scale, Reduction& sums) {
  const bool gives_p = fused_ && !fused_->gpu.has_blocks();
  sides_.run_both([&](const Processor side) {
    for_each_share(sides_.on(side), "yoke::krylov::start", sides_.layout()[side].rows, sums.parts(side),
                   StartResidual{vectors(side), scale, inverse(side).value, gives_p});
  });
  if (!gives_p) m_->apply(r, p, &sums);
}

void Phases::update_residual(const Scalar alpha, Reduction& sums, const double target) {
  constexpr const char* label = "yoke::krylov::update_residual";
  sides_.run_both([&](const Processor side) {
    const Executor& on = sides_.on(side);
    const SideLayout& layout = sides_.layout()[side];
    const Vectors v = vectors(side);
    if (uses_library_) {
      library_axpby(on, layout.rows, -alpha.value, v.q, 1.0, v.r);
      library_dot(on, layout.rows, v.r, v.r, *sums.parts(side), &Sums::norm);
    } else if (side == Processor::gpu) {
      const Index items = inverse(side).has_blocks() ? layout.groups() : layout.rows;
      sum_over_teams<4>(on.queue(), label, shape_for(items, alpha), sums.parts(side),
                        UpdateResidual{v, inverse(side), items, alpha, fused_.has_value()});
    } else {
      Sums* parts = sums.parts(side)->append(layout.shares());
      for_each_task(label, layout.shares(), [&, phases = on_cpu()](const int share) {
        const Sums own = phases.update_residual(share, alpha.value);
        parts[share] = {fused_ ? own.dot : 0.0, own.norm};
      });
    }
  });
  if (fused_) return;
  // The margin is for the driver's own sum, which may round differently.
  const bool is_last =
      target > 0.0 && !m_->row_local() && sides_.ranks().is_alone() && sums.norm_so_far() <= 0.999 * target;
  if (!is_last) m_->apply(r, q, &sums);
}

void Phases::update_direction(const Scalar alpha, const Scalar beta) {
  constexpr const char* label = "yoke::krylov::update_direction";
  sides_.run_both([&](const Processor side) {
    const Executor& on = sides_.on(side);
    const SideLayout& layout = sides_.layout()[side];
    const Vectors v = vectors(side);
    if (uses_library_) {
      library_axpby(on, layout.rows, alpha.value, v.p, 1.0, v.x);
      library_axpby(on, layout.rows, 1.0, is_preconditioned() ? v.q : v.r, beta.value, v.p);
    } else if (side == Processor::gpu) {
      launch_teams<4>(on.queue(), label, shape_for(layout.rows, beta),
                      UpdateDirection{v, is_preconditioned(), layout.rows, alpha.value, beta});
    } else {
      for_each_task(label, layout.shares(), [&, phases = on_cpu()](const int share) {
        phases.update_direction(share, alpha.value, beta.value);
      });
    }
  });
}

}  // namespace yoke
