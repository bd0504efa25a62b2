#include <gtest/gtest.h>

#include "planning/cost_model.hpp"

namespace yoke::test {
namespace {

/// The rates are those that the kernels reach, and in a split the GPU's is 900 GB/s. Handing over is free.
NodeRates node_with(const double cpu_bytes_per_second, const double link_bytes_per_second) {
  return {cpu_bytes_per_second / 0.75, 900e9 / 0.7, link_bytes_per_second / 0.92, 0.0, 0.0, 0.0, 0.0, 1};
}

/// 90 GB in either format, with vectors too small to count.
SplitProblem matrix_with_room(const double gpu_room) {
  SplitProblem problem;
  problem.rows = 1.0;
  problem.cpu_matrix_bytes = problem.gpu_matrix_bytes = 90e9;
  problem.gpu_vector_bytes = 1.0;
  problem.gpu_room = gpu_room;
  problem.may_stream = true;
  return problem;
}

TEST(CostModel, SharesInProportionToSpeed) {
  const SplitChoice choice = choose_split(matrix_with_room(100e9), node_with(300e9, 50e9));
  EXPECT_NEAR(choice.gpu_share, 0.75, 0.006);
  EXPECT_NEAR(choice.prediction.total(), 0.075, 0.001);
}

TEST(CostModel, LeavesOutACpuThatAddsTooLittle) {
  EXPECT_EQ(choose_split(matrix_with_room(100e9), node_with(30e9, 50e9)).gpu_share, 1.0);
}

TEST(CostModel, LeavesOutAGpuWhoseLatencyExceedsTheWork) {
  SplitProblem tiny = matrix_with_room(100e9);
  tiny.cpu_matrix_bytes = tiny.gpu_matrix_bytes = 4000.0;
  EXPECT_EQ(choose_split(tiny, node_with(10e9, 50e9)).gpu_share, 0.0);
}

TEST(CostModel, StreamsOnlyOverALinkThatIsWorthIt) {
  const SplitChoice slow = choose_split(matrix_with_room(45e9), node_with(90e9, 1e9));
  EXPECT_FALSE(slow.streams);
  EXPECT_NEAR(slow.gpu_share, 0.5, 1e-9);
  // Streaming s GB takes 0.05 + s / 20 seconds, and the CPU (45 - s) / 90. These meet at s = 7.4, where the two read
  // 108 GB/s from host memory, which is within what it gives.
  const SplitChoice fast = choose_split(matrix_with_room(45e9), node_with(90e9, 20e9));
  EXPECT_TRUE(fast.streams);
  EXPECT_NEAR(fast.gpu_share, (45.0 + 7.4) / 90.0, 0.004);
}

TEST(CostModel, KeepsToOneSideWhereNoSplitCanRun) {
  const auto choose = [](SplitProblem problem, const NodeRates& rates) {
    const double share = choose_split(problem, rates).gpu_share;
    EXPECT_TRUE(share > 0.0 && share < 1.0) << share;
    problem.may_split = false;
    return choose_split(problem, rates);
  };
  EXPECT_EQ(choose(matrix_with_room(100e9), node_with(300e9, 50e9)).gpu_share, 1.0);
  // The CPU alone takes 1 s. Streaming 45 GB takes 2.25 s over the first link, and 0.45 s over the second.
  SplitProblem half_fits = matrix_with_room(45e9);
  EXPECT_EQ(choose(half_fits, node_with(90e9, 20e9)).gpu_share, 0.0);
  const SplitChoice streamed = choose(half_fits, node_with(90e9, 100e9));
  EXPECT_EQ(streamed.gpu_share, 1.0);
  EXPECT_TRUE(streamed.streams);
  half_fits.gpu_vector_bytes = 50e9;
  EXPECT_EQ(choose(half_fits, node_with(90e9, 100e9)).gpu_share, 0.0);
}

TEST(CostModel, GivesTheCacheToTheVectorsAndThenToTheMatrix) {
  const auto seconds = [](const SideLoad& side) { return predict({side, {}}, node_with(1e9, 1e9)).total(); };
  // The thread's 3.5 MB hold 1.6 MB of vectors, which move 4 MB, and 1.9 MB of the matrix. Those take 1 / 2.5 as long.
  EXPECT_NEAR(seconds({1e6, 50e3}), 2e-3, 1e-9);
  EXPECT_NEAR(seconds({11.9e6, 50e3}), 10e-3 + 5.9e-3 / 2.5, 1e-9);
}

TEST(CostModel, RecoversTheCpusRateFromASampleThatTheCacheHelped) {
  const NodeRates rates = node_with(7e9, 1e9);
  const SideLoad sample{5e6, 20e3};
  EXPECT_NEAR(cpu_rate_from(sample, 1, predict({sample, {}}, rates).total()), rates.cpu_bytes_per_second, 1.0);
}

// On this node, an H100 with 16 cores, every split of the audikw_1 stand-in was at least 7% slower than the GPU alone.
TEST(CostModel, KeepsOnTheGpuWhatASplitWasMeasuredToSlow) {
  const NodeRates h100{94.6e9, 3181e9, 55.2e9, 3.9e-6, 9.4e-6, 6.6e-6, 3.35e-6, 16};
  const SplitChoice choice = choose_split({940e3, 346e6, 686e6, 30e6, 80e9, 10e3}, h100);
  EXPECT_EQ(choice.gpu_share, 1.0);
  EXPECT_NEAR(choice.prediction.total(), 262e-6, 0.15 * 262e-6);
}

TEST(CostModel, ChargesAnExchangeThatNothingHides) {
  IterationLoad load{{1e9, 1.0}, {1e9, 1.0}, 0.0, 1e6, false, false};
  EXPECT_DOUBLE_EQ(predict(load, node_with(100e9, 8e9)).memory, 0.92e-3);  // A copy has the whole link.
  load.halo_is_hidden = true;
  EXPECT_EQ(predict(load, node_with(100e9, 8e9)).memory, 0.0);
}

TEST(CostModel, GivesTheGpuTheCoarseLevelsThatFitAndRepayTheirLaunches) {
  NodeRates rates = node_with(10e9, 50e9);
  rates.launch_seconds = rates.small_copy_seconds = 5e-6;
  // The last takes the CPU 0.1 us. The GPU launches a kernel for it in 5 us, or hands it back in 10.
  const std::vector<LevelLoad> levels{{1e6, 400e6, 100e6, 4}, {1e5, 40e6, 10e6, 4}, {10.0, 400.0, 0.0, 1}};
  const auto chosen = [&](const double room) {
    const Range range = choose_gpu_levels(levels, room, rates);
    return std::pair(range.begin, range.end);
  };
  EXPECT_EQ(chosen(1e9), std::pair(0, 3));
  EXPECT_EQ(chosen(550e6), std::pair(0, 1));
  EXPECT_EQ(chosen(100e6), std::pair(1, 3));
  EXPECT_EQ(chosen(1e6), std::pair(0, 0));
}

TEST(CostModel, StreamsMultigridOnlyWhileLittleCrossesTheLink) {
  // 10^8 rows of a 7-point stencil keep 8 GB of vectors, 6.3 GB of A and 12 GB of hierarchy.
  const auto pays = [](const double room, const double link_bytes_per_second) {
    return streamed_multigrid_pays(1e8, 7e8, room, node_with(100e9, link_bytes_per_second));
  };
  EXPECT_TRUE(pays(20e9, 50e9));
  EXPECT_FALSE(pays(20e9, 5e9));
  EXPECT_FALSE(pays(9e9, 50e9));
  EXPECT_FALSE(pays(7e9, 1e12));
}

TEST(CostModel, ChargesTheNetworkForReductionsAndForTheHaloThatNothingHides) {
  // Each of 8 nodes has 1e6 rows, which move 1 GB, and no room on the GPU. That takes 1 s, less what is cached.
  const SplitProblem whole{8e6, 7.36e9, 7.36e9, 1e6, 0.0, 5e6};
  const auto on_nodes = [&](const int nodes, const Network& network) {
    return choose_split_on_nodes(whole, nodes, node_with(1e9, 1e9), network).prediction;
  };
  EXPECT_EQ(on_nodes(1, {1e9, 1e-3}).network, 0.0);
  EXPECT_NEAR(on_nodes(8, {1e9, 1e-3}).cpu, 1.0, 0.01);
  // Two reductions of three steps.
  EXPECT_DOUBLE_EQ(on_nodes(8, {1e9, 1e-3}).network, 6e-3);
  // A band of 2.5e6 spans three nodes on each side: six messages, and 40 MB. Half the CPU's time hides them.
  EXPECT_NEAR(on_nodes(8, {10e6, 0.1}).network, 0.6 + (0.6 + 4.0 - 0.5), 0.01);
}

TEST(CostModel, GrowsAMeshsHaloAsItsSurface) {
  const SplitProblem cube = refined_mesh({1e6, 1.0, 1.0, 1.0, 0.0, 2 * 1e4}, 8.0);
  EXPECT_EQ(cube.rows, 8e6);
  EXPECT_NEAR(cube.halo_entries, 2 * 4e4, 1e-6);
  EXPECT_NEAR(refined_mesh({1e6, 1.0, 1.0, 1.0, 0.0, 2 * 1e3}, 4.0).halo_entries, 2 * 2e3, 1e-6);
}

}  // namespace
}  // namespace yoke::test
