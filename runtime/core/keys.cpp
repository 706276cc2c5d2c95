#include "runtime/core/keys.h"

#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "runtime/core/grid.h"
#include "runtime/core/key_names.h"
#include "runtime/core/speller.h"

namespace oikos::rt {
namespace {

constexpr std::array<const char*, 2> bool_names{"false", "true"};

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Takes `field(0)`, `field(1)` and so on in that order.
KeyPair fold_key(std::size_t fields, auto field, auto number_prefix) {
  KeyPair key{field(0), 0};
  for (std::size_t at = 1; at < fields; ++at) key = {at == 1 ? key.first : number_prefix(key), field(at)};
  return key;
}

}  // namespace

Keys::Keys(const Storage& storage, const Roster& roster, const Texts& texts)
    : storage_(storage),
      roster_(roster),
      texts_(texts),
      bools_({bool_names.data(), bool_names.size()}),
      tables_(storage.model().tables.count) {}

std::int64_t Keys::stored(const Part& field, std::int32_t table, std::int64_t handle) const {
  return storage_.strip(field.value).get(storage_.slot_by_handle(table)(handle)).integer;
}

template <class NumberPrefix>
KeyPair Keys::key_of(std::int32_t table, std::int64_t handle, NumberPrefix number_prefix) const {
  const std::vector<const Part*>& fields = tables_[table].fields;
  const auto field = [&](std::size_t at) {
    const std::int64_t number = stored(*fields[at], table, handle);
    return fields[at]->kind == Kind::Row ? roster_.id(fields[at]->target, number) : number;
  };
  return fold_key(fields.size(), field, number_prefix);
}

KeyPair Keys::key_of(std::int32_t table, std::int64_t handle) const {
  return key_of(table, handle, [&](KeyPair prefix) { return find_prefix(table, prefix); });
}

std::vector<BadCell> Keys::index(std::int32_t table) {
  const Descriptor& model = storage_.model();
  const List<std::int32_t> key = model.tables[table].key;
  Index& index = tables_[table];
  for (const std::int32_t field : key) index.fields.push_back(&model.values[field].parts[0]);
  index.words = key_words(model, table);
  for (const Part* word : index.words) {
    if (word->kind == Kind::Enum) enums_.try_emplace(word->target, model.enums[word->target].keys);
  }
  const Part& first = *index.fields[0];
  const bool single = index.words.size() == 1;
  const Texts* names = single && first.kind != Kind::Row ? names_of(first) : nullptr;
  index.has_numbers = single && (names_of(*index.words[0]) == nullptr ||
                                 (first.kind == Kind::Row && tables_[first.target].has_numbers));

  std::vector<BadCell> duplicates;
  const auto hash_of_row = [&](std::int64_t row) { return key_of(table, row).hash(); };
  index.rows.reserve(storage_.rows(table));
  index.rows.in_bulk(storage_.rows(table), hash_of_row, [&](std::int64_t row, std::uint64_t) {
    index.has_numbers = index.has_numbers || (names != nullptr && whole_number((*names)[stored(first, table, row)]));
    if (!add(table, row))
      duplicates.push_back({BadCell::Cause::DuplicateKey, table, key[0], 0, row, find(table, key_of(table, row))});
  });
  return duplicates;
}

bool Keys::add(std::int32_t table, std::int64_t handle) {
  Index& index = tables_[table];
  if (index.fields.empty()) return true;
  if (find(table, key_of(table, handle)) >= 0) return false;
  const KeyPair key = key_of(table, handle, [&](KeyPair prefix) { return index.prefixes.hold(prefix); });
  index.rows.insert(key.hash(), static_cast<std::int32_t>(handle));
  return true;
}

void Keys::erase(std::int32_t table, std::int64_t handle) {
  Index& index = tables_[table];
  if (index.fields.empty()) return;
  const KeyPair key = key_of(table, handle, [&](KeyPair prefix) { return index.prefixes.release(prefix); });
  index.rows.erase(key.hash(), static_cast<std::int32_t>(handle));
}

std::int64_t Keys::find(std::int32_t table, KeyPair key) const {
  if (tables_[table].fields.size() == 1) key.second = 0;
  if (tables_[table].fields.size() > 2 && key.first < 0) return -1;
  return tables_[table].rows.find(key.hash(), [&](std::int32_t handle) { return key_of(table, handle) == key; });
}

std::int64_t Keys::find_key(std::int32_t table, std::string_view name) const {
  if (storage_.model().tables[table].width >= 0) {
    const std::vector<std::string> words = split_words(name);
    const GridSides sides = sides_of(storage_, table);
    const std::array place{whole_number(words.front()).value_or(-1), whole_number(words.back()).value_or(-1)};
    return words.size() == 2 && sides.holds(place) ? sides.id(place) : -1;
  }
  const std::vector<std::int64_t> numbers = read_name(table, name);
  std::span words(numbers);
  return words.empty() ? -1 : find_words(table, words);
}

std::int64_t Keys::find_key_or_id(std::int32_t table, std::string_view name) const {
  const std::int64_t row = find_key(table, name);
  const auto id = whole_number(name);
  return row >= 0 || !id || tables_[table].has_numbers ? row : roster_.find(table, *id);
}

std::vector<std::int32_t> Keys::find_all(std::int32_t table, const TextList& names) const {
  const Index& index = tables_[table];
  std::vector<std::int32_t> found(names.size(), -1);
  if (const Texts* known = index.fields.size() == 1 ? names_of(*index.fields[0]) : nullptr) {
    found = known->find_all(names);
    index.rows.in_bulk(
        names.size(), [&](std::int64_t at) { return KeyPair{found[at], 0}.hash(); },
        [&](std::int64_t at, std::uint64_t) { found[at] = find(table, {found[at], 0}); });
  }
  for (std::int64_t at = 0; at < names.size(); ++at) {
    if (found[at] < 0) found[at] = find_key_or_id(table, names[at]);
  }
  return found;
}

bool Keys::could_name(std::int32_t table, std::string_view name) const {
  const auto number = whole_number(name);
  return (number && *number >= 0 && !tables_[table].has_numbers) || !read_name(table, name).empty();
}

std::string Keys::name_of(std::int32_t table, std::int64_t handle) const {
  std::string name;
  append_name(name, table, handle);
  return name;
}

void Keys::append_name(std::string& text, std::int32_t table, std::int64_t handle) const {
  append_words(text, table, handle, tables_[table].words.size() > 1);
}

bool Keys::named_by_number(std::int32_t table, std::int64_t handle) const {
  const std::vector<const Part*>& words = tables_[table].words;
  return !has_key(table, handle) || (words.size() == 1 && names_of(*words[0]) == nullptr);
}

bool Keys::has_key(std::int32_t table, std::int64_t handle) const {
  return !tables_[table].fields.empty() && !roster_.is_ghost(table, handle);
}

const Texts* Keys::names_of(const Part& word) const {
  if (word.kind == Kind::Enum) return &enums_.at(word.target);
  if (word.kind == Kind::Bool) return &bools_;
  return word.kind == Kind::Text ? &texts_ : nullptr;
}

std::vector<std::int64_t> Keys::read_name(std::int32_t table, std::string_view name) const {
  const std::vector<const Part*>& parts = tables_[table].words;
  if (parts.empty()) return {};
  const std::vector<std::string> words = parts.size() > 1 ? split_words(name) : std::vector{std::string(name)};
  if (words.size() != parts.size()) return {};
  std::vector<std::int64_t> numbers;
  for (const std::string& word : words) {
    const Texts* names = names_of(*parts[numbers.size()]);
    const std::optional<std::int64_t> number = names != nullptr ? names->find(word) : whole_number(word);
    if (!number || (names != nullptr && *number < 0)) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::int64_t Keys::find_words(std::int32_t table, std::span<const std::int64_t>& words) const {
  const std::vector<const Part*>& fields = tables_[table].fields;
  const auto field = [&](std::size_t at) -> std::int64_t {
    const Part& part = *fields[at];
    if (part.kind != Kind::Row || tables_[part.target].fields.empty()) return std::exchange(words, words.subspan(1))[0];
    const std::int64_t target = find_words(part.target, words);
    return target >= 0 ? roster_.id(part.target, target) : -1;
  };
  return find(table, fold_key(fields.size(), field, [&](KeyPair prefix) { return find_prefix(table, prefix); }));
}

void Keys::append_words(std::string& text, std::int32_t table, std::int64_t handle, bool several) const {
  if (!has_key(table, handle)) return append_int(text, roster_.id(table, handle));
  for (const Part* field : tables_[table].fields) {
    if (field != tables_[table].fields.front()) text += ',';
    const std::int64_t number = stored(*field, table, handle);
    if (field->kind == Kind::Row) {
      append_words(text, field->target, number, several);
    } else if (const Texts* names = names_of(*field); names == nullptr) {
      append_int(text, number);
    } else if (several) {
      append_word(text, (*names)[number]);
    } else {
      text += (*names)[number];
    }
  }
}

}  // namespace oikos::rt
