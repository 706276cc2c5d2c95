// The grammar's input: PEGTL's rules read tokens through it, and it records the tree that they recognise.
#pragma once

#include <cstdint>
#include <string_view>
#include <tao/pegtl.hpp>
#include <utility>

#include "lang/parse/explain.h"
#include "lang/parse/tree.h"

namespace oikos::parse::grammar {

/// All that a rule changes. PEGTL puts it back when a rule fails or throws, which also drops the rule's nodes.
struct Place {
  std::uint32_t token = 0;
  std::uint32_t nodes = 0;
  int nesting = 0;
  bool lines_matter = true;
  bool line_joined = false;  ///< A line end just before `token` does not count.
};

class Cursor {
 public:
  Cursor(const Tokens& tokens, Reporter& reporter) : tokens(tokens), reporter(reporter) {}

  template <tao::pegtl::rewind_mode Mode>
  [[nodiscard]] auto mark() {
    return tao::pegtl::internal::marker<Place, Mode>(place);
  }

  [[nodiscard]] const Token& token() const { return tokens[place.token]; }
  [[nodiscard]] bool at_line_end() const { return token().breaks && place.lines_matter && !place.line_joined; }

  /// Reads the next token if it is `wanted` and belongs to this statement.
  bool take_if(bool wanted) {
    if (!wanted || at_line_end()) return false;
    skip_to(place.token + 1);
    return true;
  }

  void skip_to(std::uint32_t index) {
    place.token = index;
    place.line_joined = false;
  }

  /// Makes a node of all that has been read since `start`, where a slot was left for it.
  void finish_node(Kind kind, const Place& start) {
    if (tree_.size() < place.nodes) tree_.resize(place.nodes);
    tree_[start.nodes] = {kind, start.token, place.token, place.nodes - start.nodes};
  }

  /// Makes one node of the tokens up to `end`, unread.
  void skip_as(Kind kind, std::uint32_t end) {
    const Place start = place;
    ++place.nodes;
    skip_to(end);
    finish_node(kind, start);
  }

  [[noreturn]] void fail(Diagnostic diagnostic) const { throw SyntaxError{std::move(diagnostic), place.token}; }

  [[nodiscard]] Diagnostic mismatch(std::string_view expected, std::string_view hint = {}) const {
    return explain_mismatch(tokens, {place.token, at_line_end(), expected, hint});
  }

  Tree take_tree() { return std::move(tree_); }

  const Tokens& tokens;
  Reporter& reporter;
  Place place;

 private:
  Tree tree_;
};

/// A PEGTL control with no hooks and one mode, so that each rule is compiled once and takes little stack.
template <class Rule>
struct Plain {
  template <tao::pegtl::apply_mode, tao::pegtl::rewind_mode, template <class...> class Action,
            template <class...> class Control>
  [[nodiscard]] static bool match(Cursor& in) {
    if constexpr (requires { Rule::match(in); }) {
      return Rule::match(in);
    } else {
      return Rule::template match<tao::pegtl::apply_mode::nothing, tao::pegtl::rewind_mode::required, Action, Control>(
          in);
    }
  }
};

template <class... Rules>
bool matches(Cursor& in) {
  return tao::pegtl::parse<tao::pegtl::seq<Rules...>, tao::pegtl::nothing, Plain>(in);
}

}  // namespace oikos::parse::grammar
