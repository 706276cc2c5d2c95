// Commands, as plain statements over nodes. Each statement works its nodes out afresh, on the state as it is then.
#pragma once

#include "compiler/graph/node.h"
#include "runtime/core/descriptor.h"

namespace oikos::graph {

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  // Operands are in brackets.
  enum class Is : std::uint8_t {
    Assign,       ///< (a value for each of `locals`), all at once.
    Guard,        ///< Likewise, but the last is a fault. If there is one, its local gets the site and `body` runs.
    Write,        ///< (row, value, index) to `keys`.
    Prefetch,     ///< (row) of `keys`.
    SetCell,      ///< (cell, value); the first is a constant.
    Service,      ///< (a, b, c), whose result goes to `locals`, if there is one.
    When,         ///< (condition): `body`.
    Rarely,       ///< Likewise.
    Loop,         ///< Repeats `body`.
    BreakUnless,  ///< (condition)
  };

  Is is;
  Nodes operands{};
  Nodes locals{};
  Keys keys{};
  rt::Service service{};
  Statements body{};
};

/// What a live kernel does.
struct Procedure {
  std::string comment;
  bool script;     ///< It may run ticks, after which nothing is where it was.
  Nodes locals{};  ///< The first holds the end of the kernel's range. The others begin as zeros.
  Statements body{};
};

}  // namespace oikos::graph
