#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "apps/bench/runner.hpp"
#include "io/generate.hpp"
#include "support/scoped_threads.hpp"

namespace yoke::bench {
namespace {

struct Flaws {
  double share_of_iterations = 1.0;
  bool jacobi = false;
  bool single_precision_matrix = false;
};

/// Textbook preconditioned CG, which sums backwards so as to round unlike the reference.
void solve_backwards(const Problem& problem, const Flaws& flaws, double* x) {
  const CsrView& a = problem.a;
  std::vector<double> r(problem.b, problem.b + a.rows), p(a.rows, 0.0), q(a.rows), diagonal(a.rows, 1.0);
  for (Index i = 0; flaws.jacobi && i < a.rows; ++i) {
    diagonal[i] = a.value[std::find(a.column + a.row_start[i], a.column + a.row_start[i + 1], i) - a.column];
  }
  std::fill_n(x, a.rows, 0.0);
  double previous = 1.0;
  for (int k = 0; k < flaws.share_of_iterations * problem.iterations; ++k) {
    double r_dot_z = 0.0;
    for (Index i = a.rows; i-- > 0;) r_dot_z += r[i] * r[i] / diagonal[i];
    for (Index i = 0; i < a.rows; ++i) p[i] = r[i] / diagonal[i] + r_dot_z / previous * p[i];
    double curvature = 0.0;
    for (Index i = a.rows; i-- > 0;) {
      q[i] = 0.0;
      for (Offset e = a.row_start[i + 1]; e-- > a.row_start[i];) {
        q[i] += (flaws.single_precision_matrix ? static_cast<float>(a.value[e]) : a.value[e]) * p[a.column[e]];
      }
      curvature += p[i] * q[i];
    }
    if (curvature <= 0.0) return;
    for (Index i = 0; i < a.rows; ++i) {
      x[i] += r_dot_z / curvature * p[i];
      r[i] -= r_dot_z / curvature * q[i];
    }
    previous = r_dot_z;
  }
}

Candidate textbook(const std::int64_t iterations, const Flaws& flaws = {},
                   const PreconditionerKind claimed = PreconditionerKind::none) {
  return {{"textbook", Processor::cpu, claimed}, iterations, [flaws](const Problem& problem, int passes, double* x) {
            solve_backwards(problem, flaws, x);
            return Trial{std::vector<Pass>(passes, Pass{1.0, 1.0, 1.0, 0.0, problem.iterations}), "", std::nullopt};
          }};
}

class Running : public testing::Test {
 protected:
  Verdict verdict_on(const Candidate& candidate) { return runner_.measure(candidate, 1).verdict; }

  ScopedThreads one_{1};  // Thousands of barriers are slow on a busy machine.
  Csr a_ = generate("gen:like-ecology2,scale=0.005");
  Runner runner_{a_.view()};
};

TEST(Accuracy, IsThatWorkedOutByHand) {
  // b = (2, 2, 2, 2). With x = (1, 1, 1, 0), A (1 - x) = (0, -1, -1, 4), and 1' A 1 = 8.
  const Csr a = generate("gen:poisson2d,n=2");
  const std::vector<double> b(4, 2.0), x{1.0, 1.0, 1.0, 0.0};
  const Accuracy accuracy = accuracy_of({a.view(), b.data(), 1}, x.data());
  EXPECT_DOUBLE_EQ(accuracy.residual, std::sqrt(18.0 / 16.0));
  EXPECT_DOUBLE_EQ(accuracy.error, std::sqrt(4.0 / 8.0));
}

TEST_F(Running, AcceptsASoundSolverBeforeAndAfterItConverges) {
  for (const int iterations : {1, 2, 30, 300, 1200}) {
    SCOPED_TRACE(iterations);
    EXPECT_EQ(verdict_on(textbook(iterations)), Verdict::agrees);
    EXPECT_EQ(verdict_on(textbook(iterations, {1.0, true}, PreconditionerKind::jacobi)), Verdict::agrees);
  }
}

// A hub's large eigenvalue returns every few iterations, as a spike in the residual.
TEST_F(Running, AcceptsASoundSolverThatEndsOnASpike) {
  Csr a{400, 400, {0}, {}, {}};
  for (Index row = 0; row < a.rows; ++row) {
    a.row_start.push_back(row + 1);
    a.column.push_back(row);
    a.value.push_back(row == 0 ? 1e5 : std::pow(row / 400.0, 2));
  }
  Runner runner(a.view());
  for (int iterations = 100; iterations < 300; ++iterations)
    EXPECT_EQ(runner.measure(textbook(iterations), 1).verdict, Verdict::agrees) << iterations;
}

TEST_F(Running, CatchesTooFewIterationsTooManyAndAHiddenPreconditioner) {
  EXPECT_EQ(verdict_on(textbook(100, {0.9})), Verdict::differs);
  EXPECT_EQ(verdict_on(textbook(100, {1.1})), Verdict::differs);
  EXPECT_EQ(verdict_on(textbook(100, {1.0, true})), Verdict::differs);
  EXPECT_EQ(verdict_on(textbook(100, {}, PreconditionerKind::jacobi)), Verdict::differs);
}

TEST_F(Running, CatchesLowerPrecisionOnceTheReferenceConverges) {
  EXPECT_EQ(verdict_on(textbook(1200, {1.0, false, true})), Verdict::differs);
}

TEST_F(Running, TakesMediansWithoutTheWarmUpAndCatchesAnUnwrittenAnswer) {
  Candidate idle = textbook(10);
  idle.run = [](const Problem& /*problem*/, const int passes, double* /*x*/) {
    EXPECT_EQ(passes, 5);
    Trial trial;
    for (const double seconds : {900.0, 80.0, 10.0, 40.0, 20.0})
      trial.passes.push_back({1.0, 2 * seconds, seconds, 0.0, 10});
    return trial;
  };
  const Entry entry = runner_.measure(idle, 4);
  EXPECT_EQ(entry.verdict, Verdict::differs);
  EXPECT_EQ(entry.iteration.median, 3.0);
  EXPECT_EQ(entry.iteration.least, 1.0);
  EXPECT_EQ(entry.iteration.most, 8.0);
  EXPECT_EQ(entry.total.median, 61.0);
  EXPECT_FALSE(entry.product);
}

TEST_F(Running, RecordsAFailureAndCarriesOn) {
  Candidate broken = textbook(10);
  broken.run = [](const Problem&, int, double*) -> Trial { throw UnsupportedError("no memory", "buy some"); };
  const Entry entry = runner_.measure(broken, 1);
  EXPECT_EQ(entry.verdict, Verdict::failed);
  EXPECT_EQ(entry.message, "no memory");
  EXPECT_EQ(verdict_on(textbook(10)), Verdict::agrees);
}

TEST_F(Running, SaysWhenItHasNoReference) {
  EXPECT_EQ(verdict_on(textbook(10, {}, PreconditionerKind::block_jacobi)), Verdict::unchecked);
}

TEST(Runner, RefusesAMatrixThatCgCannotSolve) {
  Csr a = generate("gen:poisson2d,n=2");
  a.value[1] = -2.0;
  EXPECT_THROW(Runner{a.view()}, InputError);
  std::fill(a.value.begin(), a.value.end(), -1.0);
  EXPECT_THROW(Runner{a.view()}, InputError);
  EXPECT_THROW(Runner{Csr{}.view()}, InputError);
}

}  // namespace
}  // namespace yoke::bench
