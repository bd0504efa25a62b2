#pragma once

#include <functional>
#include <optional>

#include "core/hierarchy_report.hpp"
#include "distribution/reduction.hpp"
#include "linalg/operator.hpp"
#include "precond/block_diagonal.hpp"

namespace yoke {

/// A preconditioner for panels, where one side has every row.
struct PanelForm {
  using Apply = std::function<void(const MultiVector& r, const MultiVector& z)>;

  std::int64_t bytes;  ///< what make() takes
  /// Given A for panels, which must outlast the result.
  std::function<Apply(Operator& a)> make;
};

/// A symmetric positive definite approximation M^-1 to the inverse of A, as the sides store it.
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// Both return false if they find that A is not positive definite. An update keeps the pattern.
  virtual bool setup(const OrderedMatrix& a) = 0;
  virtual bool update_values(const OrderedMatrix& a) = 0;

  /// Gives it CG's own operator, once. That is made after setup(), so that it need not share memory with the workspace.
  virtual void attach(Operator& /*a*/) {}

  /// z = M^-1 r for one column, and r.z as the dot of `sums` unless that is null. It does not wait for the GPU.
  virtual void apply(const MultiVector& r, const MultiVector& z, Reduction* sums) = 0;

  /// If it is row-local, the form in which another kernel can apply it. Its arrays stay in place through updates.
  virtual std::optional<PerSide<BlockDiagonal>> row_local() const { return std::nullopt; }

  virtual std::optional<PanelForm> for_panels() { return std::nullopt; }

  virtual std::int64_t bytes(Processor side) const = 0;
  /// What the GPU reads of it from host memory.
  virtual std::int64_t streamed_bytes() const { return 0; }
  virtual std::optional<HierarchyReport> hierarchy() const { return std::nullopt; }
};

}  // namespace yoke
