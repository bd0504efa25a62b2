#pragma once

#include <memory>

#include "kernels/gpu_product.hpp"
#include "kernels/preconditioner.hpp"
#include "kernels/side.hpp"

namespace yoke {

/// The GPU memory that a side and its driver take whatever the matrix: partial sums, scalars and tile tables.
inline constexpr std::int64_t gpu_bookkeeping_bytes = 96 << 10;

/// The GPU's rows on yoke's portable kernels.
class GpuSide final : public Side {
 public:
  GpuSide(const SideLayout& layout, const Vectors& vectors, std::unique_ptr<GpuProduct> product,
          const HostInverse& inverse, Staging& staging);

  void multiply(Part part) override;
  double curvature() const override { return interior_.total().dot + boundary_.total().dot; }
  void update_residual(double alpha) override;
  Sums residual() const override { return residual_.total(); }
  void advance(double alpha, double beta) override;
  std::int64_t matrix_bytes() const override { return product_->bytes(); }

  /// Queues a whole iteration that keeps its scalars in `state`, in GPU memory. The side must have every row.
  void iterate(CgState* state);

  Inverse inverse() const { return {kind_, inverse_value_.data(), block_start_.data(), value_start_.data()}; }

 private:
  /// The teams' parts of a sum that the host forms.
  struct HostSum {
    Array<Sums> partial{Memory::pinned, "yoke::kernels::partial_sums", Reduction::most_teams};
    int teams = 0;

    Sums total() const;
  };

  /// Returns the number of teams.
  int launch_update(const Scalars& scalars, const Reduction& out);
  void launch_advance(const Scalars& scalars);

  GpuQueue& queue_;
  const SideLayout& layout_;
  Vectors vectors_;
  std::unique_ptr<GpuProduct> product_;
  Preconditioner kind_;
  Index update_items_;
  Array<double> inverse_value_;
  Array<Index> block_start_;
  Array<Offset> value_start_;
  Array<Sums> partial_;
  Array<unsigned> teams_done_;
  HostSum interior_;
  HostSum boundary_;
  HostSum residual_;
};

/// Queues a kernel that copies `entries` of one vector to the same places in another. Either may lie in host memory.
void copy_entries(GpuQueue& queue, double* to, const double* from, Range entries);

}  // namespace yoke
