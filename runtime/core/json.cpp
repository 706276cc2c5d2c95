#include "runtime/core/json.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/core/utf8.h"

namespace oikos::rt {
namespace {

bool is_plain(char byte) { return within(static_cast<unsigned char>(byte), ' ', '~') && byte != '"' && byte != '\\'; }

void append_escaped(std::string& json, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  while (true) {
    const std::size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    json += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const auto [code, size, valid] = first_character(text);
    if (!valid) {
      json += "\\ufffd";
    } else if (code < ' ') {
      json.append("\\u00").append({hex[code / 16], hex[code % 16]});
    } else {
      json.append(code == '"' || code == '\\' ? "\\" : "").append(text.substr(0, size));
    }
    text.remove_prefix(size);
  }
}

}  // namespace

void JsonWriter::begin_value() {
  if (std::exchange(after_value_, true)) json_ += ", ";
}

void JsonWriter::open(char bracket) {
  begin_value();
  json_ += bracket;
  after_value_ = false;
}

void JsonWriter::close(char bracket) {
  json_ += bracket;
  after_value_ = true;
}

void JsonWriter::name(std::string_view name) {
  text(name);
  json_ += ": ";
  after_value_ = false;
}

void JsonWriter::text(std::string_view text) {
  begin_value();
  json_ += '"';
  append_escaped(json_, text);
  json_ += '"';
}

void JsonWriter::scalar(Tag tag, Cell cell) {
  if (tag.kind == Kind::Real && !std::isfinite(cell.real)) return null();
  if (speller_.is_word(tag, cell)) {
    word_.clear();
    speller_.append(word_, tag, cell);
    return text(word_);
  }
  begin_value();
  speller_.append(json_, tag, cell);
}

void JsonWriter::null() {
  begin_value();
  json_ += "null";
}

void JsonWriter::clear() {
  json_.clear();
  after_value_ = false;
}

}  // namespace oikos::rt
