// The words of the language.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "lang/syntax/ast.h"

namespace oikos::ast {

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... each) {
  return {each...};
}

constexpr bool is_among(std::string_view word, std::span<const std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

/// Never names. Every other keyword is one only where a statement or clause expects it.
inline constexpr auto reserved_words =
    words("if", "then", "else", "and", "or", "not", "for", "in", "match", "true", "false", "none", "self");

/// In the order of Role.
inline constexpr auto role_words = words("param", "const", "state", "link", "key", "let", "in", "out");

/// In the order of GuardKind.
inline constexpr auto guard_words = words("check", "conserve", "invariant");

/// In the order of Behaviour, which has no word for Plain.
inline constexpr auto behaviour_words = words("assert", "always", "failure");

/// In the order of Outcome.
inline constexpr auto outcome_words = words("ok", "failed", "aborted");

/// The words that start a step and never a statement.
inline constexpr auto step_words =
    words("require", "expect", "add", "take", "move", "set", "spawn", "remove", "emit", "try", "run");

/// The words other than roles that a declared name follows.
inline constexpr auto declaring_words = words("unit", "enum", "record", "fn", "curve", "many", "node", "graph",
                                              "entity", "exchange", "view", "scenario", "part");

/// The words that may stand straight after a name or a value.
inline constexpr auto clause_words = words("as", "by", "init", "after", "was", "from", "column", "cascade", "acyclic",
                                           "rows", "grid", "step", "color", "to", "attempt");

constexpr std::string_view spelling(Role role) { return role_words[static_cast<std::size_t>(role)]; }
constexpr std::string_view spelling(GuardKind kind) { return guard_words[static_cast<std::size_t>(kind)]; }
constexpr std::string_view spelling(Outcome outcome) { return outcome_words[static_cast<std::size_t>(outcome)]; }
constexpr std::string_view spelling(Behaviour behaviour) {
  return behaviour == Behaviour::Plain ? "" : behaviour_words[static_cast<std::size_t>(behaviour) - 1];
}

}  // namespace oikos::ast
