#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/options.hpp"
#include "linalg/inspection.hpp"
#include "linalg/sparse_operator.hpp"

namespace yoke {

/// The driver rounds allocations up, and needs some memory of its own for kernels and graphs.
inline constexpr std::int64_t gpu_reserve_bytes = 128 << 20;

/// Vectors are given after the plan is made. A free body has six.
constexpr int planned_null_vectors(const NullSpaceKind kind) {
  return kind == NullSpaceKind::vectors ? 6 : kind == NullSpaceKind::constant ? 1 : 0;
}

/// All that is decided before the matrix and the vectors are allocated. Only an automatic gpu_fraction may depend on a
/// timing; the rest follows from the matrix, the options and the hardware.
struct Plan {
  Options options;  ///< with nothing left open
  Layout layout;
  Storage storage;
  std::int64_t gpu_bytes = 0;
  std::int64_t spare_gpu_bytes = 0;  ///< what is left of its room for multigrid, if the fraction was given
  std::string choice;

  /// About what both sides' formats will take.
  std::int64_t format_bytes() const;

  /// About what the matrix and the vectors will take of host memory.
  std::int64_t host_bytes() const;

  SharingChoice sharing() const { return {options.memory, *options.exchange, *options.advice, *options.prefetch}; }
};

/// The bytes that a solve may take on the GPU.
std::int64_t room_on_gpu(const Options& options);

/// Throws UnsupportedError for a mode that the machine lacks and for a share that its side cannot hold.
Plan make_plan(const CsrMatrix& a, const MatrixFacts& facts, const Options& options);

}  // namespace yoke
