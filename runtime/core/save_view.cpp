#include "runtime/core/save_view.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "runtime/core/storage.h"

namespace oikos::rt::saves {
namespace {

/// Far enough from overflow that a world can go on counting.
constexpr std::int64_t max_counter = std::int64_t{1} << 62;
constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max();

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    const int more = std::countl_one(lead) - 1;
    if (more < 1 || more > 3 || text.size() - at < static_cast<std::size_t>(more)) return false;
    char32_t code = lead & (0x3FU >> more);
    for (int count = 0; count < more; ++count, ++at) {
      if ((text[at] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3F);
    }
    constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
    if (code < least[more - 1] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

bool is_finite(std::int64_t bits) { return (bits >> 52 & 0x7FF) != 0x7FF; }

BadSave corrupt(const std::string& why) { return {BadSave::Cause::Corrupt, "this save is corrupt: " + why}; }

std::optional<BadSave> check_frame(std::string_view bytes) {
  using Cause = BadSave::Cause;
  using std::to_string;
  if (bytes.empty()) return BadSave{Cause::Truncated, "this is not an Oikos save: it is empty"};
  if (!magic.starts_with(bytes.substr(0, magic.size()))) return BadSave{Cause::Foreign, "this is not an Oikos save"};
  if (bytes.size() < header_size + checksum_size) {
    return BadSave{Cause::Truncated, "this save is truncated: it ends after byte " + to_string(bytes.size())};
  }
  const auto size = load_little<std::uint64_t>(&bytes[size_offset]);
  const std::string sizes = "it has " + to_string(bytes.size()) + " bytes, and should have " + to_string(size);
  if (bytes.size() < size) return BadSave{Cause::Truncated, "this save is truncated: " + sizes};
  if (bytes.size() > size) return corrupt(sizes);
  const std::size_t end = bytes.size() - checksum_size;
  if (checksum(bytes.substr(0, end)) != load_little<std::uint64_t>(&bytes[end]))
    return corrupt("its checksum is wrong");
  const auto version = load_little<std::uint32_t>(&bytes[version_offset]);
  if (version == 0) return corrupt("there is no format 0");
  if (version <= format_version) return std::nullopt;
  return BadSave{Cause::Newer, "this save is from a newer Oikos: it has format " + to_string(version) +
                                   ", and this one reads up to format " + to_string(format_version)};
}

/// After the first problem there are no more bytes, every number reads as 0, and every list ends.
class Reader {
 public:
  explicit Reader(std::string_view bytes)
      : start_(bytes.data()), rest_(bytes.substr(header_size, bytes.size() - header_size - checksum_size)) {}

  std::variant<Save, BadSave> read() && {
    save_.tick = number(max_counter, "the tick is out of range");
    if (const std::string_view seed = take(1, 8); ok()) save_.seed = load_little<std::int64_t>(&seed.front());
    list(save_.enums, [&] { return read_enum(); });
    require_order(save_.enums, &SavedEnum::name);
    list(save_.tables, [&] { return read_rows(); });
    require_order(save_.tables, [](const SavedTable& table) { return table.name.now; });
    require(!save_.tables.empty() && save_.tables[0].name.now.empty(), "the world is missing");
    for (SavedTable& table : save_.tables) read_values(table);
    require(rest_.empty(), "there are bytes after the last value");
    if (!ok()) return corrupt(problem_);
    return std::move(save_);
  }

 private:
  [[nodiscard]] bool ok() const { return problem_.empty(); }

  void require(bool holds, const char* problem) {
    if (!holds && ok()) fail(problem);
  }

  void fail(const char* problem) {
    problem_ = std::string(problem) + ", before byte " + std::to_string(rest_.data() - start_);
    rest_ = {};
  }

  std::string_view take(std::uint64_t count, std::size_t width) {
    require(count <= rest_.size() / width, "it counts more than it holds");
    const std::string_view taken = rest_.substr(0, count * width);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::int64_t number(std::int64_t most, const char* problem) {
    std::int64_t number = 0;
    for (int shift = 0; shift < 63 && !rest_.empty(); shift += 7) {
      const std::int64_t byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= (byte & 0x7F) << shift;
      if (byte >= 0x80) continue;
      require(number <= most, problem);
      return ok() ? number : 0;
    }
    require(false, "a number does not end");
    return 0;
  }

  std::int32_t index_below(std::size_t count, const char* problem) {
    return static_cast<std::int32_t>(number(static_cast<std::int64_t>(count) - 1, problem));
  }

  bool flag() { return number(1, "a flag is neither 0 nor 1") != 0; }

  /// Of things that take at least a byte each.
  std::int64_t count(std::int64_t most = max_count) {
    return number(std::min<std::int64_t>(most, std::ssize(rest_)), "it counts more than it holds");
  }

  std::string_view text() {
    const std::string_view text = take(count(max_counter), 1);
    require(is_utf8(text), "a text is not UTF-8");
    return text;
  }

  Name name() { return {text(), text()}; }

  template <class T>
  void list(std::vector<T>& items, auto read_item) {
    for (std::int64_t left = count(); left > 0 && ok(); --left) items.push_back(read_item());
  }

  /// Which also leaves no two alike.
  template <class Less = std::ranges::less>
  void require_order(const auto& items, auto name_of, Less less = {}) {
    const auto misplaced = [&](const auto& a, const auto& b) { return !less(a, b); };
    require(std::ranges::adjacent_find(items, misplaced, name_of) == items.end(), "names are repeated or out of order");
  }

  SavedEnum read_enum() {
    SavedEnum type{text(), {}};
    list(type.keys, [&] { return name(); });
    require_order(type.keys, &Name::now);
    return type;
  }

  SavedTable read_rows() {
    SavedTable table;
    table.name = name();
    if (table.name.now.empty()) return table;
    table.rows = count(max_rows);
    std::int64_t next = 0;
    for (std::int64_t row = 0; row < table.rows && ok(); ++row, ++next) {
      next += number(max_counter - next - 1, "an id is out of range");
      if (next == row) continue;
      while (std::ssize(table.ids) < row) table.ids.push_back(std::ssize(table.ids));
      table.ids.push_back(next);
    }
    table.next_id = next + number(max_counter - next, "an id is out of range");
    return table;
  }

  void read_values(SavedTable& table) {
    list(table.values, [&] {
      SavedValue value{name(), flag(), {}};
      list(value.scalars, [&] { return read_scalar(table.rows); });
      require_order(value.scalars, &SavedScalar::path, comes_before);
      return value;
    });
    require_order(table.values, [](const SavedValue& value) { return value.name.now; });
    read_key(table);
  }

  void read_key(SavedTable& table) {
    const bool is_list = load_little<std::uint32_t>(start_ + version_offset) >= key_lists_version;
    if (is_list) {
      list(table.key, [&] { return index_below(table.values.size(), "a key is no value"); });
    } else if (const std::int32_t field = index_below(table.values.size() + 1, "a key is no value"); field > 0) {
      table.key.push_back(field - 1);
    }
    for (std::size_t at = 0; at < table.key.size() && ok(); ++at) {
      const std::vector<SavedScalar>& field = table.values[table.key[at]].scalars;
      require(field.size() == 1 && (is_list || field[0].kind != Kind::Row), "a key is of a type that no key has");
    }
  }

  PathStep read_step() {
    const std::int32_t bundle = index_below(save_.enums.size() + 1, "a bundle has no enum") - 1;
    if (bundle < 0) return {bundle, 0, text()};
    const std::vector<Name>& keys = save_.enums[bundle].keys;
    const std::int32_t key = index_below(keys.size(), "a bundle has a key that its enum lacks");
    return {bundle, key, ok() ? keys[key].now : ""};
  }

  SavedScalar read_scalar(std::int64_t rows) {
    SavedScalar scalar;
    list(scalar.path, [&] { return read_step(); });
    scalar.kind = kinds[index_below(kinds.size(), "a value is of no known kind")];
    if (scalar.kind == Kind::Enum) scalar.target = index_below(save_.enums.size(), "a value has no enum");
    if (scalar.kind == Kind::Row) scalar.target = index_below(save_.tables.size(), "a link has no entity");
    require(scalar.kind != Kind::Row || scalar.target != world_table, "a link has no entity");
    scalar.turns = number(max_count, "a delay is too long");
    require(scalar.turns > 0, "a value has no turns");
    if (!ok()) return scalar;

    scalar.width = cell_width(scalar.kind, scalar.kind == Kind::Enum ? save_.enums[scalar.target].keys.size() : 0);
    if (flag()) scalar.present = take(scalar.turns * rows, 1);
    require(std::ranges::all_of(scalar.present, [](char byte) { return byte == 0 || byte == 1; }),
            "a value is neither present nor none");
    scalar.cells = take(scalar.turns * rows, scalar.width);
    if (scalar.kind == Kind::Text) list(scalar.texts, [&] { return text(); });
    if (ok()) check_cells(scalar, scalar.turns * rows);
    return scalar;
  }

  void check_cells(const SavedScalar& scalar, std::int64_t count) {
    const auto require_all = [&](auto is_valid, const char* problem) {
      std::int64_t at = 0;
      while (at < count && (scalar.is_none(at) ? scalar.bits(at) == 0 : is_valid(scalar.bits(at)))) ++at;
      require(at == count, at < count && scalar.is_none(at) ? "a none has a value" : problem);
    };
    const auto below = [](std::int64_t limit) { return [limit](std::int64_t bits) { return bits < limit; }; };
    switch (scalar.kind) {
      case Kind::Real:
        return require_all([](std::int64_t bits) { return is_finite(bits); }, "a real is not finite");
      case Kind::Int:
        return require_all([](std::int64_t) { return true; }, "");
      case Kind::Bool:
        return require_all(below(2), "a bool is neither true nor false");
      case Kind::Text:
        return require_all(below(std::ssize(scalar.texts)), "a text is missing");
      case Kind::Enum:
        return require_all(below(std::ssize(save_.enums[scalar.target].keys)), "a value is no key of its enum");
      case Kind::Row:
        return require_all(below(save_.tables[scalar.target].rows), "a link points at no row");
    }
  }

  const char* start_;
  std::string_view rest_;
  std::string problem_;
  Save save_;
};

}  // namespace

std::variant<Save, BadSave> read(std::string_view bytes) {
  if (std::optional<BadSave> bad = check_frame(bytes)) return std::move(*bad);
  return Reader(bytes).read();
}

}  // namespace oikos::rt::saves
