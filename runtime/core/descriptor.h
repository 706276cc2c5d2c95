// All that the runtime knows of a model. The JIT and emitted C++ each hand it one Descriptor: plain data with C
// layout, whose parts refer to each other by index, with -1 for none.
//
// A world is an array of 8-byte cells. They hold the tick, the seed, each table's row count and stride, the columns
// of the world's own one-row table, and a pointer to every other column.
//
// A row has an id (its number in order of birth), a handle (what a link holds) and a slot (its place in the columns).
// In a settled world, handles count a table's rows from 0 in order of id, and a row's slot is its handle unless the
// table is clustered. Commands unsettle it: a new row takes the next handle and slot, and a removed one stays where
// it is, marked dead. Nothing moves until the runtime settles the world, which it does before each flow.
//
// Flow kernels run on a settled world. Live kernels (rules, scripts and what they call) run on one thread, and may
// find it unsettled.
#pragma once

#include <cstddef>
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
/// From 1 up. It grows whenever state changes other than by a command, and so ends all that live kernels have cached.
inline constexpr std::int32_t epoch_cell = 2;
/// The top-level step that the innermost attempt is at. Generated code sets it, for the journal to note.
inline constexpr std::int32_t step_cell = 3;
/// Nonzero while a ledger is kept.
inline constexpr std::int32_t ledger_cell = 4;
inline constexpr std::int32_t reserved_cells = 5;
inline constexpr std::int32_t world_table = 0;

/// Kernels read up to this many slots past a table's last row, even in an empty table. Those slots hold zeros,
/// or what rows once held; no column ever shrinks, so a stale slot or position is still safe to read.
inline constexpr std::int64_t max_lanes = 8;
/// The most rows in one table.
inline constexpr std::int64_t max_rows = 1'000'000'000;

/// The rows in one block of a sum over a whole table.
inline constexpr std::int64_t block_rows = 4096;

enum class Outcome : std::uint8_t { Ok, Failed, Aborted };

/// Arguments are in brackets, and the rest are unused. A cause is a site's number plus 1, or 0 for none.
enum class Service : std::uint8_t {
  Fault,  ///< (guard, site, slot): counts a fault and gives 1; for a Severity::Refusal, only gives 0.
  /// (table, key), or for a key of several fields (table, all but the last, the last): the handle of the live row with
  /// that key, or -1. A link is given as its target's id, and two or more fields as their FindPrefix.
  FindKey,
  FindId,      ///< (table, id): likewise.
  FindPrefix,  ///< (table, the first fields of a key, the next): a number that stands for them all, or -1.
  List,        ///< (table, n << 32 | slot, bits): at the start, writes to `listed[n]`, unless the slot is -1. Gives 0.

  // Lists of the bits of scalars. A list is the address of a ListHead, or what Keep gives, or 0 for an empty one.
  Open,     ///< (place): this thread's list for that place in the code.
  Reserve,  ///< (list, cells): makes room for that many, and gives the list.
  Read,     ///< (list, index): what is there. Past its end lies 0, or another list of the same records.
  /// (list, column, stamp): the number of a copy that any thread can read, for that column to hold. It lasts until a
  /// list is kept for that column with another stamp.
  Keep,
  // These three are given (list, length, Form) and give the list. They take its last cell off, as their argument n.
  Rank,       ///< Leaves the best n records, best first. Each begins with its score, which becomes its place from 1.
              ///< Records of zeros stand in for those whose score is not a number.
  Select,     ///< Puts the reals that belong at places n and n + 1 there; all of them if n is -1.
  Apportion,  ///< Divides n. Each record begins with its want or weight, which becomes its part.
  /// (Form, input column, output column): divides amounts among a table's rows, and gives 0. The input's keys hold
  /// each row's want or weight, or -1 if it takes no part; its amount; its priority, if ranked; and what it is among.
  /// Only a kernel of the world or a live one calls it.
  Divide,
  /// (Descent, slot, version): lists rows in the order to work them out, and gives their number. With a slot of -1 it
  /// lists all. Otherwise it lists that row and those that it depends on, unless they were listed at this version.
  Trace,
  /// (0, input column, output column): the input has the handle, or -1, that an acyclic link of each row holds, and
  /// then the one that it is about to. Writes 1 for the rows whose change would close a loop, else 0, and gives 0.
  Untangle,

