#pragma once

#include <optional>

#include "backend/executor.hpp"
#include "core/per_side.hpp"
#include "distribution/side_rows.hpp"
#include "linalg/sliced/value_coder.hpp"

namespace yoke {

/// The distinct values of the GPU's rows, if they are so few that a byte can name each, as with constant coefficients.
class Dictionary {
 public:
  static constexpr Offset gpu_bytes = sizeof(double) * ValueCoder::most_codes + sizeof(ValueCoder::Table);

  explicit Dictionary(const Executor& gpu);

  /// Takes the values of `rows`, and returns a coder for `reader`. Nothing if there are too many, which most matrices
  /// show in their first rows.
  std::optional<ValueCoder> learn(const SideRows& rows, const Executor& reader);

  /// By their codes, in GPU memory.
  const double* values() const { return values_.data(); }

 private:
  Executor gpu_;
  View<double> values_;
  PerSide<View<ValueCoder::Table>> table_;
};

}  // namespace yoke
