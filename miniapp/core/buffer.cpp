#include "core/buffer.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace yoke {
namespace {

constexpr std::size_t cache_line = 64;

}  // namespace

void* allocate_pages(const std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, bytes >= huge_page ? huge_page : cache_line, bytes) != 0) throw std::bad_alloc();
  advise_huge_pages(memory, bytes);
  return memory;
}

void free_pages(void* memory) noexcept { std::free(memory); }

void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] const std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
  if (bytes < lead + huge_page) return;
  madvise(static_cast<char*>(memory) + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace yoke
