#pragma once

#include "krylov/cpu_phases.hpp"
#include "krylov/recurrence.hpp"
#include "linalg/operator.hpp"
#include "linalg/scaling.hpp"
#include "precond/preconditioner.hpp"

namespace yoke {

/// Alpha or beta: a value, or what the GPU is to choose it from. Each team of the kernel that needs it then chooses for
/// itself, which saves a launch, and the first leaves the new scalars in `after`.
struct Scalar {
  double value = 0.0;
  PartialSums sums = {};
  const Recurrence* before = nullptr;
  Recurrence* after = nullptr;
  Step* log = nullptr;  ///< null for alpha
};

/// CG's four vectors, and its phases as Kokkos kernels on both sides. They do not wait for the GPU.
class Phases {
 public:
  /// `m` must be set up.
  Phases(Sides& sides, const Sharing& sharing, Operator& a, Preconditioner& m, Kernels kernels);

  /// Takes another preconditioner. A driver that was made before must not run again.
  void use(Preconditioner& m);

  /// What the vectors take on the GPU, and on a side where they all lie in its own memory.
  static std::int64_t gpu_bytes(const SharingChoice& choice, const Layout& layout);
  static std::int64_t bytes(const SideLayout& side);

  /// What the phases read and write of them in an iteration.
  std::int64_t bytes_per_iteration(Processor side) const;

  /// r = scale(r), x = 0 and p = M^-1 r. Sums r.z and r.r.
  void start(PowerOfTwo scale, Reduction& sums);

  /// q = A p. Sums p.q.
  void multiply(Reduction& sums) { a_.apply_with_dot(p, q, sums); }

  /// r -= alpha q and z = M^-1 r. Sums r.r, and r.z if there is a preconditioner.
  /// The last iteration needs no z. Given the r.r at which CG stops, this waits for r.r before it applies a costly M.
  void update_residual(Scalar alpha, Reduction& sums, double target = -1.0);

  /// x += alpha p and p = z + beta p.
  void update_direction(Scalar alpha, Scalar beta);

  Sides& sides() const { return sides_; }
  Preconditioner& preconditioner() const { return *m_; }
  bool is_fused() const { return fused_.has_value(); }
  bool is_preconditioned() const { return !fused_ || fused_->gpu.kind != PreconditionerKind::none; }

  // For drivers with kernels of their own.
  Vectors vectors(const Processor side) const { return {x.data(side), r.data(side), q.data(side), p.data(side)}; }
  BlockDiagonal inverse(const Processor side) const { return fused_ ? (*fused_)[side] : BlockDiagonal(); }
  CpuPhases on_cpu() const;

  const MultiVector x;
  const MultiVector r;
  const MultiVector q;  ///< also z, once q has been used up
  const MultiVector p;

 private:
  Sides& sides_;
  Operator& a_;
  Preconditioner* m_ = nullptr;
  std::optional<PerSide<BlockDiagonal>> fused_;
  bool uses_library_;
};

}  // namespace yoke
