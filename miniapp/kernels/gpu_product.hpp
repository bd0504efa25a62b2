#pragma once

#include <cstdint>
#include <memory>

#include "kernels/gpu_reduction.hpp"
#include "kernels/gpu_slices.hpp"
#include "kernels/vector_phases.hpp"

namespace yoke {

/// The GPU's rows of A in some format, with a portable Kokkos kernel for them.
class GpuProduct {
 public:
  virtual ~GpuProduct() = default;

  /// Queues q = A p on a part that has rows, and the sum of p.q over it. Returns the number of teams.
  virtual int multiply(GpuQueue& queue, Part part, const Vectors& vectors, const Reduction& out) const = 0;

  virtual std::int64_t bytes() const = 0;
};

std::unique_ptr<GpuProduct> make_gpu_csr(const SideRows& rows, int offset_bits, Staging& staging);
/// No less than that product will take.
std::int64_t gpu_csr_bytes(const SideLayout& layout, int offset_bits);

std::unique_ptr<GpuProduct> make_gpu_sliced(const SideLayout& layout, const GpuSlices& slices);
/// What that product wants in its SliceRules, so that a team works on one tile.
int portable_strands_per_tile();

}  // namespace yoke
