#pragma once

#include <cstdint>
#include <memory>

#include "backend/mailbox.hpp"
#include "krylov/phases.hpp"
#include "krylov/recurrence.hpp"
#include "linalg/sparse_operator.hpp"

namespace yoke {

/// A driver: it gives conjugate_gradients() a context to run in.
class Loop {
 public:
  virtual ~Loop() = default;

  /// Does `iterations` iterations, at most Recurrence::log_capacity, or fewer if `state.cg` stops. Both sides are idle
  /// when it returns. It adds its times to `seconds`.
  virtual void run(CgState& state, int iterations, Seconds& seconds) = 0;

  /// Drops whatever it has recorded of the kernels, whose arguments may have changed.
  virtual void forget_kernels() {}
};

/// The GPU memory that a driver takes whatever the matrix, at most: partial sums, scalars and tile tables.
inline constexpr std::int64_t driver_gpu_bytes = 128 << 10;

std::unique_ptr<Loop> make_stepped_loop(Phases& phases, Halo& halo);

/// The GPU must have every row.
std::unique_ptr<Loop> make_queued_loop(Phases& phases);

/// The preconditioner must be row-local, the GPU's format sliced or coo, and the build must have the accelerations.
std::unique_ptr<Loop> make_persistent_loop(Phases& phases, SparseOperator& a,
                                           std::int64_t patience_ns = Mailbox::default_patience_ns);

}  // namespace yoke
