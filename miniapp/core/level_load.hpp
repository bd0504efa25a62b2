#pragma once

namespace yoke {

/// What a cycle of multigrid asks of the processor that runs one of its levels.
struct LevelLoad {
  double rows = 0.0;
  double matrix_bytes = 0.0;
  double transfer_bytes = 0.0;  ///< of P and its transpose
  int products = 0;             ///< with its matrix

  /// With the inverse diagonal, a work vector, b and x.
  double bytes() const { return matrix_bytes + transfer_bytes + 4.0 * sizeof(double) * rows; }

  /// What a cycle reads and writes. A step of smoothing moves four vectors, and the first step and the transfers six.
  double bytes_per_cycle() const {
    return products * (matrix_bytes + 4.0 * sizeof(double) * rows) + transfer_bytes + 6.0 * sizeof(double) * rows;
  }
};

}  // namespace yoke
