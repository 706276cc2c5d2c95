#include "runtime/core/save_fit.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace oikos::rt::saves {
namespace {

using Matches = std::vector<std::int32_t>;

std::string ticked(std::string_view name) { return '`' + std::string(name) + '`'; }

/// A delay's memory goes by its port's name.
std::string name_of(const SavedTable& table, const SavedValue& value) {
  return table.qualify(value.name.now.substr(0, value.name.now.find('~')));
}

/// The record fields in a path. A change of type is the same under every key.
std::string fields_of(std::span<const PathStep> path) {
  std::string fields;
  for (const PathStep& step : path) {
    if (step.bundle < 0) fields.append(".").append(step.name);
  }
  return fields;
}

std::string key_name(const SavedEnum& type, std::int64_t key) {
  return std::string(type.name).append(".").append(type.keys[key].now);
}

template <class T>
std::vector<Name> names_of(const std::vector<T>& saved) {
  std::vector<Name> names(saved.size());
  std::ranges::transform(saved, names.begin(), &T::name);
  return names;
}

std::string describe(Kind kind, std::string_view target) {
  if (kind == Kind::Enum) return "a key of " + ticked(target);
  if (kind == Kind::Row) return "a link to " + ticked(target);
  return kind == Kind::Real ? "a real" : kind == Kind::Int ? "an int" : kind == Kind::Bool ? "a bool" : "a text";
}

std::string describe_delay(std::int64_t turns) {
  return turns > 2 ? "a delay of " + std::to_string(turns - 1) + " ticks" : "a delay of 1 tick";
}

bool is_exact_real(std::int64_t number) {
  const auto real = static_cast<double>(number);
  return real < 0x1p63 && static_cast<std::int64_t>(real) == number;
}

bool is_baseline(const Value& value) {
  return value.role == Role::Tally && std::string_view(value.name).find("conserve ") != std::string_view::npos;
}

/// What all of a save's values share.
class Context {
 public:
  Context(const Descriptor& model, const Save& save) : model(model), save(save) {
    std::vector<std::int32_t> entities;
    std::vector<Name> names;
    for (std::int32_t table = 0; table < model.tables.count; ++table) {
      if (model.tables[table].blocks_of >= 0) continue;
      entities.push_back(table);
      names.push_back(table_name(model, table));
    }
    tables = match_names(names_of(save.tables), names);
    for (std::int32_t& table : tables) table = table < 0 ? table : entities[table];
  }

  /// Where a saved enum's keys go, or null if `type` is another enum. An enum has no `was`: one that the model lacks
  /// is taken to be renamed if a key carries over.
  const Matches* keys(std::int32_t saved, std::int32_t type) {
    const auto [entry, is_new] = keys_.try_emplace({saved, type});
    if (is_new) {
      const auto is_same = [&](const Enum& other) { return other.name == save.enums[saved].name; };
      Matches matches = match_names(save.enums[saved].keys, key_names(model.enums[type]));
      const bool is_renamed = std::ranges::none_of(model.enums, is_same) &&
                              std::ranges::any_of(matches, [](std::int32_t key) { return key != gone; });
      if (is_same(model.enums[type]) || is_renamed) entry->second = std::move(matches);
    }
    return entry->second ? &*entry->second : nullptr;
  }

  const Descriptor& model;
  const Save& save;
  Matches tables;

 private:
  std::map<std::pair<std::int32_t, std::int32_t>, std::optional<Matches>> keys_;
};

/// `what` is the name that has no match, as the message shows it.
Loss unmatched(std::int32_t match, std::string subject, std::string drop, const std::string& what) {
  return {std::move(subject), std::move(drop),
          "the save has " + what +
              (match == gone ? ", and the model does not" : ", and the model's `was` clauses give it two places to go"),
          match == ambiguous};
}

/// Fits one saved value to one of the model's.
class ValueFitter {
 public:
  ValueFitter(Context& context, const SavedTable& table, const SavedValue& saved, std::int32_t value)
      : context_(context),
        rows_(table.rows),
        saved_(saved),
        name_(name_of(table, saved)),
        index_(value),
        value_(context.model.values[value]),
        scalars_(scalars_of(context.model, value_)) {
    for (const SavedScalar& scalar : saved.scalars) {
      const Scalar* place = find_place(scalar);
      if (place != nullptr && has_same_type(scalar, *place)) convert(scalar, *place);
    }
    keep_nones();
  }

  void give_to(TableInput& input) {
    for (auto& [part, column] : columns_) input.columns.push_back(std::move(column));
  }

