#include "linalg/constraints.hpp"

#include <cmath>

#include "backend/parallel.hpp"
#include "io/entry_hash.hpp"
#include "linalg/whole_rows.hpp"

namespace yoke {
namespace {

/// A graph's hub dwarfs each of its couplings too, but not their sum.
KOKKOS_INLINE_FUNCTION bool dwarfs_its_row(const WholeRows& a, const Index row, const double diagonal) {
  double sum = 0.0;
  return a.all_couplings(row, [&](Index /*column*/, const double value) {
    sum += std::fabs(value);
    return least_penalty * max_of(std::fabs(value), 0.1 * sum) <= std::fabs(diagonal);
  });
}

/// std::ilogb() without a call, which would take as long as the rest of a short row.
KOKKOS_INLINE_FUNCTION int exponent_of(const double value) {
  const auto biased = static_cast<int>(bits_of(value) >> 52U & 0x7ffU);
  return biased > 0 ? biased - 1023 : std::ilogb(value);
}

/// The diagonal entries of rows of one kind.
struct Diagonals {
  Offset count = 0;
  Offset negative = 0;
  Offset exponents = 0;

  KOKKOS_INLINE_FUNCTION void add(const double diagonal) {
    if (diagonal != 0.0) *this += {1, diagonal < 0.0 ? 1 : 0, exponent_of(diagonal)};
  }
  KOKKOS_INLINE_FUNCTION void operator+=(const Diagonals& other) {
    count += other.count;
    negative += other.negative;
    exponents += other.exponents;
  }
};

struct Census {
  Diagonals ordinary;
  Diagonals dominant;  ///< dwarf the rest of their rows
  Offset lone = 0;     ///< are all of their rows
  Offset lone_negative = 0;
  Offset empty = 0;
  double greatest_ordinary = 0.0;
  double greatest_other = 0.0;

  KOKKOS_INLINE_FUNCTION void operator+=(const Census& other) {
    ordinary += other.ordinary;
    dominant += other.dominant;
    lone += other.lone;
    lone_negative += other.lone_negative;
    empty += other.empty;
    greatest_ordinary = max_of(greatest_ordinary, other.greatest_ordinary);
    greatest_other = max_of(greatest_other, other.greatest_other);
  }
};

/// It reads only the first few entries of an ordinary row.
Census take_census(const Executor& on, const WholeRows& a) {
  return parallel_reduce<Census>(
      on, "yoke::linalg::take_census", a.block.rows, KOKKOS_LAMBDA(const Index row, Census& part) {
        const double diagonal = a.diagonal(row);
        const bool is_ordinary = !dwarfs_its_row(a, row, diagonal);
        double& greatest = is_ordinary ? part.greatest_ordinary : part.greatest_other;
        greatest = max_of(greatest, std::fabs(diagonal));
        if (is_ordinary) return part.ordinary.add(diagonal);
        if (a.has_couplings(row)) return part.dominant.add(diagonal);
        ++(diagonal == 0.0 ? part.empty : part.lone);
        part.lone_negative += diagonal < 0.0 ? 1 : 0;
      });
}

/// Which rows count as constraints.
struct ConstraintRules {
  double sign = 1.0;
  int typical_exponent = 0;
  double least_penalty_diagonal = HUGE_VAL;
  double least_identity_diagonal = HUGE_VAL;
  bool takes_empty_rows = true;

  /// A row that holds only a 1 is an identity row, not a sign of an indefinite matrix.
  bool takes_ones = false;

