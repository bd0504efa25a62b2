#include <gtest/gtest.h>

#include <cmath>

#include "backend/mailbox.hpp"
#include "backend/thread_team.hpp"
#include "core/errors.hpp"
#include "krylov/drivers/loop.hpp"
#include "precond/jacobi.hpp"
#include "support/assembled.hpp"

namespace yoke::test {
namespace {

std::unique_ptr<CgState> started(Assembled& system, Phases& phases, const Vector& b, const int iterations) {
  auto state = std::make_unique<CgState>();
  state->cg.limit = iterations;
  system.set(phases.r, b);
  phases.start(PowerOfTwo(0), system.sums);
  state->cg.start(system.sums.total());
  return state;
}

TEST(Mailbox, DeliversEveryBitOfBothSums) {
  Mailbox mailbox{};
  post(mailbox.from_cpu.message(Round::residual), 7, {0.1, -1e-300});
  const Sums sums = receive(mailbox, mailbox.from_cpu.message(Round::residual), 7);
  EXPECT_EQ(sums.dot, 0.1);
  EXPECT_EQ(sums.norm, -1e-300);
  EXPECT_EQ(mailbox.failed, 0U);
}

TEST(Mailbox, GivesUpOnAStaleOrHalfWrittenMessage) {
  Mailbox mailbox{};
  mailbox.patience_ns = 1'000'000;
  post(mailbox.from_gpu.message(Round::curvature), 7, {1.0, 2.0});
  const SumMessage old = mailbox.from_gpu.message(Round::curvature);
  post(mailbox.from_gpu.message(Round::curvature), 8, {3.0, 4.0});
  mailbox.from_gpu.message(Round::curvature).word[3] = old.word[3];
  EXPECT_TRUE(std::isnan(receive(mailbox, mailbox.from_gpu.message(Round::curvature), 8).dot));
  EXPECT_EQ(mailbox.failed, 1U);
}

#if YOKE_ACCELERATIONS
TEST(Mailbox, CopiesThatCannotStartKeepTheirCause) {
  Mailbox mailbox{};
  mailbox.gpu_is_ready = 1;
  ThreadTeam team(1, &mailbox, [] { throw InputError("no copies"); });
  team.run([](ThreadTeam::Member& member) { member.release_halo(1); });
  EXPECT_EQ(mailbox.failed, 1U);
  const std::exception_ptr failure = team.take_failure();
  ASSERT_TRUE(failure);
  EXPECT_THROW(std::rethrow_exception(failure), InputError);
}

TEST(Mailbox, ASideThatGivesUpEndsBothWithAnError) {
  if (!built_with_persistent_kernel()) GTEST_SKIP() << "this build has no persistent kernel";
  const Csr a = tridiagonal(50'000, 2.0);
  for (const std::string memory : {"mapped", "explicit"}) {
    Assembled system(a, "gpu_fraction=0.5 driver=persistent memory=" + memory);
    Jacobi identity(system.sides, PreconditionerKind::none);
    Phases phases(system.sides, *system.sharing, system.a, identity, Kernels::fused);
    const auto state = started(system, phases, random_vector(a.rows, 1), 1000);
    Seconds seconds;
    EXPECT_THROW(make_persistent_loop(phases, system.a, /*patience_ns=*/0)->run(*state, 1000, seconds),
                 UnsupportedError)
        << memory;
  }
}
#endif

/// Jacobi, as a preconditioner that no other kernel can apply.
class Opaque final : public Preconditioner {
 public:
  explicit Opaque(Sides& sides) : jacobi_(sides, PreconditionerKind::jacobi) {}

  bool setup(const OrderedMatrix& a) override { return jacobi_.setup(a); }
  bool update_values(const OrderedMatrix& a) override { return jacobi_.update_values(a); }
  void apply(const MultiVector& r, const MultiVector& z, Reduction* sums) override { jacobi_.apply(r, z, sums); }
  std::int64_t bytes(const Processor side) const override { return jacobi_.bytes(side); }

 private:
  Jacobi jacobi_;
};

TEST(Drivers, ApplyAPreconditionerThatIsNotRowLocal) {
  // M^-1 A is the identity, so one iteration gives x = b / diagonal.
  constexpr Index rows = 3000;
  SymmetricBuilder builder(rows);
  Vector expected;
  for (Index i = 0; i < rows; ++i) {
    builder.set(i, i, 1.0 + i);
    expected.push_back(1.0 / (1.0 + i));
  }
  const Csr a = builder.build();
  for (const std::string how :
       {"gpu_fraction=0 driver=stepped", "gpu_fraction=0.5 driver=stepped", "gpu_fraction=1 driver=queued"}) {
    Assembled system(a, how);
    Opaque m(system.sides);
    ASSERT_TRUE(m.setup(system.ordered()));
    Phases phases(system.sides, *system.sharing, system.a, m, Kernels::fused);
    const auto state = started(system, phases, Vector(rows, 1.0), 1);
    Seconds seconds;
    const auto loop = mentions(how, "queued") ? make_queued_loop(phases) : make_stepped_loop(phases, system.a.halo());
    loop->run(*state, 1, seconds);
    EXPECT_LT(distance(system.entries_of(phases.x), expected), 1e-13) << how;
    EXPECT_LT(std::abs(state->cg.r_dot_z), 1e-24) << how;
  }
}

}  // namespace
}  // namespace yoke::test
