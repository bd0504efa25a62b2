#pragma once

#include <utility>

#include "linalg/block/block_matrix.hpp"
#include "linalg/operator.hpp"

namespace yoke {

/// A BlockMatrix on one processor that has all its rows. It forms every sum in full precision. It takes panels
/// too, without a sum.
class BlockOperator final : public Operator {
 public:
  /// The maps give the place in y of each row, and in x of each column. They lie with `on`, and may be null.
  BlockOperator(Executor on, BlockMatrix a, const Index* row_map = nullptr, const Index* column_map = nullptr)
      : on_(std::move(on)), a_(std::move(a)), row_map_(row_map), column_map_(column_map) {}

  using Operator::apply;
  void apply(const MultiVector& x, const Update& update, Reduction* sums) override;

  const BlockMatrix& matrix() const { return a_; }

 private:
  Executor on_;
  BlockMatrix a_;
  const Index* row_map_;
  const Index* column_map_;
};

}  // namespace yoke