  KOKKOS_INLINE_FUNCTION bool takes_lone_row(const double diagonal) const {
    if (diagonal == 0.0) return takes_empty_rows;
    return least_identity_diagonal == 0.0 || sign * diagonal >= least_identity_diagonal ||
           (takes_ones && diagonal == 1.0);
  }
};

ConstraintRules rules_from(const Census& census, const Survey& survey, const bool takes_all_identity_rows) {
  ConstraintRules rules;
  const Diagonals& free = census.ordinary.count > 0 ? census.ordinary : census.dominant;
  if (free.count > 0) {
    rules.sign = free.negative > free.count / 2 ? -1.0 : 1.0;
    rules.typical_exponent = static_cast<int>(free.exponents / free.count);
    rules.least_penalty_diagonal = std::ldexp(least_penalty, rules.typical_exponent);
    // Identity rows are often 1 beside a physical diagonal of 1e-4, and CG takes those in its stride.
    rules.least_identity_diagonal =
        max_of(least_penalty * census.greatest_ordinary, 100.0 * rules.least_penalty_diagonal);
    rules.takes_ones = rules.sign < 0.0;
  } else if (census.lone_negative > census.lone / 2) {
    rules.sign = -1.0;
  }
  if (!survey.is_symmetric || takes_all_identity_rows) rules.least_identity_diagonal = 0.0;
  if (survey.triangles.block_size_of_one(survey.rows) == 1) {
    // The last row of a triangular matrix holds one entry too.
    rules.least_identity_diagonal = HUGE_VAL;
    rules.takes_empty_rows = rules.takes_ones = false;
  }
  return rules;
}

struct ConstraintCounts {
  Offset identity = 0;
  Offset penalty = 0;
  Offset empty = 0;

  KOKKOS_INLINE_FUNCTION void operator+=(const ConstraintCounts& other) {
    identity += other.identity;
    penalty += other.penalty;
    empty += other.empty;
  }
};

ConstraintCounts choose_scales(const Executor& on, const WholeRows& a, const ConstraintRules& rules,
                               const double* diagonal, double* scale) {
  return parallel_reduce<ConstraintCounts>(
      on, "yoke::linalg::choose_scales", a.block.rows, KOKKOS_LAMBDA(const Index row, ConstraintCounts& part) {
        const double own = diagonal[row];
        scale[row] = 1.0;
        if (!a.has_couplings(row)) {
          if (!rules.takes_lone_row(own)) return;
          scale[row] = 0.0;
          ++(own == 0.0 ? part.empty : part.identity);
          return;
        }
        // An unknown in other units has a huge diagonal entry too, but its couplings have grown with the root of that.
        const auto is_weak = [&](const Index column, const double value) {
          return least_penalty * std::fabs(value / own * value) <= std::fabs(diagonal[column]);
        };
        if (rules.sign * own >= rules.least_penalty_diagonal && dwarfs_its_row(a, row, own) &&
            a.all_couplings(row, is_weak)) {
          scale[row] = std::ldexp(1.0, (rules.typical_exponent - std::ilogb(own)) / 2);
          ++part.penalty;
        }
      });
}

View<double> diagonal_of(const Executor& on, const WholeRows& a) {
  auto diagonal = on.allocate<double>("yoke::linalg::diagonal", a.columns());
  parallel_for(
      on, "yoke::linalg::copy_diagonal", a.block.rows,
      KOKKOS_LAMBDA(const Index row) { diagonal(row) = a.diagonal(row); });
  return diagonal;
}

}  // namespace

std::optional<Constraints> find_constraints(const CsrMatrix& matrix, const OffDiagonalBlock& off_diagonal,
                                            const Survey& survey, const bool takes_all_identity_rows) {
  const bool is_plain = survey.positive == survey.rows && survey.greatest_dominant < 0.5 * least_penalty * survey.least;
  if (is_plain && survey.is_symmetric && !takes_all_identity_rows) return std::nullopt;

  const Executor& on = matrix.value.home();
  const Communicator& ranks = off_diagonal.ranks;
  const WholeRows a(matrix, off_diagonal);
  const Census census = ranks.total(take_census(on, a));
  const ConstraintRules rules = rules_from(census, survey, takes_all_identity_rows);
  const bool may_have_constraints = census.empty > 0 || census.greatest_other >= rules.least_penalty_diagonal ||
                                    (census.lone > 0 && rules.least_identity_diagonal == 0.0);
  if (!may_have_constraints && rules.sign > 0.0) return std::nullopt;

  Constraints found{{},
                    std::ldexp(1.0, rules.typical_exponent),
                    diagonal_of(on, a),
                    on.allocate<double>("yoke::linalg::scale", a.columns())};
  off_diagonal.map.fill(found.diagonal.data(), matrix.rows, ranks);
  const ConstraintCounts counts = ranks.total(choose_scales(on, a, rules, found.diagonal.data(), found.scale.data()));
  off_diagonal.map.fill(found.scale.data(), matrix.rows, ranks);
  found.report = {counts.identity, counts.penalty, counts.empty, rules.sign < 0.0};
  if (found.report.rows() == 0 && !found.report.is_negated) return std::nullopt;
  return found;
}

}  // namespace yoke
