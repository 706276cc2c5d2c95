// Models that have only state, and their contents as text.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/save.h"
#include "runtime/sim/cell_text.h"
#include "runtime/sim/saves/saves.h"

namespace oikos::sim::fixture {

using rt::Kind;
using rt::Role;

inline std::vector<std::string> words(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

/// Each name below may be written `new<old`, for `new was old`.
struct Field {
  std::string name;  ///< `gold`, or `Pop:money`.
  Kind kind = Kind::Real;
  std::string target{};
  std::vector<std::string> shape{};  ///< Outermost first: an enum's name, or a record's fields as `: first family`.
  bool optional = false, required = false, key = false;
  int delay = 1;
  Role role = Role::Field;
};

struct Spec {
  std::vector<std::string> enums{};  ///< A name, then its keys.
  std::vector<std::string> entities{};
  std::vector<Field> fields{};
  std::map<std::string, std::string> files{};
};

/// For each part its cells, with `_` for one not given; and for each entity its ids, then the next.
using Content = std::map<std::string, std::string>;

class Model {
 public:
  explicit Model(const Spec& spec) {
    for (const std::string& text : spec.enums) add_enum(words(text));
    add_table("world");
    for (const std::string& entity : spec.entities) add_table(entity);
    for (const auto& [entity, bytes] : spec.files) {
      tables_[find(tables_, entity)].data = {"rows.csv", keep(bytes), std::ssize(bytes)};
    }
    for (const Field& field : spec.fields) add_value(field);
    static constexpr const char* empty_text = "";
    descriptor_.cells = cells_;
    descriptor_.texts = {&empty_text, 1};
    descriptor_.enums = list(enums_);
    descriptor_.tables = list(tables_);
    descriptor_.columns = list(columns_);
    descriptor_.links = list(links_);
    descriptor_.values = list(values_);
    descriptor_.start = list(start_);
  }
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  [[nodiscard]] const rt::Descriptor& descriptor() const { return descriptor_; }

  /// With no kernels to work out what is present, this does.
  void start(rt::World& world, const rt::Input& input) const {
    if (world.start(input)) throw std::logic_error("the world did not start");
    for (const rt::TableInput& table : input) {
      for (const rt::InputColumn& column : table.columns) {
        const rt::PartReader reader = world.reader(values_[column.value].parts[column.part]);
        for (std::int64_t row = 0; row < table.rows && reader.present; ++row) {
          reader.present->set(row, {column.given[row] == rt::Given::Value ? 1 : 0});
        }
      }
    }
  }

  [[nodiscard]] std::string save(const Content& content, std::int64_t tick = 0, std::int64_t seed = 0) const {
    rt::World world(descriptor_, {.seed = seed, .tick = tick, .loaded = true});
    start(world, input(content));
    return rt::saves::write(world);
  }

  [[nodiscard]] rt::Input input(const Content& content) const {
    rt::Input input{{.table = rt::world_table, .rows = 1}};
    for (std::int32_t table = 1; table < std::ssize(tables_); ++table) {
      rt::TableInput& rows = input.emplace_back(rt::TableInput{table});
      for (const std::string& id : words(content.at(tables_[table].name))) rows.ids.push_back(std::stoll(id));
      rows.next_id = rows.ids.back();
      rows.ids.pop_back();
      rows.rows = std::ssize(rows.ids);
    }
    for (std::int32_t value = 0; value < std::ssize(values_); ++value) {
      for (std::int32_t part = 0; part < values_[value].parts.count; ++part) {
        rt::InputColumn column{.value = value, .part = part, .handles = true};
        for (const std::string& word : words(content.at(name_of(value, part)))) add_cell(column, word);
        input[values_[value].table].columns.push_back(column);
      }
    }
    return input;
  }

  [[nodiscard]] Content show(const rt::Input& input) const {
    Content content;
    for (const rt::TableInput& table : input) {
      if (table.table != rt::world_table) {
        std::string& ids = content[tables_[table.table].name];
        for (std::int64_t row = 0; row < table.rows; ++row) {
          ids += std::to_string(table.ids.empty() ? row : table.ids[row]) + ' ';
        }
        ids += std::to_string(table.next_id < 0 ? table.rows : table.next_id);
      }
      for (const rt::InputColumn& column : table.columns) {
        std::string& cells = content[name_of(column.value, column.part)];
        for (std::int64_t row = 0; row < table.rows; ++row) cells += (row > 0 ? " " : "") + show(column, row);
      }
    }
    return content;
  }

  [[nodiscard]] std::string name_of(std::int32_t index, std::int32_t part) const {
    const rt::Value& value = values_[index];
    const std::string entity = value.table == rt::world_table ? "" : tables_[value.table].name + std::string(".");
    return entity + value.name + value.parts[part].suffix;
  }

 private:
  struct Leaf {
    std::string suffix;
    std::vector<std::int32_t> path;
  };

  template <class T>
  rt::List<T> list(const std::vector<T>& items) {
    const auto kept = std::make_shared<std::vector<T>>(items);
    lists_.push_back(kept);
    return {kept->data(), static_cast<std::int32_t>(items.size())};
  }

  static std::int32_t find(const auto& items, const std::string& name) {
    return std::ranges::find_if(items, [&](const auto& item) { return item.name == name; }) - items.begin();
  }

  const char* keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }
  const char* now(const std::string& name) { return keep(name.substr(0, name.find('<'))); }
  const char* was(const std::string& name, const char* otherwise = nullptr) {
    return name.find('<') == std::string::npos ? otherwise : keep(name.substr(name.find('<') + 1));
  }

  rt::Location add_column(std::int32_t table, rt::Element element, rt::Lifetime lifetime = rt::Lifetime::State) {
    if (table == rt::world_table && element != rt::Element::F64) element = rt::Element::I64;
    columns_.push_back({table, cells_++, 1, element, lifetime, -1});
    return {static_cast<std::int32_t>(columns_.size()) - 1};
  }

  void add_enum(const std::vector<std::string>& names) {
    std::vector<const char*> keys;
    std::vector<const char*> old;
    for (std::size_t key = 1; key < names.size(); ++key) {
      keys.push_back(now(names[key]));
      old.push_back(was(names[key], ""));
    }
    enums_.push_back({keep(names[0]), list(keys), list(old)});
  }

  void add_table(const std::string& name) {
    const auto index = static_cast<std::int32_t>(tables_.size());
    rt::Table& table = tables_.emplace_back();
    table.name = now(name);
    table.was = was(name);
    for (std::int32_t* cell : {&table.rows_cell, &table.stride_cell, &table.sparse_cell, &table.version_cell}) {
      *cell = cells_++;
    }
    table.rows_value = table.blocks_of = table.home = -1;
    table.handle_by_slot = table.slot_by_handle = table.dead = table.live = -1;
    table.ids = add_column(index, rt::Element::I64, rt::Lifetime::Scratch).column;
    if (index != rt::world_table) start_.push_back({rt::Action::Allocate, index, -1, {}});
  }

  [[nodiscard]] std::vector<Leaf> leaves_of(const Field& field) const {
    std::vector<Leaf> leaves(1);
    for (const std::string& level : field.shape) {
      const std::int32_t bundle = level[0] == ':' ? -1 : find(enums_, level);
      std::vector<std::string> names = words(level.substr(1));
      if (bundle >= 0) names.assign(enums_[bundle].keys.begin(), enums_[bundle].keys.end());
      for (const Leaf& outer : std::exchange(leaves, {})) {
        for (std::int32_t key = 0; key < std::ssize(names); ++key) {
          Leaf& leaf = leaves.emplace_back(outer);
          leaf.suffix += '.' + names[key];
          leaf.path.insert(leaf.path.end(), {bundle, key});
        }
      }
    }
    return leaves;
  }

  void add_value(const Field& field) {
    const auto index = static_cast<std::int32_t>(values_.size());
    const std::size_t colon = field.name.find(':');
    const std::int32_t table = colon == std::string::npos ? 0 : find(tables_, field.name.substr(0, colon));
    const std::int32_t target = field.kind == Kind::Enum ? find(enums_, field.target) : find(tables_, field.target);
    rt::Element element = field.kind == Kind::Bool ? rt::Element::U8 : rt::Element::I32;
    if (is_number(field.kind)) element = field.kind == Kind::Real ? rt::Element::F64 : rt::Element::I64;

    std::vector<rt::Location> present(field.delay > 1 ? field.delay + 1 : 1);
    for (rt::Location& turn : present) turn = field.optional ? add_column(table, rt::Element::U8) : rt::Location{};
    std::vector<rt::Part> parts;
    for (const Leaf& leaf : leaves_of(field)) {
      const rt::Location given = add_column(table, rt::Element::U8, rt::Lifetime::Start);
      for (std::int32_t turn = 0; turn < std::ssize(present); ++turn) {
        parts.push_back({keep(leaf.suffix + (field.delay > 1 ? '@' + std::to_string(turn) : "")), list(leaf.path),
                         field.delay > 1 ? turn : -1, field.kind, field.required, target, add_column(table, element),
                         present[turn], given});
      }
    }
    const std::string name = field.name.substr(colon + 1);
    values_.push_back({now(name), was(name), nullptr, {}, table, field.role, rt::Source::State, list(parts), {}});
    if (field.key) tables_[table].key = list(std::vector{index});
    if (field.kind != Kind::Row) return;
    links_.push_back({index, -1, rt::OnRemoval::Refuse});
    start_.push_back({rt::Action::Resolve, index, -1, {}});
  }

  void add_cell(rt::InputColumn& column, const std::string& word) const {
    const rt::Part& part = values_[column.value].parts[column.part];
    column.given.push_back(word == "none" ? rt::Given::None : rt::Given::Value);
    rt::Cell& cell = column.cells.emplace_back();
    if (word == "none") return;
    if (part.kind == Kind::Real) {
      cell.real = std::strtod(word.c_str(), nullptr);
    } else if (part.kind == Kind::Enum) {
      cell.integer = std::ranges::find(enums_[part.target].keys, word) - enums_[part.target].keys.begin();
    } else {
      cell.integer = part.kind == Kind::Text ? column.texts.add(word) : std::stoll(word);
    }
  }

  [[nodiscard]] std::string show(const rt::InputColumn& column, std::int64_t row) const {
    if (column.given[row] != rt::Given::Value) return column.given[row] == rt::Given::No ? "_" : "none";
    const rt::Part& part = values_[column.value].parts[column.part];
    const rt::Cell cell = column.cells[row];
    if (part.kind == Kind::Enum) return enums_[part.target].keys[static_cast<std::int32_t>(cell.integer)];
    if (part.kind == Kind::Text || (part.kind == Kind::Row && !column.handles)) {
      return std::string(column.texts[cell.integer]);
    }
    std::string text;
    part.kind == Kind::Real ? append_real(text, cell.real) : append_int(text, cell.integer);
    return text;
  }

  std::deque<std::string> texts_;
  std::vector<std::shared_ptr<void>> lists_;
  std::int32_t cells_ = rt::reserved_cells;
  std::vector<rt::Enum> enums_;
  std::vector<rt::Table> tables_;
  std::vector<rt::Column> columns_;
  std::vector<rt::Link> links_;
  std::vector<rt::Value> values_;
  std::vector<rt::Step> start_;
  rt::Descriptor descriptor_{};
};

class Folder {
 public:
  Folder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make a folder");
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + '/' + name; }

  /// The new file's path.
  [[nodiscard]] std::string put(const std::string& name, const std::string& bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  [[nodiscard]] std::ptrdiff_t files() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "oikos-saves-XXXXXX";
};

/// The exit status, then each message and its hint.
inline std::string failure_of(const auto& action) {
  try {
    action();
  } catch (const Failure& failure) {
    std::string text = std::to_string(static_cast<int>(failure.status));
    for (const Message& message : failure.messages) {
      text += ' ' + message.text + (message.hint.empty() ? "" : " (" + message.hint + ")");
    }
    return text;
  }
  return "no failure";
}

}  // namespace oikos::sim::fixture
