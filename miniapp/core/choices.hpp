#pragma once

// The choices that options make. They stand here because every layer acts on some of them.

namespace yoke {

enum class Processor { cpu, gpu };

enum class Preset { tuned, paper };

/// How the entries of p that one side writes reach the other.
enum class MemoryMode { automatic, explicit_copy, managed, mapped, system };

enum class PreconditionerKind { none, jacobi, block_jacobi, amg, automatic };

/// What the tolerance applies to: r and b, or both divided by the diagonal.
enum class ResidualNorm { plain, scaled };

/// `vectors` are given apart from the options.
enum class NullSpaceKind { none, constant, vectors };

/// What the CPU threads get equal shares of.
enum class Balance { rows, work };

/// Which entries of p cross between the sides: all, or those that the other side reads.
enum class Exchange { whole, halo };

/// How a side stores its rows. `triangle` is for the CPU and `coo` for the GPU; the other side then uses `sliced`.
enum class Format { automatic, csr, sliced, triangle, coo };

enum class Reorder { automatic, none, rcm };

/// Whose kernels run the phases: yoke's own, or the SpMV and BLAS of Kokkos Kernels.
enum class Kernels { fused, kokkos_kernels };

/// Who schedules the phases, and where alpha and beta are formed.
enum class Driver {
  automatic,
  stepped,     ///< the host, between the phases; runs with any other options
  queued,      ///< GPU alone: portable Kokkos kernels, replayed from a CUDA graph
  persistent,  ///< one CUDA kernel, one OpenMP region or both, for many iterations
};

enum class Status {
  converged,
  fixed_iterations,
  max_iterations,
  stagnated,
  not_positive_definite,
  non_finite,
  stopped,  ///< by the caller's monitor
};

}  // namespace yoke
