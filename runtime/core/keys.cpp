#include "runtime/core/keys.h"

#include <charconv>
#include <optional>

#include "runtime/core/hasher.h"

namespace oikos::rt {
namespace {

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::uint64_t hash_of(std::int64_t key) { return Hasher().add(key).value(); }

}  // namespace

Keys::Keys(const Storage& storage, const Roster& roster, const Texts& texts)
    : storage_(storage), roster_(roster), texts_(texts), tables_(storage.model().tables.count) {}

std::vector<BadCell> Keys::index(std::int32_t table) {
  const Descriptor& model = storage_.model();
  const std::int32_t value = model.tables[table].key_value;
  Index& index = tables_[table];
  index.part = &model.values[value].parts[0];
  if (index.part->kind == Kind::Enum) index.enum_keys = Texts(model.enums[index.part->target].keys);
  index.has_numbers = index.part->kind == Kind::Int;

  std::vector<BadCell> duplicates;
  const auto hash_of_row = [&](std::int64_t row) { return hash_of(key_of(table, row)); };
  index.rows.reserve(storage_.rows(table));
  index.rows.in_bulk(storage_.rows(table), hash_of_row, [&](std::int64_t row, std::uint64_t) {
    const std::int64_t key = key_of(table, row);
    index.has_numbers = index.has_numbers || whole_number(names_of(index)[key]);
    if (!add(table, row)) duplicates.push_back({BadCell::Cause::DuplicateKey, table, value, 0, row, find(table, key)});
  });
  return duplicates;
}

bool Keys::add(std::int32_t table, std::int64_t handle) {
  if (tables_[table].part == nullptr) return true;
  const std::int64_t key = key_of(table, handle);
  if (find(table, key) >= 0) return false;
  tables_[table].rows.insert(hash_of(key), static_cast<std::int32_t>(handle));
  return true;
}

void Keys::erase(std::int32_t table, std::int64_t handle) {
  if (tables_[table].part == nullptr) return;
  tables_[table].rows.erase(hash_of(key_of(table, handle)), static_cast<std::int32_t>(handle));
}

std::int64_t Keys::find(std::int32_t table, std::int64_t key) const {
  return tables_[table].rows.find(hash_of(key), [&](std::int32_t handle) { return key_of(table, handle) == key; });
}

std::int64_t Keys::find_key(std::int32_t table, std::string_view name) const {
  const Index& index = tables_[table];
  if (index.part == nullptr) return -1;
  if (index.part->kind != Kind::Int) return find(table, names_of(index).find(name));
  const auto number = whole_number(name);
  return number ? find(table, *number) : -1;
}

std::int64_t Keys::find_key_or_id(std::int32_t table, std::string_view name) const {
  const std::int64_t row = find_key(table, name);
  const auto id = whole_number(name);
  return row >= 0 || !id || tables_[table].has_numbers ? row : roster_.find(table, *id);
}

std::vector<std::int32_t> Keys::find_all(std::int32_t table, const TextList& names) const {
  const Index& index = tables_[table];
  std::vector<std::int32_t> found(names.size(), -1);
  if (index.part != nullptr && index.part->kind != Kind::Int) {
    found = names_of(index).find_all(names);
    index.rows.in_bulk(
        names.size(), [&](std::int64_t at) { return hash_of(found[at]); },
        [&](std::int64_t at, std::uint64_t) { found[at] = find(table, found[at]); });
  }
  for (std::int64_t at = 0; at < names.size(); ++at) {
    if (found[at] < 0) found[at] = find_key_or_id(table, names[at]);
  }
  return found;
}

bool Keys::could_name(std::int32_t table, std::string_view name) const {
  const Index& index = tables_[table];
  const auto number = whole_number(name);
  if (number && *number >= 0 && !index.has_numbers) return true;
  if (index.part == nullptr) return false;
  return index.part->kind == Kind::Int ? number.has_value() : names_of(index).find(name) >= 0;
}

std::string Keys::name_of(std::int32_t table, std::int64_t handle) const {
  if (!has_key(table, handle)) return std::to_string(roster_.id(table, handle));
  const std::int64_t key = key_of(table, handle);
  return named_by_number(table, handle) ? std::to_string(key) : std::string(names_of(tables_[table])[key]);
}

bool Keys::named_by_number(std::int32_t table, std::int64_t handle) const {
  return !has_key(table, handle) || tables_[table].part->kind == Kind::Int;
}

bool Keys::has_key(std::int32_t table, std::int64_t handle) const {
  return tables_[table].part != nullptr && !roster_.is_ghost(table, handle);
}

std::int64_t Keys::key_of(std::int32_t table, std::int64_t handle) const {
  return storage_.strip(tables_[table].part->value).get(storage_.slot_by_handle(table)(handle)).integer;
}

const Texts& Keys::names_of(const Index& index) const {
  return index.part->kind == Kind::Enum ? index.enum_keys : texts_;
}

}  // namespace oikos::rt
