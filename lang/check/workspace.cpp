#include "lang/check/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "runtime/sim/data/message.h"

namespace oikos::checking {
namespace {

/// Each search for a near name reads every name, so a model with thousands of errors gets only the first few.
constexpr std::size_t max_suggestions = 100;

}  // namespace

std::string_view describe(Symbol::Is is) {
  static constexpr std::array names{"a name", "an enum", "a record",    "an entity", "a function", "a curve",
                                    "a node", "a part",  "an exchange", "a value",   "an instance"};
  return names[static_cast<std::size_t>(is)];
}

const Symbol* Scope::find(const std::string& name) const {
  const auto found = names.find(name);
  return found == names.end() ? nullptr : &found->second;
}

std::vector<std::string> Scope::all_names() const {
  std::vector<std::string> all;
  all.reserve(names.size());
  for (const auto& entry : names) all.push_back(entry.first);
  return all;
}

Workspace::Workspace(const Sources& sources, Diagnostics& diagnostics, bool incomplete)
    : sources(sources), scopes(1), entity_scopes{&top()}, diagnostics_(diagnostics), incomplete_(incomplete) {}

Diagnostic& Workspace::error(Code code, Span span, std::string message, const Scope* scope, std::vector<Label> calls) {
  if (muted_errors && code != Code::Limit) {
    ++*muted_errors;
    return dropped_ = {};
  }
  if (over_limit || !reported_.emplace(span, code).second) return dropped_ = {};
  Diagnostic& diagnostic = diagnostics_.emplace_back(Diagnostic{code, span, std::move(message), "", std::move(calls)});
  for (; scope != nullptr && scope->kind != nullptr && scope->made_at != Span{}; scope = scope->outer) {
    const std::string_view path(scope->path.data(), scope->path.size() - 1);
    diagnostic.label(scope->made_at, fmt::format("in the instance `{}` of `{}`", path, scope->kind->name.text));
  }
  for (const ast::Include* include : includes_of(diagnostic.labels.empty() ? span : diagnostic.labels.back().span)) {
    diagnostic.label(include->part.span, fmt::format("in this `include` of `{}`", include->part.text));
  }
  return diagnostic;
}

std::vector<const ast::Include*> Workspace::includes_of(Span span) const {
  std::vector<const ast::Include*> includes;
  for (const auto& [entity, include, part] : inclusions | std::views::reverse) {
    if (entity != current_entity || span.file != part.file || span.begin < part.begin || span.end > part.end) continue;
    includes.push_back(include);
    span = include->part.span;
  }
  return includes;
}

Diagnostic& Workspace::suggest(Diagnostic& diagnostic, const std::string& name, std::vector<std::string> candidates) {
  std::ranges::sort(candidates);
  if (const auto near = sim::closest_name(name, candidates)) diagnostic.hint(fmt::format("did you mean `{}`?", *near));
  return diagnostic;
}

void Workspace::unknown(const ast::Name& name, std::string_view what, std::vector<std::string> candidates) {
  if (incomplete_ || entity_scopes[current_entity]->incomplete) return;
  Diagnostic& diagnostic = error(Code::UnknownName, name.span, fmt::format("unknown {} `{}`", what, name.text));
  if (is_standard(name)) diagnostic.hint("the standard library leaves it to the model to declare this");
  suggest(diagnostic, name.text, std::move(candidates));
}

std::string Workspace::spell(const Type& type) const { return "`" + model.spell(type) + "`"; }

void Workspace::declare(Scope& scope, const ast::Name& name, Symbol::Is is, int index) {
  Scope& home = &scope == &top() && is_standard(name) && includes_of(name.span).empty() ? standard : scope;
  const auto [entry, fresh] = home.names.try_emplace(name.text, Symbol{is, index, name.span});
  if (fresh || is == Symbol::Is::Broken || entry->second.is == Symbol::Is::Broken) return;
  const auto [first, second] = std::minmax(entry->second.span, name.span);
  Diagnostic& diagnostic = error(Code::Duplicate, second, fmt::format("`{}` is declared twice", name.text))
                               .label(first, "first declared here");
  if (!includes_of(first).empty() || !includes_of(second).empty()) {
    diagnostic.hint(
        "a part's names, its ports among them, become the entity's own: rename one, or give it as an argument");
  }
}

const Symbol* Workspace::find_global(const ast::Name& name) const {
  const Symbol* own = scopes.front().find(name.text);
  const Symbol* library = standard.find(name.text);
  if (own == nullptr || library == nullptr) return own != nullptr ? own : library;
  return is_standard(name) && own->span.file != name.span.file ? library : own;
}

std::optional<int> Workspace::expect_global(const ast::Name& name, Symbol::Is is) {
  const Symbol* symbol = find_global(name);
  if (symbol == nullptr) {
    unknown(name, describe(is).substr(describe(is).find(' ') + 1), global_names(is));
  } else if (symbol->is == is) {
    return symbol->index;
  } else if (symbol->is != Symbol::Is::Broken) {
    error(Code::WrongKind, name.span, fmt::format("`{}` is {}, not {}", name.text, describe(symbol->is), describe(is)))
        .label(symbol->span, "declared here");
  }
  return std::nullopt;
}

std::vector<std::string> Workspace::global_names(std::optional<Symbol::Is> is) const {
  std::vector<std::string> names;
  if (reported_.size() > max_suggestions) return names;
  for (const Scope* scope : {&scopes.front(), &standard}) {
    for (const auto& [name, symbol] : scope->names) {
      if (!is || symbol.is == *is) names.push_back(name);
    }
  }
  return names;
}

bool Workspace::calls_exchange(const ast::Expr& expr) const {
  const auto* call = std::get_if<ast::Call>(&expr.node);
  const Symbol* symbol = call != nullptr ? find_global(call->callee) : nullptr;
  return symbol != nullptr && symbol->is == Symbol::Is::Exchange;
}

std::optional<int> Workspace::expect_key(int keys, const ast::Name& name) {
  if (const auto found = key_numbers[keys].find(name.text); found != key_numbers[keys].end()) return found->second;
  const model::Enum& declared = model.enums[keys];
  suggest(error(Code::UnknownMember, name.span, fmt::format("`{}` has no key `{}`", declared.name, name.text)),
          name.text, declared.keys);
  return std::nullopt;
}

int Workspace::add_value(const Scope& scope, const std::string& name, Span span, Role role) {
  if (model.values.size() == max_values) {
    error(Code::Limit, span, fmt::format("the model has more than {} values, with those of its instances", max_values));
    over_limit = true;
  }
  model.values.push_back({scope.path + name, span, scope.entity, role});
  model.values.back().node = scope.path;
  plans.push_back({&scope});
  return static_cast<int>(plans.size()) - 1;
}

std::int64_t Workspace::intern(const std::string& text) {
  const auto [entry, fresh] = text_numbers_.try_emplace(text, model.texts.size());
  if (fresh) model.texts.push_back(text);
  return entry->second;
}

}  // namespace oikos::checking
