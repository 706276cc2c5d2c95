// Writes JSON, for views and events.
#pragma once

#include <string>
#include <string_view>

#include "runtime/core/speller.h"

namespace oikos::rt {

/// It puts in the commas. Once its buffers have grown, it allocates nothing.
class JsonWriter {
 public:
  explicit JsonWriter(Speller speller) : speller_(speller) {}

  /// Of an object or an array.
  void open(char bracket);
  void close(char bracket);

  /// Of the member that comes next.
  void name(std::string_view name);

  /// A byte that is not UTF-8 becomes U+FFFD.
  void text(std::string_view text);
  /// A real that is not finite is null. A row is given by its handle.
  void scalar(Tag tag, Cell cell);
  void null();

  [[nodiscard]] std::string_view json() const { return json_; }
  void clear();

 private:
  void begin_value();

  Speller speller_;
  std::string json_, word_;
  bool after_value_ = false;
};

}  // namespace oikos::rt
