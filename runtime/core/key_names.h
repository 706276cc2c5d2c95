// The names of rows that have keys. A name is made of words, one for each field, in which a link has its target's.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt {

/// The part that each word of a row's name shows. It is a link where the word is an id. Empty for a table with no key.
std::vector<const Part*> key_words(const Descriptor& model, std::int32_t table);

/// One word is a name as it is. Several have commas between them, and a backslash wherever they would be misread.
std::string join_words(std::span<const std::string> words);

/// Adds one of several words to a name.
void append_word(std::string& name, std::string_view word);

/// For a name of several words. Spaces may follow each comma.
std::vector<std::string> split_words(std::string_view name);

}  // namespace oikos::rt
