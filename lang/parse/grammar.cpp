// The one translation unit that instantiates the grammar.
#include "lang/parse/grammar/statements.h"
#include "lang/parse/tree.h"

namespace oikos::parse {
namespace {

template <class... Rules>
Tree recognise(const Tokens& tokens, Reporter& reporter) {
  grammar::Cursor cursor(tokens, reporter);
  grammar::matches<Rules...>(cursor);
  return cursor.take_tree();
}

}  // namespace

Tree recognise_file(const Tokens& tokens, Reporter& reporter) { return recognise<grammar::File>(tokens, reporter); }

Tree recognise_expression(const Tokens& tokens) {
  Diagnostics none;  // Only statements go on after an error.
  Reporter reporter(none);
  return recognise<grammar::Expression, grammar::Must<grammar::IsA<TokenKind::End>, "`}`">>(tokens, reporter);
}

}  // namespace oikos::parse
