// Errors in a model, as data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lang/source/source.h"
#include "runtime/sim/data/message.h"

namespace oikos {

enum class Code : std::uint8_t {
#define OIKOS_CODE(name, text) name,
#include "lang/diag/codes.def"
#undef OIKOS_CODE
};

/// The code as users see it, such as "unknown-name".
std::string_view code_name(Code code);

struct Label {
  Span span;
  std::string text;
};

struct Diagnostic {
  Code code;
  Span span;
  std::string message;
  std::string caption{};        ///< Shown under `span`.
  std::vector<Label> labels{};  ///< Other places, shown in this order.
  std::string advice{};

  Diagnostic& here(std::string text) {
    caption = std::move(text);
    return *this;
  }
  Diagnostic& label(Span at, std::string text) {
    labels.push_back({at, std::move(text)});
    return *this;
  }
  Diagnostic& hint(std::string text) {
    advice = std::move(text);
    return *this;
  }
};

using Diagnostics = std::vector<Diagnostic>;

/// The place of `span`, with its line. Of a huge line it keeps only the start, or nothing if `span` lies beyond that.
sim::Excerpt excerpt(const Sources& sources, Span span);

/// Both list the errors in source order, and an error repeated at one place only once.
std::string render_text(const Diagnostics& diagnostics, const Sources& sources, bool colour);
std::string render_json(const Diagnostics& diagnostics, const Sources& sources);

}  // namespace oikos
