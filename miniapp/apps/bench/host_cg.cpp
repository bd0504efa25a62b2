#include <algorithm>

#include "apps/bench/peer_cg.hpp"
#include "io/multiply.hpp"

namespace yoke::bench {
namespace {

class HostCg final : public SteppedCg {
 public:
  explicit HostCg(const Problem& problem)
      : a_(problem.a), x_(a_.rows, 0.0), r_(problem.b, problem.b + a_.rows), p_(r_), q_(a_.rows) {
    start(dot(r_, r_));
  }

  void copy_solution(double* x) override { std::copy(x_.begin(), x_.end(), x); }

 private:
  double dot(const Buffer<double>& u, const Buffer<double>& v) const {
    double sum = 0.0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (Index row = 0; row < a_.rows; ++row) sum += u[row] * v[row];
    return sum;
  }

  double multiply() override {
    yoke::multiply(a_, p_.data(), q_.data());
    return dot(p_, q_);
  }

  double update_solution(const double alpha) override {
#pragma omp parallel for schedule(static)
    for (Index row = 0; row < a_.rows; ++row) {
      x_[row] += alpha * p_[row];
      r_[row] -= alpha * q_[row];
    }
    return dot(r_, r_);
  }

  void update_direction(const double beta) override {
#pragma omp parallel for schedule(static)
    for (Index row = 0; row < a_.rows; ++row) p_[row] = r_[row] + beta * p_[row];
  }

  void wait() override {}

  CsrView a_;
  Buffer<double> x_, r_, p_, q_;
};

}  // namespace

std::unique_ptr<SteppedCg> make_host_cg(const Problem& problem) { return std::make_unique<HostCg>(problem); }

}  // namespace yoke::bench