  // The rest are for live kernels.
  Recall,     ///< (table, id): its slot, live or dead; if it is gone, a slot of no row that is marked dead.
  Members,    ///< (group, parent slot): brings that parent's `begin`, `end` and `order` up to date. `order` may move.
  Headcount,  ///< (group, parent slot): the number of its members, without listing them.
  LiveRows,   ///< (table): brings its `live` column up to date.
  Ranked,     ///< (table, n): the slot of its live row that has n before it, or 0 if there is none.
  Put,        ///< (list, index, bits): writes to a numbered scratch list, which grows as needed. Gives index + 1.
  Get,        ///< (list, index): what was put there; 0 past its end.
  Shuffle,    ///< (list, count, key): fills the list with 0..count-1, in a random order that follows from `key`.

  // Texts and arrays that are made as code runs. None of these changes what an earlier one gave. A chain is a number
  // that stands for some scalars: `empty_chain` for none of them, and 0 if what is being made is not wanted.
  // The first five give 0 if their first argument is 0, so that code need not call them then.
  Append,  ///< (chain, bits, Tag): the chain with one more. Only Spell looks at tags.
  Spell,   ///< (chain): the text that shows them, one after another.
  Seal,    ///< (chain): the number of an array of them. Array 0 is empty.
  Length,  ///< (array): in scalars.
  Item,    ///< (array, index): what is there; 0 past its end.
  Answer,  ///< (array): the scalars of the view's result.

  // The journal. Savepoints nest, and each of the calls from Note to Count is within one and is undone with it.
  // An outermost one need not be opened.
  Begin,     ///< Opens a savepoint.
  Commit,    ///< Closes it. Its changes now belong to the step that the outer one is at; `step_cell` is put back.
  Rollback,  ///< Closes it, and undoes its changes to fields, rows, ids, keys, events and the ledger. Likewise.
  /// Runs Descriptor::invariants for the live rows written or born since the savepoint, or for all rows if a param
  /// was written. Gives the cause, and sets `step_cell` to the last step that wrote that row; if several rows are
  /// wrong, the earliest such step. It counts no fault.
  Verify,
  Note,      ///< (column, key, slot): this element is about to be written.
  SetLink,   ///< (link, slot, handle or -1): writes a link and gives 1; or 0 if it would close an acyclic loop.
  Spawn,     ///< (table): the slot of a new row, or -1 if there is no room. Its columns may move. Its fields are zeros.
  AddKey,    ///< (table, slot): makes a new row findable. Gives 0 if a live row has its key, and else 1.
  Remove,    ///< (table, slot of a live row): gives 1; or 0, having changed nothing, if a plain link forbids it.
  Emit,      ///< (value): an event, whose record is in that value of the world, which is named after it.
  Transfer,  ///< (transfer, the amount's bits, from key << 32 | to key). Only while a ledger is kept.
  Count,     ///< (exchange, outcome). Only while a ledger is kept; it may be outside any savepoint.

  // Scripts, outside any savepoint
  Run,     ///< (ticks): runs them. Gives 0 if a fault ended them, which fails the test, and else 1.
  Excuse,  ///< (1 or 0): faults are not counted from now on, or are again.
  Fail,    ///< (site, cause): the script fails at that site. The cause, if any, is shown with it.
};

inline constexpr std::int64_t empty_chain = 1;

/// With this, a kernel writes a list by itself, and can read one that it has written.
struct ListHead {
  Cell cells;         ///< A pointer.
  std::int64_t room;  ///< In cells.
  std::int64_t size;  ///< Once it has been put in order. A 0 follows.
};

