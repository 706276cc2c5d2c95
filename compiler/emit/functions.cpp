#include "compiler/emit/functions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>
#include <vector>

#include "compiler/emit/literal.h"

namespace oikos::emit {
namespace {

using ir::Op;
using ir::Scalar;
using Names = std::vector<std::string>;

std::string name(ir::Value value) { return fmt::format("v{}", static_cast<std::uint32_t>(value)); }

std::string name(ir::Type type) {
  static constexpr std::array names{"void", "Bool", "Int", "Real", "Pointer"};
  return fmt::format("{}{}", names.at(static_cast<std::size_t>(type.scalar)), type.lanes > 1 ? "s" : "");
}

const char* name(rt::Element element) {
  static constexpr std::array names{"U8", "I32", "I64", "F64"};
  return names.at(static_cast<std::size_t>(element));
}

std::string call(std::string_view function, const Names& arguments) {
  return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

std::string constant(Scalar scalar, std::int64_t bits) {
  const auto real = std::bit_cast<double>(bits);
  const auto word = static_cast<std::uint64_t>(bits);
  if (scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
  if (scalar == Scalar::Int) return bits >= 0 ? fmt::to_string(bits) : fmt::format("{:#x}", word);
  if (scalar == Scalar::Pointer) return fmt::format("Pointer({})", word);
  return std::isfinite(real) ? fmt::format("{:#}", real) : fmt::format("bit_cast<Real>(Int{{{:#x}}})", word);
}

std::string compute(const ir::Instruction& instruction, const Names& operands) {
  using enum ir::Arithmetic;
  const auto infix = [&](char symbol) { return fmt::format("{} {} {}", operands[0], symbol, operands[1]); };
  switch (instruction.arithmetic) {
    case Add:
      return infix('+');
    case Subtract:
      return infix('-');
    case Multiply:
      return infix('*');
    case Divide:
      return infix('/');
    case And:
      return infix('&');
    case Or:
      return infix('|');
    case Xor:
      return infix('^');
    case Negate:
      return "-" + operands[0];
    case Not:
      return (instruction.type.lanes > 1 ? "~" : "!") + operands[0];
    case RealBits:
    case RealFromBits:
      return call("bit_cast<" + name(instruction.type) + ">", operands);
    default:
      return call(ir::name(instruction.arithmetic), operands);
  }
}

std::string address(const ir::Instruction& instruction, const Names& operands) {
  return fmt::format("at<{}>({}, {})", name(instruction.element), operands[0], operands[1]);
}

std::string load(const ir::Instruction& instruction, const Names& operands) {
  const char* element = name(instruction.element);
  if (instruction.type.lanes == 1) {
    return fmt::format("read<{}>({})", instruction.type.scalar == Scalar::Pointer ? "Pointer" : element,
                       address(instruction, operands));
  }
  if (instruction.op == Op::Load && instruction.immediate != 0)
    return fmt::format("load(fetching<{}>({}))", instruction.immediate, address(instruction, operands));
  if (instruction.op == Op::Load) return call("load", {address(instruction, operands)});
  return fmt::format("gather(static_cast<{}*>({}), {})", element, operands[0], operands[1]);
}

class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Function& function, int width, const KernelNames& kernels, std::string& text)
      : function_(function), width_(width), kernels_(kernels), text_(text) {}

  void print_helper(std::size_t index) {
    Names parameters;
    for (const ir::Type type : function_.parameters) {
      parameters.push_back(fmt::format("[[maybe_unused]] {} p{}", name(type), parameters.size()));
    }
    print(fmt::format("[[maybe_unused]] static inline {} {}", name(function_.result),
                      call(fmt::format("helper_{}", index), parameters)));
  }

  void print_kernel(std::size_t index) {
    print(
        fmt::format("void {}([[maybe_unused]] rt::Cell* p0, [[maybe_unused]] I64 p1, [[maybe_unused]] I64 p2,\n"
                    "    [[maybe_unused]] rt::Worker* worker)",
                    kernels_[index]));
  }

 private:
  void print(const std::string& signature) {
    text_ += '\n';
    line("// {}", string_literal(function_.comment.empty() ? function_.name : function_.comment));
    nest((function_.hot ? "" : "OIKOS_COLD ") + signature, 0);
  }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }

  void nest(std::string_view head, std::int64_t block) {
    line("{} {{", head);
    ++depth_;
    for (const ir::Value value : function_.blocks[block]) statement(value);
    --depth_;
    line("}}");
  }

