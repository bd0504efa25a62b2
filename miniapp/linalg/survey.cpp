#include "linalg/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend/parallel.hpp"
#include "core/errors.hpp"
#include "io/entry_hash.hpp"
#include "io/symmetry.hpp"
#include "linalg/whole_rows.hpp"

namespace yoke {
namespace {

/// GPU threads step this far past the last row before they test for the end.
constexpr Index most_rows = INT32_MAX - (1 << 24);

struct BlockSurvey {
  /// The hashes of the lower triangle's entries less those of the upper one's, transposed. Unequal triangles give 0
  /// only by a 64-bit accident. Unlike a search for each entry's mirror, this reads the arrays once and in order.
  std::uint64_t difference = 0;
  double least = DBL_MAX;
  double greatest = 0.0;
  double greatest_dominant = 0.0;
  double trace = 0.0;
  Offset positive = 0;
  Index first_disordered = INT32_MAX;
  Index first_not_finite = INT32_MAX;
  double sum = 0.0;

  KOKKOS_INLINE_FUNCTION void operator+=(const BlockSurvey& other) {
    difference += other.difference;
    least = min_of(least, other.least);
    greatest = max_of(greatest, other.greatest);
    greatest_dominant = max_of(greatest_dominant, other.greatest_dominant);
    trace += other.trace;
    positive += other.positive;
    first_disordered = min_of(first_disordered, other.first_disordered);
    first_not_finite = min_of(first_not_finite, other.first_not_finite);
    sum += other.sum;
  }
};

BlockSurvey survey_entries(const Executor& on, const CsrView& a, const Offset entries) {
  const int lanes = lanes_for(on, static_cast<double>(entries) / max_of(a.rows, 1));
  const int lane_bits = std::ilogb(lanes);
  return parallel_reduce<BlockSurvey>(
      on, "yoke::linalg::survey_entries", Offset{a.rows} * lanes,
      KOKKOS_LAMBDA(const Offset item, BlockSurvey& part) {
        const auto row = static_cast<Index>(item >> lane_bits);
        const Offset begin = a.row_start[row];
        const Offset end = a.row_start[row + 1];
        std::uint64_t difference = 0;
        std::uint64_t largest_coupling = 0;
        bool disordered = false;
        double diagonal = 0.0;
        double sum = 0.0;
        for (Offset k = begin + (item & (lanes - 1)); k < end; k += lanes) {
          const Index column = a.column[k];
          const double value = a.value[k];
          const std::uint64_t size = bits_of(value) << 1U;
          const std::uint64_t hash = size == 0 ? 0 : entry_hash(max_of(row, column), min_of(row, column), value);
          difference += column < row ? hash : column > row ? 0 - hash : 0;
          diagonal = column == row ? value : diagonal;
          sum += value;
          largest_coupling = max_of(largest_coupling, column == row ? 0 : size);
          disordered |= (column <= (k > begin ? a.column[k - 1] : -1)) | (column >= a.columns);
        }
        part.difference += difference;
        part.sum += sum;
        if (disordered) part.first_disordered = min_of(part.first_disordered, row);
        if (max_of(largest_coupling, bits_of(diagonal) << 1U) > bits_of(DBL_MAX) << 1U) {
          part.first_not_finite = min_of(part.first_not_finite, row);
        } else if (diagonal > 0.0) {
          const bool may_dominate = largest_coupling <= bits_of(2.0 / least_penalty * diagonal) << 1U;
          part += {0, diagonal, diagonal, may_dominate ? diagonal : 0.0, diagonal, 1};
        }
      },
      few_rows);
}

/// In the caller's numbering, which a redistribution does not keep.
Triangles find_triangles(const CsrMatrix& matrix, const OffDiagonalBlock& off_diagonal) {
  const WholeRows a(matrix, off_diagonal);
  Buffer<GlobalIndex> callers_row(off_diagonal.ranks.is_alone() ? 0 : a.columns());
  if (!off_diagonal.ranks.is_alone()) {
    for (Index row = 0; row < matrix.rows; ++row) callers_row[row] = off_diagonal.callers_row(row);
    off_diagonal.map.fill(callers_row, off_diagonal.ranks);
  }
  const GlobalIndex* const number = callers_row.empty() ? nullptr : callers_row.data();
  const auto note = KOKKOS_LAMBDA(const Index row, Triangles& part) {
    a.for_each_coupling(row, [&](const Index column, double /*value*/) {
      number != nullptr ? part.add(number[row], number[column]) : part.add(row, column);
    });
  };
  return off_diagonal.ranks.total(
      parallel_reduce<Triangles>(matrix.value.home(), "yoke::linalg::find_triangles", matrix.rows, note, few_rows));
}

}  // namespace

void check_shape(const CsrMatrix& a, const Communicator& ranks) {
  if (ranks.is_alone()) require_square(a.rows, a.columns);
  if (a.rows > most_rows) {
    throw UnsupportedError(fmt::format("the matrix has {} rows, and a process can solve for {}", a.rows, most_rows));
  }
  const Executor& on = a.row_start.home();
  const Offset* start = a.row_start.on(on);
  if (on.read(start) != 0) throw InputError("the matrix's row offsets do not start at 0");
  const auto fall = parallel_reduce<Least<Index>>(
      on, "yoke::linalg::check_offsets", a.rows, KOKKOS_LAMBDA(const Index row, Least<Index>& first) {
        if (start[row + 1] < start[row]) first.note(row);
      });
  if (fall.exists) throw InputError(fmt::format("the matrix's row {} ends before it starts", fall.item + 1));
}

Survey survey_of(const CsrMatrix& a, const OffDiagonalBlock& off_diagonal) {
  const Communicator& ranks = off_diagonal.ranks;
  BlockSurvey own = survey_entries(a.value.home(), a.on(a.value.home()), a.entries());
  if (const Index row = std::min(own.first_disordered, own.first_not_finite); row < a.rows) {
    throw InputError(fmt::format(
        "the matrix's row {} has {}", off_diagonal.callers_row(row) + 1,
        row == own.first_disordered ? "columns out of range or not ascending" : "a value that is NaN or infinite"));
  }
  Survey survey;
  survey.block_is_symmetric = own.difference == 0;
  survey.off_diagonal_is_symmetric = equals_its_mirror_image(off_diagonal);
  survey.is_symmetric = !ranks.any(!survey.block_is_symmetric) && survey.off_diagonal_is_symmetric;
  if (!survey.is_symmetric) survey.triangles = find_triangles(a, off_diagonal);

  own.sum = std::accumulate(off_diagonal.entries.value.begin(), off_diagonal.entries.value.end(), own.sum);
  const BlockSurvey all = ranks.total(own);
  survey.rows = ranks.total<Offset>(a.rows);
  survey.positive = all.positive;
  survey.least = all.least;
  survey.greatest = all.greatest;
  survey.greatest_dominant = all.greatest_dominant;
  survey.trace = all.trace;
  survey.sum = all.sum;
  return survey;
}

}  // namespace yoke
