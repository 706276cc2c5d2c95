// All that the runtime knows of a model. The JIT and emitted C++ each hand it one Descriptor: plain data with C
// layout, whose parts refer to each other by index, with -1 for none.
//
// A world is an array of 8-byte cells. They hold the tick, the seed, each table's row count and stride, the columns
// of the world's own one-row table, and a pointer to every other column.
//
// A row has an id (its number in order of birth), a handle (what a link holds) and a slot (its place in the columns).
// While no row can be removed, its handle equals its id. Its slot does too, until the table is clustered.
#pragma once

#include <cstdint>

namespace oikos::rt {

template <class T>
struct List {
  const T* items = nullptr;
  std::int32_t count = 0;

  [[nodiscard]] constexpr const T* begin() const { return items; }
  [[nodiscard]] constexpr const T* end() const { return items + count; }
  constexpr const T& operator[](std::int32_t index) const { return items[index]; }
};

// ---- Calls between generated code and the runtime

union Cell {
  std::int64_t integer;
  double real;
  void* pointer;
};

inline constexpr std::int32_t tick_cell = 0;
inline constexpr std::int32_t seed_cell = 1;
inline constexpr std::int32_t reserved_cells = 2;
inline constexpr std::int32_t world_table = 0;

/// Kernels read up to this many slots past a table's last row, even in an empty table. Those slots hold zeros.
inline constexpr std::int64_t max_lanes = 8;
/// The rows in one block of a sum over a whole table.
inline constexpr std::int64_t block_rows = 4096;

enum class Service : std::uint8_t {
  Fault,    ///< (guard, site, slot): counts a fault.
  FindKey,  ///< (table, key, unused): the handle of the row with that key, or -1.
};

/// A thread's way back into the runtime.
struct Worker {
  std::int64_t (*call)(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c);
};

/// Does one step for the slots [begin, end). Any split of a table into ranges gives the same result.
using Kernel = void (*)(Cell* cells, std::int64_t begin, std::int64_t end, Worker* worker);

// ---- Storage

enum class Element : std::uint8_t { U8, I32, I64, F64 };

enum class Lifetime : std::uint8_t {
  State,    ///< Moves with its row.
  Scratch,  ///< Written before it is read. Many are never touched, and should then cost no memory.
  Start,    ///< Scratch that is not used after the start.
};

/// Key k of slot s is element `k * stride + s`. All columns start as zeros. A column of the world's table lies in the
/// cells themselves, from `cell` on, with stride 1, and is I64 or F64.
struct Column {
  std::int32_t table;
  std::int32_t cell;
  std::int32_t keys;
  Element element;
  Lifetime lifetime;
};

/// One key of one column.
struct Location {
  std::int32_t column = -1;
  std::int32_t key = 0;
};

/// A place in a model's source. Line and column count from 1.
struct Place {
  const char* file;
  const char* line_text;
  std::int32_t line, column, length;
};

/// The file that a table's rows come from. `bytes` is null when it is to be read from `path`.
struct DataFile {
  const char* path;  ///< Null when there is none.
  const char* bytes;
  std::int64_t size;
};

struct Table {
  const char* name;
  Place place;
  DataFile data;
  std::int32_t rows_cell, stride_cell;
  std::int32_t rows_value;  ///< The world's value that says how many rows to start with, unless data is given.
  std::int32_t key_value;   ///< Has one part: a text, an int or an enum.
  std::int32_t blocks_of;   ///< Marks a hidden table with a row for each block of that one, allocated with it.
  /// The group that clusters the table: its rows lie in order of their parent's slot, then of id. Its link is never
  /// none and never changes, and homes form no cycle. Only a table with a home has the two I32 columns that follow.
  std::int32_t home;
  std::int32_t handle_by_slot, slot_by_handle;
};

/// The `many` side of a link. A parent's members are `order[begin[parent slot] .. end[parent slot])`: slots, in order
/// of id. The three columns are I32. Once a table is clustered, its home's order is the identity and is not read.
struct Group {
  std::int32_t table, parent;
  std::int32_t link_value;
  std::int32_t begin, end;  ///< Columns of the parent.
  std::int32_t order;       ///< A column of the table.
};

// ---- Named values

struct Enum {
  const char* name;
  List<const char*> keys;
};

/// A text is an index into the world's texts, which begin with Descriptor::texts. A row is a handle.
enum class Kind : std::uint8_t { Real, Int, Bool, Text, Enum, Row };

/// What the runtime writes to a part's `given` before the start, along with the part's value.
enum class Given : std::uint8_t { No, Value, None };

/// One scalar of a value: a bundle has one for each key, a record one for each field.
struct Part {
  const char* suffix;  ///< "", or such as ".grain" or ".peasant.grain".
  Kind kind;
  bool required;        ///< It has no start value and is not optional, so it must be given.
  std::int32_t target;  ///< The enum or table.
  Location value;
  Location present;  ///< For an optional: 0 when it is none. Only generated code writes it.
  Location given;    ///< For params and the fields of rows.
};

enum class Role : std::uint8_t {
  Param,
  Field,   ///< A const, state, link or key.
  Memory,  ///< State with no name in the model, such as a delayed edge.
  Out,     ///< An `out` of the world or an entity. The world's are the default report.
  Inner,   ///< Any other named value.
  Hidden,  ///< A row count, or a value in a message.
};

/// When a value's parts can be read.
enum class Source : std::uint8_t {
  State,  ///< Between ticks. These values, with the tick and seed, are the whole state of a world.
  Flow,   ///< After the phase that records it, which for the world's outs is the tick.
  Watch,  ///< After the watch phase.
  None,   ///< It was not compiled in, and has no parts.
};

struct Value {
  const char* name;    ///< Within its table: "money", "smog.next", "works.farm.output".
  const char* header;  ///< From `column "..."`, or null.
  Place place;
  std::int32_t table;
  Role role;
  Source source;
  List<Part> parts;
  List<std::int32_t> uses;  ///< The values that it reads and that the tick skips.
};

// ---- Faults

enum class Severity : std::uint8_t {
  Fault,
  Error,  ///< The world cannot start, or a test has failed.
};

/// A text, then the value to show after it, if any. That value belongs to the row at fault.
struct MessagePiece {
  const char* text;
  std::int32_t value;
};

/// An operation that can go wrong.
struct Site {
  Place place;
  Severity severity;
  List<MessagePiece> message;
  const char* hint;  ///< Or null.
};

/// A computation that reports at most one fault for each row. Guards are numbered in the order that data flows.
struct Guard {
  std::int32_t table;
  std::int32_t value;  ///< What is being computed, or -1 in a `check`, `conserve` or `expect`.
};

// ---- Work

enum class Action : std::uint8_t {
  Run,       ///< Calls kernel `subject` over the slots of table `other`.
  Swap,      ///< Column `subject` takes the contents of its second buffer, column `other`.
  Group,     ///< Builds group `subject` from its link.
  Allocate,  ///< Makes the rows of table `subject`, and writes what is given for them, except links.
  Index,     ///< Makes the keys of table `subject` findable, and refuses duplicates.
  Resolve,   ///< Writes what is given for link value `subject`. Its target is allocated, and indexed if it has a key.
  Cluster,   ///< Ends the start: sorts the tables that have a home, then builds every group.
};

/// About `operations` machine operations for each row of `table`.
struct Cost {
  std::int32_t table;
  std::int32_t operations;
};

struct Step {
  Action action;
  std::int32_t subject, other;
  List<Cost> costs;  ///< Their sum says whether a kernel is worth sharing among threads.
};

using Phase = List<Step>;

/// Runs `ticks` ticks, then `expect`, which reports a failed expectation as a fault.
struct TestStep {
  std::int64_t ticks;
  Phase expect;
};

struct Test {
  const char* name;
  Place place;
  List<TestStep> steps;
};

struct Descriptor {
  const char* name;
  std::int32_t cells;
  List<const char*> texts;  ///< The first is "".
  List<Enum> enums;
  List<Table> tables;
  List<Column> columns;
  List<Group> groups;
  List<Value> values;  ///< In the order declared.
  List<Site> sites;
  List<Guard> guards;
  List<Kernel> kernels;
  Phase start;
  Phase tick;   ///< Flow and Latch. The runtime then advances the tick.
  Phase watch;  ///< Run before a tick, it computes what Source::Watch values will be in it. Only skipped values fault.
  List<Test> tests;
};

}  // namespace oikos::rt
