#include "runtime/core/save_names.h"

#include <algorithm>
#include <map>
#include <utility>

namespace oikos::rt::saves {
namespace {

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

Path path_of(const Descriptor& model, const Part& part) {
  Path path;
  std::string_view rest = part.suffix;
  std::string_view old_rest = part.old_suffix != nullptr ? part.old_suffix : part.suffix;
  for (std::int32_t at = 0; at < part.path.count; at += 2) {
    const std::int32_t bundle = part.path[at];
    const std::int32_t key = part.path[at + 1];
    // Only the suffix names a record's field. A key from a file may hold any character, and a field may not.
    const auto take_name = [&](std::string_view& suffix) {
      suffix.remove_prefix(1);
      const std::string_view name =
          bundle >= 0 ? model.enums[bundle].keys[key] : suffix.substr(0, suffix.find_first_of(".@"));
      suffix.remove_prefix(name.size());
      return name;
    };
    path.push_back({bundle, key, take_name(rest), take_name(old_rest)});
  }
  return path;
}

std::map<std::string_view, std::int32_t> index_of(std::span<const Name> names) {
  std::map<std::string_view, std::int32_t> index;
  for (std::int32_t at = 0; at < std::ssize(names); ++at) index.emplace(names[at].now, at);
  return index;
}

}  // namespace

Name table_name(const Descriptor& model, std::int32_t table) {
  return table == world_table ? Name{} : Name{model.tables[table].name, or_empty(model.tables[table].was)};
}

Name value_name(const Value& value) { return {value.name, or_empty(value.was)}; }

std::vector<Name> key_names(const Enum& type) {
  std::vector<Name> names(type.keys.count);
  for (std::int32_t key = 0; key < type.keys.count; ++key) names[key] = {type.keys[key], type.was[key]};
  return names;
}

std::vector<std::int32_t> match_names(std::span<const Name> saved, std::span<const Name> current) {
  const auto saved_index = index_of(saved);
  const auto current_index = index_of(current);
  // A save that has the same `was` under the same name was made after that rename.
  const auto is_pending = [&](const Name& name) {
    const auto own = saved_index.find(name.now);
    return !name.was.empty() && name.was != name.now &&
           (own == saved_index.end() || saved[own->second].was != name.was);
  };
  std::map<std::string_view, std::vector<std::int32_t>> heirs;
  for (std::int32_t at = 0; at < std::ssize(current); ++at) {
    if (is_pending(current[at])) heirs[current[at].was].push_back(at);
  }

  std::vector<std::int32_t> matches(saved.size(), gone);
  std::vector<bool> taken(current.size());
  for (std::size_t at = 0; at < saved.size(); ++at) {
    const auto same = current_index.find(saved[at].now);
    if (same == current_index.end()) continue;
    // In a swap or a chain, one rename gives up the name that another takes.
    taken[same->second] = !is_pending(current[same->second]) || !heirs.contains(saved[at].now);
    matches[at] = taken[same->second] ? same->second : ambiguous;
  }
  for (std::size_t at = 0; at < saved.size(); ++at) {
    if (matches[at] != gone) continue;
    for (const std::int32_t heir : heirs[saved[at].now]) {
      if (!taken[heir]) matches[at] = matches[at] == gone ? heir : ambiguous;
    }
  }
  return matches;
}

bool comes_before(const Path& a, const Path& b) {
  return std::ranges::lexicographical_compare(a, b, {}, &PathStep::name, &PathStep::name);
}

std::string suffix_of(const Path& path) {
  std::string suffix;
  for (const PathStep& step : path) suffix.append(".").append(step.name);
  return suffix;
}

std::vector<Scalar> scalars_of(const Descriptor& model, const Value& value) {
  std::map<Path, std::vector<std::int32_t>, decltype(&comes_before)> by_path(comes_before);
  for (std::int32_t part = 0; part < value.parts.count; ++part) {
    std::vector<std::int32_t>& turns = by_path[path_of(model, value.parts[part])];
    const std::size_t turn = std::max(value.parts[part].turn, 0);
    turns.resize(std::max(turns.size(), turn + 1));
    turns[turn] = part;
  }
  std::vector<Scalar> scalars;
  scalars.reserve(by_path.size());
  for (auto& [path, turns] : by_path) scalars.push_back({path, std::move(turns)});
  return scalars;
}

std::vector<std::vector<std::int32_t>> state_by_table(const Descriptor& model) {
  std::vector<std::vector<std::int32_t>> values(model.tables.count);
  for (std::int32_t value = 0; value < model.values.count; ++value) {
    if (model.values[value].source == Source::State) values[model.values[value].table].push_back(value);
  }
  return values;
}

}  // namespace oikos::rt::saves
