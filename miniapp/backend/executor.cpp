#include "backend/executor.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "backend/cpu_kernels.hpp"

namespace yoke {
namespace {

void copy_on_host(void* to, const void* from, const std::size_t bytes) {
  constexpr Offset grain = 64 << 10;
  if (bytes == 0) return;
  const auto copy = [=](const Offset first, const Offset end) {
    std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, end - first);
  };
  const auto count = static_cast<Offset>(bytes);
  count <= grain ? copy(0, count) : for_each_chunk("yoke::backend::copy", count, grain, copy);
}

}  // namespace

struct Executor::Gpu {
  struct Slot {
    Streamed<std::byte> buffer;
    Event copied;
  };

  Slot& next_slot(const std::size_t bytes) {
    Slot& slot = slots[turn++ % slots.size()];
    slot.copied.wait();
    if (slot.buffer.view.size() < bytes) {
      // Pinning is slow, so grow in few steps.
      const std::size_t size = std::max(bytes, std::min(piece_bytes, 4 * bytes + (std::size_t{1} << 16)));
      slot.buffer.clear();
      slot.buffer = Streamed<std::byte>::allocate("yoke::backend::staging", size);
    }
    return slot;
  }

  std::array<Slot, 2> slots;
  std::size_t turn = 0;
  View<std::byte> results;
  std::optional<GpuQueue> queue;  // Last, so that it empties before the buffers go.
};

Executor Executor::cpu(const int threads) {
  Executor executor;
  executor.threads_ = threads;
  return executor;
}

Executor Executor::gpu() {
  Executor executor;
  executor.gpu_ = std::make_shared<Gpu>();
  return executor;
}

GpuQueue& Executor::queue() const {
  if (!gpu_->queue) gpu_->queue.emplace(GpuQueue::Role::kernels);
  return *gpu_->queue;
}

void Executor::wait() const {
  if (is_gpu() && gpu_->queue) queue().wait();
}

void Executor::fill(void* to, const unsigned char byte, const std::size_t bytes) const {
  if (is_gpu()) {
    queue().fill(to, byte, bytes);
    if (gpu_is_emulated) wait();  // As in send().
    return;
  }
  for_each_chunk(
      "yoke::backend::fill", static_cast<Offset>(bytes), 64 << 10,
      [=](const Offset first, const Offset end) { std::memset(static_cast<char*>(to) + first, byte, end - first); });
}

void Executor::send(void* to, const std::size_t bytes, const std::function<void(void*)>& write) const {
  if (!is_gpu()) return write(to);
  Gpu::Slot& slot = gpu_->next_slot(bytes);
  write(slot.buffer.view.data());
  queue().copy_to_gpu(to, slot.buffer.view.data(), bytes);
  queue().record(slot.copied);
  // Freeing `to`, as an exception may do next, waits only for a real GPU.
  if (gpu_is_emulated) wait();
}

void Executor::download(const void* from, const std::size_t bytes, const Piece<const std::byte>& read) const {
  const auto* source = static_cast<const std::byte*>(from);
  if (!is_gpu()) return read(0, bytes, source);
  const auto request = [&](const std::size_t first) -> Gpu::Slot* {
    if (first >= bytes) return nullptr;
    const std::size_t count = std::min(piece_bytes, bytes - first);
    Gpu::Slot& slot = gpu_->next_slot(count);
    queue().copy_to_host(slot.buffer.view.data(), source + first, count);
    queue().record(slot.copied);
    return &slot;
  };
  const Gpu::Slot* arriving = request(0);
  for (std::size_t first = 0; first < bytes; first += piece_bytes) {
    const Gpu::Slot* arrived = std::exchange(arriving, request(first + piece_bytes));
    arrived->copied.wait();
    read(first, std::min(piece_bytes, bytes - first), arrived->buffer.view.data());
  }
}

void Executor::copy_from_host(void* to, const void* from, const std::size_t bytes) const {
  upload<std::byte>(static_cast<std::byte*>(to), bytes,
                    [=](const std::size_t first, const std::size_t count, void* buffer) {
                      copy_on_host(buffer, static_cast<const std::byte*>(from) + first, count);
                    });
}

void Executor::copy_to_host(void* to, const void* from, const std::size_t bytes) const {
  download(from, bytes, [=](const std::size_t first, const std::size_t count, const void* buffer) {
    copy_on_host(static_cast<std::byte*>(to) + first, buffer, count);
  });
}

void* Executor::results() const {
  if (gpu_->results.size() == 0) {
    gpu_->results = allocate_for_gpu<std::byte*, PinnedMemory>("yoke::backend::results", result_bytes);
  }
  return gpu_->results.data();
}

}  // namespace yoke
