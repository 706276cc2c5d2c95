// Oikos's own exp, log, pow, sin and cos, written in IR so that every machine and width gives the same bits.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/builder.h"

namespace oikos::lower {

enum class MathFunction : std::uint8_t { Exp, Log, Pow, Sin, Cos };

/// Calls the function, within 2 ulp, on scalars or vectors, adding its helper to `module` on first use. Any operands
/// are safe. Outside the domain (log of x <= 0; a negative base with a fractional power; 0 to a negative power) the
/// result is unspecified, and the caller discards it. Otherwise infinities and NaNs give what they do in C.
ir::Value call_math(ir::Module& module, ir::Builder& builder, MathFunction function,
                    std::span<const ir::Value> operands);

}  // namespace oikos::lower
