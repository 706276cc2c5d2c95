#include "lang/source/source.h"

#include <algorithm>
#include <utility>

#include "runtime/sim/data/text.h"

namespace oikos {
namespace {

void index_text(SourceFile& file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::string_view text = file.text;
  std::size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  file.line_starts.push_back(at);
  while (at < text.size()) {
    const sim::Character next = sim::first_character(text.substr(at));
    for (std::size_t inner = 1; inner < next.size; ++inner) file.inner_bytes.push_back(at + inner);
    at += next.size;
    if (next.code == '\n' || (next.code == '\r' && !text.substr(at).starts_with('\n'))) file.line_starts.push_back(at);
  }
}

int count_characters(const SourceFile& file, std::uint32_t begin, std::uint32_t end) {
  const auto inner =
      std::ranges::lower_bound(file.inner_bytes, end) - std::ranges::lower_bound(file.inner_bytes, begin);
  return static_cast<int>(end - begin - inner);
}

}  // namespace

std::uint32_t Sources::add(std::string path, std::string text, bool standard) {
  index_text(files_.emplace_back(SourceFile{std::move(path), std::move(text), standard, {}, {}}));
  return files_.size() - 1;
}

std::string_view Sources::text(Span span) const {
  return std::string_view(files_[span.file].text).substr(span.begin, span.end - span.begin);
}

Position Sources::position(Span span) const {
  const SourceFile& source = files_[span.file];
  const auto& starts = source.line_starts;
  const auto next_line = std::upper_bound(starts.begin() + 1, starts.end(), span.begin);
  const std::uint32_t first = *(next_line - 1);
  std::uint32_t last = next_line == starts.end() ? source.text.size() : *next_line;
  while (last > first && (source.text[last - 1] == '\n' || source.text[last - 1] == '\r')) --last;

  const std::uint32_t begin = std::clamp(span.begin, first, last);
  return {.line = static_cast<int>(next_line - starts.begin()),
          .column = 1 + count_characters(source, first, begin),
          .length = count_characters(source, begin, std::clamp(span.end, begin, last)),
          .line_text = text({span.file, first, last})};
}

}  // namespace oikos
