// What a Kokkos tool sees of a solve.

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <mutex>
#include <numeric>
#include <set>
#include <string>
#include <vector>
#include <yoke/yoke.hpp>

#include "backend/caller.hpp"

namespace {

/// Tools' callbacks carry no context. The emulated GPU calls them from a thread of its own.
struct Seen {
  std::mutex mutex;
  std::set<std::string> kernels;
  int allocations = 0;
} seen;

class UnderATool : public testing::Test {
 protected:
  void SetUp() override {
    seen.kernels.clear();
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
      const std::lock_guard<std::mutex> lock(seen.mutex);
      seen.kernels.insert(label);
    });
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, const std::uint64_t bytes) {
          const std::lock_guard<std::mutex> lock(seen.mutex);
          // Kokkos 4 reports an allocation of no bytes for each launch of teams on CUDA. On SYCL it passes functors
          // through buffers that grow in turn.
          if (bytes > 0 && std::string(label) != "Kokkos::SYCL::USMObjectMem") ++seen.allocations;
        });
  }
  void TearDown() override {
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  }
};

TEST_F(UnderATool, KernelsAreLabelledAndIterationsAllocateNothing) {
  constexpr int rows = 40;
  std::vector<int> counting(rows + 1);
  std::iota(counting.begin(), counting.end(), 0);
  const std::vector<double> diagonal(counting.begin() + 1, counting.end());
  for (const char* method :
       {"gpu_fraction=0.5 memory=explicit", "gpu_fraction=0.5 preset=paper memory=mapped",
        "gpu_fraction=0.5 memory=mapped", "gpu_fraction=0", "gpu_fraction=0 driver=stepped", "gpu_fraction=1",
        "gpu_fraction=1 driver=queued", "gpu_fraction=1 driver=stepped preconditioner=jacobi"}) {
    yoke::Solver solver(rows, rows, counting.data(), counting.data(), diagonal.data(),
                        std::string("fixed_iterations=9 ") + method);
    std::set<int> allocations_so_far;
    solver.set_callback([&](std::int64_t /*iterations*/, double /*residual*/) {
      const std::lock_guard<std::mutex> lock(seen.mutex);
      allocations_so_far.insert(seen.allocations);
      return true;
    });
    std::vector<double> x(rows, 0.0);
    EXPECT_EQ(solver.solve(diagonal.data(), x.data()).iterations, 9);
    EXPECT_EQ(allocations_so_far.size(), 1U) << method;
  }
  EXPECT_GT(seen.allocations, 0);
  for (const char* phase :
       {"linalg::multiply", "linalg::multiply_csr", "linalg::multiply_sliced", "linalg::survey_entries",
        "linalg::write_slices", "distribution::cut_tiles", "krylov::update_residual", "krylov::update_direction"}) {
    EXPECT_EQ(seen.kernels.count(std::string("yoke::") + phase), 1U) << phase;
  }
  for (const std::string& label : seen.kernels) {
    EXPECT_TRUE(label.rfind("yoke::", 0) == 0 || label.rfind("Kokkos::", 0) == 0) << label;
  }
}

// A takes 2 MB, and its format at least 0.8 MB more.
TEST_F(UnderATool, MultigridReadsNoValuesUnderACapThatHoldsLittleMoreThanTheMatrix) {
  constexpr int rows = 100'000;
  std::vector<int> counting(rows + 1);
  std::iota(counting.begin(), counting.end(), 0);
  const std::vector<double> ones(rows, 1.0);
  EXPECT_THROW(yoke::Solver(rows, rows, counting.data(), counting.data(), ones.data(),
                            "preconditioner=amg gpu_fraction=1 gpu_memory=2700kB"),
               yoke::Error);
  EXPECT_EQ(seen.kernels.count("yoke::linalg::survey_entries"), 0U);
}

/// A ring of nodes with three unknowns each, in GPU memory. Its columns descend, and each row sums to `shift`.
struct Ring {
  static constexpr int rows = 3 * 700;
  static constexpr int length = 9;

  Kokkos::View<int*> row_start{"test::row_start", rows + 1};
  Kokkos::View<int*> column{"test::column", std::size_t{rows} * length};
  Kokkos::View<double*> value{"test::value", column.size()};

  void fill(const double shift) const {
    const auto starts = Kokkos::create_mirror_view(row_start);
    const auto columns = Kokkos::create_mirror_view(column);
    const auto values = Kokkos::create_mirror_view(value);
    for (int k = 0; k < rows * length; ++k) {
      const int row = k / length;
      starts(row + 1) = k + 1;
      columns(k) = (row / 3 * 3 + 5 - k % length + rows) % rows;
      values(k) = columns(k) == row ? 2.0 + shift : -0.25;
    }
    Kokkos::deep_copy(row_start, starts);
    Kokkos::deep_copy(column, columns);
    Kokkos::deep_copy(value, values);
  }
};

class WithDeviceData : public UnderATool {
 public:
  WithDeviceData() { yoke::emulate_arrays_on_gpu(true); }
  ~WithDeviceData() override { yoke::emulate_arrays_on_gpu(false); }
};

TEST_F(WithDeviceData, RepeatedCallsAllocateNothingAndStillCheckTheValues) {
  for (const char* method : {"", "preconditioner=block-jacobi", "preconditioner=jacobi driver=queued", "preset=paper",
                             "reorder=rcm", "kernels=kokkos-kernels"}) {
    SCOPED_TRACE(method);
    const Ring a;
    const Kokkos::View<double*> b("test::b", Ring::rows);
    const Kokkos::View<double*> x("test::x", Ring::rows);
    Kokkos::deep_copy(b, 1.0);
    Kokkos::deep_copy(Kokkos::subview(x, 7), 5.0);
    const auto on_host = Kokkos::create_mirror(x);
    a.fill(1.0);
    yoke::Solver solver(a.row_start, a.column, a.value, std::string("gpu_fraction=1 rtol=1e-12 ") + method);
    int allocations = 0;
    for (const double shift : {2.0, 4.0, 8.0}) {
      a.fill(shift);
      allocations = seen.allocations;
      solver.update_values(a.value);
      EXPECT_TRUE(solver.solve(b, x).converged());
      Kokkos::deep_copy(on_host, x);
      for (int i = 0; i < Ring::rows; ++i) ASSERT_NEAR(on_host(i), 1.0 / shift, 1e-10);
    }
    EXPECT_EQ(seen.allocations, allocations);
    for (const double wrong : {-0.5, std::nan("")}) {
      Kokkos::deep_copy(Kokkos::subview(a.value, 100), wrong);
      EXPECT_THROW(solver.update_values(a.value), yoke::InputError);
    }
    EXPECT_EQ(solver.solve(b, x).iterations, 0);  // The old values still hold.
  }
}

}  // namespace
