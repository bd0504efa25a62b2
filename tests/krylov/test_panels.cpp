// Columns that share their passes over A, against the solutions that their loads were made from.

#include <gtest/gtest.h>

#include "backend/runtime.hpp"
#include "io/generate.hpp"
#include "support/solving.hpp"

namespace yoke::test {
namespace {

/// A real GPU shares the passes only over a matrix that its caches cannot hold.
const Csr& shell() {
  static const Csr a = [] {
    Csr made = generate(gpu().emulated ? "gen:like-hood,scale=0.005" : "gen:like-hood,scale=0.8");
    for (Index i = 0; i < made.rows; ++i) {
      for (Offset k = made.row_start[i]; k < made.row_start[i + 1]; ++k)
        made.value[k] *= made.column[k] == i ? 1.05 : 1.0;
    }
    return made;
  }();
  return a;
}

struct Loads {
  std::vector<Vector> expected;
  std::vector<Vector> b;
  std::vector<Vector> x;

  /// The first guesses are ever nearer, so the columns stop one after another.
  explicit Loads(const int count) {
    for (int k = 0; k < count; ++k) {
      expected.push_back(random_vector(shell().rows, k));
      b.push_back(times(shell(), expected.back()));
      x.push_back(expected.back());
      for (double& entry : x.back()) entry *= 1.0 - std::pow(0.1, k);
    }
  }

  Result solve(const std::string& options, const Monitor& monitor = {}) {
    std::vector<Column> columns;
    for (std::size_t k = 0; k < b.size(); ++k) columns.push_back({b[k].data(), x[k].data()});
    return Solver(shell().view(), options_from("rtol=1e-12 " + options)).solve(columns, monitor);
  }
};

class Panels : public testing::TestWithParam<std::string> {};

TEST_P(Panels, TakeTheIterationsOfSingleSolves) {
  for (const char* preconditioner : {"none", "jacobi", "block-jacobi"}) {
    const std::string options = GetParam() + " preconditioner=" + preconditioner;
    Loads loads(7);
    const std::vector<Vector> guesses = loads.x;
    const Result together = loads.solve(options);
    for (std::size_t k = 0; k < guesses.size(); k += 3) {
      const Solved alone = solved(shell(), loads.b[k], "rtol=1e-12 " + options, guesses[k]);
      EXPECT_NEAR(together.right_hand_sides[k].iterations, alone.iterations, 1 + alone.iterations / 20) << options << k;
      EXPECT_TRUE(k > 0 || loads.x[k] != alone.x) << "a panel's sums round differently";
    }
    for (std::size_t k = 0; k < guesses.size(); ++k) EXPECT_LT(distance(loads.x[k], loads.expected[k]), 1e-7) << k;
  }
}

TEST_P(Panels, GiveTheSameBitsHoweverTheCallerPauses) {
  Loads plain(6);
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

TEST(Panel, IsLeftOutWhereItWouldExceedTheCap) {
  Loads loads(4);
  const Solved alone = solved(shell(), loads.b[0], "rtol=1e-12 gpu_fraction=1", loads.x[0]);
  loads.solve("gpu_fraction=1 gpu_memory=" + std::to_string(alone.gpu.bytes + 100 * shell().rows));
  EXPECT_EQ(loads.x[0], alone.x);
}

}  // namespace
}  // namespace yoke::test
