// A 64-bit hash that is the same on every platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace oikos::rt {

class Hasher {
 public:
  /// The mixing is SplitMix64's, which is one to one: a change to any single word changes the hash.
  Hasher& add(std::uint64_t word) {
    std::uint64_t bits = (state_ ^ word) + 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    state_ = bits ^ bits >> 31;
    return *this;
  }

  Hasher& add(std::string_view text) {
    add(text.size());
    for (std::size_t start = 0; start < text.size(); start += 8) {
      std::uint64_t word = 0;
      for (const char byte : text.substr(start, 8)) word = word << 8 | static_cast<unsigned char>(byte);
      add(word);
    }
    return *this;
  }

  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace oikos::rt
