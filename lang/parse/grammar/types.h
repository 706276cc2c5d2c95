// The grammar of types and units.
#pragma once

#include "lang/parse/grammar/rules.h"

namespace oikos::parse::grammar {

struct Type;

struct Exponent : Node<Kind::Exponent, Is<"^">, opt<Node<Kind::Prefix, Is<"-">>>, Must<Number, "a whole number">> {};
struct Factor : Node<Kind::Factor, sor<Name, Is<"1">, Parentheses<Type>>, opt<Exponent>> {};
struct Product
    : Node<Kind::Units, Factor, star<sor<Is<"*">, Node<Kind::Per, Is<"/">>>, Must<Factor, "the name of a unit">>> {};

struct Suffix
    : sor<Node<Kind::Keys, Brackets<Must<Name, "the name of an enum", "an array of `coin` is written `[coin]`">>>,
          Node<Kind::Optional, Is<"?">>> {};

/// `Clause` tells a word after `int` from the name of its unit.
template <class Units, class Clause>
struct TypeWith : Must<Node<Kind::Type,
                            sor<Node<Kind::ArrayOf, Brackets<sor<at<Is<"]">>, Type>>>,
                                seq<Node<Kind::Int, Is<"int">>, opt<not_at<Clause>, Units>>, Units>,
                            star<Suffix>>,
                       "a type"> {};

struct Type : Nested<TypeWith<Product, seq<Is<"from", "column">, IsA<TokenKind::Text>>>> {};

/// `x as coin / y` divides by `y`, so here a product needs parentheses.
struct CastType : TypeWith<Node<Kind::Units, Factor>, IsAmong<ast::clause_words>> {};

struct Annotation : seq<Is<":">, Type> {};

}  // namespace oikos::parse::grammar
