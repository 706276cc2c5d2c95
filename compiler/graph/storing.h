// Makes a value's scalars fit to be stored or reported.
#pragma once

#include "compiler/graph/operations.h"
#include "compiler/graph/shape.h"

namespace oikos::graph {

/// All within an absent optional becomes 0, so that equal states have equal bits.
void clear_absent(Operations& op, const std::vector<Leaf>& leaves, Scalars& scalars);

/// That, and rows become handles.
Scalars as_stored(Operations& op, const std::vector<Leaf>& leaves, Scalars scalars);

/// An infinity or NaN is a fault, and gives way to `fallback`. An optional gives way as a whole.
void keep_finite(Operations& op, const std::vector<Leaf>& leaves, Scalars& scalars, const Scalars& fallback, Span span);

}  // namespace oikos::graph
