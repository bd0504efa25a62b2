#include "distribution/reduction.hpp"

#include <utility>

#include "backend/teams.hpp"

namespace yoke {

// A product has up to four kernels on a side: interior rows, boundary rows, their completion, and other ranks' columns.
// The GPU alone has one and the long rows', which together have at most `most_teams`. It has two more for the residual
// and a preconditioner, which run while the product's parts are read.
static_assert(3 * sizeof(Sums) * most_teams <= Reduction::gpu_bytes);

Reduction::Reduction(Sides& sides, const Processor reader)
    : sides_(sides), reader_(reader), of_cpu_(std::size_t{4} * sides.on(Processor::cpu).threads()) {
  constexpr const char* label = "yoke::distribution::partial_sums";
  if (reader == Processor::gpu) {
    of_gpu_ = allocate_for_gpu<Sums*>(label, gpu_bytes / sizeof(Sums));
  } else if (sides.has(Processor::gpu)) {
    of_gpu_ = allocate_for_gpu<Sums*, PinnedMemory>(label, 4 * most_teams);
  }
  parts_ = {{of_gpu_.data()}, {of_cpu_.data()}};
}

Sums Reduction::own_total() {
  const PerSide<int> count{std::exchange(parts_.gpu.count, 0), std::exchange(parts_.cpu.count, 0)};
  sides_.wait_for_gpu();
  Sums total;
  for (const Processor side : both_sides) {
    Sums own;
    for (int part = 0; part < count[side]; ++part) own += parts_[side].parts[part];
    total += own;
  }
  return total;
}

double Reduction::norm_so_far() {
  std::vector<Sums> parts(of_cpu_.begin(), of_cpu_.begin() + parts_.cpu.count);
  parts.resize(parts.size() + parts_.gpu.count);
  Sums* const from_gpu = parts.data() + parts_.cpu.count;
  if (reader_ == Processor::gpu) {
    sides_.on(Processor::gpu).copy_to_host(from_gpu, parts_.gpu.parts, sizeof(Sums) * parts_.gpu.count);
  } else {
    sides_.wait_for_gpu();
    std::copy_n(of_gpu_.data(), parts_.gpu.count, from_gpu);
  }
  Sums total;
  for (const Sums& part : parts) total += part;
  return total.norm;
}

Sums Reduction::over_ranks(const Sums& own) const {
  if (sides_.ranks().is_alone()) return own;
  std::array<double, 2> total{};
  add_time(sides_.seconds().mpi, [&] { total = sides_.ranks().sum(own.dot, own.norm); });
  return {total[0], total[1]};
}

PartialSums Reduction::take_parts() {
  return std::exchange(parts_.gpu, {of_gpu_.data() + (parts_.gpu.parts == of_gpu_.data() ? most_teams : 0)});
}

}  // namespace yoke