  std::vector<Loss> losses;

 private:
  void lose(const SavedScalar& saved, std::size_t depth, const std::string& why) {
    const std::string drop = name_ + fields_of(std::span(saved.path).first(depth));
    losses.push_back({name_ + suffix_of(saved.path), drop, ticked(drop) + ' ' + why});
  }

  void lose_change(const SavedScalar& saved, std::size_t depth, const std::string& before, const std::string& now) {
    lose(saved, depth, "is " + before + " in the save, and " + now + " in the model");
  }

  void lose_key(const SavedScalar& saved, std::int32_t type, std::int64_t key, std::int32_t match) {
    const std::string drop = key_name(context_.save.enums[type], key);
    losses.push_back(unmatched(match, name_ + suffix_of(saved.path), drop, ticked(drop) + " in " + ticked(name_)));
  }

  static std::string describe_shape(const Path& path, std::size_t depth, const auto& enums) {
    if (depth == path.size()) return "a single value";
    return path[depth].bundle < 0 ? "a record" : "a bundle over " + ticked(enums[path[depth].bundle].name);
  }

  /// Follows a saved path through the model's scalars, which narrow to those that begin as it does.
  const Scalar* find_place(const SavedScalar& saved) {
    std::span<const Scalar> left = scalars_;
    for (std::size_t depth = 0;; ++depth) {
      if (left.empty()) {
        const std::string drop = name_ + fields_of(std::span(saved.path).first(depth));
        losses.push_back(unmatched(gone, name_ + suffix_of(saved.path), drop, ticked(drop)));
        return nullptr;
      }
      const Path& path = left.front().path;
      if (depth == saved.path.size() && depth == path.size()) return &left.front();

      const bool goes_on = depth < saved.path.size() && depth < path.size();
      const std::optional<std::string_view> name = goes_on ? step_name(saved.path[depth], path[depth]) : std::nullopt;
      if (!name) {
        report_step(saved, path, depth);
        return nullptr;
      }
      const auto named = [&](std::string_view wanted) {
        return std::ranges::equal_range(left, wanted, {},
                                        [&](const Scalar& scalar) { return scalar.path[depth].name; });
      };
      left = named(path[depth].bundle < 0 && named(*name).empty() ? heir_of(saved, left, depth) : *name);
    }
  }

  /// The field among `places` that was the saved one, or "".
  [[nodiscard]] std::string_view heir_of(const SavedScalar& saved, std::span<const Scalar> places,
                                         std::size_t depth) const {
    const auto is_sibling = [&](const SavedScalar& other) {
      return other.path.size() > depth &&
             std::ranges::equal(std::span(other.path).first(depth), std::span(saved.path).first(depth), {},
                                &PathStep::name, &PathStep::name);
    };
    std::set<std::string_view> heirs;
    for (const Scalar& place : places) {
      if (place.path[depth].was == saved.path[depth].name) heirs.insert(place.path[depth].name);
    }
    for (const SavedScalar& other : saved_.scalars) {
      if (!heirs.empty() && is_sibling(other)) heirs.erase(other.path[depth].name);
    }
    return heirs.size() == 1 ? *heirs.begin() : "";
  }

  const Matches* keys_between(const PathStep& saved, const PathStep& step) {
    return saved.bundle >= 0 && step.bundle >= 0 ? context_.keys(saved.bundle, step.bundle) : nullptr;
  }

  /// What the model calls a saved key or field, where it has steps like `step`.
  std::optional<std::string_view> step_name(const PathStep& saved, const PathStep& step) {
    if (saved.bundle < 0 && step.bundle < 0) return saved.name;
    const Matches* keys = keys_between(saved, step);
    if (keys == nullptr || (*keys)[saved.key] < 0) return std::nullopt;
    return context_.model.enums[step.bundle].keys[(*keys)[saved.key]];
  }

  void report_step(const SavedScalar& saved, const Path& path, std::size_t depth) {
    if (depth < saved.path.size() && depth < path.size()) {
      const PathStep& step = saved.path[depth];
      if (const Matches* keys = keys_between(step, path[depth])) {
        return lose_key(saved, step.bundle, step.key, (*keys)[step.key]);
      }
    }
    lose_change(saved, depth, describe_shape(saved.path, depth, context_.save.enums),
                describe_shape(path, depth, context_.model.enums));
  }

