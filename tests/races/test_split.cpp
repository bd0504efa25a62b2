// Takes the emulated GPU through every way of sharing a solve with the CPU. Its queues are threads, so under
// ThreadSanitizer a missing wait between the sides is reported even where the timing leaves the answer right.

#include <gtest/gtest.h>
#include <yoke/yoke.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace {

constexpr int side = 24;
constexpr int rows = side * side;

/// The 5-point Laplacian on a square, with `shift` added to its diagonal.
struct Grid {
  explicit Grid(const double shift) {
    for (int row = 0; row < rows; ++row) {
      if (row >= side) add(row - side, -1.0);
      if (row % side > 0) add(row - 1, -1.0);
      add(row, 4.0 + shift);
      if (row % side < side - 1) add(row + 1, -1.0);
      if (row < rows - side) add(row + side, -1.0);
      row_start.push_back(static_cast<int>(column.size()));
    }
  }

  void add(const int j, const double entry) {
    column.push_back(j);
    value.push_back(entry);
  }

  std::int64_t entries() const { return row_start.back(); }

  std::vector<int> row_start{0};
  std::vector<int> column;
  std::vector<double> value;
};

void expect_to_recover_x(yoke_solver* solver, const Grid& a) {
  const auto known = [](const int row) { return row % 7 - 3.0; };
  std::vector<double> b(rows, 0.0);
  for (int row = 0; row < rows; ++row) {
    for (int k = a.row_start[row]; k < a.row_start[row + 1]; ++k) b[row] += a.value[k] * known(a.column[k]);
  }
  std::vector<double> x(rows, 1.0);
  ASSERT_EQ(yoke_solve(solver, rows, b.data(), x.data(), nullptr), YOKE_OK) << yoke_message();
  for (int row = 0; row < rows; ++row) ASSERT_NEAR(x[row], known(row), 1e-7) << "row " << row;
}

/// Solves, and again with new values and a callback that reads the residual while the GPU may still be at work.
void solve_twice(const std::string& options) {
  SCOPED_TRACE(options);
  const Grid first(0.5);
  const Grid second(1.5);
  const yoke_matrix matrix{rows, first.entries(), first.row_start.data(), first.column.data(), first.value.data(), 4,
                           4};
  yoke_solver* solver = nullptr;
  ASSERT_EQ(yoke_create(&solver, &matrix, ("rtol=1e-10 history=on " + options).c_str()), YOKE_OK) << yoke_message();
  const std::unique_ptr<yoke_solver, void (*)(yoke_solver*)> owner(solver, yoke_destroy);
  expect_to_recover_x(solver, first);

  const yoke_callback go_on = [](std::int64_t, double, void*) { return 0; };
  ASSERT_EQ(yoke_set_callback(solver, go_on, nullptr, 3), YOKE_OK);
  ASSERT_EQ(yoke_update_values(solver, second.entries(), second.value.data()), YOKE_OK) << yoke_message();
  expect_to_recover_x(solver, second);
}

class Split : public testing::Test {
 protected:
  static void SetUpTestSuite() { ASSERT_EQ(yoke_initialize(), YOKE_OK); }
  static void TearDownTestSuite() { yoke_finalize(); }
};

TEST_F(Split, InEveryMemoryModeAndExchange) {
  for (const char* memory : {"explicit", "managed", "managed prefetch=on", "mapped", "system"}) {
    for (const char* method : {"preset=paper", "preset=paper exchange=halo", "preset=tuned", "exchange=whole"}) {
      solve_twice(std::string("gpu_fraction=0.6 driver=stepped memory=") + memory + " " + method);
    }
  }
}

TEST_F(Split, UnderThePersistentDriver) {
  for (const char* memory : {"explicit", "managed", "mapped", "system"}) {
    solve_twice(std::string("gpu_fraction=0.6 driver=persistent memory=") + memory);
  }
}

TEST_F(Split, WithEveryPreconditionerAndKernel) {
  for (const char* choice : {"preconditioner=jacobi", "preconditioner=block-jacobi", "format=triangle", "reorder=rcm",
                             "preset=paper kernels=kokkos-kernels"}) {
    solve_twice(std::string("gpu_fraction=0.4 ") + choice);
  }
}

TEST_F(Split, WithEveryRowOnTheGpu) {
  for (const char* driver : {"stepped", "queued", "persistent"}) {
    solve_twice(std::string("gpu_fraction=1 driver=") + driver);
  }
}

}  // namespace
