// Looks up the names that a command line gives, and refuses those that the model does not have.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/sim/data/message.h"

namespace oikos::sim {

/// Ends the command as a wrong command line.
[[noreturn]] void refuse_command(std::string text, std::string hint = {});

/// "did you mean" with the closest of `names`, or else a list of the first few.
std::string suggest(std::string_view name, std::span<const std::string> names);

/// The two sides of the first `=`. `form` shows what the flag expects.
std::pair<std::string_view, std::string_view> split_assignment(std::string_view text, std::string_view form);

/// Whether `name` is `whole` or one of its parts, as `price.grain` is of `price`.
bool is_within(std::string_view name, std::string_view whole);

std::vector<std::string> entity_names(const rt::Descriptor& model);

/// Throws Failure if there is no such entity.
std::int32_t find_entity(const rt::Descriptor& model, std::string_view name);

/// The parts of `value` that are within `name`.
std::vector<std::int32_t> parts_within(const rt::Value& value, std::string_view name);

/// Adds the value's name and those of its parts.
void add_names(std::vector<std::string>& names, const rt::Value& value);

Excerpt excerpt_of(const rt::Place& place);

}  // namespace oikos::sim
