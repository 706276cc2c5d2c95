// Which types go together.
#pragma once

#include <optional>

#include "lang/model/model.h"

namespace oikos::checking {

using model::Type;

/// The type that both convert to.
std::optional<Type> join(const Type& a, const Type& b);

/// Whether `from` converts to `to` by itself.
bool fits(const Type& from, const Type& to);

/// With its numbers made bare.
Type without_unit(const Type& type);

/// With whole literals taken as reals.
Type decided(const Type& type);

/// Whether 0, false or none can stand for a missing value.
bool has_zero(const Type& type);

bool holds_row(const model::Model& model, const Type& type);

/// Whether an array lies within it: in a record, a bundle, an optional or another array.
bool nests_array(const model::Model& model, const Type& type);
/// Whether it is or nests one.
bool holds_array(const model::Model& model, const Type& type);

}  // namespace oikos::checking
