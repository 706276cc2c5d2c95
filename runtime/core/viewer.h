// Asks a world for a view, and writes the answer as JSON.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/core/actor.h"
#include "runtime/core/json.h"

namespace oikos::rt {

/// A Real is in `cell.real`, and a Text in `text`. The other kinds are in `cell.integer`: a Bool is 0 or 1, an Enum the
/// number of its key, and a Row its id.
struct Argument {
  Given given = Given::No;  ///< Then the parameter takes its default.
  Cell cell{};
  std::string_view text{};
};

struct Answer {
  enum class Status : std::uint8_t {
    Ok,
    NotCompiled,
    BadArgument,  ///< It is one too many, or missing, or no value of its parameter's type.
    NoRow,        ///< No live row has that id.
    Fault,        ///< See World::faults.
  };

  Status status = Status::Ok;
  std::int32_t argument = -1;  ///< The one that is wrong.
  std::string_view json{};     ///< It lasts until the next view is asked for.
};

class Viewer {
 public:
  Viewer(State& state, Actor& actor) : state_(state), actor_(actor), writer_(Speller(state)) {}

  Answer ask(const View& view, std::span<const Argument> arguments);

 private:
  /// Appends to the chain what the view's kernel expects.
  Answer::Status pass(const Parameter& parameter, const Argument& argument, std::int64_t& chain);
  [[nodiscard]] bool fits(Tag tag, Cell cell) const;
  void write(const Shape& shape, const Cell* cells);

  State& state_;
  Actor& actor_;
  JsonWriter writer_;
};

}  // namespace oikos::rt
