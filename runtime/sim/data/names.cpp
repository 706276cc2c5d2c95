#include "runtime/sim/data/names.h"

#include <algorithm>
#include <utility>

#include "runtime/sim/data/message.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {

std::u32string loose_header(std::string_view header) {
  std::u32string loose = loose_name(header);
  std::erase_if(loose,
                [](char32_t code) { return std::u32string_view(U".[]()（）").find(code) != std::u32string::npos; });
  return loose;
}

std::string suggest(std::string_view name, std::span<const std::string> candidates) {
  const std::optional<std::string> closest = closest_name(name, candidates);
  return closest ? "did you mean " + quote(*closest) + "?" : "";
}

std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t most_names = 8;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), most_names))) {
    list += (list.empty() ? "" : ", ") + quote(name);
  }
  return names.size() > most_names ? list + " and " + std::to_string(names.size() - most_names) + " more" : list;
}

KeyIndex::KeyIndex(std::vector<std::string> keys) : keys_(std::move(keys)) {
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    exact_.emplace(keys_[key], key);
    const auto [entry, is_new] = loose_.emplace(loose_name(keys_[key]), key);
    if (!is_new) entry->second = std::nullopt;
  }
}

std::optional<std::size_t> KeyIndex::find(const std::string& name) const {
  if (const auto exact = exact_.find(name); exact != exact_.end()) return exact->second;
  const auto loose = loose_.find(loose_name(name));
  return loose == loose_.end() ? std::nullopt : loose->second;
}

std::string KeyIndex::hint(std::string_view name) const {
  const std::string suggestion = suggest(name, keys_);
  return suggestion.empty() ? "the keys are " + list_names(keys_) : suggestion;
}

}  // namespace oikos::sim::csv
