#include "distribution/sharing.hpp"

#include <algorithm>

#include "backend/parallel.hpp"

namespace yoke {
namespace {

/// A side's own vectors lie in `OfGpu` and `OfCpu`. The CPU's part of one with ghosts lies in `Shared`, which the GPU
/// must be able to reach.
template <class OfGpu, class OfCpu, class Shared>
class InSpaces : public Sharing {
 public:
  /// With `one_copy` the GPU works on the shared part too, which then has every row.
  InSpaces(const Sides& sides, const bool one_copy) : sides_(sides), one_copy_(one_copy) {}

  PerSide<SideVector> allocate(const char* label, const Ghosts ghosts, const int columns) const override {
    const SideLayout& gpu = layout().gpu;
    const SideLayout& cpu = layout().cpu;
    PerSide<SideVector> x;
    if (ghosts == Ghosts::without) {
      x.gpu = {allocate_for_gpu<double**, OfGpu>(label, gpu.rows, columns)};
      x.cpu = {yoke::allocate<double**, OfCpu>(label, cpu.rows, columns)};
    } else if (one_copy_) {
      x.gpu = {allocate_for_gpu<double**, Shared>(label, layout().rows(), columns)};
      x.cpu = {x.gpu.entries, gpu.rows};
    } else {
      x.gpu = {allocate_for_gpu<double**, OfGpu>(label, gpu.window().size(), columns)};
      x.cpu = {yoke::allocate<double**, Shared>(label, cpu.window().size(), columns), -cpu.window().begin};
    }
    // The thread that first touches a page decides its NUMA node.
    for_each_task("yoke::distribution::first_touch", cpu.shares(), [&](const int share) {
      for (int tile = share; tile < cpu.tiles(); tile += cpu.shares()) {
        const Range rows = cpu.rows_of_tile(tile);
        for (int k = 0; k < columns; ++k) std::fill_n(x.cpu.column(k) + rows.begin, rows.size(), 0.0);
      }
    });
    return x;
  }

  bool moves_ghosts() const override { return !one_copy_; }

 protected:
  const Layout& layout() const { return sides_.layout(); }

  /// The entries that go to `side`, and the CPU's part of `x`, both in the GPU's numbering.
  Range bound_for(const Processor side) const {
    return side == Processor::gpu ? layout().gpu.ghosts : layout().gpu.sent;
  }
  double* shared_part(const PerSide<double*>& x) const { return x.cpu - layout().gpu.rows; }

  const Sides& sides_;
  bool one_copy_;
};

/// Each side has a copy of its own, and the halo goes between them by cudaMemcpy.
class ExplicitCopy final : public InSpaces<DeviceMemory, Kokkos::HostSpace, PinnedMemory> {
 public:
  explicit ExplicitCopy(const Sides& sides) : InSpaces(sides, false) {}

  void bring_ghosts_to(const Processor side, const PerSide<double*>& x, GpuQueue& copies) const override {
    const Range entries = bound_for(side);
    double* device = x.gpu + entries.begin;
    double* host = shared_part(x) + entries.begin;
    const std::size_t bytes = sizeof(double) * entries.size();
    side == Processor::gpu ? copies.copy_to_gpu(device, host, bytes) : copies.copy_to_host(host, device, bytes);
  }

  bool has_copy_engine() const override { return true; }
};

/// GPU kernels read and write the CPU's part where it lies. Under Exchange::whole that is the only copy. Under
/// Exchange::halo the GPU keeps one of its own, and crosses the link once for each halo entry rather than once for each
/// entry of A that reads it.
template <class OfGpu, class OfCpu, class Shared>
class InPlace : public InSpaces<OfGpu, OfCpu, Shared> {
 public:
  InPlace(const Sides& sides, const SharingChoice& choice)
      : InSpaces<OfGpu, OfCpu, Shared>(sides, choice.exchange == Exchange::whole) {}

  void bring_ghosts_to(const Processor side, const PerSide<double*>& x, GpuQueue& copies) const override {
    double* shared = this->shared_part(x);
    const bool to_gpu = side == Processor::gpu;
    copy_entries(copies, to_gpu ? x.gpu : shared, to_gpu ? shared : x.gpu, this->bound_for(side));
  }
};

using Mapped = InPlace<DeviceMemory, Kokkos::HostSpace, PinnedMemory>;
using SystemMemory = InPlace<DeviceMemory, Kokkos::HostSpace, Kokkos::HostSpace>;

/// Every vector is managed. Left alone, a page moves whenever the other processor touches it.
///
/// Advice gives every page a home, so that none moves; with one copy it lets both keep a page until it is written.
/// Prefetch moves the pages that the other side will read in bulk, ahead of its faults.
class Managed final : public InPlace<ManagedMemory, ManagedMemory, ManagedMemory> {
 public:
  Managed(const Sides& sides, const SharingChoice& choice) : InPlace(sides, choice), choice_(choice) {}

