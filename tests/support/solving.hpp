#pragma once

#include <cmath>
#include <string>

#include "api/option_table.hpp"
#include "api/solver.hpp"
#include "core/text.hpp"
#include "support/refusals.hpp"
#include "support/systems.hpp"

namespace yoke::test {

/// Options from words such as "gpu_fraction=0.5 memory=mapped".
inline Options options_from(const std::string& words) {
  Options options;
  for (const std::string& word : items_of(words, " ")) {
    set_option(options, word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  }
  return options;
}

struct Solved : Result {
  Vector x;
};

inline Solved solved(const Csr& a, const Vector& b, const std::string& options, Vector x = {}) {
  x.resize(a.rows, 0.0);
  Result result = Solver(a.view(), options_from(options)).solve(b.data(), x.data());
  return {std::move(result), std::move(x)};
}

/// By the test's own product.
inline double residual_of(const Csr& a, const Vector& b, const Vector& x) {
  Vector r = times(a, x);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] -= b[i];
  return std::sqrt(dot(r, r) / dot(b, b));
}

/// The message of the `Failure` that setting up throws.
template <class Failure>
std::string refusal(const Csr& a, const std::string& options) {
  return refusal_of<Failure>([&] { const Solver solver(a.view(), options_from(options)); });
}

inline bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

/// Between them these reach every driver, memory mode, exchange and back end, on each side and split.
inline const std::vector<std::string> every_method = {
    "gpu_fraction=0",
    "gpu_fraction=0 preset=paper",
    "gpu_fraction=0 format=triangle balance=rows threads=3",
    "gpu_fraction=0 kernels=kokkos-kernels",
    "gpu_fraction=1",
    "gpu_fraction=1 driver=queued",
    "gpu_fraction=1 format=csr offset_bits=64",
    "gpu_fraction=1 format=coo",
    "gpu_fraction=1 format=coo driver=queued reorder=rcm",
    "gpu_fraction=1 memory=managed",
    "gpu_fraction=1 preset=paper memory=mapped",
    "gpu_fraction=1 kernels=kokkos-kernels",
    "gpu_fraction=0.4 memory=explicit",
    "gpu_fraction=0.4 memory=explicit driver=stepped",
    "gpu_fraction=0.4 memory=explicit format=triangle reorder=rcm balance=rows threads=3",
    "gpu_fraction=0.4 memory=mapped",
    "gpu_fraction=0.4 memory=mapped format=triangle balance=rows threads=3",
    "gpu_fraction=0.4 memory=mapped driver=stepped",
    "gpu_fraction=0.4 memory=managed",
    "gpu_fraction=0.4 memory=managed advice=off prefetch=on",
    "gpu_fraction=0.4 preset=paper memory=explicit",
    "gpu_fraction=0.4 preset=paper memory=managed",
    "gpu_fraction=0.4 preset=paper memory=managed advice=on prefetch=on",
    "gpu_fraction=0.4 preset=paper memory=mapped",
    "gpu_fraction=0.4 preset=paper kernels=kokkos-kernels",
    "gpu_fraction=0.4 kernels=kokkos-kernels",
};

}  // namespace yoke::test
