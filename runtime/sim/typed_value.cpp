#include "runtime/sim/typed_value.h"

#include <algorithm>
#include <vector>

#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"

namespace oikos::sim {
namespace {

std::int64_t read_enum_key(const rt::Enum& type, std::string_view text, const std::string& failure) {
  const std::vector<std::string> keys(type.keys.begin(), type.keys.end());
  const auto found = std::ranges::find_if(
      keys, [&](const std::string& key) { return text == key || text == type.name + ("." + key); });
  if (found == keys.end()) refuse_command(failure + ": it is not a key of " + quote(type.name), suggest(text, keys));
  return found - keys.begin();
}

}  // namespace

rt::Cell read_typed(const rt::Descriptor& model, rt::Tag tag, std::string_view text, const std::string& failure) {
  switch (tag.kind) {
    case rt::Kind::Real:
      if (const auto real = parse_real(trim(text))) return {.real = *real};
      refuse_command(failure + ": it must be a number", "numbers look like `0.5`, `2_000_000`, `1e-9` and `12.5%`");
    case rt::Kind::Int:
      if (const auto integer = parse_int(trim(text))) return {*integer};
      refuse_command(failure + ": it must be a whole number that fits in 64 bits");
    case rt::Kind::Bool:
      if (const auto truth = parse_bool(trim(text))) return {*truth ? 1 : 0};
      refuse_command(failure + ": it must be `true` or `false`");
    case rt::Kind::Enum:
      return {read_enum_key(model.enums[tag.target], trim(text), failure)};
    default:
      if (find_bad_byte(text) != std::string_view::npos) refuse_command(failure + ": it is not UTF-8 text");
      return {};
  }
}

}  // namespace oikos::sim
