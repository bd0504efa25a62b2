#pragma once

#include <any>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include "backend/streamed.hpp"
#include "core/choices.hpp"

namespace yoke {

/// Hands out Views within a limit, for work whose sizes are not known in advance. It learns that a View has gone from
/// its reference count. On the GPU, where each allocation waits for the device, small ones are cut from larger blocks.
class MemoryPool {
 public:
  /// Where `room` would be exceeded, it throws UnsupportedError with `remedy`, before the memory is taken.
  MemoryPool(Processor side, std::int64_t room, std::string remedy);

  /// For the GPU. It never refuses: what exceeds `room` lies in pinned host memory, and the GPU streams it.
  static std::shared_ptr<MemoryPool> streaming_beyond(std::int64_t room);

  /// From now on, so much of the room is for arrays outside the pool.
  void set_aside(std::int64_t bytes);

  template <class T>
  View<T> allocate(const char* label, const std::size_t size) {
    if (size == 0) return {};
    Block* block = find(typeid(Streamed<T>), sizeof(T) * size);
    if (block == nullptr) {
      const bool is_streamed = may_stream_ && !has_room(static_cast<std::int64_t>(sizeof(T) * size));
      const std::size_t whole = is_streamed ? size : make_room(sizeof(T) * size) / sizeof(T);
      const Streamed<T> array =
          is_streamed ? Streamed<T>::allocate(label, whole)
                      : Streamed<T>{side_ == Processor::gpu ? allocate_for_gpu<T*>(label, whole)
                                                            : yoke::allocate<T*, Kokkos::HostSpace>(label, whole),
                                    nullptr};
      const auto users = [](const std::any& any) { return std::any_cast<const Streamed<T>&>(any).view.use_count(); };
      block = &blocks_.emplace_back(
          Block{array, users, sizeof(T) * whole, whole > size, 0, is_streamed ? array.view.data() : nullptr});
    }
    constexpr std::size_t aligned = 128;
    const std::size_t first = block->used / sizeof(T);
    block->used += sizeof(T) * ((size + aligned - 1) / aligned * aligned);
    return {std::any_cast<const Streamed<T>&>(block->view).view, std::pair(first, first + size)};
  }

  /// Frees what nobody else holds.
  void trim();

  /// In its side's own memory.
  std::int64_t bytes() const;
  std::int64_t streamed_bytes() const;
  bool streams(const void* array) const;

 private:
  struct Block {
    std::any view;  ///< a Streamed, also if it has no pin
    int (*users)(const std::any&);
    std::size_t bytes;
    bool is_shared;
    std::size_t used;
    const void* streamed;  ///< its start, if it is
  };

  Block* find(const std::type_info& type, std::size_t bytes);
  bool has_room(std::int64_t more);
  void check_room(std::int64_t more);
  /// Returns the size of the block to allocate.
  std::size_t make_room(std::size_t bytes);

  Processor side_;
  std::int64_t room_;
  std::string remedy_;
  bool may_stream_ = false;
  std::int64_t aside_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace yoke
