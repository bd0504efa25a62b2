// The persistent kernel at the sizes where its blocks keep different things on the chip.

#include <gtest/gtest.h>

#include "io/generate.hpp"
#include "krylov/drivers/cache_plan.hpp"
#include "support/assembled.hpp"

namespace yoke::test {
namespace {

class Caches : public testing::Test {
 protected:
  void SetUp() override {
    if (!built_with_persistent_kernel()) GTEST_SKIP() << "this build has no persistent kernel";
  }

  const Offset shared_bytes = gpu().shared_bytes_per_block;
};

TEST_F(Caches, HoldWholeSlicesUntilNoneFits) {
  const Assembled system(generate("gen:like-hood,scale=0.02"), "gpu_fraction=1 driver=persistent");
  const SlicePlan& slices = system.plan.storage.gpu_slices.value();
  const PlacedSlice* const first = slices.resident.slices.on(Executor::cpu());
  const PlacedSlice* const last = first + slices.resident.slices.size();
  const Offset small = 21'000;
  const Offset room = small * 6 / 7 - block_state_bytes;
  const CachePlan plan = plan_caches(system.plan.layout.gpu, slices, small);
  EXPECT_LE(plan.use.shared_bytes, room);
  int cut_segments = 0;
  for (std::size_t block = 0; block < plan.blocks.size(); ++block) {
    const auto& at = plan.blocks[block].matrix_at;
    for (int warp = 0; warp < slices.rules.segments_per_tile; ++warp) {
      const SlicePlan::Extent segment = slices.segments[block * slices.rules.segments_per_tile + warp];
      const Offset rest = segment.begin + at[warp + 1] - at[warp];
      ASSERT_LE(rest, segment.end);
      if (rest == segment.end) continue;
      const auto* next = std::find_if(first, last, [&](const PlacedSlice& one) { return one.at == rest; });
      ASSERT_NE(next, last);
      EXPECT_GT(at[most_persistent_warps] + next->slice.bytes(), room);
      ++cut_segments;
    }
  }
  EXPECT_GT(cut_segments, 0);
}

TEST_F(Caches, ChangeNoAnswerHoweverManyVectorsTheyHold) {
  // A vector takes this many twentieths of shared memory.
  for (const auto& [twentieths, vectors] : {std::pair{2, 3}, {7, 2}, {13, 1}, {21, 0}}) {
    SCOPED_TRACE(vectors);
    const Csr a = tridiagonal(static_cast<Index>(shared_bytes * twentieths / 160) * gpu().multiprocessors, 2.5);
    const Assembled system(a, "gpu_fraction=1 driver=persistent");
    EXPECT_EQ(
        plan_caches(system.plan.layout.gpu, system.plan.storage.gpu_slices.value(), shared_bytes).blocks[1].vectors,
        vectors);
    const Vector b = random_vector(a.rows, 1);
    const Vector guess = random_vector(a.rows, 2);
    const Vector expected = solved(a, b, "fixed_iterations=5 gpu_fraction=0 preset=paper", guess).x;
    // With a constant diagonal, Jacobi changes no iterate.
    for (const std::string how : {"gpu_fraction=1", "gpu_fraction=1 preconditioner=jacobi", "gpu_fraction=1 format=coo",
                                  "gpu_fraction=0.9 memory=mapped"}) {
      EXPECT_LT(distance(solved(a, b, "fixed_iterations=5 driver=persistent " + how, guess).x, expected), 1e-10) << how;
    }
  }
}

}  // namespace
}  // namespace yoke::test