/// How a list or a table is to be ordered or divided.
struct Form {
  std::int32_t width = 0;   ///< The cells in a record; for a table, the values that a row is among.
  std::int32_t group = -1;  ///< Rows are among the members of one parent in this group, too.
  bool ration = false;
  bool real = false;        ///< Of the amount and the parts.
  bool ranked = false;      ///< After the want comes a priority; after a weight in a list, what settles ties.
  bool real_ranks = false;  ///< Of the scores, the priorities, or the weights of an int amount.

  [[nodiscard]] constexpr std::int64_t bits() const {
    return std::int64_t{group + 1} << 32 | width << 4 | (ration ? 8 : 0) | (real ? 4 : 0) | (ranked ? 2 : 0) |
           (real_ranks ? 1 : 0);
  }
  static constexpr Form of(std::int64_t bits) {
    return {static_cast<std::int32_t>(bits) >> 4,
            static_cast<std::int32_t>(bits >> 32) - 1,
            (bits & 8) != 0,
            (bits & 4) != 0,
            (bits & 2) != 0,
            (bits & 1) != 0};
  }
};

/// How values that read themselves along an acyclic link are worked out.
struct Descent {
  std::int32_t link;
  bool upward;          ///< Each row comes after its members; otherwise, after its link's target.
  std::int32_t column;  ///< An I64 column. Key 0 takes the list of slots, and key 1 each row's version.

  [[nodiscard]] constexpr std::int64_t bits() const {
    return std::int64_t{column} << 32 | link << 1 | (upward ? 1 : 0);
  }
  static constexpr Descent of(std::int64_t bits) {
    return {static_cast<std::int32_t>(bits) >> 1, (bits & 1) != 0, static_cast<std::int32_t>(bits >> 32)};
  }
};

/// About what Service::Divide takes for each row.
inline constexpr std::int64_t operations_a_claim = 40;

/// The bits that stand in for a part when there is none.
inline constexpr std::int64_t no_weights = -1;
inline constexpr std::int64_t amounts_differ = -2;

/// A thread's way back into the runtime.
struct Worker {
  std::int64_t (*call)(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c);
};

/// Does one step for the slots [begin, end). Any split of a table into ranges gives the same result.
using Kernel = void (*)(Cell* cells, std::int64_t begin, std::int64_t end, Worker* worker);

// ---- Storage

enum class Element : std::uint8_t { U8, I32, I64, F64 };

constexpr std::size_t size_of(Element element) {
  if (element == Element::U8) return 1;
  return element == Element::I32 ? 4 : 8;
}

enum class Lifetime : std::uint8_t {
  State,    ///< Moves with its row.
  Scratch,  ///< Written before it is read. Many are never touched, and should then cost no memory.
  Start,    ///< Scratch that is not used after the start.
  Lists,    ///< Scratch that holds the numbers of kept lists.
};

/// Key k of slot s is element `k * stride + s`. All columns start as zeros. A column of the world's table lies in the
/// cells themselves, from `cell` on, with stride 1, and is I64 or F64.
struct Column {
  std::int32_t table;
  std::int32_t cell;
  std::int32_t keys;
  Element element;
  Lifetime lifetime;
  std::int32_t
      version_cell;  ///< Grows with each write, if it is not -1. The runtime counts its own writes and undoing.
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
  const char* was;  ///< Or null.
  Place place;
  DataFile data;
  std::int32_t rows_cell, stride_cell;  ///< The first counts live rows.
  std::int32_t rows_value;  ///< The world's value that says how many rows to start with, unless data is given.
  List<std::int32_t> key;   ///< Values of one part each, which never change and are not real or optional.
  std::int32_t blocks_of;  ///< Marks a hidden table with a row for each block of that one, which follows its live rows.
  /// The group that clusters the table: its rows lie in order of their parent's slot, then of id. Its link is never
  /// none and never changes, its rows are never born or removed, and homes form no cycle. Only a table with a home has
  /// the two I32 columns that follow.
  std::int32_t home;
  std::int32_t handle_by_slot, slot_by_handle;
  /// While `sparse_cell` is 0, each row's id is its handle. Otherwise it is in the I64 column `ids`, by handle.
  /// Every entity has both, since a save may come from a model that removed rows.
  std::int32_t sparse_cell, ids;
  std::int32_t version_cell;  ///< Grows when a row is born or removed, or that is undone.
  /// Only where rows can be removed: a U8 column that marks the dead, and an I32 list of the live slots in order.
  std::int32_t dead, live;
  /// Only with `rows for`: where its names are kept, and a cell that is 1 if the start is to list the rows, since none
  /// are given.
  List<Location> listed{};
  std::int32_t listing_cell = -1;
  /// Only a grid has these, which are values of the world. Its rows never change, and a cell's id is y * width + x.
  std::int32_t width = -1, height = -1;
};

