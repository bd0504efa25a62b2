#include <gtest/gtest.h>

#include "backend/runtime.hpp"
#include "core/errors.hpp"
#include "io/generate.hpp"
#include "support/solving.hpp"

namespace yoke::test {
namespace {

class UnderACap : public testing::Test {
 protected:
  const Csr a = generate("gen:like-Hook_1498,scale=0.01");
  const Vector b = random_vector(a.rows, 1);
  const std::string common = "fixed_iterations=5 ";
  const Solved whole = solved(a, b, common + "gpu_fraction=1");
  const std::int64_t cap = whole.gpu.bytes / 2;
  const std::string capped = common + "gpu_memory=" + std::to_string(cap) + " ";
};

TEST_F(UnderACap, AGivenFractionIsRefusedWithTheLargestThatFits) {
  const std::string message = refusal<UnsupportedError>(a, capped + "gpu_fraction=1");
  ASSERT_TRUE(mentions(message, "needs " + std::to_string(whole.gpu.bytes) + " bytes")) << message;
  const double largest = std::stod(message.substr(message.find("fits is ") + 8));
  EXPECT_LE(solved(a, b, capped + "gpu_fraction=" + std::to_string(largest)).gpu.bytes, cap);
  EXPECT_NE(refusal<UnsupportedError>(a, capped + "gpu_fraction=" + std::to_string(largest + 0.05)), "accepted");
}

TEST_F(UnderACap, ADriverThatCannotSplitIsRefusedForTheMemoryThatItLacks) {
  for (const char* how : {"driver=queued", "driver=persistent exchange=whole"}) {
    if (!built_with_persistent_kernel() && mentions(how, "persistent")) continue;
    const std::string message = refusal<UnsupportedError>(a, capped + "gpu_fraction=1 " + how);
    EXPECT_TRUE(mentions(message, "bytes of GPU memory")) << how << ": " << message;
  }
}

TEST_F(UnderACap, StreamingIsAdvisedOnlyWhereItIsOff) {
  const std::string hopeless = "gpu_fraction=1 driver=queued gpu_memory=1B streaming=";
  EXPECT_TRUE(mentions(refusal<UnsupportedError>(a, hopeless + "off"), "fix: turn streaming on"));
  EXPECT_TRUE(mentions(refusal<UnsupportedError>(a, hopeless + "on"), "fix: leave driver"));
}

TEST_F(UnderACap, StreamingReadsTheRestFromHostMemory) {
  for (const char* how : {"gpu_fraction=1", "gpu_fraction=1 driver=queued", "gpu_fraction=0.8 memory=mapped",
                          "gpu_fraction=0.8 memory=explicit"}) {
    SCOPED_TRACE(how);
    const Solved run = solved(a, b, capped + "streaming=on " + how);
    EXPECT_LE(run.gpu.bytes, cap);
    EXPECT_GT(run.gpu.streamed_bytes, whole.gpu.bytes / 5);
    EXPECT_LT(distance(run.x, whole.x), 1e-10 * distance(whole.x, Vector(a.rows, 0.0)));
  }
}

TEST_F(UnderACap, AutoStaysInsideItAndRecordsHowToRepeatTheSolve) {
  for (const std::int64_t limit : {cap, std::int64_t{1000}}) {
    const Solved run = solved(a, b, "fixed_iterations=60 gpu_memory=" + std::to_string(limit));
    EXPECT_LE(run.gpu.bytes, gpu().emulated ? 0 : limit);
    EXPECT_TRUE(mentions(run.choice, "gpu_fraction")) << run.choice;
    Vector again(a.rows, 0.0);
    Solver(a.view(), run.options).solve(b.data(), again.data());
    EXPECT_EQ(again, run.x);
  }
}

TEST(ShortSolveUnderACap, IsRenumberedForTheSplit) {
  if (gpu().emulated) GTEST_SKIP() << "auto never takes the emulated GPU";
  const Csr a = generate("gen:like-thermal2,scale=0.2");
  const Vector b = random_vector(a.rows, 1);
  const Solved whole = solved(a, b, "fixed_iterations=30 gpu_fraction=1");
  const Solved capped = solved(a, b, "fixed_iterations=30 gpu_memory=" + std::to_string(whole.gpu.bytes / 2));
  EXPECT_EQ(whole.options.reorder, Reorder::none);
  EXPECT_EQ(capped.options.reorder, Reorder::rcm);
  EXPECT_LT(distance(capped.x, whole.x), 1e-8 * distance(whole.x, Vector(a.rows, 0.0)));
}

}  // namespace
}  // namespace yoke::test
