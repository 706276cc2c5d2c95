// What the writer and the reader of a save agree on. docs/saves.md describes the format.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/core/descriptor.h"
#include "runtime/core/hasher.h"

namespace oikos::rt::saves {

// The frame is the same in every version, so that a newer save can be told from a damaged one.
inline constexpr std::string_view magic = "\x89OIKOS\r\n";
inline constexpr std::size_t version_offset = 8;
inline constexpr std::size_t size_offset = 12;
inline constexpr std::size_t header_size = 20;
inline constexpr std::size_t checksum_size = 8;

inline constexpr std::uint32_t format_version = 2;
/// From this format on, a key is a list of fields. A save with only simple keys is written in the one before.
inline constexpr std::uint32_t key_lists_version = 2;

/// A kind is stored as its place here.
inline constexpr std::array kinds{Kind::Real, Kind::Int, Kind::Bool, Kind::Text, Kind::Enum, Kind::Row};

/// The bytes of one cell. `keys` counts an enum's.
constexpr std::size_t cell_width(Kind kind, std::size_t keys) {
  if (kind == Kind::Real || kind == Kind::Int) return 8;
  return kind == Kind::Bool || (kind == Kind::Enum && keys <= 256) ? 1 : 4;
}

template <class T>
T load_little(const char* from) {
  std::array<char, sizeof(T)> bytes;
  std::memcpy(bytes.data(), from, bytes.size());
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <class T>
void store_little(char* to, T number) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(number);
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(bytes);
  std::memcpy(to, bytes.data(), bytes.size());
}

/// Words are dealt to four hashers in turn, which a processor can advance side by side.
inline std::uint64_t checksum(std::string_view bytes) {
  constexpr std::size_t block = 32;
  std::array<Hasher, 4> lanes;
  const auto add_block = [&](const char* words) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane].add(load_little<std::uint64_t>(words + 8 * lane));
  };
  for (; bytes.size() >= block; bytes.remove_prefix(block)) add_block(bytes.data());
  std::array<char, block> last{};
  std::ranges::copy(bytes, last.begin());
  add_block(last.data());

  Hasher all;
  for (const Hasher& lane : lanes) all.add(lane.value());
  return all.value();
}

}  // namespace oikos::rt::saves
