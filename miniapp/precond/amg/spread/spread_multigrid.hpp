#pragma once

#include "precond/amg/spread/coarse_correction.hpp"
#include "precond/amg/spread/fine_nodes.hpp"
#include "precond/preconditioner.hpp"

namespace yoke::amg {

/// Multigrid for rows that lie on both sides, or on several ranks. Each side smooths its own rows of the finest level
/// with CG's operator. The host builds the hierarchy and holds the coarse levels, but for those that `gpu` chooses.
/// It runs under the stepped driver, and every call is collective.
class SpreadMultigrid final : public Preconditioner {
 public:
  /// `given` has the rows of all ranks, and must last until setup().
  SpreadMultigrid(Sides& sides, const Sharing& sharing, const NearNullSpace& given, Executor host,
                  std::optional<GpuLevels> gpu);

  /// What its vectors take on the GPU.
  static std::int64_t gpu_bytes(const SharingChoice& choice, const Layout& layout);

  bool setup(const OrderedMatrix& a) override;
  void attach(Operator& a) override { a_ = &a; }

  /// Builds the hierarchy anew.
  bool update_values(const OrderedMatrix& a) override;

  void apply(const MultiVector& r, const MultiVector& z, Reduction* sums) override;
  std::int64_t bytes(Processor side) const override;
  std::optional<HierarchyReport> hierarchy() const override;

 private:
  void cycle(const MultiVector& r, const MultiVector& z, Reduction* sums);
  /// Has `work` turn `from` into a term on the host, and adds that to `to`.
  void add_from_host(const MultiVector& from, const MultiVector& to, const std::function<void()>& work);
  /// Adds the coarse correction for the residual in `landing_`.
  void correct(const MultiVector& x);
  void apply_patches();

  Sides& sides_;
  NearNullSpace given_;
  Executor host_;
  std::optional<GpuLevels> gpu_levels_;
  Operator* a_ = nullptr;
  MultiVector inverse_;
  MultiVector landing_;  ///< in each side's own memory, for what goes to the host and comes back
  MultiVector work_[2];

  std::optional<FineNodes> nodes_;
  Modes modes_;
  Rules rules_{};
  std::shared_ptr<const RankNodes> subdomain_;
  MultiVector host_in_;  ///< both with room for ghosts
  MultiVector host_out_;
  std::optional<Smoother> smoother_;
  std::optional<Patches> patches_;
  std::optional<CoarseCorrection> correction_;
  std::int64_t bytes_of_ranks_ = 0;

  CycleClock clock_;
};

}  // namespace yoke::amg
