#include "runtime/core/save.h"

#include <numeric>
#include <utility>

#include "runtime/core/save_bytes.h"
#include "runtime/core/save_names.h"

namespace oikos::rt::saves {
namespace {

/// Some of a model's things, in order of name.
struct Order {
  std::vector<std::int32_t> items;
  std::vector<std::int32_t> places;  ///< By the model's number for each.

  Order(std::vector<std::int32_t> chosen, std::int32_t count, auto name_of) : items(std::move(chosen)), places(count) {
    std::ranges::sort(items, {}, name_of);
    for (std::int32_t place = 0; place < std::ssize(items); ++place) places[items[place]] = place;
  }
};

std::vector<std::int32_t> numbers_below(std::int32_t count) {
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Order order_tables(const Descriptor& model) {
  std::vector<std::int32_t> tables = numbers_below(model.tables.count);
  std::erase_if(tables, [&](std::int32_t table) { return model.tables[table].blocks_of >= 0; });
  return {tables, model.tables.count, [&](std::int32_t table) { return table_name(model, table).now; }};
}

/// Only those that the state uses.
Order order_enums(const Descriptor& model) {
  std::vector<bool> used(model.enums.count);
  for (const Value& value : model.values) {
    if (value.source != Source::State) continue;
    for (const Part& part : value.parts) {
      if (part.kind == Kind::Enum) used[part.target] = true;
      for (std::int32_t at = 0; at < part.path.count; at += 2) {
        if (part.path[at] >= 0) used[part.path[at]] = true;
      }
    }
  }
  std::vector<std::int32_t> enums = numbers_below(model.enums.count);
  std::erase_if(enums, [&](std::int32_t type) { return !used[type]; });
  return {enums, model.enums.count, [&](std::int32_t type) { return std::string_view(model.enums[type].name); }};
}

bool needs_key_lists(const Descriptor& model) {
  return std::ranges::any_of(model.tables, [&](const Table& table) {
    return table.key.count > 1 || (table.key.count == 1 && model.values[table.key[0]].parts[0].kind == Kind::Row);
  });
}

class Writer {
 public:
  explicit Writer(const World& world)
      : world_(world), model_(world.model()), tables_(order_tables(model_)), enums_(order_enums(model_)) {
    for (const Enum& type : model_.enums) {
      keys_.emplace_back(numbers_below(type.keys.count), type.keys.count,
                         [&](std::int32_t key) { return std::string_view(type.keys[key]); });
    }
  }

  std::string write() && {
    bytes_.reserve(likely_size());
    bytes_.append(magic).resize(header_size);
    number(world_.tick());
    store_little(grow(8), world_.seed());
    number(enums_.items.size());
    for (const std::int32_t type : enums_.items) write_enum(type);
    number(tables_.items.size());
    for (const std::int32_t table : tables_.items) write_rows(table);
    const auto state = state_by_table(model_);
    for (const std::int32_t table : tables_.items) write_values(table, state[table]);

    store_little(&bytes_[version_offset], key_lists_ ? key_lists_version : key_lists_version - 1);
    store_little<std::uint64_t>(&bytes_[size_offset], bytes_.size() + checksum_size);
    const std::uint64_t sum = checksum(bytes_);
    store_little(grow(checksum_size), sum);
    return std::move(bytes_);
  }

 private:
  [[nodiscard]] std::size_t width_of(const Part& part) const {
    return cell_width(part.kind, part.kind == Kind::Enum ? model_.enums[part.target].keys.count : 0);
  }

  /// With room to spare for names and texts, since growing would copy everything.
  [[nodiscard]] std::size_t likely_size() const {
    std::size_t size = 0;
    for (const std::int32_t table : tables_.items) size += world_.rows(table);
    for (const Value& value : model_.values) {
      if (value.source != Source::State) continue;
      for (const Part& part : value.parts) size += world_.rows(value.table) * (width_of(part) + 1);
    }
    return size;
  }

  char* grow(std::size_t size) {
    bytes_.resize(bytes_.size() + size);
    return bytes_.data() + bytes_.size() - size;
  }

  void number(std::uint64_t rest) {
    for (; rest >= 0x80; rest >>= 7) bytes_ += static_cast<char>(rest | 0x80);
    bytes_ += static_cast<char>(rest);
  }

  void text(std::string_view text) {
    number(text.size());
    bytes_ += text;
  }

  void name(Name name) {
    text(name.now);
    text(name.was);
  }

  void write_enum(std::int32_t type) {
    const std::vector<Name> keys = key_names(model_.enums[type]);
    text(model_.enums[type].name);
    number(keys.size());
    for (const std::int32_t key : keys_[type].items) name(keys[key]);
  }

  void write_rows(std::int32_t table) {
    name(table_name(model_, table));
    if (table == world_table) return;
    const std::int64_t rows = world_.rows(table);
    number(rows);
    std::int64_t next = 0;
    for (std::int64_t handle = 0; handle < rows; ++handle) {
      const std::int64_t id = world_.id(table, handle);
      number(id - next);
      next = id + 1;
    }
    number(world_.next_id(table) - next);
  }

  void write_values(std::int32_t table, std::vector<std::int32_t> values) {
    const auto name_of = [&](std::int32_t value) { return value_name(model_.values[value]).now; };
    std::ranges::sort(values, {}, name_of);
    // Two `conserve`s of one expression have one name, and one value.
    values.erase(std::ranges::unique(values, {}, name_of).begin(), values.end());
    number(values.size());
    for (const std::int32_t index : values) {
      const Value& value = model_.values[index];
      const std::vector<Scalar> scalars = scalars_of(model_, value);
      name(value_name(value));
      number(value.role == Role::Tally ? 1 : 0);
      number(scalars.size());
      for (const Scalar& scalar : scalars) write_scalar(value, scalar);
    }
    const List<std::int32_t> key = model_.tables[table].key;
    if (key_lists_ || key.count == 0) number(key.count);
    for (const std::int32_t field : key)
      number(std::ranges::find(values, field) - values.begin() + (key_lists_ ? 0 : 1));
  }

  void write_scalar(const Value& value, const Scalar& scalar) {
    number(scalar.path.size());
    for (const PathStep& step : scalar.path) {
      number(step.bundle < 0 ? 0 : enums_.places[step.bundle] + 1);
      step.bundle < 0 ? text(step.name) : number(keys_[step.bundle].places[step.key]);
    }
    const Part& first = value.parts[scalar.turns.front()];
    number(std::ranges::find(kinds, first.kind) - kinds.begin());
    if (first.kind == Kind::Enum) number(enums_.places[first.target]);
    if (first.kind == Kind::Row) number(tables_.places[first.target]);
    number(scalar.turns.size());
    number(first.present.column >= 0 ? 1 : 0);

    if (const std::int64_t rows = world_.rows(value.table); rows > 0) {
      if (first.present.column >= 0) {
        for (const std::int32_t part : scalar.turns) {
          write_column<std::uint8_t>(value.parts[part], rows, [](std::int64_t) { return 1; });
        }
      }
      for (const std::int32_t part : scalar.turns) write_cells(value.parts[part], rows);
    }
    if (first.kind == Kind::Text) write_texts();
  }

  void write_cells(const Part& part, std::int64_t rows) {
    const auto write_as = [&](auto code) {
      if (width_of(part) == 1) return write_column<std::uint8_t>(part, rows, code);
      if (width_of(part) == 4) return write_column<std::uint32_t>(part, rows, code);
      write_column<std::uint64_t>(part, rows, code);
    };
    if (part.kind == Kind::Bool) return write_as([](std::int64_t bits) { return bits != 0; });
    if (part.kind == Kind::Text) return write_as([&](std::int64_t text) { return number_text(text); });
    if (part.kind != Kind::Enum) return write_as([](std::int64_t bits) { return bits; });
    write_as([places = keys_[part.target].places.data()](std::int64_t key) { return places[key]; });
  }

  /// A none is left as zeros.
  template <class T>
  void write_column(const Part& part, std::int64_t rows, auto code) {
    const PartReader reader = world_.reader(part);
    char* cells = grow(rows * sizeof(T));
    for (std::int64_t handle = 0; handle < rows; ++handle) {
      if (const std::optional<Cell> cell = reader[handle]) {
        store_little(cells + handle * sizeof(T), static_cast<T>(code(std::bit_cast<std::int64_t>(*cell))));
      }
    }
  }

  /// A scalar numbers its texts in order of first use, since the world's own numbers depend on its history.
  std::int32_t number_text(std::int64_t text) {
    if (text >= std::ssize(text_numbers_)) text_numbers_.resize(text + 1, -1);
    if (text_numbers_[text] < 0) {
      text_numbers_[text] = static_cast<std::int32_t>(texts_used_.size());
      texts_used_.push_back(text);
    }
    return text_numbers_[text];
  }

  void write_texts() {
    number(texts_used_.size());
    for (const std::int64_t used : std::exchange(texts_used_, {})) {
      text(world_.text(used));
      text_numbers_[used] = -1;
    }
  }

  const World& world_;
  const Descriptor& model_;
  bool key_lists_ = needs_key_lists(model_);
  Order tables_, enums_;
  std::vector<Order> keys_;
  std::vector<std::int32_t> text_numbers_;
  std::vector<std::int64_t> texts_used_;
  std::string bytes_;
};

}  // namespace

std::string write(World& world) {
  world.settle();
  return Writer(world).write();
}

}  // namespace oikos::rt::saves
