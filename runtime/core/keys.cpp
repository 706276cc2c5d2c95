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

}  // namespace

Keys::Keys(const Storage& storage, const Texts& texts)
    : storage_(storage), texts_(texts), tables_(storage.model().tables.count) {}

std::vector<BadCell> Keys::index(std::int32_t table) {
  const Descriptor& model = storage_.model();
  const std::int32_t value = model.tables[table].key_value;
  Index& index = tables_[table];
  index.part = &model.values[value].parts[0];
  if (index.part->kind == Kind::Enum) index.enum_keys = Texts(model.enums[index.part->target].keys);
  index.has_numbers = index.part->kind == Kind::Int;
  index.keys.resize(storage_.rows(table));

  std::vector<BadCell> duplicates;
  const PartReader reader = storage_.reader(*index.part);
  for (std::int32_t id = 0; id < storage_.rows(table); ++id) {
    const std::int64_t key = reader.value.get(reader.slot_of(id)).integer;
    index.keys[id] = key;
    index.has_numbers = index.has_numbers || whole_number(names_of(index)[key]);
    if (const std::int64_t first = find(table, key); first >= 0) {
      duplicates.push_back({BadCell::Cause::DuplicateKey, table, value, 0, id, first});
    } else {
      index.rows.insert(Hasher().add(key).value(), id);
    }
  }
  return duplicates;
}

std::int64_t Keys::find(std::int32_t table, std::int64_t key) const {
  const Index& index = tables_[table];
  return index.rows.find(Hasher().add(key).value(), [&](std::int32_t id) { return index.keys[id] == key; });
}

std::int64_t Keys::find_key(std::int32_t table, std::string_view name) const {
  const Index& index = tables_[table];
  if (index.part == nullptr) return -1;
  if (index.part->kind != Kind::Int) return find(table, names_of(index).find(name));
  const auto number = whole_number(name);
  return number ? find(table, *number) : -1;
}

std::int64_t Keys::find_key_or_id(std::int32_t table, std::string_view name) const {
  const auto id = whole_number(name);
  if (!id || tables_[table].has_numbers) return find_key(table, name);
  return *id >= 0 && *id < storage_.rows(table) ? *id : -1;
}

std::string Keys::name_of(std::int32_t table, std::int64_t id) const {
  const Index& index = tables_[table];
  if (id >= std::ssize(index.keys)) return std::to_string(id);
  const std::int64_t key = index.keys[id];
  return index.part->kind == Kind::Int ? std::to_string(key) : std::string(names_of(index)[key]);
}

const Texts& Keys::names_of(const Index& index) const {
  return index.part->kind == Kind::Enum ? index.enum_keys : texts_;
}

}  // namespace oikos::rt
