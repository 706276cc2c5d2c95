// The part of saves.h that compares two saves.
#include <bit>
#include <map>
#include <utility>

#include "runtime/core/key_names.h"
#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/output.h"
#include "runtime/sim/saves/save_file.h"
#include "runtime/sim/saves/saves.h"

namespace oikos::sim {
namespace {

using rt::saves::Save;
using rt::saves::SavedScalar;
using rt::saves::SavedTable;
using rt::saves::SavedValue;

/// Of one field's differences, or of the rows that one save adds to an entity.
constexpr std::int64_t most_shown = 5;
constexpr int most_links_in_name = 64;

/// Walks two rising sequences together. `visit` takes the places of an item in each, with -1 where one lacks it.
void merge(std::int64_t count_a, std::int64_t count_b, auto comes_first_in_a, auto comes_first_in_b, auto visit) {
  for (std::int64_t a = 0, b = 0; a < count_a || b < count_b;) {
    const bool in_a = b == count_b || (a < count_a && !comes_first_in_b(a, b));
    const bool in_b = a == count_a || (b < count_b && !comes_first_in_a(a, b));
    visit(in_a ? a++ : -1, in_b ? b++ : -1);
  }
}

/// As `merge`, with null where a list lacks the item.
template <class T>
void merge_lists(const std::vector<T>& a, const std::vector<T>& b, auto less, auto visit) {
  merge(
      std::ssize(a), std::ssize(b), [&](std::int64_t i, std::int64_t j) { return less(a[i], b[j]); },
      [&](std::int64_t i, std::int64_t j) { return less(b[j], a[i]); },
      [&](std::int64_t i, std::int64_t j) { visit(i < 0 ? nullptr : &a[i], j < 0 ? nullptr : &b[j]); });
}

constexpr auto by_name = [](const auto& a, const auto& b) { return a.name.now < b.name.now; };

/// One of the two saves.
struct Side {
  std::string path;
  SaveFile file{path};
  const Save& save = file.save();

  /// A text, or the name of an enum's key.
  [[nodiscard]] std::string_view word(const SavedScalar& scalar, std::int64_t at) const {
    const std::int64_t index = scalar.bits(at);
    return scalar.kind == rt::Kind::Text ? scalar.texts[index] : save.enums[scalar.target].keys[index].now;
  }

  [[nodiscard]] std::string cell(const SavedScalar& scalar, std::int64_t at) const {
    if (scalar.is_none(at)) return "none";
    const std::int64_t bits = scalar.bits(at);
    std::string text;
    switch (scalar.kind) {
      case rt::Kind::Real:
        append_real(text, std::bit_cast<double>(bits));
        return text;
      case rt::Kind::Int:
        return std::to_string(bits);
      case rt::Kind::Bool:
        return bits != 0 ? "true" : "false";
      case rt::Kind::Text:
        return '"' + std::string(word(scalar, at)) + '"';
      case rt::Kind::Enum:
        return std::string(word(scalar, at));
      case rt::Kind::Row:
        return row(save.tables[scalar.target], bits);
    }
    return text;
  }

  /// `links` counts those followed, since a damaged save's keys could lead round in a circle.
  void add_words(const SavedTable& table, std::int64_t row, std::vector<std::string>& words, int& links) const {
    if (table.key.empty() || links > most_links_in_name) return words.push_back(std::to_string(table.id(row)));
    for (const std::int32_t field : table.key) {
      const SavedScalar& key = table.values[field].scalars[0];
      if (key.kind == rt::Kind::Row && !key.is_none(row)) {
        add_words(save.tables[key.target], key.bits(row), words, ++links);
      } else {
        words.push_back(key.kind == rt::Kind::Text && !key.is_none(row) ? std::string(word(key, row)) : cell(key, row));
      }
    }
  }

  /// `Nation[Gaul]`, `Route[Gaul,Rome]` or `Pop[12]`.
  [[nodiscard]] std::string row(const SavedTable& table, std::int64_t row) const {
    std::vector<std::string> words;
    int links = 0;
    add_words(table, row, words, links);
    return std::string(table.name.now) + '[' + rt::join_words(words) + ']';
  }

  [[nodiscard]] std::string type(const SavedScalar& scalar) const {
    static const std::map<rt::Kind, std::string> plain{
        {rt::Kind::Real, "real"}, {rt::Kind::Int, "int"}, {rt::Kind::Bool, "bool"}, {rt::Kind::Text, "text"}};
    const std::string delay = scalar.turns > 1 ? " after " + std::to_string(scalar.turns - 1) : "";
    if (scalar.kind == rt::Kind::Enum) return std::string(save.enums[scalar.target].name) + delay;
    if (scalar.kind == rt::Kind::Row) return std::string(save.tables[scalar.target].name.now) + delay;
    return plain.at(scalar.kind) + delay;
  }
};

class Differ {
 public:
  Differ(const std::string& a, const std::string& b) : a_{a}, b_{b} {}

  std::string run() && {
    compare("tick", a_.save.tick, b_.save.tick);
    compare("seed", a_.save.seed, b_.save.seed);
    merge_lists(a_.save.tables, b_.save.tables, by_name, [&](const SavedTable* a, const SavedTable* b) {
      if (a != nullptr && b != nullptr) return compare_tables(*a, *b);
      line(std::string((a != nullptr ? a : b)->name.now), only_in(a != nullptr));
    });
    return text_.empty() ? "the saves hold the same world\n" : std::move(text_);
  }

