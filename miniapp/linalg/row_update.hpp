#pragma once

#include "core/index.hpp"

namespace yoke {

/// What a product does with each finished row of A x, while that is still in a register:
///
///   y = u + factor scale (A x - b),  and the sum of partner y.
///
/// That covers the product itself, a residual and a smoothing step. A vector that is null drops out. u may be y.
template <class Vector>
struct UpdateOf {
  Vector y{};
  Vector partner{};
  double factor = 1.0;
  Vector u{};
  Vector scale{};
  Vector b{};
};

/// An update of one side's rows.
struct RowUpdate : UpdateOf<double*> {
  /// What a row needs beside its product. A GPU thread reads them first, so that it waits for memory only once.
  struct Operands {
    double partner;
    double u;
    double scale;
    double b;
  };

  YOKE_PORTABLE Operands load(const Index i) const {
    return {at(partner, i, 0.0), at(u, i, 0.0), at(scale, i, 1.0), at(b, i, 0.0)};
  }

  YOKE_PORTABLE double result(const Operands& row, const double product) const {
    return row.u + factor * row.scale * (product - row.b);
  }

  /// Returns the row's part of the sum.
  YOKE_PORTABLE double store(const Index i, const Operands& row, const double product) const {
    const double value = result(row, product);
    y[i] = value;
    return row.partner * value;
  }

  /// Takes a further term of a row that has been stored.
  YOKE_PORTABLE double add(const Index i, const double product) const {
    const double more = factor * at(scale, i, 1.0) * product;
    y[i] += more;
    return at(partner, i, 0.0) * more;
  }

  /// Whether this is y = A x with x.y, which is CG's and has the quickest kernels.
  YOKE_PORTABLE bool is_plain(const double* x) const {
    return partner == x && factor == 1.0 && u == nullptr && scale == nullptr && b == nullptr;
  }

 private:
  YOKE_PORTABLE static double at(const double* vector, const Index i, const double otherwise) {
    return vector != nullptr ? vector[i] : otherwise;
  }
};

/// A RowUpdate that is known to be plain, which spares a GPU's kernel registers and tests.
struct PlainUpdate {
  const double* x;
  double* y;

  YOKE_PORTABLE double load(const Index i) const { return x[i]; }
  YOKE_PORTABLE double store(const Index i, const double own, const double product) const {
    y[i] = product;
    return own * product;
  }
};

/// y = A x, with x.y.
YOKE_PORTABLE RowUpdate plain_product(double* x, double* y) { return {{y, x}}; }

}  // namespace yoke
