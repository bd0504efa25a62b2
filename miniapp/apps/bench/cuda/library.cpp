// The library candidate: cuSPARSE and cuBLAS, with each dot product read by the host. It is what most users write.

#include "apps/bench/cuda/device_system.hpp"
#include "apps/bench/cuda/peers.hpp"

namespace yoke::bench::cuda {
namespace {

using SharedLibraries = std::shared_ptr<const Libraries>;

class LibraryCg final : public SteppedCg {
 public:
  LibraryCg(const Problem& problem, SharedLibraries libraries, const cusparseSpMVAlg_t algorithm,
            const bool with_events)
      : libraries_(std::move(libraries)),
        system_(problem, *libraries_, algorithm),
        events_(with_events ? std::make_unique<EventPair>() : nullptr) {
    start(dot(system_.r(), system_.r()));
  }

  void copy_solution(double* x) override { system_.copy_solution(x); }

  void describe(const Problem& problem, Pass& pass) const {
    pass.product = product_seconds_;
    pass.bytes_per_iteration = csr_bytes_with_vectors(problem.a, 16);  // product 2, two dots 3, scale 2, updates 9
    pass.gpu_bytes = system_.bytes();
  }

 private:
  double dot(const double* u, const double* v) const {
    double sum = 0.0;
    check_cublas(YOKE_LATE(cublasDdot)(libraries_->blas.get(), system_.rows(), u, 1, v, 1, &sum), "form a dot product");
    return sum;
  }

  void add(const double factor, const double* from, double* to) const {
    check_cublas(YOKE_LATE(cublasDaxpy)(libraries_->blas.get(), system_.rows(), &factor, from, 1, to, 1),
                 "add two vectors");
  }

  double multiply() override {
    if (events_) {
      events_->surround(system_.stream(), [this] { system_.multiply(); });
    } else {
      system_.multiply();
    }
    const double curvature = dot(system_.p(), system_.q());
    if (events_) product_seconds_ += events_->seconds();
    return curvature;
  }

  double update_solution(const double alpha) override {
    add(alpha, system_.p(), system_.x());
    add(-alpha, system_.q(), system_.r());
    return dot(system_.r(), system_.r());
  }

  void update_direction(const double beta) override {
    check_cublas(YOKE_LATE(cublasDscal)(libraries_->blas.get(), system_.rows(), &beta, system_.p(), 1),
                 "scale a vector");
    add(1.0, system_.r(), system_.p());
  }

  void wait() override { system_.wait(); }

  SharedLibraries libraries_;
  DeviceSystem system_;
  std::unique_ptr<EventPair> events_;
  double product_seconds_ = 0.0;
};

}  // namespace

template <bool Events>
Trial run_library(const Problem& problem, const int passes, double* x) {
  const auto libraries = std::make_shared<const Libraries>();
  const cusparseSpMVAlg_t algorithm = fastest_algorithm(problem, *libraries);
  return time_passes<LibraryCg>(problem, passes, x, algorithm_name(algorithm), libraries, algorithm, Events);
}
template Trial run_library<false>(const Problem&, int, double*);
template Trial run_library<true>(const Problem&, int, double*);

std::unique_ptr<SteppedCg> make_library_cg(const Problem& problem) {
  return std::make_unique<LibraryCg>(problem, std::make_shared<const Libraries>(), CUSPARSE_SPMV_CSR_ALG1, false);
}

}  // namespace yoke::bench::cuda