 private:
  void line(const std::string& subject, const std::string& what) { text_ += printable(subject + ": " + what) + '\n'; }

  [[nodiscard]] std::string only_in(bool first) const { return "only in " + (first ? a_ : b_).path; }

  void compare(const std::string& subject, std::int64_t a, std::int64_t b) {
    if (a != b) line(subject, std::to_string(a) + " -> " + std::to_string(b));
  }

  void summarise(const std::string& subject, std::int64_t count, const std::string& what) {
    if (count > most_shown) line(subject, "and " + std::to_string(count - most_shown) + " more " + what);
  }

  void compare_tables(const SavedTable& a, const SavedTable& b) {
    const std::string name(a.name.now);
    compare(name + " rows", a.rows, b.rows);
    compare(name + " next id", a.next_id, b.next_id);
    shared_rows_.clear();
    std::int64_t only_a = 0;
    std::int64_t only_b = 0;
    merge(
        a.rows, b.rows, [&](std::int64_t i, std::int64_t j) { return a.id(i) < b.id(j); },
        [&](std::int64_t i, std::int64_t j) { return b.id(j) < a.id(i); },
        [&](std::int64_t i, std::int64_t j) {
          if (i >= 0 && j >= 0) shared_rows_.emplace_back(i, j);
          if (j < 0 && ++only_a <= most_shown) line(a_.row(a, i), only_in(true));
          if (i < 0 && ++only_b <= most_shown) line(b_.row(b, j), only_in(false));
        });
    summarise(name, only_a, only_in(true));
    summarise(name, only_b, only_in(false));

    merge_lists(a.values, b.values, by_name, [&](const SavedValue* in_a, const SavedValue* in_b) {
      if (in_a != nullptr && in_b != nullptr) return compare_values(a, b, *in_a, *in_b);
      line(a.qualify((in_a != nullptr ? in_a : in_b)->name.now), only_in(in_a != nullptr));
    });
  }

  void compare_values(const SavedTable& table_a, const SavedTable& table_b, const SavedValue& value_a,
                      const SavedValue& value_b) {
    const auto by_path = [](const auto& a, const auto& b) { return rt::saves::comes_before(a.path, b.path); };
    differences_ = 0;
    merge_lists(value_a.scalars, value_b.scalars, by_path, [&](const SavedScalar* a, const SavedScalar* b) {
      const std::string name = std::string(value_a.name.now) + rt::saves::suffix_of((a != nullptr ? a : b)->path);
      if (a == nullptr || b == nullptr) {
        if (shows_next()) line(table_a.qualify(name), only_in(a != nullptr));
      } else if (a->kind != b->kind || a_.type(*a) != b_.type(*b)) {
        if (shows_next()) line(table_a.qualify(name), "type " + a_.type(*a) + " -> " + b_.type(*b));
      } else {
        compare_cells(table_a, table_b, name, *a, *b);
      }
    });
    summarise(table_a.qualify(value_a.name.now), differences_, "that differ");
  }

  void compare_cells(const SavedTable& table_a, const SavedTable& table_b, const std::string& name,
                     const SavedScalar& a, const SavedScalar& b) {
    for (const auto& [row_a, row_b] : shared_rows_) {
      for (std::int64_t turn = 0; turn < a.turns; ++turn) {
        const std::int64_t at_a = turn * table_a.rows + row_a;
        const std::int64_t at_b = turn * table_b.rows + row_b;
        if (is_same(a, at_a, b, at_b) || !shows_next()) continue;
        line((table_a.name.now.empty() ? "" : a_.row(table_a, row_a) + '.') + name +
                 (a.turns > 1 ? '@' + std::to_string(turn) : ""),
             a_.cell(a, at_a) + " -> " + b_.cell(b, at_b));
      }
    }
  }

  [[nodiscard]] bool is_same(const SavedScalar& a, std::int64_t at_a, const SavedScalar& b, std::int64_t at_b) const {
    if (a.is_none(at_a) || b.is_none(at_b)) return a.is_none(at_a) && b.is_none(at_b);
    if (a.kind == rt::Kind::Text || a.kind == rt::Kind::Enum) return a_.word(a, at_a) == b_.word(b, at_b);
    if (a.kind != rt::Kind::Row) return a.bits(at_a) == b.bits(at_b);
    return a_.save.tables[a.target].id(a.bits(at_a)) == b_.save.tables[b.target].id(b.bits(at_b));
  }

  /// Counts a difference in the field at hand.
  bool shows_next() { return ++differences_ <= most_shown; }

  Side a_, b_;
  std::vector<std::pair<std::int32_t, std::int32_t>> shared_rows_;  ///< Those of the table at hand that have one id.
  std::int64_t differences_ = 0;
  std::string text_;
};

}  // namespace

ExitStatus diff_saves(const std::string& a, const std::string& b, const Console& console) {
  Output(console.out).write(Differ(a, b).run());
  return ExitStatus::Fine;
}

}  // namespace oikos::sim
