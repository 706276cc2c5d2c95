#include "tests/unit/compiler/backends/reference.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <stdexcept>
#include <vector>

namespace oikos::testing {
namespace {

using enum ir::Arithmetic;
using ir::Op;
using Word = std::int64_t;
using Lanes = std::array<Word, rt::max_lanes>;

void require(bool granted) {
  if (!granted) throw std::domain_error("undefined by ir.h");
}

template <class T>
bool compare(ir::Arithmetic op, T a, T b) {
  if (op == Equal) return a == b;
  if (op == NotEqual) return a != b;
  if (op == Less) return a < b;
  require(op == LessEqual);
  return a <= b;
}

Word on_reals(ir::Arithmetic op, double a, double b) {
  const auto bits = [](double real) { return std::bit_cast<Word>(real); };
  if (op == Add) return bits(a + b);
  if (op == Subtract) return bits(a - b);
  if (op == Multiply) return bits(a * b);
  if (op == Divide) return bits(a / b);
  if (op == Min) return bits(a < b ? a : b);
  if (op == Max) return bits(a > b ? a : b);
  if (op == Negate) return bits(-a);
  if (op == Abs) return bits(std::fabs(a));
  if (op == Sqrt) return bits(std::sqrt(a));
  if (op == Floor) return bits(std::floor(a));
  if (op == RealBits) return bits(a);
  if (op != ToInt) return compare(op, a, b);
  require(a == std::floor(a) && a >= -0x1p63 && a < 0x1p63);
  return static_cast<Word>(a);
}

Word on_ints(ir::Arithmetic op, Word a, Word b) {
  __extension__ const __int128 wide = a;
  if (op == Quotient || op == Remainder) require(b != 0 && b != -1);
  if (op == ShiftLeft || op == ShiftRight || op == ShiftRightSigned) require(b >= 0 && b < 64);
  if (op == Add) return static_cast<Word>(wide + b);
  if (op == Subtract) return static_cast<Word>(wide - b);
  if (op == Multiply) return static_cast<Word>(wide * b);
  if (op == Min) return std::min(a, b);
  if (op == Max) return std::max(a, b);
  if (op == Quotient) return a / b;
  if (op == Remainder) return a % b;
  if (op == MultiplyOverflows) return wide * b != static_cast<Word>(wide * b);
  if (op == ShiftLeft) return a << b;
  if (op == ShiftRight) return static_cast<Word>(static_cast<std::uint64_t>(a) >> b);
  if (op == ShiftRightSigned) return a >> b;
  if (op == And) return a & b;
  if (op == Or) return a | b;
  if (op == Xor) return a ^ b;
  if (op == Not) return a == 0;
  if (op == ToReal) return std::bit_cast<Word>(static_cast<double>(a));
  if (op == RealFromBits) return a;
  return compare(op, a, b);
}

char* address(rt::Element element, Word pointer, Word index) {
  return reinterpret_cast<char*>(pointer) + index * static_cast<Word>(size_of(element));
}

static_assert(std::endian::native == std::endian::little, "an element is the first bytes of a word");

Word load(rt::Element element, Word pointer, Word index) {
  Word word = 0;
  std::memcpy(&word, address(element, pointer, index), size_of(element));
  return element == rt::Element::I32 ? static_cast<std::int32_t>(word) : word;
}

class Frame {
 public:
  Frame(const ir::Module& module, const ir::Function& function, std::vector<Lanes> arguments, rt::Worker* worker)
      : module_(module),
        function_(function),
        arguments_(std::move(arguments)),
        worker_(worker),
        values_(function.instructions.size()) {}

  Lanes run() {
    run_block(0);
    return result_;
  }

 private:
  Lanes& operator[](ir::Value value) { return values_[static_cast<std::size_t>(value)]; }

  /// False when it breaks out of its loop.
  bool run_block(Word block) {
    return std::ranges::all_of(function_.blocks[block], [&](ir::Value value) { return step(value); });
  }

