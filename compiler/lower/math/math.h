// Oikos's own elementary functions and random draws, written in IR so that every machine and width gives the same bits.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/builder.h"

namespace oikos::lower {

enum class MathFunction : std::uint8_t {
  Exp,
  Log,
  Pow,
  Sin,
  Cos,
  Uniform,            ///< (int key): a real in [0, 1), from the key's top 53 bits.
  Mix,                ///< (int key, int salt): a new, well-mixed key.
  Normal,             ///< (int key): a standard normal real, always finite.
  Below,              ///< (int key, int span): an int in 0..span, ends included, with `span` read as unsigned.
  Poisson,            ///< (int key, real mean in 0..1e15): an int.
  Binomial,           ///< (int key, int n in 0..2^53, real p in 0..1): an int.
  IntPower,           ///< (int base, int exponent >= 0): an int, which wraps.
  IntPowerOverflows,  ///< Of the same operands: a bool.
};

/// Calls the function on scalars or vectors, adding its helper to `module` on first use. Scalar operands are splatted
/// when another is a vector. Any operands are safe. Outside the domain (log of x <= 0; a negative base with a
/// fractional power; 0 to a negative power; the ranges above) the result is unspecified, and the caller discards it.
/// Otherwise Exp to Cos are within 2 ulp, and infinities and NaNs give what they do in C. A draw's key comes from Mix.
ir::Value call_math(ir::Module& module, ir::Builder& builder, MathFunction function,
                    std::span<const ir::Value> operands);

}  // namespace oikos::lower
