// The memory of one column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace oikos::rt {

inline constexpr std::size_t cache_line = 64;
/// The turns of a short loop that pass while memory is fetched.
inline constexpr std::int64_t prefetch_distance = 16;

/// Starts to fetch the memory that many bytes on, which need not exist.
inline void prefetch([[maybe_unused]] const void* from, [[maybe_unused]] std::size_t offset) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) + offset));
#endif
}

/// Asks for huge pages within memory that has not been touched yet, so that reads from all over it are quicker.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Zeros that start on a cache line. A large buffer takes up memory only where it is touched.
class Buffer {
 public:
  Buffer() = default;

  /// Large buffers of different `colour` start at different places in a page, so that a loop over several of them
  /// does not crowd one set of the cache.
  Buffer(std::size_t bytes, std::size_t colour);

  /// Null if there was no memory.
  [[nodiscard]] std::byte* data() const { return block_ ? block_.get() + offset_ : nullptr; }

 private:
  struct Free {
    std::size_t mapped;  ///< 0 if it is from the heap.
    void operator()(std::byte* block) const;
  };

  std::unique_ptr<std::byte, Free> block_;
  std::size_t offset_ = 0;
};

}  // namespace oikos::rt
