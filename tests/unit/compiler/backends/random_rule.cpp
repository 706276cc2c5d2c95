#include "tests/unit/compiler/backends/random_rule.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"

namespace oikos::testing {
namespace {

using enum ir::Arithmetic;
using enum ir::Scalar;
using ir::Value;
using rt::Element;

constexpr int outermost_steps = 24;
constexpr int most_depth = 4;

class RuleMaker {
 public:
  RuleMaker(const ir::Module& module, Random& random, bool hot)
      : random_(random),
        earlier_(static_cast<int>(module.kernels.size())),
        b_({"rule" + std::to_string(earlier_), "", hot, {{Pointer}, {Int}, {Int}}, {}, {}, {}}, module.width) {}

  ir::Function make() && {
    for (int i = 0; i < 3; ++i) {
      ints_.push_back(b_.variable(b_.parameter(1 + (i % 2))));
      flags_.push_back(b_.variable(b_.boolean(i == 0)));
    }
    for (int i = 0; i < outermost_steps; ++i) {
      step(0, false);
      if (i == outermost_steps / 2) observe_around([&] { invoke(earlier_ - 1); });
    }
    b_.rarely(condition(), [&] { invoke(earlier_ - 2); });
    for (const Value variable : ints_) report(b_.get(variable));
    for (const Value flag : flags_) report(b_.compute(Select, {b_.get(flag), b_.integer(1), b_.integer(0)}));
    return std::move(b_).finish();
  }

 private:
  struct Address {
    Element element;
    Value pointer, index;
  };

  Value below(std::int64_t limit) { return b_.integer(static_cast<std::int64_t>(random_() % limit)); }
  Value wrap(Value value, std::int64_t limit) { return b_.compute(And, {value, b_.integer(limit - 1)}); }
  Value column(int cell) { return b_.fetch({Pointer}, Element::I64, b_.parameter(0), b_.integer(cell)); }
  Value number() { return random_() % 4 == 0 ? below(3) : b_.get(one_of(random_, ints_)); }

  /// There are so few that they often overlap, as elements of different types too.
  Address address() {
    if (random_() % 4 == 0) return {Element::I64, b_.parameter(0), b_.integer(counter_cell)};
    constexpr std::array sizes{1, 4, 8, 8};
    const std::size_t element = random_() % sizes.size();
    const Value pointer = column(one_of(random_, column_cells));
    return {static_cast<Element>(element), pointer, wrap(number(), column_bytes / sizes[element])};
  }

  Value read(const Address& at) {
    if (at.element != Element::F64) return b_.fetch({Int}, at.element, at.pointer, at.index);
    return b_.compute(RealBits, {b_.fetch({Real}, at.element, at.pointer, at.index)});
  }

  void write(const Address& at, Value value) {
    b_.store(at.element, at.pointer, at.index, at.element == Element::F64 ? b_.compute(ToReal, {value}) : value);
  }

  Value condition() {
    if (random_() % 2 == 0) return b_.get(one_of(random_, flags_));
    const Value a = number();
    const Value b = read(address());
    if (random_() % 2 == 0) return b_.compute(one_of(random_, std::array{Less, NotEqual, MultiplyOverflows}), {a, b});
    const Value sum = b_.compute(Add, {a, b});
    return b_.compute(Less, {b_.compute(And, {b_.compute(Xor, {a, sum}), b_.compute(Xor, {b, sum})}), b_.integer(0)});
  }

  void mix(Value value) {
    const Value variable = one_of(random_, ints_);
    b_.set(variable, b_.compute(Add, {b_.compute(Multiply, {b_.get(variable), b_.integer(31)}), value}));
  }

  /// A back end that assumes `action` leaves some memory alone would reuse the first read.
  template <class Action>
  void observe_around(const Action& action) {
    const Address at = address();
    mix(read(at));
    action();
    mix(read(at));
  }

  void report(Value value) { b_.service(rt::Service::Put, b_.boolean(true), value, value, value); }

  void invoke(int kernel) {
    const Value begin = wrap(number(), input_count / 2);
    b_.invoke(kernel, begin, below(input_count / 2));
  }

  void change_memory() {
    const Value value = number();
    switch (random_() % 5) {
      case 0:
        return mix(b_.service(rt::Service::Get, condition(), value, value, value));
      case 1: {
        const std::array pointers{column(column_cells[1]), column(column_cells[0])};
        for (const int i : {0, 1}) b_.store(Element::I64, b_.parameter(0), b_.integer(column_cells[i]), pointers[i]);
        return;
      }
      default:
        return write(address(), value);
    }
  }

  void step(int depth, bool in_loop) {
    const auto body = [&](bool within_loop) {
      for (int i = 0; i < 3; ++i) step(depth + 1, within_loop);
    };
    const Value flag = one_of(random_, flags_);
    switch (random_() % (depth < most_depth ? 8 : 4)) {
      case 0:
        return b_.set(flag, random_() % 2 == 0 ? condition() : b_.boolean(random_() % 2 == 0));
      case 1:
      case 2:
        return observe_around([&] { change_memory(); });
      case 3:
        b_.set(flag, b_.boolean(true));
        if (in_loop) b_.break_unless(depth > 1 && random_() % 2 == 0 ? b_.boolean(false) : condition());
        return;
      case 4:
        return b_.when(condition(), [&] { body(in_loop); });
      case 5:
        return b_.rarely(condition(), [&] { body(in_loop); });
      case 6:
        return b_.loop([&] {
          body(true);
          b_.break_unless(b_.boolean(false));
        });
      default: {
        const Value left = b_.variable(wrap(number(), 4));
        return b_.loop([&] {
          b_.when(b_.compute(Equal, {b_.get(left), b_.integer(0)}), [&] { b_.break_unless(b_.boolean(false)); });
          b_.set(left, b_.compute(Subtract, {b_.get(left), b_.integer(1)}));
          body(true);
        });
      }
    }
  }

  Random& random_;
  int earlier_;
  ir::Builder b_;
  std::vector<Value> ints_, flags_;
};

}  // namespace

ir::Function random_rule(const ir::Module& module, Random& random, bool hot) {
  return RuleMaker(module, random, hot).make();
}

}  // namespace oikos::testing
