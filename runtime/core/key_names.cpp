#include "runtime/core/key_names.h"

namespace oikos::rt {

std::vector<const Part*> key_words(const Descriptor& model, std::int32_t table) {
  std::vector<const Part*> words;
  for (const std::int32_t field : model.tables[table].key) {
    const Part& part = model.values[field].parts[0];
    if (part.kind == Kind::Row && model.tables[part.target].key.count > 0) {
      for (const Part* word : key_words(model, part.target)) words.push_back(word);
    } else {
      words.push_back(&part);
    }
  }
  return words;
}

std::string join_words(std::span<const std::string> words) {
  if (words.size() == 1) return words[0];
  std::string name;
  for (const std::string& word : words) {
    if (&word != words.data()) name += ',';
    append_word(name, word);
  }
  return name;
}

void append_word(std::string& name, std::string_view word) {
  if (word.starts_with(' ')) name += '\\';
  for (const char byte : word) {
    if (byte == ',' || byte == '\\') name += '\\';
    name += byte;
  }
}

std::vector<std::string> split_words(std::string_view name) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == ',') {
      words.emplace_back();
    } else if (name[at] == '\\' && at + 1 < name.size()) {
      words.back() += name[++at];
    } else if (name[at] != ' ' || !words.back().empty()) {
      words.back() += name[at];
    }
  }
  return words;
}

}  // namespace oikos::rt
