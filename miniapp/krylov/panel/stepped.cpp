#include <utility>

#include "backend/parallel.hpp"
#include "krylov/cg.hpp"
#include "krylov/panel/panel_cg.hpp"
#include "precond/preconditioner.hpp"

namespace yoke {
namespace {

constexpr int panel_columns = PanelRow::columns;

/// A PanelRow without its alignment, which a team's scratch memory lacks.
struct ColumnSums {
  double at[panel_columns] = {};

  KOKKOS_INLINE_FUNCTION void operator+=(const ColumnSums& other) {
    for (int k = 0; k < panel_columns; ++k) at[k] += other.at[k];
  }
};

/// Calls `body(i, sums)` for each row.
template <class Body>
PanelRow sum_by_column(const Executor& on, const char* label, const Index rows, const Body& body) {
  const auto sums = parallel_reduce<ColumnSums>(on, label, rows, body);
  PanelRow total{};
  std::copy_n(sums.at, panel_columns, total.at);
  return total;
}

PanelRow dot_by_column(const Executor& on, const Index rows, const PanelRow* left, const PanelRow* right) {
  return sum_by_column(
      on, "yoke::krylov::panel_dot", rows, KOKKOS_LAMBDA(const Index i, ColumnSums& sums) {
        const PanelRow one = left[i];
        const PanelRow other = right[i];
        for (int k = 0; k < panel_columns; ++k) sums.at[k] += one.at[k] * other.at[k];
      });
}

/// r -= alpha q; returns r.r.
PanelRow subtract_step(const Executor& on, const Index rows, const PanelRow& step, const PanelRow* q, PanelRow* r) {
  ColumnSums alpha;
  std::copy_n(step.at, panel_columns, alpha.at);
  return sum_by_column(
      on, "yoke::krylov::update_panel_residual", rows, KOKKOS_LAMBDA(const Index i, ColumnSums& sums) {
        const PanelRow product = q[i];
        PanelRow own = r[i];
        for (int k = 0; k < panel_columns; ++k) {
          own.at[k] -= alpha.at[k] * product.at[k];
          sums.at[k] += own.at[k] * own.at[k];
        }
        r[i] = own;
      });
}

/// x += alpha p and p = z + beta p.
void turn_direction(const Executor& on, const Index rows, const PanelRow& step, const PanelRow& weight,
                    const PanelRow* z, PanelRow* x, PanelRow* p) {
  ColumnSums alpha;
  ColumnSums beta;
  std::copy_n(step.at, panel_columns, alpha.at);
  std::copy_n(weight.at, panel_columns, beta.at);
  parallel_for(
      on, "yoke::krylov::update_panel_direction", rows, KOKKOS_LAMBDA(const Index i) {
        const PanelRow old = p[i];
        PanelRow next_x = x[i];
        PanelRow next_p = z[i];
        for (int k = 0; k < panel_columns; ++k) {
          next_x.at[k] += alpha.at[k] * old.at[k];
          next_p.at[k] += beta.at[k] * old.at[k];
        }
        x[i] = next_x;
        p[i] = next_p;
      });
}

class PanelOperator final : public Operator {
 public:
  PanelOperator(const Processor side, PanelMap multiply) : side_(side), multiply_(std::move(multiply)) {}

  using Operator::apply;
  void apply(const MultiVector& x, const Update& update, Reduction* /*sums*/) override {
    multiply_(x.panel(side_), update.on(side_));
  }

 private:
  Processor side_;
  PanelMap multiply_;
};

/// The host waits for each sum, which costs little beside the preconditioner.
class SteppedPanelCg final : public PanelCg {
 public:
  static constexpr int panels = 4;

  SteppedPanelCg(const Executor& on, const Index rows, PanelMap a, const PanelForm& m, const int least_columns)
      : PanelCg(/*iterations_per_look=*/1, least_columns),
        on_(on),
        rows_(rows),
        a_(on.processor(), std::move(a)),
        m_(m.make(a_)) {
    for (MultiVector* vector : {&x_, &r_, &q_, &p_}) {
      *vector = MultiVector::panel("yoke::krylov::panels", on, rows);
      on.fill(of(*vector), 0, sizeof(PanelRow) * rows);
    }
  }

  ~SteppedPanelCg() override {
    if (gpu_is_emulated) on_.wait();  // Freeing memory waits for a real one.
  }

  void copy_out(const int lane, const Vectors& to) const override {
    for (const auto& [vector, from] : {std::pair{to.x, &x_}, {to.r, &r_}, {to.p, &p_}})
      copy_column(on_, rows_, vector, 1, &of(*from)->at[lane], panel_columns);
  }

  // What conjugate_gradients() asks of a context.
  PanelRow multiply() {
    a_.apply(p_, q_);
    return dot_by_column(on_, rows_, of(p_), of(q_));
  }

  PanelResiduals update_residual(const PanelRow& alpha) {
    const PanelRow norm = subtract_step(on_, rows_, alpha, of(q_), of(r_));
    bool needs_z = false;
    for (std::size_t k = 0; k < lanes_.size(); ++k) needs_z |= lanes_[k].cg.running && norm.at[k] > lanes_[k].cg.target;
    if (!needs_z) return {{}, norm};
    m_(r_, q_);
    return {dot_by_column(on_, rows_, of(r_), of(q_)), norm};
  }

  void update_direction(const PanelRow& alpha, const PanelRow& beta) const {
    turn_direction(on_, rows_, alpha, beta, of(q_), of(x_), of(p_));
  }

  static Step* log() { return nullptr; }

 private:
  PanelRow* of(const MultiVector& vector) const { return vector.panel(on_.processor()); }

  void copy_in(const int lane, const Vectors& from) override {
    copy_column(on_, rows_, &of(r_)->at[lane], panel_columns, from.r, 1);
    copy_column(on_, rows_, &of(p_)->at[lane], panel_columns, from.p, 1);
  }

  void run(const int iterations) override {
    PanelScalars scalars{lanes_};
    conjugate_gradients(*this, scalars, iterations);
  }

  Executor on_;
  Index rows_;
  PanelOperator a_;
  PanelForm::Apply m_;
  MultiVector x_;
  MultiVector r_;
  MultiVector q_;  ///< also z
  MultiVector p_;
};

}  // namespace

void copy_column(const Executor& on, const Index rows, double* to, const Offset to_stride, const double* from,
                 const Offset from_stride) {
  parallel_for(
      on, "yoke::krylov::copy_column", rows,
      KOKKOS_LAMBDA(const Index i) { to[i * to_stride] = from[i * from_stride]; });
}

std::unique_ptr<PanelCg> make_stepped_panel_cg(const Executor& on, const Index rows, PanelMap a, const PanelForm& m,
                                               const int least_columns, const std::int64_t room) {
  // One more, for a product that sums into windows of its own.
  const Offset bytes = Offset{sizeof(PanelRow)} * (SteppedPanelCg::panels + (on.is_gpu() ? 0 : 1)) * rows + m.bytes;
  return bytes <= room ? std::make_unique<SteppedPanelCg>(on, rows, std::move(a), m, least_columns) : nullptr;
}

}  // namespace yoke
