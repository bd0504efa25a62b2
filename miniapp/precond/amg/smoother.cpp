#include "precond/amg/smoother.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "backend/lanes.hpp"
#include "io/entry_hash.hpp"
#include "linalg/block/block_operator.hpp"

namespace yoke::amg {
namespace {

struct Greatest {
  double value = 0.0;

  KOKKOS_INLINE_FUNCTION void operator+=(const Greatest& other) { value = max_of(value, other.value); }
};

/// Fills `inverse` with D^-1. D is A's diagonal, raised in those rows where Gershgorin's bound on the eigenvalues of
/// D^-1 A would exceed `cap`, so that a few bad elements do not slow the smoothing everywhere. Returns the bound before
/// that.
double invert_diagonal(const Executor& on, const BlockMatrix& matrix, const double cap, const View<double>& inverse) {
  const BlockView a = matrix.view();
  const auto bound = on.allocate<double>("yoke::precond::row_bound", inverse.size());
  for_each_row(
      on, "yoke::precond::invert_diagonal", matrix.rows(), lanes_for(on, matrix.mean_length() * a.width, 4.0),
      KOKKOS_LAMBDA(const Index row, const Lanes& lanes) {
        const Index node = row / a.height;
        const Offset first = a.row(node, row % a.height);
        const Index k = a.find(node, node);
        const double diagonal = k >= 0 ? a.value[first + Offset{k} * a.width + row % a.height] : 0.0;
        const double own = diagonal > 1e-300 ? 1.0 / diagonal : 0.0;
        double sum = 0.0;
        for (Index e = lanes.lane; e < a.length(node) * a.width; e += lanes.count)
          sum += std::fabs(a.value[first + e]) * own;
        sum = lanes.sum(sum);
        if (lanes.lane != 0) return;
        const double damping = max_of(1.0, sum / cap);
        inverse(row) = own / damping;
        bound(row) = sum;
      });
  const auto note = KOKKOS_LAMBDA(const Index row, Greatest& part) { part += {bound(row)}; };
  return parallel_reduce<Greatest>(on, "yoke::precond::bound_spectrum", matrix.rows(), note).value;
}

/// The largest eigenvalue of a symmetric tridiagonal matrix, by bisection below `high`.
double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& squares_beside, double high) {
  double low = 0.0;
  for (int step = 0; step < 40; ++step) {
    const double shift = 0.5 * (low + high);
    double pivot = 1.0;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0.0; ++k)
      pivot = shift - diagonal[k] - squares_beside[k] / pivot;
    (pivot > 0.0 ? high : low) = shift;
  }
  return high;
}

/// Lanczos on D^-1 A from a random vector. Its estimate rises towards the largest eigenvalue.
double estimate_by_lanczos(const Executor& on, const BlockMatrix& matrix, const View<double>& inverse,
                           const double bound) {
  const Index rows = matrix.rows();
  const Processor side = on.processor();
  BlockOperator a(on, matrix);
  const MultiVector product("yoke::precond::lanczos", on, rows);
  MultiVector current("yoke::precond::lanczos", on, rows);
  MultiVector previous("yoke::precond::lanczos", on, rows);
  const double* const w = product.data(side);
  double* const first = current.data(side);
  // The vectors are orthogonal under D, and are not normalised.
  double norm = parallel_reduce<double>(
      on, "yoke::precond::start_lanczos", rows, KOKKOS_LAMBDA(const Index i, double& sum) {
        const double random = static_cast<double>(entry_hash(i, 0, 1.0) >> 40U) * 0x1p-23 - 1.0;
        first[i] = random * std::sqrt(inverse(i));
        sum += inverse(i) > 0.0 ? random * random : 0.0;
      });
  std::vector<double> diagonal;
  std::vector<double> squares_beside{0.0};
  for (int step = 0; step < 8 && norm > 0.0; ++step) {
    a.apply(current, product);
    const double* const v = current.data(side);
    double* const next = previous.data(side);
    const auto add = KOKKOS_LAMBDA(const Index i, double& sum) { sum += v[i] * w[i]; };
    const double alpha = parallel_reduce<double>(on, "yoke::precond::lanczos_dot", rows, add) / norm;
    const double beta = squares_beside.back();
    const double next_norm = parallel_reduce<double>(
        on, "yoke::precond::lanczos_step", rows, KOKKOS_LAMBDA(const Index i, double& sum) {
          next[i] = inverse(i) * w[i] - alpha * v[i] - (step > 0 ? beta * next[i] : 0.0);
          sum += inverse(i) > 0.0 ? next[i] * (next[i] / inverse(i)) : 0.0;
        });
    diagonal.push_back(alpha);
    squares_beside.push_back(next_norm / norm);
    norm = next_norm > 1e-20 * norm ? next_norm : 0.0;
    std::swap(current, previous);
  }
  return largest_eigenvalue(diagonal, squares_beside, bound);
}

void store_in_order(const Executor& on, const View<double>& from, const double factor, const Index* order, double* to) {
  constexpr const char* label = "yoke::precond::store_inverse";
  const auto rows = static_cast<Index>(from.size());
  // Two kernels, because Intel's compiler 2025.1 drops `order` from one that tests it.
  const auto scatter = KOKKOS_LAMBDA(const Index i) { to[order[i]] = factor * from(i); };
  const auto copy = KOKKOS_LAMBDA(const Index i) { to[i] = factor * from(i); };
  order != nullptr ? parallel_for(on, label, rows, scatter) : parallel_for(on, label, rows, copy);
}