  bool has_same_type(const SavedScalar& saved, const Scalar& place) {
    const Part& part = value_.parts[place.turns.front()];
    bool same = saved.kind == part.kind || (saved.kind == Kind::Int && part.kind == Kind::Real);
    if (same && part.kind == Kind::Enum) same = context_.keys(saved.target, part.target) != nullptr;
    if (same && part.kind == Kind::Row) same = context_.tables[saved.target] == part.target;
    if (!same) {
      const Save& save = context_.save;
      const Descriptor& model = context_.model;
      std::string_view before;
      std::string_view now;
      if (saved.kind == Kind::Enum) before = save.enums[saved.target].name;
      if (saved.kind == Kind::Row) before = save.tables[saved.target].name.now;
      if (part.kind == Kind::Enum) now = model.enums[part.target].name;
      if (part.kind == Kind::Row) now = model.tables[part.target].name;
      lose_change(saved, saved.path.size(), describe(saved.kind, before), describe(part.kind, now));
    } else if (saved.turns != std::ssize(place.turns)) {
      lose_change(saved, 0, describe_delay(saved.turns), describe_delay(std::ssize(place.turns)));
      same = false;
    }
    return same;
  }

  InputColumn& add_column(std::int32_t part, Given given) {
    return columns_[part] = {.value = index_,
                             .part = part,
                             .given = std::vector(rows_, given),
                             .cells = std::vector<Cell>(rows_),
                             .handles = value_.parts[part].kind == Kind::Row};
  }

  /// A row that does not fit is left not given, in every turn.
  void convert(const SavedScalar& saved, const Scalar& place) {
    const Part& part = value_.parts[place.turns.front()];
    const Matches* keys = part.kind == Kind::Enum ? context_.keys(saved.target, part.target) : nullptr;
    const bool widens = saved.kind != part.kind;
    std::vector<std::int64_t> unfit_rows;
    std::set<std::int64_t> lost_keys;
    std::optional<std::int64_t> inexact;
    bool lost_none = false;

    for (std::int64_t turn = 0; turn < saved.turns; ++turn) {
      InputColumn& column = add_column(place.turns[turn], Given::Value);
      for (std::int64_t row = 0; row < rows_; ++row) {
        const std::int64_t at = turn * rows_ + row;
        const std::int64_t bits = saved.bits(at);
        Cell& cell = column.cells[row];
        bool fits = true;
        if (saved.is_none(at)) {
          column.given[row] = Given::None;
          fits = part.present.column >= 0;
          lost_none = !fits;
        } else if (keys != nullptr) {
          cell.integer = (*keys)[bits];
          fits = cell.integer >= 0;
          if (!fits) lost_keys.insert(bits);
        } else if (widens) {
          cell.real = static_cast<double>(bits);
          fits = is_exact_real(bits);
          if (!fits && !inexact) inexact = bits;
        } else if (part.kind == Kind::Text && saved.turns > 1) {
          cell.integer = column.texts.add(saved.texts[bits]);  // A turn has few of its delay's texts.
        } else {
          cell = std::bit_cast<Cell>(bits);
        }
        if (!fits) unfit_rows.push_back(row);
      }
      if (saved.turns > 1) continue;
      for (const std::string_view text : saved.texts) column.texts.add(text);
    }

    std::ranges::sort(unfit_rows);
    unfit_rows.erase(std::ranges::unique(unfit_rows).begin(), unfit_rows.end());
    for (const std::int32_t turn : place.turns) {
      std::vector<Given>& given = columns_[turn].given;
      for (const std::int64_t row : unfit_rows) given[row] = Given::No;
    }
    for (const std::int64_t key : lost_keys) lose_key(saved, saved.target, key, (*keys)[key]);
    if (lost_none) lose(saved, saved.path.size(), "has a `none` in the save, and is not optional in the model");
    if (inexact) {
      lose(saved, saved.path.size(), "has " + std::to_string(*inexact) + " in the save, which no real holds exactly");
    }
  }

  /// A new key or field of an optional bundle or record is none wherever the rest of it is.
  void keep_nones() {
    const auto presence = [&](std::int32_t part) {
      return std::pair(value_.parts[part].present.column, value_.parts[part].present.key);
    };
    std::map<std::pair<std::int32_t, std::int32_t>, const InputColumn*> optionals;
    for (const auto& [part, column] : columns_) {
      if (presence(part).first >= 0 && value_.parts[part].turn < 0) optionals.emplace(presence(part), &column);
    }
    for (std::int32_t part = 0; part < value_.parts.count; ++part) {
      const auto rest = optionals.find(presence(part));
      if (rest == optionals.end() || columns_.contains(part)) continue;
      std::ranges::replace_copy(rest->second->given, add_column(part, Given::No).given.begin(), Given::Value,
                                Given::No);
    }
  }