/// The `many` side of a link. A parent's members are `order[begin[parent slot] .. end[parent slot])`: slots, in order
/// of id. The three columns are I32. Once a table is clustered, its home's order is the identity and is not read.
struct Group {
  std::int32_t table, parent;
  std::int32_t link_value;
  std::int32_t begin, end;  ///< Columns of the parent.
  std::int32_t order;       ///< A column of the table, which commands may make longer than the table, and move.
  /// While this cell is 0, all lists are up to date, and a live kernel need not ask for Members or Headcount.
  std::int32_t stale_cell = -1;
  /// Flow kernels read it, so in a settled world its lists lie end to end, in order of their parents' slots.
  bool in_flow = true;
  bool latched = false;  ///< Its link has a delayed edge.
};

/// What becomes of a link when its target is removed.
enum class OnRemoval : std::uint8_t { Refuse, Clear, Cascade };

/// Every link has one, the world's too.
struct Link {
  std::int32_t value;
  std::int32_t group;  ///< -1 if it has no `many`.
  OnRemoval on_removal;
  bool acyclic = false;
};

// ---- Named values

struct Enum {
  const char* name;
  List<const char*> keys;
  List<const char*> was;  ///< For each key: its old name, or "".
};

/// A text is an index into the world's texts, which begin with Descriptor::texts. A row is a handle.
enum class Kind : std::uint8_t { Real, Int, Bool, Text, Enum, Row };

/// What a scalar is.
struct Tag {
  Kind kind = Kind::Int;
  std::int32_t target = -1;  ///< The enum or table.

  [[nodiscard]] constexpr std::int64_t bits() const { return std::int64_t{target} << 8 | static_cast<int>(kind); }
  static constexpr Tag of(std::int64_t bits) {
    return {static_cast<Kind>(bits & 255), static_cast<std::int32_t>(bits >> 8)};
  }
};

/// What the runtime writes to a part's `given` before the start, along with the part's value.
enum class Given : std::uint8_t { No, Value, None };

/// One scalar of a value: a bundle has one for each key, a record one for each field.
struct Part {
  const char* suffix;  ///< "", or such as ".grain" or ".peasant.grain".
  /// For each name in the suffix: its enum, then its key; or -1 for a record's field, then the field's number.
  List<std::int32_t> path;
  /// A delay of n ticks has n + 1 parts for each scalar, with turns 0 to n and one `given`. Otherwise it is -1.
  std::int32_t turn;
  Kind kind;
  bool required;        ///< It has no start value and is not optional, so it must be given.
  std::int32_t target;  ///< The enum or table.
  Location value;
  Location present;                  ///< For an optional: 0 when it is none. The start works it out, except in a delay.
  Location given;                    ///< For all of Source::State. Data files give only the fields of rows.
  const char* old_suffix = nullptr;  ///< If a record's field in the suffix has a `was`: the suffix with that.
};

enum class Role : std::uint8_t {
  Param,
  Field,   ///< A const, state, link or key.
  Memory,  ///< State with no name in the model, such as a delayed edge.
  Tally,   ///< State that means nothing to another model: a `conserve`'s first value, or a count of attempts.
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
  const char* was;     ///< Or null.
  const char* header;  ///< From `column "..."`, or null.
  Place place;
  std::int32_t table;
  Role role;
  Source source;
  List<Part> parts;
  List<std::int32_t> uses;  ///< The computed values that it reads, if the start or the watch phase needs it.
};

// ---- Faults

