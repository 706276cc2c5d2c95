#include "runtime/core/buffer.h"

#include <cstdint>

namespace oikos::rt {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t large = 4 * page;
/// An odd number of lines, so that 64 colours differ, and far from any simple part of a page.
constexpr std::size_t colour_step = 25 * cache_line;

}  // namespace

Buffer::Buffer(std::size_t bytes, std::size_t colour) {
  const std::size_t period = bytes >= large ? page : cache_line;
  block_.reset(static_cast<std::byte*>(std::calloc(bytes + period, 1)));
  offset_ = (colour * colour_step - reinterpret_cast<std::uintptr_t>(block_.get())) % period;
}

}  // namespace oikos::rt
