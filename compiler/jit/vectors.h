// The instruction sets for which some operations are spelled differently.
#pragma once

#include <cstdint>

namespace oikos::jit {

enum class Vectors : std::uint8_t { Other, Avx2, Avx512 };

}  // namespace oikos::jit
