#include "backend/parallel.hpp"
#include "krylov/cg.hpp"
#include "krylov/panel/panel_cg.hpp"
#include "linalg/sliced/gpu_panel.hpp"

namespace yoke {
namespace {

constexpr int columns = PanelRow::columns;

/// The panels and the scalars, as a kernel sees them. A thread takes rows or blocks, and its vector lanes the columns.
struct Panels {
  PanelRow* x;
  PanelRow* r;
  PanelRow* q;
  PanelRow* p;
  CgState* state;  ///< of each column
  BlockDiagonal inverse;
  Index items;  ///< as for update_residual()
};

/// Leaves each team's r.z in `dots`, and its r.r in `norms`.
struct UpdatePanelResidual {
  Panels v;
  PanelRow* dots;
  PanelRow* norms;

  struct Row {
    double r;
    double inverse;
  };

  KOKKOS_INLINE_FUNCTION Sums update(const int k, const Share share) const {
    const double alpha = v.state[k].cg.alpha;
    if (!v.inverse.has_blocks()) {
      return for_share(
          share,
          [&](const Index i) {
            return Row{v.r[i].at[k] - alpha * v.q[i].at[k], v.inverse.value != nullptr ? v.inverse.value[i] : 1.0};
          },
          [&](const Index i, const Row row) {
            v.r[i].at[k] = row.r;
            return Sums{row.r * (row.inverse * row.r), row.r * row.r};
          });
    }
    Sums sums;
    for (Index block = share.first; block < share.end; block += share.stride) {
      for (Index i = v.inverse.block_start[block]; i < v.inverse.block_start[block + 1]; ++i)
        v.r[i].at[k] -= alpha * v.q[i].at[k];
      v.inverse.apply_block<columns>(block, &v.r->at[k], [&](const Index i, const double z) {
        v.q[i].at[k] = z;
        sums += Sums{v.r[i].at[k] * z, v.r[i].at[k] * v.r[i].at[k]};
      });
    }
    return sums;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int threads = team.team_size();
    PanelRow* const of_thread = panel_scratch(team, 2 * threads);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, columns), [&](const int k) {
      const Sums own = update(k, share_of(team, v.items));
      of_thread[team.team_rank()].at[k] = own.dot;
      of_thread[threads + team.team_rank()].at[k] = own.norm;
    });
    add_up_panel_rows(team, of_thread, threads, dots[team.league_rank()]);
    add_up_panel_rows(team, of_thread + threads, threads, norms[team.league_rank()]);
  }
};

/// Block-Jacobi has left z in q. Forming any other z again costs less than a pass over a panel.
struct UpdatePanelDirection {
  Panels v;
  Index rows;

  struct Row {
    double x;
    double p;
  };

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const PanelRow* const z = v.inverse.has_blocks() ? v.q : v.r;
    const double* const scale = v.inverse.has_blocks() ? nullptr : v.inverse.value;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, columns), [&](const int k) {
      const double alpha = v.state[k].cg.alpha;
      const double beta = v.state[k].cg.beta;
      for_share(
          share_of(team, rows),
          [&](const Index i) {
            const double p = v.p[i].at[k];
            return Row{v.x[i].at[k] + alpha * p, (scale != nullptr ? scale[i] : 1.0) * z[i].at[k] + beta * p};
          },
          [&](const Index i, const Row row) {
            v.x[i].at[k] = row.x;
            v.p[i].at[k] = row.p;
            return Sums{};
          });
    });
  }
};

/// One team adds up a phase's parts, and gives each column's total to its Recurrence.
struct ChoosePanelScalars {
  const PanelRow* dots;
  const PanelRow* norms;  ///< null for alpha
  int parts;
  CgState* state;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int threads = team.team_size();
    PanelRow* const of_thread = panel_scratch(team, 2 * threads);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, columns), [&](const int k) {
      const Sums own = for_share(
          share_of(team, parts),
          [&](const Index part) {
            return Sums{dots[part].at[k], norms != nullptr ? norms[part].at[k] : 0.0};
          },
          [](Index /*part*/, const Sums& sums) { return sums; });
      of_thread[team.team_rank()].at[k] = own.dot;
      of_thread[threads + team.team_rank()].at[k] = own.norm;
    });
    add_up_panel_rows(team, of_thread, threads, of_thread[0]);
    if (norms != nullptr) add_up_panel_rows(team, of_thread + threads, threads, of_thread[threads]);
    if (team.team_rank() > 0) return;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, columns), [&](const int k) {
      Recurrence& cg = state[k].cg;
      const Sums total{of_thread[0].at[k], of_thread[threads].at[k]};
      norms == nullptr ? cg.choose_step(total.dot) : cg.choose_direction(total, state[k].log);
    });
  }
};

/// A context and its scalars for conjugate_gradients(), which only queue kernels.
struct PanelRecording {
  const Executor& gpu;
  const GpuSliced& a;
  Panels v;
  Index rows;
  PanelRow* dots;
  PanelRow* norms;

