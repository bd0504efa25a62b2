// The coo format at sizes where its strips meet their limits, and when it is chosen.

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "io/generate.hpp"
#include "support/assembled.hpp"

namespace yoke::test {
namespace {

/// Row i has the columns `columns_of(i)`, which must make a symmetric pattern.
template <class Columns>
Csr with_pattern(const Index rows, const Columns& columns_of) {
  Csr a;
  a.rows = a.columns = rows;
  a.row_start = {0};
  for (Index i = 0; i < rows; ++i) {
    for (const Index j : std::set<Index>(columns_of(i))) {
      if (j < 0 || j >= rows) continue;
      a.column.push_back(j);
      a.value.push_back(i == j ? 20.0 : std::sin(1.0 + i + j));
    }
    a.row_start.push_back(static_cast<Offset>(a.column.size()));
  }
  return a;
}

/// Checks the product, and returns the strips.
CooPlan expect_product(const Csr& a, const std::string& options) {
  Assembled system(a, "gpu_fraction=1 format=coo reorder=none " + options);
  const Vector p = random_vector(a.rows, 1);
  const MultiVector q = system.vector();
  system.a.apply(system.vector(p), q);
  const Vector expected = times(a, p);
  EXPECT_LT(distance(system.entries_of(q), expected), 1e-13 * std::sqrt(dot(expected, expected))) << options;
  return system.plan.storage.gpu_strips.value();
}

TEST(Strips, AreHalvedWhereTheirRowsNeedTooManySlots) {
  // All of a row's entries fall into one round, or two.
  const Csr a = with_pattern(2400 * gpu().multiprocessors, [](const Index i) {
    return std::set<Index>{i - 3, i - 2, i - 1, i, i + 1, i + 2, i + 3};
  });
  const CooPlan plan = expect_product(a, "driver=queued");
  EXPECT_GT(plan.strips.size(), plan.first_strip.size());
  for (const Strip& strip : plan.strips) EXPECT_LE(strip.slots.size(), team_strip_rules.most_slots);
}

TEST(Strips, OfThePersistentKernelAreSharedAmongPortableTeams) {
  if (!built_with_persistent_kernel()) GTEST_SKIP() << "this build has no persistent kernel";
  const Csr a = with_pattern(3000 * gpu().multiprocessors, [](const Index i) {
    return std::set<Index>{i - 1, i, i + 1};
  });
  const CooPlan plan = expect_product(a, "driver=persistent");
  EXPECT_GT(plan.team_strips.size(), plan.strips.size());
}

TEST(Strips, ReachColumnsBeyondWhatAKeyCanCount) {
  constexpr Index rows = 600'001;
  const Csr a = with_pattern(rows, [](const Index i) { return std::set<Index>{i, i % 1000 == 0 ? rows - 1 - i : i}; });
  const CooPlan plan = expect_product(a, "driver=queued");
  EXPECT_LT(Offset{1} << (32 - plan.slot_bits), rows - 20'000);
  EXPECT_LT(static_cast<double>(plan.key.size()), 1.1 * rows);
}

TEST(Strips, NeverGiveTwoEntriesOfARoundTheSameSlot) {
  // One thread takes an emulated round in pairs, so its products would hardly notice.
  const Csr a = generate("gen:power_law,scale=0.03");
  const CooPlan plan = expect_product(a, "driver=queued");
  const std::uint32_t* const key = plan.key.on(Executor::cpu());
  constexpr Index round = CooView::per_round * team_strip_rules.threads;
  Offset entries = 0;
  for (const Strip& strip : plan.strips) {
    std::vector<Index> round_of_slot(strip.slots.end, -1);
    for (Index k = 0; k < strip.entries; ++k) {
      const auto slot = static_cast<Index>(key[strip.first_entry + k] % (1U << plan.slot_bits));
      if (slot >= strip.slots.end) continue;
      ASSERT_LT(std::exchange(round_of_slot[slot], k / round), k / round);
      ++entries;
    }
  }
  EXPECT_GT(entries, a.entries() * 9 / 10);
}

TEST(Strips, TakeAMatrixAndNewValuesThatLieOnTheGpu) {
  const Executor gpu = Executor::gpu();
  Csr a = random_mesh({3000, 1, 1, 3, 2999}, 1).dominate(1.0).build();
  const auto on_gpu = [&] { return CsrMatrix::borrow(a.view()).at_home_on(gpu); };
  Solver solver(gpu, on_gpu(), options_from("gpu_fraction=1 format=coo rtol=1e-12"));
  for (double& value : a.value) value *= 3.0;
  solver.update_values(on_gpu());
  const Vector expected = random_vector(a.rows, 2);
  Vector x(a.rows, 0.0);
  EXPECT_EQ(solver.solve(times(a, expected).data(), x.data()).gpu.format, Format::coo);
  EXPECT_LT(distance(x, expected), 1e-8);
}

Options chosen_for(const Csr& a, const std::string& options) {
  const CsrMatrix matrix = CsrMatrix::borrow(a.view());
  return make_plan(matrix, inspect(SurveyedMatrix{matrix, {}}), options_from(options)).options;
}

TEST(Strips, AreChosenForALargeGraphOnTheGpuAlone) {
  const Csr a = generate("gen:power_law,scale=0.25");
  const Options chosen = chosen_for(a, "gpu_fraction=1");
  EXPECT_EQ(chosen.format, Format::coo);
  EXPECT_EQ(chosen.reorder, Reorder::none);
  for (const std::string other : {"gpu_fraction=0.9 reorder=none", "fixed_iterations=5", "reorder=rcm",
                                  "reorder=none streaming=on", "reorder=none gpu_memory=48MB"}) {
    EXPECT_EQ(chosen_for(a, "gpu_fraction=1 " + other).format, Format::sliced) << other;
  }
}

/// A line of sites, each joined to those that lie one of `steps` away, and numbered at random.
Csr shuffled(const Index sites, const std::vector<Index>& steps) {
  std::vector<Index> row_at(sites);
  std::iota(row_at.begin(), row_at.end(), 0);
  std::shuffle(row_at.begin(), row_at.end(), std::mt19937(1));
  std::vector<Index> site_of(sites);
  for (Index site = 0; site < sites; ++site) site_of[row_at[site]] = site;
  return with_pattern(sites, [&](const Index i) {
    std::set<Index> columns{i};
    for (const Index step : steps) {
      for (const Index site : {site_of[i] - step, site_of[i] + step}) {
        if (site >= 0 && site < sites) columns.insert(row_at[site]);
      }
    }
    return columns;
  });
}

TEST(Strips, AreNotChosenWhereRenumberingFindsABand) {
  // With this many neighbours, a search has seen an eighth of the rows after its second level.
  std::vector<Index> many;
  for (Index k = 1; k <= 36; ++k) many.push_back(k * k + k % 5);
  for (const Csr& a : {shuffled(660 * 660, {1, 660}), shuffled(30'000, many)}) {
    const Options chosen = chosen_for(a, "gpu_fraction=1");
    EXPECT_EQ(chosen.format, Format::sliced);
    EXPECT_EQ(chosen.reorder, Reorder::rcm);
    EXPECT_EQ(chosen_for(a, "gpu_fraction=1 reorder=none").format, Format::coo);
  }
  EXPECT_EQ(chosen_for(generate("gen:poisson2d,n=660"), "gpu_fraction=1").format, Format::sliced);
}

TEST(Strips, AreNotStreamed) {
  EXPECT_TRUE(mentions(refusal<InputError>(tridiagonal(9, 2.0), "format=coo streaming=on"), "needs format sliced"));
}

}  // namespace
}  // namespace yoke::test
