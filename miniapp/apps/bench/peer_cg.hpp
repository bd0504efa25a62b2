#pragma once

#include <limits>
#include <memory>

#include "apps/bench/pass.hpp"
#include "core/errors.hpp"
#include "core/stopwatch.hpp"

// Plain CG for the peers and the reference. It shares no code with yoke's solver, which it is there to check.

namespace yoke::bench {

/// Its constructor is the set-up: it returns with x = 0 and r = p = b in place.
class PeerCg {
 public:
  PeerCg() = default;
  PeerCg(const PeerCg&) = delete;
  PeerCg& operator=(const PeerCg&) = delete;
  virtual ~PeerCg() = default;

  /// Returns once that many more iterations are done.
  virtual void iterate(std::int64_t iterations) = 0;
  virtual void copy_solution(double* x) = 0;
};

/// With alpha and beta formed on the host.
class SteppedCg : public PeerCg {
 public:
  void iterate(const std::int64_t iterations) final {
    for (std::int64_t k = 0; k < iterations; ++k) {
      // A fixed count can run on until the dot products underflow.
      const double curvature = multiply();
      const double previous = r_dot_r_;
      r_dot_r_ = update_solution(curvature > 0.0 ? previous / curvature : 0.0);
      update_direction(previous > 0.0 ? r_dot_r_ / previous : 0.0);
    }
    wait();
  }

  double r_dot_r() const { return r_dot_r_; }  ///< by the recurrence

 protected:
  void start(const double b_dot_b) { r_dot_r_ = b_dot_b; }

 private:
  virtual double multiply() = 0;                     ///< q = A p; returns p.q
  virtual double update_solution(double alpha) = 0;  ///< x += alpha p; r -= alpha q; returns r.r
  virtual void update_direction(double beta) = 0;    ///< p = r + beta p
  virtual void wait() = 0;

  double r_dot_r_ = 0.0;
};

using PeerCgFactory = std::unique_ptr<SteppedCg> (*)(const Problem&);

/// Plain loops on the CPU over the problem's own arrays, which must outlive it.
std::unique_ptr<SteppedCg> make_host_cg(const Problem& problem);

/// Times the set-up and the solve of a Cg made from `problem` and `arguments`. Cg::describe fills in the rest.
template <class Cg, class... Arguments>
Pass time_pass(const Problem& problem, double* x, const Arguments&... arguments) {
  Pass pass;
  Stopwatch watch;
  Cg cg(problem, arguments...);
  pass.setup = watch.lap();
  cg.iterate(problem.iterations);
  pass.iterate = watch.seconds();
  cg.copy_solution(x);
  pass.solve = watch.seconds();
  pass.iterations = problem.iterations;
  cg.describe(problem, pass);
  return pass;
}

/// Every peer gets 32-bit indices, which is its fastest case.
inline Buffer<Index> narrow_row_starts(const CsrView& a) {
  if (a.entries() > std::numeric_limits<Index>::max()) {
    throw UnsupportedError("the matrix has too many entries for a peer's 32-bit indices");
  }
  Buffer<Index> starts(a.rows + std::size_t{1});
#pragma omp parallel for schedule(static)
  for (Index row = 0; row <= a.rows; ++row) starts[row] = static_cast<Index>(a.row_start[row]);
  return starts;
}

}  // namespace yoke::bench