  static constexpr bool running = true;
  static constexpr std::nullptr_t alpha = nullptr;  ///< both stay on the GPU
  static constexpr std::nullptr_t beta = nullptr;
  static Step* log() { return nullptr; }

  template <class Kernel>
  void launch(const char* label, const int teams, const Kernel& kernel) const {
    const TeamShape shape{teams, columns, sizeof(PanelRow) * (2 * threads_per_team / columns + 1)};
    launch_teams<4>(gpu.queue(), label, shape, kernel);
  }

  static int teams(const Index items) { return teams_for(items, 4 * threads_per_team / columns, 4); }

  int multiply() const { return multiply_panel(gpu, a, v.p, {{v.q->at}}, dots); }

  int update_residual(std::nullptr_t /*alpha*/) const {
    launch("yoke::krylov::update_panel_residual", teams(v.items), UpdatePanelResidual{v, dots, norms});
    return teams(v.items);
  }

  void update_direction(std::nullptr_t /*alpha*/, std::nullptr_t /*beta*/) const {
    launch("yoke::krylov::update_panel_direction", teams(rows), UpdatePanelDirection{v, rows});
  }

  void choose_step(const int parts) const {
    launch("yoke::krylov::choose_panel_scalars", 1, ChoosePanelScalars{dots, nullptr, parts, v.state});
  }

  void choose_direction(const int parts, Step* /*log*/) const {
    launch("yoke::krylov::choose_panel_scalars", 1, ChoosePanelScalars{dots, norms, parts, v.state});
  }
};

class GpuPanelCg final : public PanelCg {
 public:
  static Offset panel_rows(const Index rows) { return Offset{4} * rows + Offset{2} * most_teams; }

  GpuPanelCg(const Executor& gpu, const SideLayout& layout, const GpuSliced& a, const BlockDiagonal& inverse)
      : PanelCg(/*iterations_per_look=*/32),
        gpu_(gpu),
        rows_(layout.rows),
        panels_(gpu.allocate<PanelRow>("yoke::krylov::panels", panel_rows(rows_))),
        state_(gpu.allocate<CgState>("yoke::krylov::panel_state", columns)),
        v_{panel(0),
           panel(1),
           panel(2),
           panel(3),
           state_.data(),
           inverse,
           inverse.has_blocks() ? layout.groups() : rows_},
        recording_{gpu_, a, v_, rows_, panel(4), panel(4) + most_teams} {
    gpu.fill(panels_.data(), 0, bytes_of(panels_));
    gpu.fill(state_.data(), 0, bytes_of(state_));  // A lane without a column is not running.
  }

  void copy_out(const int lane, const Vectors& to) const override {
    for (const auto& [vector, from] : {std::pair{to.x, v_.x}, {to.r, v_.r}, {to.p, v_.p}})
      copy_column(gpu_, rows_, vector, 1, &from->at[lane], columns);
  }

 private:
  PanelRow* panel(const int number) const { return panels_.data() + Offset{number} * rows_; }

  void copy_in(const int lane, const Vectors& from) override {
    copy_column(gpu_, rows_, &v_.r->at[lane], columns, from.r, 1);
    copy_column(gpu_, rows_, &v_.p->at[lane], columns, from.p, 1);
    gpu_.copy_from_host(&v_.state[lane].cg, &lanes_[lane].cg, sizeof(Recurrence));
  }

  void run(const int iterations) override {
    conjugate_gradients(recording_, recording_, iterations);
    static_assert(sizeof(CgState) * columns <= Executor::piece_bytes);
    gpu_.download(v_.state, bytes_of(state_),
                  [&](std::size_t /*first*/, std::size_t /*count*/, const std::byte* bytes) {
                    const auto* state = reinterpret_cast<const CgState*>(bytes);
                    for (Lane& lane : lanes_) {
                      for (std::int64_t k = lane.cg.iteration; k < state->cg.iteration; ++k)
                        lane.steps.push_back(state->log[k % Recurrence::log_capacity]);
                      lane.cg = state++->cg;
                    }
                  });
  }

  Executor gpu_;
  Index rows_;
  View<PanelRow> panels_;  ///< x, r, q and p, and then the teams' parts of two sums
  View<CgState> state_;
  Panels v_;
  PanelRecording recording_;
};

}  // namespace

std::unique_ptr<PanelCg> make_gpu_panel_cg(const Executor& gpu, const SideLayout& layout, const GpuSliced& a,
                                           const BlockDiagonal& inverse, const std::int64_t room) {
  const Offset bytes =
      Offset{sizeof(PanelRow)} * GpuPanelCg::panel_rows(layout.rows) + Offset{sizeof(CgState)} * columns;
  return bytes <= room ? std::make_unique<GpuPanelCg>(gpu, layout, a, inverse) : nullptr;
}

}  // namespace yoke
