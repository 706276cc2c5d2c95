// What commands have done since the outermost savepoint: enough to undo it, or to tell an observer of it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt {

/// Is told of what commands did, once nothing can undo it. It is called from within kernels, and must not throw.
class Observer {
 public:
  virtual ~Observer() = default;

  /// `cells` has one for each of the value's parts, and is empty for none. Handles are valid during the call.
  virtual void event(std::int32_t value, std::span<const std::optional<Cell>> cells) = 0;
  virtual void transfer(std::int32_t transfer, std::int32_t from_key, std::int32_t to_key, Cell amount) = 0;
  virtual void outcome(std::int32_t exchange, Outcome outcome) = 0;
};

struct Change {
  /// What `subject`, `key`, `slot` and `bits` hold is in brackets.
  enum class Kind : std::uint8_t {
    Write,      ///< (column, key, slot, old value)
    Link,       ///< (link, -, slot, old handle or -1)
    Birth,      ///< (table, -, slot)
    Key,        ///< (table, -, slot)
    Death,      ///< (table, -, slot)
    EventPart,  ///< (-, whether it is present, -, value)
    Event,      ///< (value), after its parts.
    Transfer,   ///< (transfer, from key, to key, amount)
    Outcome,    ///< (exchange, outcome)
  };

  Kind kind;
  std::int32_t step;
  std::int32_t subject, key, slot;
  Cell bits;
};

/// It keeps its memory, so a steady tick allocates nothing.
class Journal {
 public:
  /// `step` is the world's `step_cell`.
  explicit Journal(std::int64_t& step) : step_(step) {}

  void add(Change::Kind kind, std::int64_t subject, std::int64_t key = 0, std::int64_t slot = 0, Cell bits = {}) {
    changes_.push_back({kind, static_cast<std::int32_t>(step_), static_cast<std::int32_t>(subject),
                        static_cast<std::int32_t>(key), static_cast<std::int32_t>(slot), bits});
  }

  [[nodiscard]] bool is_open() const { return !savepoints_.empty(); }

  /// The changes since the innermost savepoint.
  [[nodiscard]] std::span<const Change> latest() const { return std::span(changes_).subspan(savepoints_.back().size); }

  void begin() { savepoints_.push_back({changes_.size(), step_}); }

  void commit() {
    const std::size_t first = close();
    if (!is_open()) return flush();
    for (Change& change : std::span(changes_).subspan(first)) change.step = static_cast<std::int32_t>(step_);
  }

  /// Calls `undo(change)` for each change since the savepoint, from the last to the first.
  template <class Undo>
  void roll_back(Undo undo) {
    for (const std::size_t first = close(); changes_.size() > first; changes_.pop_back()) undo(changes_.back());
  }

  /// No savepoint is open, so all changes are final.
  void flush() {
    if (observer_ != nullptr) tell_observer();
    changes_.clear();
  }

  void set_observer(Observer* observer) { observer_ = observer; }

 private:
  struct Savepoint {
    std::size_t size;
    std::int64_t step;
  };

  std::size_t close() {
    if (!is_open()) return 0;
    const Savepoint savepoint = savepoints_.back();
    savepoints_.pop_back();
    step_ = savepoint.step;
    return savepoint.size;
  }

  void tell_observer();

  std::int64_t& step_;
  std::vector<Change> changes_;
  std::vector<Savepoint> savepoints_;
  Observer* observer_ = nullptr;
  std::vector<std::optional<Cell>> event_;
};

}  // namespace oikos::rt
