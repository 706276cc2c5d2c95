#include "tests/unit/compiler/backends/random_module.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/lower/math/math.h"
#include "tests/unit/compiler/backends/random_rule.h"

namespace oikos::testing {
namespace {

using enum ir::Arithmetic;
using enum ir::Scalar;
using ir::Type;
using ir::Value;
using rt::Element;

constexpr std::size_t helpers_in_chain = 3;
constexpr std::array elements{Element::U8, Element::I32, Element::I64, Element::F64};

/// One operation to try, on operands of one type.
struct Move {
  ir::Op op;
  ir::Scalar scalar = Int;
  ir::Arithmetic arithmetic{};
  Element element{};
  bool vector = true;
};

std::vector<Move> all_moves() {
  std::vector<Move> moves;
  const auto computing = [&](ir::Scalar scalar, const std::vector<ir::Arithmetic>& ops) {
    for (const ir::Arithmetic op : ops) moves.push_back({ir::Op::Compute, scalar, op});
  };
  for (const ir::Scalar scalar : {Int, Real}) {
    computing(scalar, {Add, Subtract, Multiply, Min, Max, Equal, NotEqual, Less, LessEqual, Select});
    for (const ir::Op op : {ir::Op::Pack, ir::Op::Permute}) moves.push_back({op, scalar});
  }
  computing(Real, {Divide, Negate, Abs, Sqrt, Floor, ToInt, RealBits});
  computing(Int, {Quotient, Remainder, MultiplyOverflows, ShiftLeft, ShiftRight, ShiftRightSigned});
  computing(Int, {And, Or, Xor, ToReal, RealFromBits});
  computing(Bool, {And, Or, Xor, Not, Select});
  for (const ir::Scalar scalar : {Bool, Int, Real}) {
    for (const ir::Op op : {ir::Op::Splat, ir::Op::Swap, ir::Op::First}) moves.push_back({op, scalar});
  }
  moves.insert(moves.end(), {{ir::Op::Any, Bool},
                             {ir::Op::Iota},
                             {ir::Op::Data},
                             {ir::Op::Scratch, Int},
                             {ir::Op::Service},
                             {ir::Op::If, Bool},
                             {ir::Op::Rarely, Int},
                             {ir::Op::Loop, Real}});
  for (const Element element : elements) {
    for (const ir::Op op : {ir::Op::Load, ir::Op::Gather, ir::Op::Store}) {
      moves.push_back({op, element == Element::F64 ? Real : Int, {}, element});
    }
  }
  for (std::size_t i = moves.size(); i-- > 0;) {
    moves.push_back(moves[i]);
    moves.back().vector = false;
  }
  return moves;
}

class KernelMaker {
 public:
  KernelMaker(ir::Module& module, Random& random, bool hot)
      : module_(module),
        random_(random),
        b_({hot ? "hot" : "floor", "", hot, {{Pointer}, {Int}, {Int}}, {}, {}, {}}, module.width) {}

  ir::Function make() && {
    std::ranges::shuffle(moves_, random_);
    for (const Move& move : moves_) keep(play(move));
    for (std::size_t i = 0; i < 2 * helpers_in_chain; ++i) {
      std::vector<Value> arguments;
      for (const Type type : module_.helpers[i].parameters) arguments.push_back(operand(type.scalar, type.lanes > 1));
      keep(b_.call(static_cast<int>(i), module_.helpers[i].result, arguments));
    }
    using enum lower::MathFunction;
    for (const lower::MathFunction function : {Exp, Log, Pow, Sin, Cos}) {
      const Value positive = b_.compute(Max, {b_.compute(Abs, {operand(Real, true)}), b_.real(1e-310)});
      std::vector operands{positive};
      if (function == Pow) operands.push_back(operand(Real, true));
      keep(lower::call_math(module_, b_, function, operands));
    }
    return std::move(b_).finish();
  }

 private:
  Type type(ir::Scalar scalar, bool vector) { return {scalar, static_cast<std::uint8_t>(vector ? b_.width() : 1)}; }
  Value below(std::int64_t limit) { return b_.integer(static_cast<std::int64_t>(random_() % limit)); }
  Value wrap(Value ints, std::int64_t limit) { return b_.compute(And, {ints, b_.integer(limit - 1)}); }
  Value cell(int index) { return b_.load({Pointer}, Element::I64, b_.parameter(0), b_.integer(index)); }

  Value input(Element element, bool vector) {
    const Value index = b_.compute(Add, {b_.parameter(1 + static_cast<int>(random_() % 2)), below(input_count / 2)});
    return b_.load(type(element == Element::F64 ? Real : Int, vector), element, cell(static_cast<int>(element)), index);
  }