  bool step(ir::Value value) {
    const ir::Instruction& instruction = function_[value];
    std::vector<Lanes> in(instruction.operands.size());
    std::ranges::transform(instruction.operands, in.begin(), [&](ir::Value operand) { return (*this)[operand]; });
    switch (instruction.op) {
      case Op::Call:
        (*this)[value] = Frame(module_, module_.helpers[instruction.immediate], in, nullptr).run();
        break;
      case Op::Store:
        for (Word i = 0; i < (in.size() == 4 ? in[3][0] : function_[instruction.operands[2]].type.lanes); ++i) {
          std::memcpy(address(instruction.element, in[0][0], in[1][0] + i), &in[2][i], size_of(instruction.element));
        }
        break;
      case Op::Prefetch:
        break;
      case Op::Set:
        (*this)[instruction.operands[0]] = in[1];
        break;
      case Op::If:
      case Op::Rarely:
        return in[0][0] == 0 || run_block(instruction.immediate);
      case Op::Loop:
        while (run_block(instruction.immediate)) continue;
        break;
      case Op::BreakUnless:
        return in[0][0] != 0;
      case Op::Invoke:
        Frame(module_, module_.kernels[instruction.immediate], {arguments_[0], in[0], in[1]}, worker_).run();
        break;
      case Op::Return:
        result_ = in[0];
        break;
      default:
        for (int i = 0; i < instruction.type.lanes; ++i) (*this)[value][i] = lane(instruction, in, i);
    }
    return true;
  }

  Word lane(const ir::Instruction& instruction, const std::vector<Lanes>& in, int i) {
    switch (instruction.op) {
      case Op::Constant:
        return instruction.immediate;
      case Op::Parameter:
        return arguments_[instruction.immediate][i];
      case Op::Data:
        return reinterpret_cast<Word>(module_.data[instruction.immediate].data());
      case Op::Scratch:
        return reinterpret_cast<Word>(
            scratch_.try_emplace(instruction.immediate, instruction.immediate).first->second.data());
      case Op::Compute:
        if (instruction.arithmetic == Select) return in[in[0][i] != 0 ? 1 : 2][i];
        if (function_[instruction.operands[0]].type.scalar != ir::Scalar::Real) {
          return on_ints(instruction.arithmetic, in[0][i], in.back()[i]);
        }
        return on_reals(instruction.arithmetic, std::bit_cast<double>(in[0][i]), std::bit_cast<double>(in.back()[i]));
      case Op::Splat:
      case Op::First:
        return in[0][0];
      case Op::Iota:
        return i;
      case Op::Pack:
        return in[i][0];
      case Op::Permute:
        require(in[1][i] >= 0 && in[1][i] < module_.width);
        return in[0][in[1][i]];
      case Op::Swap:
        return in[0][i ^ instruction.immediate];
      case Op::Any:
        return in[0] != Lanes{};
      case Op::Load:
        return load(instruction.element, in[0][0], in[1][0] + i);
      case Op::Gather:
        return load(instruction.element, in[0][0], in[1][i]);
      case Op::Service:
        return in[0][i] != 0 ? worker_->call(worker_, instruction.immediate, in[1][i], in[2][i], in[3][i]) : 0;
      default:  // Variable or Get
        return in[0][i];
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  std::vector<Lanes> arguments_;
  rt::Worker* worker_;
  std::vector<Lanes> values_;
  std::map<std::int64_t, std::vector<Word>> scratch_;
  Lanes result_{};
};

}  // namespace

void interpret(const ir::Module& module, std::size_t kernel, rt::Cell* cells, std::int64_t begin, std::int64_t end,
               rt::Worker* worker) {
  Frame(module, module.kernels[kernel], {{reinterpret_cast<Word>(cells)}, {begin}, {end}}, worker).run();
}

}  // namespace oikos::testing
