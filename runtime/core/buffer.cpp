#include "runtime/core/buffer.h"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace oikos::rt {
namespace {

constexpr std::size_t page = 4096;
[[maybe_unused]] constexpr std::size_t huge = 512 * page;
constexpr std::size_t large = 4 * page;
/// An odd number of lines, so that 64 colours differ, and far from any simple part of a page.
constexpr std::size_t colour_step = 25 * cache_line;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(memory) % huge;
  if (bytes >= before + huge)
    madvise(static_cast<std::byte*>(memory) + before, (bytes - before) / huge * huge, MADV_HUGEPAGE);
#endif
}

void Buffer::Free::operator()(std::byte* block) const {
#ifdef __linux__
  if (mapped > 0) return void(munmap(block, mapped));
#endif
  std::free(block);
}

Buffer::Buffer(std::size_t bytes, std::size_t colour) {
#ifdef __linux__
  // Finding small pages takes up to half of a large table's time. Huge ones are asked for where they waste little.
  if (const std::size_t advised = (bytes + huge / 3) / huge * huge; advised > 0) {
    const std::size_t mapped = bytes + 2 * huge;
    void* block = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return;
    block_ = {static_cast<std::byte*>(block), Free{mapped}};
    offset_ = -reinterpret_cast<std::uintptr_t>(block) % huge;
    madvise(data(), advised, MADV_HUGEPAGE);
    offset_ += colour * colour_step % page;
    return;
  }
#endif
  const std::size_t period = bytes >= large ? page : cache_line;
  block_.reset(static_cast<std::byte*>(std::calloc(bytes + period, 1)));
  offset_ = (colour * colour_step - reinterpret_cast<std::uintptr_t>(block_.get())) % period;
}

}  // namespace oikos::rt