enum class Severity : std::uint8_t {
  Fault,
  Error,    ///< A start value or a script met `none`. In a rule it counts as a fault.
  Refusal,  ///< Why a step fails. It is no fault.
  Broken,   ///< A false invariant: a Refusal in Verify, an Error at the start, and a Fault after a latch or a load.
};

/// A text, then the value to show after it, if any. That value belongs to the world or to the row at fault.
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
  std::int32_t value;     ///< What is being computed, or -1 in a `check`, `conserve`, invariant or script.
  std::int32_t exchange;  ///< What is being attempted, or -1.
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
  /// The only step of a tick, with no rules or invariants. Called with [0, n), kernel `subject` runs from 1 to n ticks,
  /// and none after a fault. It advances the tick between them, but not after the last.
  Repeat,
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

/// A live kernel, to be called once with the range [0, 1).
struct Script {
  const char* name;
  Place place;
  std::int64_t tick;  ///< In a scenario, it runs before this tick's flow.
  std::int32_t kernel;
};

struct Scenario {
  const char* name;
  List<Script> scripts;  ///< In order of tick, then as written. Empty if it was not compiled in.
};

/// A live kernel. It is called with [0, n), where n is the rows that `table` had in the flow, if there were any.
struct Rule {
  std::int32_t table;
  std::int32_t kernel;
};

/// An `add`, `take` or `move`, for the ledger. The columns are -1 for a source or a sink.
struct Transfer {
  std::int32_t exchange;  ///< -1 in a script.
  std::int32_t from, to;
  Kind kind;  ///< Real or Int.
};

/// The part of a kernel's work that is for one named value, or of a rule's for its exchanges.
struct Share {
  std::int32_t kernel;
  Cost cost;
  std::int32_t table;  ///< The entity that it is charged to.
  const char* node;    ///< The instance that holds the value, such as "works.farm.", or "".
  const char* name;    ///< Within that entity.
};

// ---- Views

/// A field of a record, or a key of a bundle.
struct Member {
  const char* name;
  std::int32_t shape;
};

/// How some scalars make up a value. A row among them is its slot.
struct Shape {
  enum class Is : std::uint8_t {
    Scalar,
    Object,    ///< Its members, one after another.
    Optional,  ///< A bool, and then an `inner`.
    Array,     ///< One scalar: the number of an array of `inner`s, each of at least one scalar.
  };

  Is is;
  std::int32_t size;  ///< In scalars.
  Tag tag{};
  std::int32_t inner = -1;
  List<Member> members{};
};

struct Parameter {
  const char* name;
  Tag tag;
  bool optional, has_default;
};

/// Its kernel is live. It is called with [0, n), where array n holds its arguments: for each parameter, whether it is
/// given if it has a default, whether it is present if it is optional, and its value. A row is its slot.
struct View {
  const char* name;
  List<Parameter> parameters;
  std::int32_t shape;   ///< Of its result.
  std::int32_t kernel;  ///< -1 if it was not compiled in.
};

struct Descriptor {
  const char* name;
  std::int32_t cells;
  List<const char*> texts;  ///< The first is "".
  List<Enum> enums;
  List<Table> tables;
  List<Column> columns;
  List<Group> groups;
  List<Link> links;
  List<Value> values;  ///< In the order declared.
  List<Site> sites;
  List<Guard> guards;
  List<Kernel> kernels;
  Phase start;
  /// Works out what ticks take as known. It runs before a tick unless the state is as the last one left it.
  Phase prime;
  Phase tick;        ///< Flow and Latch. Then come the invariants and the rules, and then the tick advances.
  Phase invariants;  ///< Only Runs. A kernel over a table reads only its own row and what the world's kernels store.
  List<Rule> rules;
  Phase watch;  ///< Run before a tick, it computes what Source::Watch values will be in it. Only skipped values fault.
  List<const char*> exchanges;
  List<Transfer> transfers;
  List<Scenario> scenarios;
  List<Script> tests;
  List<Shape> shapes{};
  List<View> views{};
  List<Share> shares{};  ///< Empty unless it was compiled for a profile.
};

}  // namespace oikos::rt
