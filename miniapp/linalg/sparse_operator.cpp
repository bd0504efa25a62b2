#include "linalg/sparse_operator.hpp"

#include <utility>

#include "linalg/coo/gpu_coo.hpp"
#include "linalg/csr/csr_matrices.hpp"
#include "linalg/library.hpp"
#include "linalg/sliced/sliced_matrices.hpp"
#include "linalg/triangle/tile.hpp"

namespace yoke {

std::int64_t Storage::gpu_bytes(const SideLayout& side) const {
  if (gpu_strips) return gpu_strips->gpu_bytes;
  return gpu_slices ? gpu_slices->gpu_bytes() : gpu_csr_bytes(side, offset_bits);
}

std::int64_t Storage::cpu_bytes(const SideLayout& side) const {
  return static_cast<std::int64_t>(cpu_bytes_per_entry(format.cpu) * static_cast<double>(side.entries));
}

double cpu_bytes_per_entry(const Format format) {
  if (format == Format::triangle) return triangle_bytes_per_entry;
  return format == Format::sliced ? simd_slice_bytes_per_entry : csr_bytes_per_entry;
}

namespace {

std::unique_ptr<SideMatrix> make_pattern(const Executor& on, const OrderedMatrix& a, const Storage& storage) {
  const Format format = storage.format[on.processor()];
  if (storage.kernels == Kernels::kokkos_kernels) return make_library_matrix(on, a);
  if (format == Format::csr)
    return on.is_gpu() ? make_gpu_csr(on, a, storage.offset_bits) : make_cpu_csr(a, storage.offset_bits);
  if (format == Format::coo) return std::make_unique<GpuCoo>(on, a.layout.gpu, *storage.gpu_strips);
  if (on.is_gpu()) return std::make_unique<GpuSliced>(on, a.layout.gpu, *storage.gpu_slices);
  return format == Format::sliced ? make_cpu_sliced(a) : make_cpu_triangle(a.layout.cpu);
}

}  // namespace

std::unique_ptr<SideMatrix> make_side_matrix(const Sides& sides, const Processor side, const OrderedMatrix& a,
                                             const Storage& storage) {
  std::unique_ptr<SideMatrix> matrix = make_pattern(sides.on(side), a, storage);
  matrix->store_values(a.rows(side), a.builder(side));
  sides.on(side).wait();  // Whatever throws next, no queued copy outlives its buffers.
  return matrix;
}

SparseOperator::SparseOperator(Sides& sides, const Sharing& sharing, const OrderedMatrix& a,
                               const OffDiagonalBlock& off_diagonal, Storage storage)
    : sides_(sides), storage_(std::move(storage)), halo_(sides, sharing, off_diagonal.map) {
  for (const Processor side : both_sides) {
    if (sides.has(side)) matrices_[side] = make_side_matrix(sides, side, a, storage_);
  }
  store_off_diagonal(off_diagonal, a.scale);
}

void SparseOperator::update_values(const OrderedMatrix& a, const OffDiagonalBlock& off_diagonal,
                                   const Format cpu_format) {
  if (cpu_format != storage_.format.cpu) matrices_.cpu.reset();
  storage_.format.cpu = cpu_format;
  for (const Processor side : both_sides) {
    if (matrices_[side]) {
      matrices_[side]->store_values(a.rows(side), a.builder(side));
    } else if (sides_.has(side)) {
      matrices_[side] = make_side_matrix(sides_, side, a, storage_);
    }
  }
  store_off_diagonal(off_diagonal, a.scale);
}

void SparseOperator::store_off_diagonal(const OffDiagonalBlock& off_diagonal, const double scale) {
  for (const Processor side : both_sides) {
    off_diagonal_[side].reset();
    off_diagonal_[side] = make_off_diagonal_rows(sides_.on(side), sides_.layout(), off_diagonal, scale);
  }
}

void SparseOperator::apply(const MultiVector& x, const Update& update, Reduction* sums) {
  try {
    multiply(x.data(), update, sums);
  } catch (...) {
    halo_.finish();
    throw;
  }
  halo_.finish();
  // With no sum to wait for, the next halo could overwrite what the GPU is still reading.
  if (sums == nullptr && (sides_.layout().is_split() || !sides_.ranks().is_alone())) sides_.wait_for_gpu();
}

void SparseOperator::multiply(const PerSide<double*>& x, const Update& update, Reduction* sums) {
  const auto multiply_on = [&](const Processor side) {
    for (const Part part : {Part::interior, Part::boundary}) {
      if (part == Part::boundary) halo_.end(side);
      if (side == Processor::gpu && sides_.layout().gpu.tiles_of(part).empty()) continue;
      sides_.run(side, Sides::Work::product,
                 [&] { matrices_[side]->multiply(part, x[side], update.on(side), parts_of(sums, side)); });
    }
  };
  halo_.begin(x);
  multiply_on(Processor::gpu);
  halo_.send();
  multiply_on(Processor::cpu);
  if (sides_.ranks().is_alone()) return;
  const PerSide<const double*> ghosts = halo_.receive();
  sides_.run_both([&](const Processor side) {
    if (off_diagonal_[side]) off_diagonal_[side]->multiply(ghosts[side], update.on(side), parts_of(sums, side));
  });
}

}  // namespace yoke
