#include "runtime/sim/view_call.h"

#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"

namespace oikos::sim {
namespace {

class CallReader {
 public:
  explicit CallReader(std::string_view text) : whole_(text), rest_(text) {}

  ViewCall read() {
    if (find_bad_byte(whole_) != std::string_view::npos) refuse("it is not UTF-8 text");
    ViewCall call{word()};
    if (call.name.empty()) refuse("it names no view");
    if (take('(')) {
      while (!take(')')) {
        call.arguments.push_back(argument());
        if (!take(',') && !rest_.starts_with(')')) refuse_rest("`,` or `)`");
      }
    }
    if (!trim(rest_).empty()) refuse_rest("the end");
    return call;
  }

 private:
  ViewCall::Argument argument() {
    ViewCall::Argument argument{.text = word()};
    if (!argument.text.empty() && take(':')) argument = {argument.text, word()};
    if (!argument.text.empty()) return argument;
    if (!take('"')) refuse_rest("an argument");
    argument.quoted = true;
    for (char letter = next(); letter != '"'; letter = next()) argument.text += letter == '\\' ? unescaped() : letter;
    return argument;
  }

  /// Up to the next punctuation.
  std::string word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of("(),:\""));
    rest_.remove_prefix(word.size());
    return std::string(trim(word));
  }

  bool take(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  char next() {
    if (rest_.empty()) refuse("a text is never closed");
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  char unescaped() {
    const char letter = next();
    if (letter == 'n') return '\n';
    if (letter == 't') return '\t';
    if (std::string_view(R"("\{})").find(letter) == std::string_view::npos)
      refuse(R"(the escapes in a text are \n \t \" \\ \{ and \})");
    return letter;
  }

  [[noreturn]] void refuse_rest(const std::string& wanted) const {
    refuse("expected " + wanted + (rest_.empty() ? " at its end" : " at " + quote(rest_)));
  }

  [[noreturn]] void refuse(const std::string& why) const {
    refuse_command("cannot read the view " + quote(whole_) + ": " + why, R"(write `--view 'report("Ada", 7)'`)");
  }

  std::string_view whole_, rest_;
};

}  // namespace

ViewCall parse_view_call(std::string_view text) { return CallReader(text).read(); }

}  // namespace oikos::sim
