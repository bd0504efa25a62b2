#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "distribution/side_rows.hpp"
#include "linalg/panel.hpp"

namespace yoke {

/// Some of the CPU's rows as runs that repeat one stencil, values and all, as a grid with constant coefficients gives.
/// Each run stores its stencil once, so a product reads little but its vectors.
class StencilRuns {
 public:
  /// Nothing if the runs are short. Most matrices show that in their first rows.
  static std::optional<StencilRuns> of(const SideRows& side, Range rows);

  /// Returns the rows' part of the update's sum.
  double multiply(const double* x, const RowUpdate& update) const;
  void multiply(const PanelRow* x, const RowUpdate& update) const;

  std::int64_t bytes() const;

 private:
  struct Run {
    Index rows;
    Index terms;
  };

  template <int Width>
  double multiply_in_vectors(const double* x, const RowUpdate& update) const;

  Range rows_;
  std::vector<Run> runs_;
  std::vector<Index> offset_;  ///< of each term's column from its row
  std::vector<double> value_;
};

}  // namespace yoke