  /// An earlier result, a constant or an input.
  Value operand(ir::Scalar scalar, bool vector) {
    std::vector<Value> earlier = results_;
    std::erase_if(earlier, [&](Value value) { return b_.type(value) != type(scalar, vector); });
    if (!earlier.empty() && random_() % 3 == 0) return one_of(random_, earlier);
    if (scalar == Bool) return b_.compute(Less, {input(Element::I32, vector), input(Element::I32, vector)});
    if (random_() % 8 != 0) return input(scalar == Real ? Element::F64 : Element::I64, vector);
    const Value constant = b_.constant(scalar, scalar == Real ? random_real(random_) : random_int(random_));
    return vector ? b_.splat(constant) : constant;
  }

  /// Machines differ in the bits of a NaN, so none are looked at.
  Value without_nan(Value value) {
    if (b_.type(value).scalar != Real) return value;
    return b_.compute(Select, {b_.compute(Equal, {value, value}), value, b_.real(-777)});
  }

  void store(Element element, Value value, std::optional<Value> count = {}) {
    constexpr std::array sizes{1, 4, 8, 8};
    stored_bytes_ += 8 * (rt::max_lanes + 1);
    const Value index = b_.integer(stored_bytes_ / sizes[static_cast<int>(element)]);
    b_.store(element, cell(output_cell), index, without_nan(value), count);
  }

  void keep(Value value) {
    results_.push_back(value);
    const ir::Scalar scalar = b_.type(value).scalar;
    if (scalar == Bool) value = b_.compute(Select, {value, b_.integer(3), b_.integer(4)});
    store(scalar == Real ? Element::F64 : Element::I64, value);
  }

  /// Keeps the operands within what ir.h defines.
  Value compute(const Move& move, Value a) {
    const ir::Arithmetic op = move.arithmetic;
    Value b = operand(move.scalar, move.vector);
    if (op == Select) return b_.compute(op, {operand(Bool, move.vector), a, b});
    if (op == ShiftLeft || op == ShiftRight || op == ShiftRightSigned) b = wrap(b, 64);
    if (op == Quotient || op == Remainder) {
      const Value is_banned = b_.compute(Equal, {b_.compute(ShiftRightSigned, {b, b_.integer(63)}), b});
      b = b_.compute(Select, {is_banned, b_.integer(7), b});
    }
    if (op == RealBits) a = without_nan(a);
    if (op == ToInt) {
      a = b_.compute(Max, {b_.compute(Floor, {a}), b_.real(-0x1p63)});
      a = b_.compute(Min, {a, b_.real(0x1p63 - 1024)});
    }
    constexpr std::array unary{Negate, Abs, Sqrt, Floor, Not, ToReal, ToInt, RealBits, RealFromBits};
    return std::ranges::count(unary, op) != 0 ? b_.compute(op, {a}) : b_.compute(op, {a, b});
  }

  Value control(const Move& move, Value first) {
    const Value variable = b_.variable(first);
    const auto body = [&] {
      const std::vector<Value> outer = results_;
      results_.push_back(b_.get(variable));
      for (int i = 0; i < 2 && ++nested_moves_ < 16; ++i) keep(play(one_of(random_, moves_)));
      b_.set(variable,
             compute({move.op, move.scalar, move.scalar == Bool ? Xor : Subtract, {}, move.vector}, b_.get(variable)));
      results_ = outer;
    };
    if (move.op == ir::Op::If) b_.when(operand(Bool, false), body);
    if (move.op == ir::Op::Rarely) b_.rarely(operand(Bool, false), body);
    if (move.op == ir::Op::Loop) {
      const Value left = b_.variable(wrap(operand(Int, false), 4));
      b_.loop([&] {
        b_.break_unless(b_.compute(Less, {b_.integer(0), b_.get(left)}));
        body();
        b_.set(left, b_.compute(Subtract, {b_.get(left), b_.integer(1)}));
        b_.break_unless(b_.compute(NotEqual, {b_.get(left), wrap(input(Element::U8, false), 8)}));
      });
    }
    return b_.get(variable);
  }

  Value play(const Move& move) {
    const int width = b_.width();
    const bool vector = move.vector;
    const Value a = operand(move.scalar, vector);
    switch (move.op) {
      case ir::Op::Compute:
        return compute(move, a);
      case ir::Op::Data:
        return b_.load(type(Real, vector), Element::F64, b_.data(1), wrap(b_.first(a), input_count));
      case ir::Op::Scratch:
        b_.store(Element::I64, b_.scratch(width + 1), b_.integer(1), a);
        return b_.fetch(b_.type(a), Element::I64, b_.scratch(width + 1), b_.integer(1));
      case ir::Op::Splat:
        return b_.splat(a);
      case ir::Op::Iota:
        return b_.compute(Add, {b_.iota(), a});
      case ir::Op::Pack: {
        std::vector<Value> lanes(width);
        std::ranges::generate(lanes, [&] { return operand(move.scalar, false); });
        return b_.pack(lanes);
      }
      case ir::Op::Permute:
        return b_.permute(b_.splat(a), wrap(operand(Int, true), width));
      case ir::Op::Swap:
        return b_.swap(b_.splat(a), width == 1 ? 0 : 1 + static_cast<int>(random_() % (width - 1)));
      case ir::Op::First:
        return b_.first(a);
      case ir::Op::Any:
        return b_.any(b_.compute(And, {a, b_.compute(Less, {input(Element::U8, vector), b_.integer(50)})}));
      case ir::Op::Load:
        return input(move.element, vector);
      case ir::Op::Gather: {
        const Value column = cell(static_cast<int>(move.element));
        const Value indices = wrap(operand(Int, vector), input_count);
        b_.prefetch(move.element, column, b_.first(indices));
        return b_.gather(move.element, column, indices);
      }
      case ir::Op::Store:
        store(move.element, a);
        if (b_.is_vector(a)) {
          store(move.element, a, b_.compute(Max, {wrap(input(Element::U8, false), width), b_.integer(1)}));
        }
        return a;
      case ir::Op::Service: {
        const std::array more{operand(Bool, vector), operand(Int, vector), operand(Int, vector)};
        return b_.service(vector ? rt::Service::FindKey : rt::Service::Fault, more[0], a, more[1], more[2]);
      }
      default:
        return control(move, a);
    }
  }