  PerSide<SideVector> allocate(const char* label, const Ghosts ghosts, const int columns) const override {
    PerSide<SideVector> x = InPlace::allocate(label, ghosts, columns);
    // Without concurrent access the driver moves everything at each launch and takes no hints.
    if (!gpu().concurrent_managed_access) return x;
    const bool is_one = one_copy_ && ghosts == Ghosts::with;
    if (is_one && layout().is_split()) {
      settle(x.cpu, Processor::cpu, /*read_mostly=*/true);
    } else {
      settle(x.gpu, Processor::gpu, /*read_mostly=*/false);
      if (!is_one) settle(x.cpu, Processor::cpu, /*read_mostly=*/false);
    }
    sides_.on(Processor::gpu).wait();
    return x;
  }

  bool moves_ghosts() const override { return choice_.prefetch || !one_copy_; }

  void bring_ghosts_to(const Processor side, const PerSide<double*>& x, GpuQueue& copies) const override {
    const auto prefetch = [&](const Range entries) {
      if (choice_.prefetch) copies.prefetch(shared_part(x) + entries.begin, sizeof(double) * entries.size(), side);
    };
    if (one_copy_) return prefetch(bound_for(side));
    // The GPU reads one halo and writes the other in the CPU's part, so both go over first and come back last.
    const Range halos{layout().gpu.sent.begin, layout().gpu.ghosts.end};
    if (side == Processor::gpu) prefetch(halos);
    InPlace::bring_ghosts_to(side, x, copies);
    if (side == Processor::cpu) prefetch(halos);
  }

 private:
  void settle(const SideVector& part, const Processor home, const bool read_mostly) const {
    const double* pages = part.entries.data();
    const std::size_t bytes = bytes_of(part.entries);
    if (choice_.advice) read_mostly ? advise_read_mostly(pages, bytes) : advise_home(pages, bytes, home);
    if (choice_.advice || choice_.prefetch) sides_.on(Processor::gpu).queue().prefetch(pages, bytes, home);
  }

  SharingChoice choice_;
};

}  // namespace

std::optional<std::string> why_unsupported(const MemoryMode mode, const bool split, const Gpu& device) {
  const auto lacks = [&](const char* memory, const char* capability) {
    return std::string(memory) + " needs " + capability + ", which " + device.name + " lacks on this machine";
  };
  if (mode == MemoryMode::managed && !device.managed_memory) return lacks("managed memory", "managedMemory");
  if (mode == MemoryMode::managed && split && !device.concurrent_managed_access) {
    return lacks("a split in managed memory", "concurrentManagedAccess");
  }
  if (mode == MemoryMode::mapped && !device.mapped_memory) return lacks("mapped memory", "canMapHostMemory");
  if (mode == MemoryMode::system && !device.pageable_memory_access) {
    return lacks("system memory", "pageableMemoryAccess");
  }
  return std::nullopt;
}

std::int64_t gpu_vector_bytes(const SharingChoice& choice, const Layout& layout, const Ghosts ghosts) {
  constexpr std::int64_t entry = sizeof(double);
  if (ghosts == Ghosts::without || layout.gpu.rows == 0) return entry * layout.gpu.rows;
  const bool stays_on_host =
      choice.exchange == Exchange::whole && (choice.mode == MemoryMode::mapped || choice.mode == MemoryMode::system);
  return stays_on_host ? 0 : entry * layout.gpu.window().size();
}

std::unique_ptr<Sharing> make_sharing(const SharingChoice& choice, const Sides& sides) {
  // The CPU alone has nobody to share with, and uses ordinary memory.
  if (!sides.has(Processor::gpu)) return std::make_unique<SystemMemory>(sides, SharingChoice());
  switch (choice.mode) {
    case MemoryMode::managed:
      return std::make_unique<Managed>(sides, choice);
    case MemoryMode::mapped:
      return std::make_unique<Mapped>(sides, choice);
    case MemoryMode::system:
      return std::make_unique<SystemMemory>(sides, choice);
    default:
      return std::make_unique<ExplicitCopy>(sides);
  }
}

}  // namespace yoke
