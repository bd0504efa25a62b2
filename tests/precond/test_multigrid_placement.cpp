#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "io/generate.hpp"
#include "support/solving.hpp"

namespace yoke::test {
namespace {

TEST(MultigridInASplit, TakesTheIterationsOfOneSideInEveryMode) {
  for (const char* name : {"gen:darcy,scale=0.002", "gen:beam_tet,scale=0.003"}) {
    const Csr a = generate(name);
    const Vector b = random_vector(a.rows, 1);
    const auto alone = static_cast<double>(solved(a, b, "preconditioner=amg gpu_fraction=0 rtol=1e-5").iterations);
    for (const std::string& method : every_method) {
      if (!mentions(method, "0.4") || mentions(method, "kokkos-kernels")) continue;
      const Solved run = solved(a, b, "preconditioner=amg rtol=1e-5 " + method);
      EXPECT_LT(residual_of(a, b, run.x), 1.1e-5) << name << " " << method;
      EXPECT_NEAR(run.iterations, alone, 0.1 * alone) << name << " " << method;
    }
  }
}

TEST(MultigridInASplit, ReportsEachLevelOnEachSide) {
  const Csr a = generate("gen:poisson3d,n=24");
  for (const std::string fraction : {"0", "0.5", "1"}) {
    SCOPED_TRACE(fraction);
    const Solved run = solved(a, random_vector(a.rows, 1), "preconditioner=amg gpu_fraction=" + fraction);
    const HierarchyReport& amg = run.amg.value();
    ASSERT_EQ(amg.by_level.size(), 3U);
    EXPECT_EQ(amg.by_level[0].gpu.rows, run.gpu.rows);
    EXPECT_EQ(amg.by_level[0].cpu.rows, run.cpu.rows);
    EXPECT_EQ(amg.by_level[0].gpu.seconds_per_cycle > 0.0, fraction == "0.5");
    Offset rows_above = Offset{4} * a.rows;
    for (const auto& [gpu, cpu] : amg.by_level) {
      EXPECT_LE(4 * (gpu.rows + cpu.rows), rows_above);
      rows_above = gpu.rows + cpu.rows;
      EXPECT_GE(gpu.bytes, 16 * gpu.rows);
      EXPECT_GE(cpu.bytes, 16 * cpu.rows);
      EXPECT_EQ(cpu.seconds_per_cycle > 0.0, cpu.rows > 0);
    }
  }
}

TEST(MultigridInASplit, FitsWhereTheGpuAloneDoesNot) {
  const Csr a = generate("gen:poisson3d,n=30");
  const std::string capped = "preconditioner=amg gpu_memory=1500kB gpu_fraction=";
  EXPECT_TRUE(mentions(refusal<UnsupportedError>(a, capped + "1"), "bytes of GPU memory"));
  const std::string message = refusal<UnsupportedError>(a, capped + "0.9");
  const std::string advice = "that fits is ";
  const std::size_t at = message.find(advice) + advice.size();
  const Solved run = solved(a, random_vector(a.rows, 1), capped + message.substr(at, message.find('\n', at) - at));
  EXPECT_EQ(run.status, Status::converged);
  // Nine vectors, and at least the values of A.
  EXPECT_GE(run.gpu.bytes, 9 * 8 * run.gpu.rows + 8 * run.gpu.nonzeros);
  EXPECT_LE(run.gpu.bytes, 1'500'000);
  EXPECT_GT(run.gpu.rows, a.rows / 5);
}

TEST(MultigridInASplit, RunsCoarseLevelsOnTheGpuAsFarAsItHasRoom) {
  const Csr a = generate("gen:poisson2d,n=300");
  const Vector b = random_vector(a.rows, 1);
  const std::string split = "preconditioner=amg gpu_fraction=0.5 threads=1";
  const Solved roomy = solved(a, b, split);
  const LevelReports& levels = roomy.amg.value().by_level;
  ASSERT_GT(levels[1].gpu.rows, 0);
  EXPECT_EQ(levels[1].cpu.rows, 0);
  EXPECT_GT(levels[1].gpu.seconds_per_cycle, 0.0);
  EXPECT_LT(residual_of(a, b, roomy.x), 1.1e-8);

  const std::int64_t cap = roomy.gpu.bytes - levels[1].gpu.bytes;
  const Solved tight = solved(a, b, fmt::format("{} gpu_memory={}B", split, cap));
  EXPECT_LE(tight.gpu.bytes, cap);
  EXPECT_EQ(tight.amg.value().by_level[1].cpu.rows, levels[1].gpu.rows);
  EXPECT_NEAR(tight.iterations, roomy.iterations, 1);
  EXPECT_LT(residual_of(a, b, tight.x), 1.1e-8);
}

TEST(MultigridInASplit, RenumbersAScatteredMatrixThatOneSideLeavesAlone) {
  const Csr a = generate("gen:like-thermal2,scale=0.1");
  const auto order_at = [&](const std::string& fraction) {
    return solved(a, Vector(a.rows, 0.0), "preconditioner=amg gpu_fraction=" + fraction).options.reorder;
  };
  EXPECT_EQ(order_at("0"), Reorder::none);
  EXPECT_EQ(order_at("0.5"), Reorder::rcm);
}

// Single unknowns, and blocks with flat elements.
TEST(MultigridMemory, StreamsWhatExceedsTheCapInTheSameIterations) {
  for (const char* name : {"gen:poisson3d,n=30", "gen:beam_tet,scale=0.01"}) {
    const Csr a = generate(name);
    const Vector b = random_vector(a.rows, 1);
    const std::string on_gpu = "preconditioner=amg gpu_fraction=1 streaming=on rtol=1e-4";
    const Solved whole = solved(a, b, on_gpu);
    EXPECT_EQ(whole.gpu.streamed_bytes, 0);
    std::int64_t streamed = -1;
    for (const double share : {0.9, 0.6, 0.45}) {
      SCOPED_TRACE(fmt::format("{} at {}", name, share));
      const std::int64_t cap = std::llround(share * static_cast<double>(whole.gpu.bytes));
      const Solved run = solved(a, b, fmt::format("{} gpu_memory={}B", on_gpu, cap));
      EXPECT_LT(residual_of(a, b, run.x), 1.1e-4);
      EXPECT_NEAR(run.iterations, whole.iterations, 1);
      EXPECT_LE(run.gpu.bytes, cap);
      EXPECT_GT(run.gpu.streamed_bytes, std::exchange(streamed, run.gpu.streamed_bytes));
    }
    EXPECT_GT(streamed, whole.gpu.bytes / 5);
  }
}

TEST(MultigridMemory, RepeatsAStreamedSolveFromItsRecordAndTakesNewValues) {
  Csr a = generate("gen:poisson3d,n=30");
  const Vector b = random_vector(a.rows, 1);
  constexpr std::int64_t cap = 3'500'000;
  const Solved first = solved(a, b, fmt::format("preconditioner=amg gpu_fraction=1 streaming=on gpu_memory={}B", cap));
  ASSERT_GT(first.gpu.streamed_bytes, 0);
  Solver solver(a.view(), first.options);
  Vector x(a.rows, 0.0);
  solver.solve(b.data(), x.data());
  EXPECT_EQ(x, first.x);

  for (double& value : a.value) value *= value > 0.0 ? 3.1 : 3.0;
  solver.update_values(a.view());
  x.assign(a.rows, 0.0);
  const Result after = solver.solve(b.data(), x.data());
  EXPECT_LT(residual_of(a, b, x), 1.1e-8);
  EXPECT_LE(after.iterations, first.iterations);
  EXPECT_LE(after.gpu.bytes, cap);
}

TEST(MultigridMemory, StaysUnderAnyCapOrSaysWhatWouldDo) {
  const Csr a = generate("gen:poisson3d,n=50");
  const Vector b = random_vector(a.rows, 1);
  const auto capped = [](const std::int64_t bytes) {
    return fmt::format("preconditioner=amg gpu_fraction=1 gpu_memory={}B", bytes);
  };
  const std::int64_t csr_and_five_vectors = 12 * a.entries() + 44 * Offset{a.rows};
  std::string message;
  for (const double share : {0.5, 1.0, 1.5, 1.9}) {
    message = refusal<UnsupportedError>(a, capped(std::llround(share * static_cast<double>(csr_and_five_vectors))));
    EXPECT_TRUE(mentions(message, "bytes of GPU memory")) << share;
  }
  const std::string advice = "make room for about ";
  for (const std::int64_t cap :
       {csr_and_five_vectors * 5 / 2, std::int64_t{std::stoll(message.substr(message.find(advice) + advice.size()))}}) {
    Solver solver(a.view(), options_from(capped(cap)));
    Vector x(a.rows, 0.0);
    EXPECT_LE(solver.solve(b.data(), x.data()).gpu.bytes, cap);
    EXPECT_LT(residual_of(a, b, x), 1.1e-8);
  }
}

TEST(MultigridsTraffic, CountsEveryPassOverEveryLevel) {
  const Csr a = generate("gen:darcy,scale=0.01");
  const Vector b(a.rows, 1.0);
  const std::int64_t plain = solved(a, b, "gpu_fraction=0 fixed_iterations=1").cpu.bytes_per_iteration;
  const std::int64_t matrix = plain - std::int64_t{80} * a.rows;
  const Solved alone = solved(a, b, "gpu_fraction=0 preconditioner=amg");
  // Two steps before the coarse levels, of which the first needs no product; the residual; and two steps after.
  EXPECT_EQ(alone.amg.value_or(HierarchyReport()).products_per_cycle, 4);
  EXPECT_GT(alone.cpu.bytes_per_iteration, plain + 4 * (matrix + std::int64_t{32} * a.rows));
  const Solved split = solved(a, b, "gpu_fraction=0.5 preconditioner=amg");
  const auto both = static_cast<double>(split.gpu.bytes_per_iteration + split.cpu.bytes_per_iteration);
  EXPECT_NEAR(both / static_cast<double>(alone.cpu.bytes_per_iteration), 1.05, 0.1);
}

}  // namespace
}  // namespace yoke::test
