#pragma once

#include "distribution/sharing.hpp"
#include "linalg/panel.hpp"

namespace yoke {

/// Columns of this rank's rows, with a View for each side. They stay where they were allocated. Copies share them.
class MultiVector {
 public:
  MultiVector() = default;

  /// In the memory spaces of `sharing`. The entries are undefined.
  MultiVector(const char* label, const Sharing& sharing, const Ghosts ghosts = Ghosts::without, const int columns = 1)
      : parts_(sharing.allocate(label, ghosts, columns)), columns_(columns) {}

  /// One column that lies wholly with `on`.
  MultiVector(const char* label, const Executor& on, const Index rows) : MultiVector(label, on, rows, false) {}

  /// The same with a PanelRow for each entry. It counts as one column, and only operators that say so take it.
  static MultiVector panel(const char* label, const Executor& on, const Index rows) {
    return {label, on, Offset{rows} * PanelRow::columns, true};
  }

  int columns() const { return columns_; }
  bool is_panel() const { return is_panel_; }

  /// One column, in the same memory.
  MultiVector column(const int which) const {
    MultiVector one = *this;
    one.first_ += which;
    one.columns_ = 1;
    return one;
  }

  /// A side's row 0 of the first column; null for a side that has no rows.
  double* data(const Processor side) const { return parts_[side].column(first_); }
  PerSide<double*> data() const { return {data(Processor::gpu), data(Processor::cpu)}; }
  PanelRow* panel(const Processor side) const { return reinterpret_cast<PanelRow*>(data(side)); }

 private:
  MultiVector(const char* label, const Executor& on, const Offset size, const bool is_panel)
      : owner_(on.allocate<double>(label, size)), columns_(1), is_panel_(is_panel) {
    parts_[on.processor()].entries = ViewOf<double**>(owner_.data(), size, 1);
  }

  View<double> owner_;  ///< unless the parts own their entries
  PerSide<SideVector> parts_;
  int first_ = 0;
  int columns_ = 0;
  bool is_panel_ = false;
};

}  // namespace yoke
