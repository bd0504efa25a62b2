#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>

#include "backend/gpu_queue.hpp"
#include "backend/memory_pool.hpp"
#include "core/index.hpp"

namespace yoke {

/// A processor with its memory: where a View is allocated and a kernel runs. The CPU runs each kernel at once, and the
/// GPU queues it. Copies stand for the same queue. backend/parallel.hpp has the kernels.
///
/// Data passes between the host and the GPU through two pinned buffers, one filled or drained while the other is
/// copied. That is several times as fast as a copy from pageable memory, and the data need never exist whole on the
/// host.
class Executor {
 public:
  /// Handles the elements [first, first + count), which lie at the start of `buffer`.
  template <class T>
  using Piece = std::function<void(std::size_t first, std::size_t count, T* buffer)>;

  static constexpr std::size_t piece_bytes = std::size_t{8} << 20;

  /// Sums over vectors have a part for each of `threads`, however many Kokkos has.
  static Executor cpu(int threads = 1);
  /// With a queue of its own, which starts when it is first used.
  static Executor gpu();

  /// The same processor and queue, with its Views from `pool`.
  Executor with_pool(std::shared_ptr<MemoryPool> pool) const {
    Executor other = *this;
    other.pool_ = std::move(pool);
    return other;
  }

  bool is_gpu() const { return gpu_ != nullptr; }
  Processor processor() const { return is_gpu() ? Processor::gpu : Processor::cpu; }
  int threads() const { return threads_; }
  /// Null unless it was given one.
  MemoryPool* pool() const { return pool_.get(); }
  GpuQueue& queue() const;
  void wait() const;

  template <class T>
  View<T> allocate(const char* label, const std::size_t size) const {
    if (pool_) return pool_->allocate<T>(label, size);
    return is_gpu() ? allocate_for_gpu<T*>(label, size) : yoke::allocate<T*, Kokkos::HostSpace>(label, size);
  }

  /// Sets every byte.
  void fill(void* to, unsigned char byte, std::size_t bytes) const;

  /// Has the host write `bytes` at `to`.
  void send(void* to, std::size_t bytes, const std::function<void(void* buffer)>& write) const;

  /// Has the host write `size` elements, piece by piece.
  template <class T>
  void upload(T* to, const std::size_t size, const Piece<T>& write) const {
    const std::size_t most = is_gpu() ? piece_bytes / sizeof(T) : size;
    for (std::size_t first = 0; first < size; first += most) {
      const std::size_t count = std::min(most, size - first);
      send(to + first, count * sizeof(T), [&](void* buffer) { write(first, count, static_cast<T*>(buffer)); });
    }
  }

  /// Has `writer` write `size` elements: in place if it is this processor, or else as the host.
  template <class T>
  void write_from(const Executor& writer, T* to, const std::size_t size, const Piece<T>& write) const {
    writer.is_gpu() ? write(0, size, to) : upload(to, size, write);
  }

  /// Shows the host `bytes`, piece by piece, once the work queued so far is done.
  void download(const void* from, std::size_t bytes, const Piece<const std::byte>& read) const;

  void copy_from_host(void* to, const void* from, std::size_t bytes) const;
  void copy_to_host(void* to, const void* from, std::size_t bytes) const;

  /// A copy of a host container or View.
  template <class Container, class T = std::remove_const_t<typename Container::value_type>>
  View<T> mirror(const char* label, const Container& host) const {
    View<T> copy = allocate<T>(label, host.size());
    const bool is_streamed = pool_ && pool_->streams(copy.data());
    if (is_streamed) wait();  // The pool may have given it out before.
    (is_streamed ? cpu() : *this).copy_from_host(copy.data(), host.data(), bytes_of(copy));
    return copy;
  }

  template <class T>
  Buffer<std::remove_const_t<T>> to_host(const View<T>& view) const {
    Buffer<std::remove_const_t<T>> copy(view.size());
    copy_to_host(copy.data(), view.data(), bytes_of(view));
    return copy;
  }

  template <class T>
  std::remove_const_t<T> read(T* element) const {
    std::remove_const_t<T> copy;
    copy_to_host(&copy, element, sizeof copy);
    return copy;
  }

  /// Pinned memory in which the GPU's teams leave their results for the host.
  static constexpr std::size_t result_bytes = 192 << 10;
  void* results() const;

 private:
  struct Gpu;

  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<MemoryPool> pool_;
  int threads_ = 1;
};

}  // namespace yoke
