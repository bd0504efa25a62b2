#include "apps/bench/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/multiply.hpp"

namespace yoke::bench {
namespace {

constexpr double drift_share = 0.05;
constexpr std::int64_t least_drift = 2;
constexpr int samples = 9;
constexpr double error_slack = 1.001;
constexpr double residual_slack = 10.0;
/// Below this an answer counts as exact: what is left of its error is rounding, which follows no trend.
constexpr double converged = 1e-9;

/// Jacobi's iterates are those of plain CG on S A S y = S b, where S is the diagonal to the power -1/2, and x = S y.
class ScaledSystem {
 public:
  explicit ScaledSystem(const Problem& problem)
      : scaled_(problem), scale_(problem.a.rows, 1.0), value_(problem.a.entries()), b_(problem.a.rows) {
    const CsrView& a = problem.a;
#pragma omp parallel
    {
#pragma omp for schedule(static)
      for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
          if (a.column[k] == row) scale_[row] = 1.0 / std::sqrt(a.value[k]);
        }
        b_[row] = scale_[row] * problem.b[row];
      }
#pragma omp for schedule(static)
      for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
          value_[k] = a.value[k] * (scale_[row] * scale_[a.column[k]]);
        }
      }
    }
    scaled_.a.value = value_.data();
    scaled_.b = b_.data();
  }

  const Problem& problem() const { return scaled_; }
  void unscale(Buffer<double>& y) const {
    for (std::size_t row = 0; row < y.size(); ++row) y[row] *= scale_[row];
  }

 private:
  Problem scaled_;
  Buffer<double> scale_, value_, b_;
};

std::optional<std::string> outside(const char* what, const double value, const double least, const double most) {
  if (value >= least && value <= most) return std::nullopt;
  return fmt::format("its {} is {:.3e}, not from {:.3e} to {:.3e}", what, value, least, most);
}

}  // namespace

Accuracy accuracy_of(const Problem& problem, const double* x) {
  const Index rows = problem.a.rows;
  Buffer<double> error(rows);
  Buffer<double> residual(rows);
#pragma omp parallel for schedule(static)
  for (Index row = 0; row < rows; ++row) error[row] = 1.0 - x[row];
  multiply(problem.a, x, residual.data());
  double r_dot_r = 0.0;
  double b_dot_b = 0.0;
#pragma omp parallel for schedule(static) reduction(+ : r_dot_r, b_dot_b)
  for (Index row = 0; row < rows; ++row) {
    r_dot_r += (problem.b[row] - residual[row]) * (problem.b[row] - residual[row]);
    b_dot_b += problem.b[row] * problem.b[row];
  }
  // A (1 - x) is the residual again, but free of the cancellation in b - A x.
  multiply(problem.a, error.data(), residual.data());
  double energy = 0.0;
  double first_energy = 0.0;
#pragma omp parallel for schedule(static) reduction(+ : energy, first_energy)
  for (Index row = 0; row < rows; ++row) {
    energy += error[row] * residual[row];
    first_energy += problem.b[row];
  }
  return {std::sqrt(r_dot_r / b_dot_b), std::sqrt(std::abs(energy / first_energy))};
}

Bounds expected_bounds(const Problem& problem, const bool jacobi, const PeerCgFactory make_reference) {
  const auto scaled = jacobi ? std::make_unique<ScaledSystem>(problem) : nullptr;
  const std::unique_ptr<SteppedCg> reference = make_reference(scaled ? scaled->problem() : problem);
  const auto drift = least_drift + static_cast<std::int64_t>(drift_share * problem.iterations);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Bounds bounds{{infinity, infinity}, {0.0, 0.0}};
  Buffer<double> x(problem.a.rows);
  std::int64_t done = std::max<std::int64_t>(0, problem.iterations - drift);
  reference->iterate(done);
  // A spike of the residual can fall between the samples, so the recurrence's is watched in every iteration.
  double peak = 0.0;
  double sampled_peak = 0.0;
  for (int sample = 0; sample < samples; ++sample) {
    for (; done < problem.iterations - drift + 2 * drift * sample / (samples - 1); ++done) {
      reference->iterate(1);
      peak = std::max(peak, reference->r_dot_r());
    }
    sampled_peak = std::max(sampled_peak, reference->r_dot_r());
    reference->copy_solution(x.data());
    if (scaled) scaled->unscale(x);
    const Accuracy seen = accuracy_of(problem, x.data());
    if (!std::isfinite(seen.residual + seen.error)) throw UnsupportedError("the reference's x is not finite");
    bounds.least = {std::min(bounds.least.residual, seen.residual), std::min(bounds.least.error, seen.error)};
    bounds.most = {std::max(bounds.most.residual, seen.residual), std::max(bounds.most.error, seen.error)};
  }
  if (peak > sampled_peak && sampled_peak > 0.0) bounds.most.residual *= std::sqrt(peak / sampled_peak);
  const auto lower = [](const double bound) { return bound > converged ? bound : 0.0; };
  return {{lower(bounds.least.residual / residual_slack), lower(bounds.least.error / error_slack)},
          {std::max(converged, bounds.most.residual * residual_slack),
           std::max(converged, bounds.most.error * error_slack)}};
}

std::optional<std::string> disagreement(const Accuracy& reached, const Bounds& bounds) {
  if (auto fault = outside("residual", reached.residual, bounds.least.residual, bounds.most.residual)) return fault;
  return outside("error in the A-norm", reached.error, bounds.least.error, bounds.most.error);
}

}  // namespace yoke::bench
