#include "distribution/halo.hpp"

#include <utility>

#include "backend/parallel.hpp"

namespace yoke {
namespace {

std::vector<Halo::Sent> sent_from(const Layout& layout, const Processor side, const GhostMap& map) {
  const Index* position_of = layout.position_of.on(Executor::cpu());
  std::vector<Halo::Sent> sent;
  for (Index slot = 0; slot < static_cast<Index>(map.sent.size()); ++slot) {
    const Index row =
        (position_of != nullptr ? position_of[map.sent[slot]] : map.sent[slot]) - layout[side].first_position;
    if (row >= 0 && row < layout[side].rows) sent.push_back({row, slot});
  }
  return sent;
}

/// Not a lambda: nvcc cannot launch one whose captures differ in order between the host's pass and the GPU's.
struct Pack {
  const Halo::Sent* sent;
  const double* x;
  double* outgoing;

  KOKKOS_INLINE_FUNCTION Sums operator()(const Share share) const {
    for (Index k = share.first; k < share.end; k += share.stride) {
#if !YOKE_ON_GPU
      constexpr Index ahead = 48;
      __builtin_prefetch(x + sent[min_of(k + ahead, share.end - 1)].row);
#endif
      outgoing[sent[k].slot] = x[sent[k].row];
    }
    return {};
  }
};

void pack(const Executor& on, const View<Halo::Sent>& list, const double* x, double* outgoing) {
  for_each_share(on, "yoke::distribution::pack_halo", static_cast<Index>(list.size()), nullptr,
                 Pack{list.data(), x, outgoing});
}

}  // namespace

Halo::Halo(Sides& sides, const Sharing& sharing, const GhostMap& map) : sides_(sides), sharing_(sharing) {
  if (sides.layout().is_split()) between_sides_.emplace();
  if (sides.ranks().is_alone()) return;

  for (const Processor side : both_sides) {
    sent_[side] = sides.on(side).mirror("yoke::distribution::sent", sent_from(sides.layout(), side, map));
  }
  const bool uses_gpu = sides.has(Processor::gpu);
  // Where the CPU has rows too, it needs the messages in host memory whatever MPI can do.
  const bool is_direct =
      uses_gpu && !sides.has(Processor::cpu) && built_with_cuda() && sides.ranks().takes_cuda_memory();
  const auto buffer = [&](const std::size_t size) {
    constexpr const char* label = "yoke::distribution::messages";
    if (uses_gpu && !is_direct) return allocate_for_gpu<double*, PinnedMemory>(label, size);
    return sides.on(is_direct ? Processor::gpu : Processor::cpu).allocate<double>(label, size);
  };
  outgoing_ = buffer(map.sent.size());
  incoming_ = buffer(map.ghosts.size());
  if (uses_gpu) {
    packed_.emplace();
    incoming_on_gpu_ =
        is_direct ? incoming_ : allocate_for_gpu<double*>("yoke::distribution::ghosts", map.ghosts.size());
  }
  sends_ = messages_for(outgoing_.data(), map.sent_start, sizeof(double));
  receives_ = messages_for(incoming_.data(), map.ghost_start, sizeof(double));
}

std::int64_t Halo::most_gpu_bytes(const GhostMap& map) {
  return static_cast<std::int64_t>((sizeof(Sent) + sizeof(double)) * map.sent.size() +
                                   sizeof(double) * map.ghosts.size());
}

void Halo::begin(const PerSide<double*>& x) {
  sides_.throw_held_failure();
  x_ = x;
  if (!sides_.has(Processor::gpu)) return;
  GpuQueue& kernels = sides_.on(Processor::gpu).queue();
  if (packed_) {
    pack(sides_.on(Processor::gpu), sent_.gpu, x.gpu, outgoing_.data());
    kernels.record(*packed_);
  }
  if (!between_sides_) return;
  if (!sharing_.moves_ghosts()) return kernels.record(between_sides_->arrived.cpu);
  kernels.record(between_sides_->written);
  // Queueing the copies takes the host so long that the GPU would run dry, so they follow its product if they can.
  if (!sharing_.has_copy_engine()) queue_copies();
}

void Halo::queue_copies() {
  auto& [written, arrived, timers, copies] = *between_sides_;
  for (const Processor side : both_sides) {
    if (side == Processor::cpu) copies.wait_for(written);
    timers[side].time(copies, [&] { sharing_.bring_ghosts_to(side, x_, between_sides_->copies); });
    copies.record(arrived[side]);
  }
}

void Halo::end(const Processor side) {
  if (!between_sides_) return;
  const Event& arrived = between_sides_->arrived[side];
  if (side == Processor::cpu) return add_time(sides_.seconds().wait, [&] { arrived.wait(); });
  if (!sharing_.moves_ghosts()) return;
  if (sharing_.has_copy_engine()) queue_copies();
  sides_.on(side).queue().wait_for(arrived);
}

void Halo::send() {
  if (sides_.ranks().is_alone()) return;
  add_time(sides_.seconds().cpu, [&] { pack(sides_.on(Processor::cpu), sent_.cpu, x_.cpu, outgoing_.data()); });
  if (packed_) add_time(sides_.seconds().wait, [&] { packed_->wait(); });
  add_time(sides_.seconds().mpi, [&] { sides_.ranks().post(sends_, receives_); });
  is_posted_ = true;
}

PerSide<const double*> Halo::receive() {
  add_time(sides_.seconds().mpi, [&] { sides_.ranks().wait_for_receives(); });
  if (incoming_on_gpu_.size() > 0 && incoming_on_gpu_.data() != incoming_.data()) {
    sides_.on(Processor::gpu).queue().copy_to_gpu(incoming_on_gpu_.data(), incoming_.data(), bytes_of(incoming_));
  }
  return {incoming_on_gpu_.data(), incoming_.data()};
}

void Halo::finish() {
  if (sides_.ranks().is_alone()) return;
  if (!std::exchange(is_posted_, false)) sides_.ranks().post(sends_, receives_);
  add_time(sides_.seconds().mpi, [&] { sides_.ranks().wait(); });
}

std::function<void()> Halo::record_copies(const PerSide<double*>& x, std::uint32_t* flag, const std::uint32_t* value) {
  if (!between_sides_ || !sharing_.has_copy_engine()) return nullptr;
  GpuQueue& copies = between_sides_->copies;
  std::function<void()> start = copies.capture([this, x, flag, value, &copies] {
    for (const Processor side : both_sides) sharing_.bring_ghosts_to(side, x, copies);
    if (gpu_is_emulated)
      return submit(copies, [=](const GpuSpace& /*space*/) { __atomic_store_n(flag, *value, __ATOMIC_RELEASE); });
    copies.copy_to_host(flag, value, sizeof *flag);
  });
  // A graph's first launch may wait for the GPU to be idle.
  start();
  copies.wait();
  return start;
}

void Halo::wait_for_copies() {
  if (between_sides_) between_sides_->copies.wait();
}

void Halo::take_seconds(Seconds& seconds) {
  if (!between_sides_) return;
  seconds.copy_to_gpu += between_sides_->timers.gpu.take_seconds();
  seconds.copy_to_host += between_sides_->timers.cpu.take_seconds();
}

}  // namespace yoke