  ir::Module& module_;
  Random& random_;
  ir::Builder b_;
  std::vector<Move> moves_ = all_moves();
  std::vector<Value> results_;
  std::int64_t stored_bytes_ = 0;
  int nested_moves_ = 0;
};

/// A chain of helpers that take and give bools and reals. Each multiplies and adds, which must not be fused.
void add_helpers(ir::Module& module, std::uint8_t lanes) {
  const Type reals{Real, lanes};
  const Type bools{Bool, lanes};
  const auto add = [&](bool hot, Type result, const auto& body) {
    const std::string name = "helper" + std::to_string(module.helpers.size());
    ir::Builder b({name, "", hot, {bools, reals, reals, {Int}}, result, {}, {}}, module.width);
    b.give(body(b, std::vector{b.parameter(0), b.parameter(1), b.parameter(2), b.parameter(3)}));
    module.helpers.push_back(std::move(b).finish());
  };
  const auto error_of_square = [](ir::Builder& b, Value x, Value y) {
    return b.compute(Subtract, {b.compute(Multiply, {x, x}), b.compute(Multiply, {b.compute(Abs, {x}), y})});
  };
  const int first = static_cast<int>(module.helpers.size());
  add(false, bools, [&](ir::Builder& b, const std::vector<Value>& p) {
    return b.compute(Xor, {p[0], b.compute(Less, {error_of_square(b, p[1], b.compute(Abs, {p[1]})), b.real(0)})});
  });
  add(true, reals, [&](ir::Builder& b, const std::vector<Value>& p) {
    const Value result = b.variable(error_of_square(b, p[1], b.compute(Abs, {p[1]})));
    b.when(b.any(b.call(first, bools, p)), [&] { b.set(result, b.compute(Select, {p[0], p[2], b.get(result)})); });
    return b.get(result);
  });
  add(true, reals, [&](ir::Builder& b, const std::vector<Value>& p) {
    return error_of_square(b, b.call(first + 1, reals, p), b.compute(ToReal, {p[3]}));
  });
}

}  // namespace

std::int64_t random_int(Random& random) {
  // Around these, products overflow, reals round and halves carry.
  constexpr std::array<std::uint64_t, 9> edges{0,          2,          1ULL << 31, 1ULL << 32, 3'037'000'500,
                                               1ULL << 52, 1ULL << 53, 1ULL << 62, 1ULL << 63};
  std::uint64_t size = random();
  size >>= random() % 64;
  if (random() % 3 == 0) size = one_of(random, edges) + size % 3 - 1;
  return static_cast<std::int64_t>(random() % 2 == 0 ? size : 0 - size);
}

std::int64_t random_real(Random& random) {
  using Limits = std::numeric_limits<double>;
  constexpr std::array edges{0.0,
                             0.0,
                             0.5,
                             1.0 - 0x1p-53,
                             0x1p52 - 0.5,
                             0x1p52 + 1,
                             0x1p63,
                             Limits::max(),
                             Limits::infinity(),
                             Limits::denorm_min(),
                             Limits::quiet_NaN()};
  auto real = static_cast<double>(random_int(random));
  if (random() % 2 == 0) real = std::ldexp(real, -static_cast<int>(random() % 64));
  if (random() % 4 == 0) real = one_of(random, edges);
  return std::bit_cast<std::int64_t>(random() % 2 == 0 ? real : -real);
}

ir::Module random_module(int width, std::uint64_t seed) {
  Random random(seed);
  ir::Module module{width, {{}, std::vector<double>(input_count + rt::max_lanes)}, {}, {}};
  std::ranges::generate(module.data[1], [&] { return std::bit_cast<double>(random_real(random)); });
  add_helpers(module, 1);
  add_helpers(module, static_cast<std::uint8_t>(width));
  for (const bool hot : {true, false}) module.kernels.push_back(KernelMaker(module, random, hot).make());
  for (const bool hot : {true, false, true}) module.kernels.push_back(random_rule(module, random, hot));
  return module;
}

}  // namespace oikos::testing