  Context& context_;
  std::int64_t rows_;
  const SavedValue& saved_;
  std::string name_;
  std::int32_t index_;
  const Value& value_;
  std::vector<Scalar> scalars_;
  std::map<std::int32_t, InputColumn> columns_;  ///< By part.
};

TableInput fit_table(Context& context, const SavedTable& saved, std::int32_t table,
                     const std::vector<std::int32_t>& state, std::vector<Loss>& losses) {
  const List<Value> values = context.model.values;
  TableInput input{table, saved.rows, {}, saved.ids, saved.next_id == saved.rows ? -1 : saved.next_id};
  std::vector<std::int32_t> fields;
  std::vector<Name> names;
  for (const std::int32_t value : state) {
    if (values[value].role != Role::Tally) {
      fields.push_back(value);
      names.push_back(value_name(values[value]));
      continue;
    }
    const std::string_view name = values[value].name;
    const auto tally = std::ranges::lower_bound(saved.values, name, {}, [](const auto& at) { return at.name.now; });
    if (tally == saved.values.end() || tally->name.now != name) continue;
    if (ValueFitter fitter(context, saved, *tally, value); fitter.losses.empty()) fitter.give_to(input);
  }

  const Matches matches = match_names(names_of(saved.values), names);
  for (std::size_t at = 0; at < matches.size(); ++at) {
    const SavedValue& value = saved.values[at];
    if (value.tally) continue;
    if (matches[at] < 0) {
      const std::string name = name_of(saved, value);
      const bool is_delay = value.name.now.find('~') != std::string_view::npos;
      losses.push_back(unmatched(matches[at], name, name, (is_delay ? "a delayed edge into " : "") + ticked(name)));
      continue;
    }
    ValueFitter fitter(context, saved, value, fields[matches[at]]);
    fitter.give_to(input);
    std::ranges::move(fitter.losses, std::back_inserter(losses));
  }
  return input;
}

/// Whether some of the model's state, other than a tally, has to take its start value.
bool lacks_state(const Descriptor& model, const Input& input) {
  std::int64_t parts = 0;
  for (const Value& value : model.values) {
    if (value.source == Source::State && value.role != Role::Tally) parts += value.parts.count;
  }
  for (const TableInput& table : input) {
    for (const InputColumn& column : table.columns) parts -= model.values[column.value].role != Role::Tally ? 1 : 0;
  }
  return parts > 0;
}

}  // namespace

bool Loss::is_allowed_by(std::string_view name) const {
  const std::string whole = std::string(name) + '.';
  return (subject + '.').starts_with(whole) || (drop + '.').starts_with(whole);
}

Fit fit(const Descriptor& model, const Save& save) {
  Context context(model, save);
  const auto state = state_by_table(model);
  Fit result;
  for (std::size_t at = 0; at < save.tables.size(); ++at) {
    if (const std::int32_t table = context.tables[at]; table >= 0) {
      result.input.push_back(fit_table(context, save.tables[at], table, state[table], result.losses));
    } else {
      const std::string name(save.tables[at].name.now);
      result.losses.push_back(unmatched(table, name, name, "the entity " + ticked(name)));
    }
  }
  // What is added or dropped changes the totals that `conserve`s guard, so they start afresh.
  if (!result.losses.empty() || lacks_state(model, result.input)) {
    for (TableInput& table : result.input) {
      std::erase_if(table.columns, [&](const InputColumn& column) { return is_baseline(model.values[column.value]); });
    }
  }
  return result;
}

std::vector<std::string> droppable_names(const Save& save) {
  std::vector<std::string> names;
  for (const SavedTable& table : save.tables) {
    if (!table.name.now.empty()) names.emplace_back(table.name.now);
    for (const SavedValue& value : table.values) {
      if (value.tally) continue;
      const std::string name = name_of(table, value);
      names.push_back(name);
      for (const SavedScalar& scalar : value.scalars) {
        names.push_back(name + fields_of(scalar.path));
        names.push_back(name + suffix_of(scalar.path));
      }
    }
  }
  for (const SavedEnum& type : save.enums) {
    for (std::int64_t key = 0; key < std::ssize(type.keys); ++key) names.push_back(key_name(type, key));
  }
  return names;
}

}  // namespace oikos::rt::saves
