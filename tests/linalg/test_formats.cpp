// Every format's product against plain CSR and against Kokkos Kernels, on patterns chosen to be awkward.

#include <gtest/gtest.h>

#include "support/assembled.hpp"

namespace yoke::test {
namespace {

struct AwkwardPattern {
  const char* name;
  Csr (*make)(unsigned seed);
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
void PrintTo(const AwkwardPattern& pattern, std::ostream* stream) { *stream << pattern.name; }

/// A stencil whose offsets lie on either side of what 16 bits can hold, signed or not.
Csr just_beyond_16_bits(const unsigned seed) {
  const Index reach = std::vector<Index>{32767, 32768, 65535, 65536}[seed % 4];
  SymmetricBuilder builder(reach + 70);
  for (Index i = 0; i < 70; ++i) builder.set(i, i + reach, 0.01 * (i + 1));
  return builder.dominate(1.0).build();
}

Csr one_dense_row(const unsigned seed) {
  SymmetricBuilder builder = random_mesh({1500, 1, 1, 2}, seed);
  const Vector values = random_vector(1500, seed);
  for (Index j = 0; j < 1500; ++j) builder.set(static_cast<Index>(seed * 499), j, values[j]);
  return builder.build();
}

/// Long rows of nodes with several unknowns, whose lengths lie on either side of a whole number of pieces.
Csr hubs(const unsigned seed) {
  constexpr Index rows = 4000;
  SymmetricBuilder builder(rows);
  const Vector values = random_vector(rows, seed);
  for (const auto& [hub, length] : {std::pair{10, 2048}, {11, 2048}, {2001, 3583}, {rows - 1, 3073}}) {
    for (Index j = 0; j < length - static_cast<Index>(seed); ++j) builder.set(hub, j, values[std::abs(hub - j)]);
  }
  return builder.build();
}

/// A long row in a matrix that has a dictionary.
Csr star(const unsigned seed) {
  SymmetricBuilder builder(3000);
  for (Index j = 1; j < 3000; ++j) builder.set(j - 1, j, -1.0);
  for (Index j = 0; j < 3000; ++j) builder.set(static_cast<Index>(seed * 499), j, (1 + j % 3) / 512.0);
  return builder.build();
}

/// Blocks with a few more or fewer distinct values than a dictionary holds. Some of them appear only in late rows.
Csr few_values(const unsigned seed) {
  Csr a = random_mesh({700, 1 + int(seed) % 3, 3}, seed).build();
  for (Index i = 0; i < a.rows; ++i) {
    for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
      a.value[k] = 0.01 * ((i + a.column[k]) / 10 % (254 + static_cast<Index>(seed)) + 1);
  }
  return a;
}

Csr zeros_without_a_mirror(const unsigned seed) {
  SymmetricBuilder builder = random_mesh({200, 3, 3}, seed);
  for (Index i = 0; i < 600; i += 7) {
    if (const Index j = (i * 13 + 300) % 600; !builder.has(i, j)) builder.set_one_sided(i, j, 0.0);
  }
  return builder.build();
}

/// A rod of uniform pieces, whose lengths lie on either side of each width of the CPU's vectors and batches.
Csr uniform_pieces(const unsigned seed) {
  SymmetricBuilder builder(1500);
  const Index lengths[] = {1, 3, 7, 8, 9, 31, 33, 127, 130, 260};
  for (Index i = 0, piece = 0, rest = 2; i + 1 < 1500; ++i) {
    if (--rest < 0) rest = lengths[(++piece + seed) % std::size(lengths)];
    builder.set(i, i + 1, -1.0 - piece);
  }
  return builder.dominate(1.0).build();
}

const AwkwardPattern awkward_patterns[] = {
    {"stencil", [](const unsigned seed) { return tridiagonal(static_cast<Index>(95 + seed), 2.5); }},
    {"uniform_pieces", uniform_pieces},
    {"star", star},
    {"scattered",
     [](const unsigned seed) {
       return random_mesh({3000, 1, 1, 3, 2999}, seed).build();
     }},
    {"empty_rows",
     [](const unsigned seed) {
       return random_mesh({400, 1, 2, 1, 9, 0.8}, seed).build();
     }},
    {"blocks",
     [](const unsigned seed) {
       return random_mesh({150, 2 + 2 * int(seed), 2 + 2 * int(seed)}, seed).build();
     }},
    {"blocks_of_three",
     [](const unsigned seed) {
       return random_mesh({200, 3, 3, 3 + 9 * int(seed), 90}, seed).build();
     }},
    {"mixed_blocks",
     [](const unsigned seed) {
       return random_mesh({120, 1, 11}, seed).build();
     }},
    {"broken_blocks",
     [](const unsigned seed) {
       return random_mesh({300, 3, 3, 4, 20, 0.01}, seed).build();
     }},
    {"one_dense_row", one_dense_row},
    {"hubs", hubs},
    {"few_values", few_values},
    {"zeros_without_a_mirror", zeros_without_a_mirror},
    {"just_beyond_16_bits", just_beyond_16_bits},
};

struct Product {
  Vector q;
  double p_dot_q;
};

Product product_by(const std::string& options, const Csr& a, const Vector& p) {
  Assembled system(a, options);
  const MultiVector q = system.vector();
  system.a.apply_with_dot(system.vector(p), q, system.sums);
  const double p_dot_q = system.sums.total().dot;
  return {system.entries_of(q), p_dot_q};
}

class OnAwkwardPatterns : public testing::TestWithParam<AwkwardPattern> {};

TEST_P(OnAwkwardPatterns, EveryFormatMultipliesAsCsrDoes) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Csr a = GetParam().make(seed);
    const Vector p = random_vector(a.rows, seed);
    const Vector expected = times(a, p);
    const std::string split = "gpu_fraction=" + std::to_string(0.15 + 0.2 * seed);
    for (const std::string& where : {std::string("gpu_fraction=0"), std::string("gpu_fraction=1"), split}) {
      const std::string common =
          where + " balance=rows threads=3 reorder=" + (seed == 1 && a.rows < 9999 ? "rcm " : "none ");
      const Product library = product_by(common + "kernels=kokkos-kernels", a, p);
      for (const char* format : {"format=csr", "format=csr offset_bits=64", "format=sliced driver=stepped",
                                 "format=triangle", "format=coo", "format=coo driver=stepped"}) {
        SCOPED_TRACE(common + format + ", seed " + std::to_string(seed));
        const Product product = product_by(common + format, a, p);
        EXPECT_LT(distance(product.q, expected), 1e-12);
        EXPECT_LT(distance(product.q, library.q), 1e-12);
        EXPECT_NEAR(product.p_dot_q, dot(p, expected), 1e-13 * static_cast<double>(a.entries()));
      }
    }
  }
}

TEST_P(OnAwkwardPatterns, EveryFormatFusesAWholeUpdate) {
  const Csr a = GetParam().make(1);
  const auto random = [&](const unsigned seed) { return random_vector(a.rows, seed); };
  const Vector x = random(1);
  const Vector scale = random(3);
  const Vector b = random(4);
  const Vector partner = random(5);
  const Vector u = random(6);
  Vector expected = times(a, x);
  for (Index i = 0; i < a.rows; ++i) expected[i] = u[i] + 0.5 * scale[i] * (expected[i] - b[i]);

  for (const std::string where : {"gpu_fraction=0", "gpu_fraction=1", "gpu_fraction=0.45"}) {
    for (const char* format : {" format=csr", " format=sliced", " format=triangle", " format=coo"}) {
      SCOPED_TRACE(where + format);
      Assembled system(a, where + format + " driver=stepped balance=rows threads=3");
      const MultiVector on_sides[] = {system.vector(u), system.vector(partner), system.vector(scale), system.vector(b),
                                      system.vector(x)};
      const MultiVector& y = on_sides[0];
      system.a.apply(on_sides[4], {{&y, &on_sides[1], 0.5, &y, &on_sides[2], &on_sides[3]}}, &system.sums);
      EXPECT_NEAR(system.sums.total().dot, dot(partner, expected), 1e-13 * static_cast<double>(a.entries()));
      EXPECT_LT(distance(system.entries_of(y), expected), 1e-12);
    }
  }
}

TEST(Operator, AppliesToEachColumnInEveryMethod) {
  const Csr a = random_mesh({200, 1, 3}, 3).dominate(1.0).build();
  for (const std::string& method : every_method) {
    Assembled system(a, method);
    const MultiVector x("yoke::test::x", *system.sharing, Ghosts::with, 3);
    const MultiVector y("yoke::test::y", *system.sharing, Ghosts::without, 3);
    for (int k = 0; k < 3; ++k) system.set(x.column(k), random_vector(a.rows, k));
    system.a.apply(x, y);
    for (int k = 0; k < 3; ++k) {
      EXPECT_LT(distance(system.entries_of(y.column(k)), times(a, random_vector(a.rows, k))), 1e-12) << method << k;
    }
  }
}

TEST_P(OnAwkwardPatterns, ThePersistentKernelIteratesAsThePortableOnesDo) {
  if (!built_with_persistent_kernel()) GTEST_SKIP() << "this build has no persistent kernel";
  for (unsigned seed = 0; seed < 2; ++seed) {
    const Csr pattern = GetParam().make(seed);
    SymmetricBuilder builder(pattern.rows);
    for (Index i = 0; i < pattern.rows; ++i) {
      for (Offset k = pattern.row_start[i]; k < pattern.row_start[i + 1]; ++k) {
        builder.set_one_sided(i, pattern.column[k], pattern.value[k]);
      }
    }
    const Csr a = builder.dominate(1.0).build();
    const Vector b = random_vector(a.rows, seed);
    const std::string common = std::string("fixed_iterations=4 preconditioner=") + (seed == 0 ? "none " : "jacobi ");
    const Vector expected = solved(a, b, common + "gpu_fraction=1 preset=paper").x;
    for (const char* where : {"gpu_fraction=1", "gpu_fraction=0.6 memory=mapped", "gpu_fraction=0.6 memory=explicit",
                              "gpu_fraction=1 format=coo", "gpu_fraction=0.6 memory=mapped format=coo"}) {
      EXPECT_LT(distance(solved(a, b, common + "driver=persistent " + where).x, expected), 1e-10) << where << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, OnAwkwardPatterns, testing::ValuesIn(awkward_patterns),
                         [](const auto& test) { return std::string(test.param.name); });

TEST(Formats, KeepLongRowsOutOfTheTiles) {
  const Csr a = hubs(0);
  for (const Processor side : both_sides) {
    const Assembled system(
        a, std::string("driver=stepped threads=3 gpu_fraction=") + (side == Processor::gpu ? "1" : "0"));
    const SideLayout& layout = system.sides.layout()[side];
    EXPECT_EQ(layout.long_rows.size(), 4U);
    for (int tile = 0; tile < layout.tiles(); ++tile) {
      const Offset entries = layout.tile_entry_start[tile + 1] - layout.tile_entry_start[tile];
      EXPECT_LT(entries * layout.tiles(), a.entries());
    }
  }
}

TEST(Formats, ShareIndicesAndMirrorImages) {
  const Csr blocks = random_mesh({3000, 3, 3, 12, 40}, 1).dominate(1.0).build();
  const auto bytes_per_entry = [&](const std::string& options) {
    const Solved run = solved(blocks, Vector(blocks.rows, 1.0), "fixed_iterations=0 " + options);
    const auto vector_bytes = std::int64_t{80} * blocks.rows;
    return static_cast<double>(run.gpu.bytes_per_iteration + run.cpu.bytes_per_iteration - vector_bytes) /
           static_cast<double>(blocks.entries());
  };
  EXPECT_GT(bytes_per_entry("gpu_fraction=0 format=csr"), 12.0);
  EXPECT_LT(bytes_per_entry("gpu_fraction=1"), 11.5);
  EXPECT_LT(bytes_per_entry("gpu_fraction=0"), 5.0);
}

}  // namespace
}  // namespace yoke::test
