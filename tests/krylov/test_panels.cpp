// Columns that share their passes over A, against the solutions that their loads were made from.

#include <gtest/gtest.h>

#include <map>

#include "backend/runtime.hpp"
#include "io/generate.hpp"
#include "support/solving.hpp"

namespace yoke::test {
namespace {

/// A real GPU shares the passes only over a matrix that its caches cannot hold.
Csr shell_for(const std::string& options) {
  const bool is_large = mentions(options, "gpu_fraction=1") && !gpu().emulated;
  Csr a = generate(is_large ? "gen:like-hood,scale=0.8" : "gen:like-hood,scale=0.005");
  // Its pattern, with values that need only some tens of iterations.
  for (Index i = 0; i < a.rows; ++i) {
    for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
      a.value[k] = a.column[k] == i ? 1.1 * a.view().row_length(i) : -1.0 + 1e-4 * ((i + a.column[k]) % 1000);
  }
  return a;
}

struct Loads {
  const Csr& a;
  std::vector<Vector> expected;
  std::vector<Vector> b;
  std::vector<Vector> x;

  /// The first guesses are ever nearer, so the columns stop one after another.
  Loads(const Csr& matrix, const int count) : a(matrix) {
    for (int k = 0; k < count; ++k) {
      expected.push_back(random_vector(a.rows, k));
      b.push_back(times(a, expected.back()));
      x.push_back(expected.back());
      for (double& entry : x.back()) entry *= 1.0 - std::pow(0.1, k);
    }
  }

  Result solve(const std::string& options, const Monitor& monitor = {}) {
    std::vector<Column> columns;
    for (std::size_t k = 0; k < b.size(); ++k) columns.push_back({b[k].data(), x[k].data()});
    return Solver(a.view(), options_from("rtol=1e-12 " + options)).solve(columns, monitor);
  }
};

class Panels : public testing::TestWithParam<std::string> {};

TEST_P(Panels, TakeTheIterationsOfSingleSolves) {
  const Csr a = shell_for(GetParam());
  for (const char* preconditioner : {"none", "jacobi", "block-jacobi"}) {
    const std::string options = GetParam() + " preconditioner=" + preconditioner;
    Loads loads(a, 7);
    const std::vector<Vector> guesses = loads.x;
    const Result together = loads.solve(options);
    for (std::size_t k = 0; k < guesses.size(); k += 3) {
      const Solved alone = solved(a, loads.b[k], "rtol=1e-12 " + options, guesses[k]);
      EXPECT_LE(std::abs(together.right_hand_sides[k].iterations - alone.iterations), 1 + alone.iterations / 20)
          << options << k;
      EXPECT_TRUE(k > 0 || loads.x[k] != alone.x) << "a panel's sums round differently";
    }
    for (std::size_t k = 0; k < guesses.size(); ++k) EXPECT_LT(distance(loads.x[k], loads.expected[k]), 1e-7) << k;
  }
}

TEST_P(Panels, GiveTheSameBitsHoweverTheCallerPauses) {
  const Csr a = shell_for(GetParam());
  Loads plain(a, 6);
  Loads paused = plain;
  plain.solve(GetParam());
  std::vector<std::int64_t> calls;
  Monitor monitor;
  monitor.every = 5;
  monitor.keep_going = [&](const Progress& progress) {
    calls.push_back(progress.iterations);
    return true;
  };
  paused.solve(GetParam(), monitor);
  EXPECT_EQ(plain.x, paused.x);
  ASSERT_GE(calls.size(), 2U);
  EXPECT_EQ(calls[1], 10);
}

INSTANTIATE_TEST_SUITE_P(OnEitherSide, Panels, testing::Values("gpu_fraction=0 format=triangle", "gpu_fraction=1"));

class PanelsWithMultigrid : public Panels {};

// Between them these have stencils, ragged slices, blocks, flat elements and a triangle.
TEST_P(PanelsWithMultigrid, TakeTheIterationsOfSingleSolves) {
  SymmetricBuilder band(4000);
  for (Index i = 0; i < 4000; ++i) {
    band.set(i, i, 12.001);
    for (Index j = std::max(i - 6, 0); j < i; ++j) band.set(i, j, -1.0);
  }
  std::map<std::string, Csr> matrices{{"a band", band.build()}};
  for (const char* spec : {"gen:heat_tet,scale=0.005", "gen:beam_tet,scale=0.005"}) matrices[spec] = generate(spec);
  if (mentions(GetParam(), "gpu_fraction=1")) matrices["short rows"] = generate("gen:poisson2d,n=70");
  for (const auto& [spec, a] : matrices) {
    const std::string options = GetParam() + " preconditioner=amg rtol=1e-11";
    Loads loads(a, 8);
    const std::vector<Vector> guesses = loads.x;
    const Result together = loads.solve(options);
    EXPECT_EQ(together.status, Status::converged) << spec;
    for (std::size_t k = 0; k < guesses.size(); ++k) {
      EXPECT_LT(residual_of(a, loads.b[k], loads.x[k]), 1.1e-11) << spec << k;
      if (k % 7 != 0) continue;
      const Solved alone = solved(a, loads.b[k], options, guesses[k]);
      EXPECT_LE(std::abs(together.right_hand_sides[k].iterations - alone.iterations), 1 + alone.iterations / 20)
          << spec << k;
      EXPECT_TRUE(k > 0 || loads.x[k] != alone.x) << spec << ": a panel's sums round differently";
    }
  }
}

TEST_P(PanelsWithMultigrid, KeepAColumnApartFromItsNeighbours) {
  const Csr a = generate("gen:beam_hex,scale=0.003");
  const std::string options = GetParam() + " preconditioner=amg fixed_iterations=5";
  Loads plain(a, 6);
  Loads mixed = plain;
  mixed.b[1].assign(a.rows, 0.0);
  mixed.b[2][0] = 1e300;
  plain.solve(options);
  mixed.solve(options);
  for (const int k : {0, 3, 4, 5}) EXPECT_EQ(plain.x[k], mixed.x[k]) << k;
}

INSTANTIATE_TEST_SUITE_P(OnEitherSide, PanelsWithMultigrid,
                         testing::Values("gpu_fraction=0", "gpu_fraction=0 format=sliced threads=3", "gpu_fraction=1"));

TEST(Panel, OfMultigridIsLeftOutWhereItWouldExceedTheCap) {
  const Csr a = generate("gen:poisson2d,n=100");
  Loads loads(a, 8);
  const std::string options = "gpu_fraction=1 preconditioner=amg rtol=1e-12 ";
  const Solved alone = solved(a, loads.b[0], options, loads.x[0]);
  loads.solve(options + "gpu_memory=" + std::to_string(alone.gpu.bytes + 300 * a.rows));
  EXPECT_EQ(loads.x[0], alone.x);
}

TEST(Panel, IsLeftOutWhereItWouldExceedTheCap) {
  const Csr a = shell_for("gpu_fraction=1");
  Loads loads(a, 4);
  const Solved alone = solved(a, loads.b[0], "rtol=1e-12 gpu_fraction=1", loads.x[0]);
  loads.solve("gpu_fraction=1 gpu_memory=" + std::to_string(alone.gpu.bytes + 100 * a.rows));
  EXPECT_EQ(loads.x[0], alone.x);
}

}  // namespace
}  // namespace yoke::test
