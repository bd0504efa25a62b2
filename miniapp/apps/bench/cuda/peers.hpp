#pragma once

#include "apps/bench/candidate.hpp"

// The peers on the GPU. Kokkos must be running.

namespace yoke::bench::cuda {

/// With `Events` it also times each product.
template <bool Events>
Trial run_library(const Problem& problem, int passes, double* x);
Trial run_graph(const Problem& problem, int passes, double* x);
Trial run_kokkos_kernels(const Problem& problem, int passes, double* x);
std::unique_ptr<SteppedCg> make_library_cg(const Problem& problem);

}  // namespace yoke::bench::cuda