/// One over the k-th root of the smoother's polynomial on [0, 1].
double weight(const int degree, const int k) {
  const double sine = std::sin(M_PI * (degree - k) / (2 * degree + 1));
  return 1.0 / (sine * sine);
}

struct FirstStep {
  double weight;
  const double* inverse;
  const double* b;
  double* x;

  KOKKOS_INLINE_FUNCTION Sums operator()(const Share share) const {
    return for_share(
        share, [weight = weight, inverse = inverse, b = b](const Index i) { return weight * inverse[i] * b[i]; },
        [x = x](const Index i, const double value) {
          x[i] = value;
          return Sums{};
        });
  }
};

void first_step_on_panel(const Executor& on, const Index rows, const FirstStep step) {
  const auto* const b = reinterpret_cast<const PanelPair*>(step.b);
  auto* const x = reinterpret_cast<PanelPair*>(step.x);
  parallel_for(
      on, "yoke::precond::first_smoothing_step", first_part_of<PanelPair>(rows), KOKKOS_LAMBDA(const Offset k) {
        PanelPair value{};
        value.add(step.weight * step.inverse[k / first_part_of<PanelPair>(1)], b[k]);
        x[k] = value;
      });
}

}  // namespace

InverseDiagonal scaled_inverse_diagonal(const Executor& on, const BlockMatrix& a, const bool is_finest) {
  const auto inverse = on.allocate<double>("yoke::precond::inverse_diagonal", a.rows());
  const double cap = a.height > 1 ? 3.5 : 2.0;
  const double bound = invert_diagonal(on, a, cap, inverse);
  double rho = std::clamp(bound, 1.0, cap);
  // That bound is safe, and close for a diffusion operator. For blocks it is high, and their single step converges on
  // eigenvalues up to 1.5 rho. A coarse level's is far too high, so there Lanczos's estimate is used with a margin.
  if (is_finest && a.height > 1) rho = max_of(1.0, rho / 1.35);
  if (!is_finest) rho = std::clamp(1.1 * estimate_by_lanczos(on, a, inverse, rho), 1.0, rho);
  parallel_for(
      on, "yoke::precond::scale_inverse", a.rows(), KOKKOS_LAMBDA(const Index i) { inverse(i) /= rho; });
  return {inverse, rho, bound < 2.001};
}

Smoother::Smoother(const Executor& on, const int degree, const View<double>& inverse, const double factor,
                   const Index* order)
    : degree_(degree), inverse_("yoke::precond::smoother_inverse", on, static_cast<Index>(inverse.size())) {
  on_[on.processor()] = on;
  rows_[on.processor()] = static_cast<Index>(inverse.size());
  store_in_order(on, inverse, factor, order, inverse_.data(on.processor()));
}

Smoother::Smoother(const Sides& sides, const int degree, MultiVector inverse)
    : on_{sides.on(Processor::gpu), sides.on(Processor::cpu)},
      rows_{sides.layout().gpu.rows, sides.layout().cpu.rows},
      degree_(degree),
      inverse_(std::move(inverse)) {}

Smoother Smoother::copied_to(const Executor& gpu) const {
  Smoother copy = *this;
  copy.on_.gpu = gpu;
  std::swap(copy.rows_.gpu, copy.rows_.cpu);
  copy.inverse_ = MultiVector("yoke::precond::smoother_inverse", gpu, rows_.cpu);
  gpu.copy_from_host(copy.inverse_.data(Processor::gpu), inverse_.data(Processor::cpu), sizeof(double) * rows_.cpu);
  return copy;
}

void Smoother::step(Operator& a, const int k, const MultiVector& b, Iterate& iterate, Reduction* sums) const {
  const Update update{{iterate.spare, sums != nullptr ? &b : nullptr, -weight(degree_, k), iterate.x, &inverse_, &b}};
  a.apply(*iterate.x, update, sums);
  std::swap(iterate.x, iterate.spare);
}

void Smoother::apply_from_zero(Operator& a, const MultiVector& b, Iterate& iterate) const {
  for (const Processor side : both_sides) {
    if (rows_[side] == 0) continue;
    const FirstStep first{weight(degree_, 0), inverse_.data(side), b.data(side), iterate.x->data(side)};
    b.is_panel() ? first_step_on_panel(on_[side], rows_[side], first)
                 : for_each_share(on_[side], "yoke::precond::first_smoothing_step", rows_[side], nullptr, first);
  }
  for (int k = 1; k < degree_; ++k) step(a, k, b, iterate, nullptr);
}

void Smoother::apply(Operator& a, const MultiVector& b, Iterate& iterate, Reduction* sums,
                     const MultiVector* result) const {
  for (int k = 0; k + 1 < degree_; ++k) step(a, k, b, iterate, nullptr);
  if (result != nullptr) iterate.spare = result;
  step(a, degree_ - 1, b, iterate, sums);
}

}  // namespace yoke::amg
