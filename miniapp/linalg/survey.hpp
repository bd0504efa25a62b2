#pragma once

#include <cfloat>

#include "distribution/ranks/off_diagonal.hpp"
#include "io/triangles.hpp"

namespace yoke {

struct CsrMatrix;

/// A smaller penalty hides less of the residual than the usual spread of coefficients does.
inline constexpr double least_penalty = 1e3;

/// What one pass over the entries finds, on all ranks.
struct Survey {
  bool block_is_symmetric = true;  ///< exactly; of this rank alone
  bool off_diagonal_is_symmetric = true;
  bool is_symmetric = true;
  Triangles triangles;  ///< looked at only if it is not

  Offset rows = 0;
  Offset positive = 0;     ///< diagonal entries
  double least = DBL_MAX;  ///< of those
  double greatest = 0.0;
  double greatest_dominant = 0.0;  ///< a bound on those that are `least_penalty` times each of their couplings
  double trace = 0.0;
  double sum = 0.0;  ///< of all entries
};

/// Throws InputError unless the row offsets of `a` are in order, and it is square or is a rank's block.
void check_shape(const CsrMatrix& a, const Communicator& ranks = {});

/// Throws InputError unless the columns are in order and the values finite. It reads them where they lie. Collective.
Survey survey_of(const CsrMatrix& a, const OffDiagonalBlock& off_diagonal = {});

}  // namespace yoke