  void statement(ir::Value value) {
    const ir::Instruction& instruction = function_[value];
    Names operands;
    for (const ir::Value operand : instruction.operands) operands.push_back(name(operand));
    switch (instruction.op) {
      case Op::Store:
        return store(instruction, operands);
      case Op::Prefetch:
        return line("fetching<0>({});", address(instruction, operands));
      case Op::Variable:
        return line("[[maybe_unused]] {} {} = {};", name(instruction.type), name(value), operands[0]);
      case Op::Scratch:
        return line("alignas(64) Int {}[{}];", name(value), instruction.immediate);
      case Op::Set:
        return line("{} = {};", operands[0], operands[1]);
      case Op::If:
        return nest(fmt::format("if ({})", operands[0]), instruction.immediate);
      case Op::Rarely:
        return nest(fmt::format("if ({}) [[unlikely]]", operands[0]), instruction.immediate);
      case Op::Loop:
        return nest("for (;;)", instruction.immediate);
      case Op::BreakUnless:
        return line("if (!{}) break;", operands[0]);
      case Op::Service:
        return line("[[maybe_unused]] const {} {} = service(worker, {}, {});", name(instruction.type), name(value),
                    instruction.immediate, fmt::join(operands, ", "));
      case Op::Invoke:
        return line("{}(p0, I64({}), I64({}), worker);", kernels_[instruction.immediate], operands[0], operands[1]);
      case Op::Return:
        return line("return {};", operands[0]);
      default:
        return line("const {} {} = {};", name(instruction.type), name(value), expression(instruction, operands));
    }
  }

  void store(const ir::Instruction& instruction, const Names& operands) {
    const std::string to = address(instruction, operands);
    if (function_[instruction.operands[2]].type.lanes > 1) {
      return line("store({}, {});", to, fmt::join(operands.begin() + 2, operands.end(), ", "));
    }
    line("write({}, {}({}));", to, name(instruction.element), operands[2]);
  }

  [[nodiscard]] std::string expression(const ir::Instruction& instruction, const Names& operands) const {
    const std::int64_t immediate = instruction.immediate;
    const auto across_lanes = [&](std::string_view function) {
      return width_ == 1 ? operands[0] : call(function, operands);
    };
    switch (instruction.op) {
      case Op::Constant:
        return constant(instruction.type.scalar, immediate);
      case Op::Parameter:
        return fmt::format("p{}", immediate);
      case Op::Data:
        return fmt::format("const_cast<Int*>(data_{})", immediate);
      case Op::Compute:
        return compute(instruction, operands);
      case Op::Call:
        return call(fmt::format("helper_{}", immediate), operands);
      case Op::Splat:
        return across_lanes("splat");
      case Op::Iota:
        return width_ == 1 ? "0" : "iota()";
      case Op::Pack:
        return fmt::format("{{{}}}", fmt::join(operands, ", "));
      case Op::Permute:
        return width_ == 1 ? fmt::format("((void){}, {})", operands[1], operands[0]) : call("permute", operands);
      case Op::Swap:
        return across_lanes(fmt::format("swap<{}>", immediate));
      case Op::First:
        return across_lanes("first");
      case Op::Any:
        return across_lanes("any");
      case Op::Load:
      case Op::Gather:
        return load(instruction, operands);
      default:  // Get
        return operands[0];
    }
  }

  const ir::Function& function_;
  int width_;
  const KernelNames& kernels_;
  std::string& text_;
  std::size_t depth_ = 0;
};

// As bits, which any real has a literal for. An array cannot be empty, so each ends with a spare zero.
void print_data(const std::vector<double>& reals, std::size_t index, std::string& text) {
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "\n[[maybe_unused]] alignas(64) constexpr Int data_{}[] = {{", index);
  for (std::size_t i = 0; i < reals.size(); ++i) {
    fmt::format_to(out, "{}{:#x},", i % 4 == 0 ? "\n    " : " ", std::bit_cast<std::uint64_t>(reals[i]));
  }
  text += " 0};\n";
}

}  // namespace

std::string kernel_name(std::size_t index) { return fmt::format("kernel_{}", index); }

std::string kernel_declaration(const std::string& name) {
  return fmt::format("void {}(rt::Cell*, std::int64_t, std::int64_t, rt::Worker*);\n", name);
}

std::string preamble(const ir::Module& module) {
  return fmt::format(
      "// Generated by Oikos. Change the model, not this file.\n"
      "#define OIKOS_LANES {}\n"
      "#include \"runtime/lanes/lanes.h\"\n\n",
      module.width);
}

void print_functions(const ir::Module& module, const ir::Batch& kernels, const KernelNames& names, std::string& text) {
  for (std::size_t i = 0; i < module.data.size(); ++i) print_data(module.data[i], i, text);
  for (std::size_t i = 0; i < module.helpers.size(); ++i) {
    FunctionPrinter(module.helpers[i], module.width, names, text).print_helper(i);
  }
  for (const ir::Function* kernel : kernels) {
    for (const ir::Instruction& each : kernel->instructions) {
      if (each.op == Op::Invoke && !std::ranges::binary_search(kernels, &module.kernels[each.immediate])) {
        text += kernel_declaration(names[each.immediate]);
      }
    }
    FunctionPrinter(*kernel, module.width, names, text).print_kernel(kernel - module.kernels.data());
  }
}

}  // namespace oikos::emit
