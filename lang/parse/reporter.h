// How the parser's stages give up on a statement, and tell of it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "lang/diag/diagnostic.h"
#include "lang/parse/limits.h"

namespace oikos::parse {

/// Thrown to give up on the statement or expression at hand.
struct SyntaxError {
  Diagnostic diagnostic;
  std::uint32_t token = 0;  ///< How far the grammar had read.
};

[[noreturn]] inline void fail(Code code, Span span, std::string message, std::string hint = {}) {
  throw SyntaxError{{.code = code, .span = span, .message = std::move(message), .advice = std::move(hint)}};
}

/// Thrown to give up on a file.
struct TooManyErrors {
  Span first_unreported;
};

/// Collects the errors of one file.
class Reporter {
 public:
  explicit Reporter(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void report(const SyntaxError& error) {
    if (++count_ > most_errors) throw TooManyErrors{error.diagnostic.span};
    diagnostics_.push_back(error.diagnostic);
  }

 private:
  Diagnostics& diagnostics_;
  int count_ = 0;
};

}  // namespace oikos::parse
