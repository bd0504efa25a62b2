#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace yoke {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Memory aligned to a cache line, and on huge pages when large. Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void free_pages(void* memory) noexcept;
/// Asks for huge pages under memory that nothing has touched yet.
void advise_huge_pages(void* memory, std::size_t bytes) noexcept;

/// Leaves new elements untouched, so that the thread that first writes a page decides its NUMA node.
template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class U>
  explicit PageAllocator(const PageAllocator<U>& /*other*/) {}

  T* allocate(const std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_pages(memory); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
  }

  friend bool operator==(const PageAllocator& /*left*/, const PageAllocator& /*right*/) { return true; }
  friend bool operator!=(const PageAllocator& /*left*/, const PageAllocator& /*right*/) { return false; }
};

/// A large host array. Unlike std::vector<T>(n), Buffer<T>(n) holds no defined values.
template <class T>
using Buffer = std::vector<T, PageAllocator<T>>;

}  // namespace yoke
