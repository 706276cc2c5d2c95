#include "runtime/sim/data/document.h"

#include <filesystem>
#include <utility>

#include "runtime/sim/data/records.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::string_view little_endian_mark = "\xFF\xFE";
constexpr std::string_view big_endian_mark = "\xFE\xFF";
constexpr const char* save_hint = "save it as \"CSV UTF-8\"";

}  // namespace

Document::Document(std::string_view path, std::string_view bytes) : path_(path), text_(bytes) {
  if (text_.starts_with(little_endian_mark) || text_.starts_with(big_endian_mark)) decode_utf16();
  if (text_.starts_with(utf8_mark)) text_.remove_prefix(utf8_mark.size());
  check_utf8();
}

void Document::decode_utf16() {
  const char* const damaged = "this file starts as UTF-16 text, but is damaged or cut short";
  if (text_.size() % 2 != 0) fail(whole_file, damaged, save_hint);
  const std::size_t high = text_.starts_with(big_endian_mark) ? 0 : 1;
  const auto byte = [this](std::size_t at) { return static_cast<unsigned char>(text_[at]); };
  std::u16string units(text_.size() / 2, u'\0');
  for (std::size_t at = 0; at < text_.size(); at += 2) {
    units[at / 2] = static_cast<char16_t>(byte(at + high) << 8U | byte(at + 1 - high));
  }
  try {
    // This is the standard library's one conversion that is neither deprecated nor tied to a locale.
    const std::u8string utf8 = std::filesystem::path(units).u8string();
    decoded_.assign(reinterpret_cast<const char*>(utf8.data()), utf8.size());
  } catch (const std::system_error&) {
    fail(whole_file, damaged, save_hint);
  }
  text_ = decoded_;
}

void Document::check_utf8() {
  const std::size_t at = find_bad_byte(text_);
  if (at == std::string_view::npos) return;
  if (text_.starts_with("PK\3\4") || text_.starts_with("\xD0\xCF\x11\xE0")) {
    fail(whole_file, "this is a workbook or an archive, not a CSV file", save_hint);
  }
  const std::string_view byte = text_.substr(at, 1);
  fail(byte, "this file is not UTF-8 text: it holds the byte " + quote(byte), save_hint);
}

void Document::error(std::string_view place, std::string text, std::string hint, Label label) {
  if (shows_errors()) {
    shown_.push_back({.text = std::move(text), .excerpts = {excerpt({place, ""})}, .hint = std::move(hint)});
    if (!label.text.empty()) shown_.back().excerpts.push_back(excerpt(label));
  }
  ++error_count_;
}

std::vector<Message> Document::messages() const {
  std::vector<Message> messages = shown_;
  if (error_count_ > shown_.size()) {
    const std::string text = "this file has " + std::to_string(error_count_) + " errors, of which " +
                             std::to_string(shown_.size()) + " are shown";
    messages.push_back({.text = text, .excerpts = {{path_}}, .severity = "note"});
  }
  return messages;
}

void Document::stop_on_errors() const {
  if (error_count_ > 0) throw Failure(ExitStatus::BadInput, messages());
}

void Document::fail(std::string_view place, std::string text, std::string hint) {
  error(place, std::move(text), std::move(hint));
  throw Failure(ExitStatus::BadInput, messages());
}

Excerpt Document::excerpt(Label label) const {
  if (label.place.data() == nullptr) return {path_};
  const std::size_t offset = label.place.data() - text_.data();
  std::size_t line_start = 0;
  int line = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text_[at] != '\n' && text_[at] != '\r') continue;
    line_start = at + line_end_size(text_.substr(at));
    at = line_start - 1;
    ++line;
  }
  const std::string_view line_text = text_.substr(line_start, text_.find_first_of("\r\n", line_start) - line_start);
  const std::size_t start = offset - line_start;
  return {.file = path_,
          .line = line,
          .column = static_cast<int>(count_characters(line_text.substr(0, start))) + 1,
          .length = static_cast<int>(count_characters(line_text.substr(start, label.place.size()))),
          .line_text = std::string(line_text),
          .label = std::string(label.text)};
}

}  // namespace oikos::sim::csv
