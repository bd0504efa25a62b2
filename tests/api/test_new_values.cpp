#include <gtest/gtest.h>

#include "core/errors.hpp"
#include "support/solving.hpp"

namespace yoke::test {
namespace {

/// Rows long enough, in a band narrow enough, for the solver to choose the triangle format by itself.
Csr blocky_matrix() { return random_mesh({120, 3, 4, 4, 8}, 5).dominate(1.0).build(); }

/// 1e6 D A D for a diagonal D, which keeps the pattern, the exact symmetry and the definiteness.
Csr with_other_values(Csr a) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
      a.value[k] *= 1e6 * (1 + i % 2) * (1 + a.column[k] % 2);
  }
  return a;
}

Csr off_by_a_rounding(Csr a) {
  a.value[1] *= 1.0 + 1e-11;
  return a;
}

Result expect_solves(Solver& solver, const Csr& a) {
  const Vector expected = random_vector(a.rows, 6);
  Vector x(a.rows, 0.0);
  Result result = solver.solve(times(a, expected).data(), x.data());
  EXPECT_EQ(result.status, Status::converged);
  EXPECT_LT(distance(x, expected), 1e-8);
  return result;
}

TEST(NewValues, GiveWhatANewSolverWould) {
  const Csr first = blocky_matrix();
  const Csr second = with_other_values(first);
  for (const std::string& method : every_method) {
    SCOPED_TRACE(method);
    const Options options = options_from(method + " rtol=1e-12 preconditioner=block-jacobi history=on");
    Solver updated(first.view(), options);
    updated.update_values(second.view());
    Solver fresh(second.view(), options);
    EXPECT_EQ(expect_solves(updated, second).residual_history, expect_solves(fresh, second).residual_history);
  }
}

TEST(NewValues, LeaveAChosenTriangleFormatWhileTheyAreLessSymmetric) {
  const Csr exact = blocky_matrix();
  const Csr inexact = off_by_a_rounding(with_other_values(exact));
  Solver solver(exact.view(), options_from("gpu_fraction=0 rtol=1e-12 threads=2"));
  ASSERT_EQ(expect_solves(solver, exact).cpu.format, Format::triangle);
  solver.update_values(inexact.view());
  EXPECT_EQ(expect_solves(solver, inexact).cpu.format, Format::sliced);
  solver.update_values(exact.view());
  EXPECT_EQ(expect_solves(solver, exact).cpu.format, Format::triangle);
}

TEST(NewValues, AreStoredOnceWhileTheyRepeatAStencil) {
  const Csr uniform = tridiagonal(20'000, 2.5);
  const Csr varied = with_other_values(uniform);
  const Options options = options_from("gpu_fraction=0 rtol=1e-12 threads=2");
  Solver solver(uniform.view(), options);
  const std::int64_t least_bytes = expect_solves(solver, uniform).cpu.bytes_per_iteration;
  solver.update_values(varied.view());
  EXPECT_GE(expect_solves(solver, varied).cpu.bytes_per_iteration, least_bytes + 8 * varied.entries());
  solver.update_values(uniform.view());
  EXPECT_EQ(expect_solves(solver, uniform).cpu.bytes_per_iteration, least_bytes);
}

TEST(NewValues, TakeAByteOnTheGpuWhileTheyAreFew) {
  const Csr uniform = tridiagonal(20'000, 2.5);
  const Csr few = with_other_values(uniform);
  const Csr many = [] {
    SymmetricBuilder builder(20'000);
    for (Index i = 1; i < 20'000; ++i) builder.set(i, i - 1, i < 19'000 ? -1.0 : -1.0 - 1e-4 * i);
    return builder.dominate(0.5).build();
  }();
  for (const std::string method : {"driver=auto", "driver=queued", "streaming=on gpu_memory=1.2MB"}) {
    SCOPED_TRACE(method);
    Solver solver(uniform.view(), options_from(method + " gpu_fraction=1 rtol=1e-12"));
    const std::int64_t least_bytes = expect_solves(solver, uniform).gpu.bytes_per_iteration;
    solver.update_values(few.view());
    EXPECT_EQ(expect_solves(solver, few).gpu.bytes_per_iteration, least_bytes);
    solver.update_values(many.view());
    EXPECT_GE(expect_solves(solver, many).gpu.bytes_per_iteration, least_bytes + 7 * many.entries());
    solver.update_values(uniform.view());
    expect_solves(solver, uniform);
  }
}

TEST(NewValues, ThatAreRefusedLeaveTheOldOnes) {
  const Csr a = blocky_matrix();
  Solver solver(a.view(), options_from("gpu_fraction=0.4 format=triangle rtol=1e-12"));
  Csr refused = off_by_a_rounding(with_other_values(a));
  EXPECT_THROW(solver.update_values(refused.view()), InputError);
  refused.value[1] *= 2.0;
  EXPECT_THROW(solver.update_values(refused.view()), InputError);
  expect_solves(solver, a);
}

}  // namespace
}  // namespace yoke::test
