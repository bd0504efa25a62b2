#include <gtest/gtest.h>

#include "core/errors.hpp"
#include "planning/presets.hpp"
#include "support/solving.hpp"

namespace yoke::test {
namespace {

TEST(Outcomes, AResidualThatRoundingHoldsUpIsStagnatedNotConverged) {
  Vector b(1000);
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = 1.0 / static_cast<double>(i + 1);
  for (const char* side : {"gpu_fraction=0", "gpu_fraction=1"}) {
    const Solved run = solved(tridiagonal(1000, 2.0), b, std::string("rtol=1e-14 ") + side);
    EXPECT_EQ(run.status, Status::stagnated);
    EXPECT_LE(run.relative_residual, 1e-14);
    EXPECT_GT(run.true_relative_residual, 1e-13);
    EXPECT_LT(run.true_relative_residual, 1e-10);
    // The eigenvalues are 4 sin^2(k pi / 2002).
    EXPECT_NEAR(run.condition_estimate.value_or(0.0) * std::pow(std::tan(M_PI / 2002), 2), 1.0, 1e-3);
  }
}

TEST(Outcomes, AnIterationLimitComesWithAdvice) {
  const Solved run = solved(tridiagonal(200, 2.0), random_vector(200, 1), "max_iterations=30");
  EXPECT_EQ(run.status, Status::max_iterations);
  EXPECT_EQ(run.iterations, 30);
  EXPECT_TRUE(mentions(run.diagnosis, "amg") && mentions(run.diagnosis, "condition")) << run.diagnosis;
}

TEST(Outcomes, ASolutionBeyondTheRangeOfADoubleIsNotFinite) {
  EXPECT_EQ(solved(diagonal_matrix({1e-300, 1e-300}), {1e300, 1e300}, "").status, Status::non_finite);
}

TEST(Outcomes, AFarFirstGuessStillEndsAtTheAnswer) {
  const Csr a = tridiagonal(30, 4.0);
  const Vector x = random_vector(a.rows, 2);
  const Solved run = solved(a, times(a, x), "max_iterations=5000", Vector(a.rows, 1e200));
  EXPECT_EQ(run.status, Status::converged);
  EXPECT_LT(distance(run.x, x), 1e-7);
}

TEST(Outcomes, ALimitReachedInARestartIsNotStagnation) {
  const Csr a = tridiagonal(30, 4.0);
  const Vector b = random_vector(a.rows, 2);
  const Vector far(a.rows, 1e12);
  const std::int64_t needed = solved(a, b, "", far).iterations;
  EXPECT_EQ(solved(a, b, "max_iterations=" + std::to_string(needed - 3), far).status, Status::max_iterations);
}

TEST(Outcomes, ATinyEntryOfXCountsInARowOfHugeEntries) {
  const Csr a = diagonal_matrix({1e170, 1e-170});
  EXPECT_NEAR(solved(a, {0.0, 1.0}, "max_iterations=0", {1e-160, 1e170}).true_relative_residual, 1e10, 1.0);
  const Solved run = solved(a, {1.0, 1.0}, "preconditioner=jacobi");
  EXPECT_EQ(run.status, Status::converged);
  EXPECT_NEAR(run.x[0], 1e-170, 1e-182);
  EXPECT_TRUE(mentions(refusal<InputError>(diagonal_matrix({1e200, 1e-200}), ""), "too far apart"));
}

TEST(Outcomes, EachSideHoldsOnlyItsOwnRows) {
  const Csr a = tridiagonal(100, 2.0);
  const Vector b(100, 1.0);
  const Solved paper = solved(a, b, "preset=paper gpu_fraction=0.29");
  EXPECT_EQ(paper.gpu.rows, 29);
  EXPECT_EQ(paper.gpu.nonzeros, 29 * 3 - 1);
  EXPECT_EQ(paper.cpu.nonzeros, 71 * 3 - 1);
  EXPECT_EQ(paper.cpu.sent, 71);
  const Solved tuned = solved(a, b, "gpu_fraction=0.29");
  EXPECT_EQ(tuned.gpu.sent, 1);
  EXPECT_EQ(tuned.cpu.sent, 1);
  EXPECT_EQ(solved(a, b, "gpu_fraction=0").gpu.bytes, 0);
  EXPECT_EQ(solved(a, b, "gpu_fraction=1").seconds.cpu, 0.0);
}

/// Nodes of 1 to 8 unknowns, and then two rows that make an indefinite block of their own.
Csr with_long_rows() {
  Csr a = random_mesh({300, 1, 8, 4, 40, 0.0}, 1).dominate(0.05).build();
  for (const double diagonal_first : {1.0, 0.0}) {
    a.column.insert(a.column.end(), {a.columns, a.columns + 1});
    a.value.insert(a.value.end(), {2.0 - diagonal_first, 1.0 + diagonal_first});
    a.row_start.push_back(static_cast<Offset>(a.column.size()));
  }
  a.columns = a.rows += 2;
  return a;
}

TEST(ColumnsInStep, EndAsEachWouldAlone) {
  const Csr a = with_long_rows();
  for (const char* method :
       {"threads=1", "threads=3 preconditioner=jacobi driver=stepped", "threads=2 preconditioner=jacobi reorder=rcm"}) {
    Solver solver(a.view(),
                  options_from(std::string("gpu_fraction=0 format=triangle rtol=1e-10 history=on ") + method));
    // Better guesses make the columns stop at different times. One is zero, one breaks down and one is repeated.
    std::vector<Vector> expected;
    std::vector<Vector> b;
    std::vector<Vector> x;
    std::vector<Column> columns;
    std::vector<Result> alone;
    for (int k = 0; k < 13; ++k) {
      Vector& answer = expected.emplace_back(k == 1 ? Vector(a.rows, 0.0) : random_vector(a.rows, k % 12));
      answer[a.rows - 1] = -(answer[a.rows - 2] = k == 2 ? 1e3 : 0.0);
      b.push_back(times(a, answer));
      for (double& entry : x.emplace_back(answer)) entry *= k == 2 ? 0.0 : 1.0 - std::pow(0.1, k % 6);
      columns.push_back({b.back().data(), x.back().data()});
      alone.push_back(solver.solve(b.back().data(), Vector(x.back()).data()));
    }
    const Result all = solver.solve(columns);
    EXPECT_EQ(all.status, Status::not_positive_definite);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      EXPECT_EQ(all.right_hand_sides[k].status, k == 2 ? Status::not_positive_definite : Status::converged);
      EXPECT_NEAR(all.right_hand_sides[k].iterations, alone[k].iterations, 1) << method << ", " << k;
      EXPECT_LT(k == 2 ? 0.0 : distance(x[k], expected[k]), 1e-7) << method << ", " << k;
    }
  }
}

TEST(ColumnsInStep, ShareTheirIterationsAndStopTogether) {
  const Csr a = random_mesh({300, 1, 8, 4, 40, 0.0}, 1).dominate(0.05).build();
  Solver solver(a.view(), options_from("gpu_fraction=0 format=triangle threads=2 preconditioner=block-jacobi"));
  const Vector b = random_vector(a.rows, 1);
  std::vector<Vector> x(9, Vector(a.rows, 0.0));
  std::vector<Column> columns;
  columns.reserve(x.size());
  for (Vector& own : x) columns.push_back({b.data(), own.data()});
  std::vector<double> seen;
  const Monitor three_steps{[&](const Progress& progress) {
                              seen.push_back(progress.relative_residual);
                              return progress.iterations < 3;
                            },
                            1};
  const Result all = solver.solve(columns, three_steps);
  ASSERT_EQ(seen.size(), 3U);
  EXPECT_EQ(all.right_hand_sides[7].iterations, 3);
  EXPECT_EQ(all.right_hand_sides[8].status, Status::stopped);
  EXPECT_NEAR(seen.back(), all.right_hand_sides[7].true_relative_residual, 1e-12);
  EXPECT_EQ(x[8], Vector(a.rows, 0.0));
  solver.solve(b.data(), x[8].data(), three_steps);
  EXPECT_LT(distance(x[7], x[8]), 1e-13);
}

TEST(Refusals, NameTheEntryThatBreaksSymmetry) {
  Csr a = tridiagonal(5, 2.0);
  a.value[1] = -1.5;
  const std::string message = refusal<InputError>(a, "");
  EXPECT_TRUE(mentions(message, "(1, 2) is -1.5") && mentions(message, "(2, 1) is -1")) << message;
  a.value[1] = -1.0000001;
  EXPECT_EQ(refusal<InputError>(a, ""), "accepted");
  EXPECT_TRUE(mentions(refusal<InputError>(a, "gpu_fraction=0 format=triangle"), "15 digits"));
}

TEST(Refusals, CoverMalformedArrays) {
  const auto damaged = [](const auto& damage) {
    Csr a = tridiagonal(5, 2.0);
    damage(a);
    return refusal<InputError>(a, "");
  };
  EXPECT_TRUE(mentions(damaged([](Csr& a) { a.columns = 6; }), "not square"));
  EXPECT_TRUE(mentions(damaged([](Csr& a) { a.column.back() = 5; }), "row 5 has columns out of range"));
  EXPECT_TRUE(mentions(damaged([](Csr& a) { std::swap(a.column[2], a.column[3]); }), "row 2 has columns"));
  EXPECT_TRUE(mentions(damaged([](Csr& a) { a.value[6] = HUGE_VAL; }), "row 3 has a value"));
  EXPECT_TRUE(mentions(damaged([](Csr& a) { a.row_start[2] = 1; }), "row 2 ends before"));
}

TEST(Refusals, CoverOptionsThatContradictEachOther) {
  for (const char* options :
       {"kernels=kokkos-kernels format=sliced", "driver=queued gpu_fraction=0.5",
        "driver=persistent gpu_fraction=0.5 exchange=whole", "driver=persistent gpu_fraction=1 preset=paper"}) {
    EXPECT_THROW(check_options(options_from(options)), InputError) << options;
  }
}

}  // namespace
}  // namespace yoke::test
