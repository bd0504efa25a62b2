#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "backend/memory.hpp"
#include "core/algorithm.hpp"

namespace yoke {

/// Whether so much is pinned sooner by pin_pages() than by asking Kokkos for pinned memory.
bool pinning_pages_pays(std::size_t bytes);

/// Lets the GPU reach host memory at the same address, until the result goes.
std::shared_ptr<void> pin_pages(void* memory, std::size_t bytes);

/// An array in pinned host memory, which the GPU reads or copies over the link.
template <class T>
struct Streamed {
  static Streamed allocate(const char* label, const std::size_t size) {
    if (!pinning_pages_pays(sizeof(T) * size)) return {allocate_for_gpu<T*, PinnedMemory>(label, size), nullptr};
    // With room to start on a huge page, and to share no page with another array.
    const View<T> pages = yoke::allocate<T*, Kokkos::HostSpace>(label, size + 2 * huge_page / sizeof(T));
    const std::size_t first = divide_up(-reinterpret_cast<std::uintptr_t>(pages.data()) % huge_page, sizeof(T));
    const View<T> view(pages, std::pair(first, first + size));
    return {view, pin_pages(view.data(), sizeof(T) * size)};
  }

  void clear() {
    pin = nullptr;
    view = {};
  }

  View<T> view;
  std::shared_ptr<void> pin;  ///< It must go first.
};

}  // namespace yoke
