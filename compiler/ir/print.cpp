// The IR as text, for dumps.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <iterator>

#include "compiler/ir/ir.h"

namespace oikos::ir {
namespace {

template <class Enum, std::size_t size>
std::string_view pick(const std::array<std::string_view, size>& names, Enum key) {
  return names.at(static_cast<std::size_t>(key));
}

std::string print(Type type) {
  const std::string_view scalar =
      pick(std::to_array<std::string_view>({"void", "bool", "int", "real", "pointer"}), type.scalar);
  return type.lanes == 1 ? std::string(scalar) : fmt::format("{}x{}", scalar, type.lanes);
}

std::string print_constant(Scalar scalar, std::int64_t bits) {
  if (scalar == Scalar::Real) return fmt::to_string(std::bit_cast<double>(bits));
  return scalar == Scalar::Bool ? fmt::to_string(bits != 0) : fmt::to_string(bits);
}

/// All of an instruction but its result and operands.
std::string print_operation(const Module& module, const Instruction& instruction) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"constant", "parameter", "data",  "scratch", "compute", "call",         "splat",   "iota",     "pack",
       "permute",  "swap",      "first", "any",     "load",    "gather",       "store",   "prefetch", "variable",
       "get",      "set",       "if",    "rarely",  "loop",    "break_unless", "service", "invoke",   "return"});
  static_assert(names.size() == static_cast<std::size_t>(Op::Return) + 1);
  const std::string_view op = pick(names, instruction.op);
  switch (instruction.op) {
    case Op::Constant:
      return print_constant(instruction.type.scalar, instruction.immediate);
    case Op::Compute:
      return std::string(name(instruction.arithmetic));
    case Op::Call:
      return fmt::format("{} {}", op, module.helpers[instruction.immediate].name);
    case Op::Invoke:
      return fmt::format("{} {}", op, module.kernels[instruction.immediate].name);
    case Op::Parameter:
    case Op::Data:
    case Op::Scratch:
    case Op::Swap:
    case Op::Service:
      return fmt::format("{}.{}", op, instruction.immediate);
    case Op::Load:
    case Op::Gather:
    case Op::Store:
      return fmt::format("{}.{}", op,
                         pick(std::to_array<std::string_view>({"u8", "i32", "i64", "f64"}), instruction.element));
    default:
      return std::string(op);
  }
}

void print_block(const Module& module, const Function& function, std::int64_t block, std::size_t indent,
                 std::string& text) {
  const auto out = std::back_inserter(text);
  text += " {\n";
  for (const Value value : function.blocks[block]) {
    const Instruction& instruction = function[value];
    text.append(indent + 2, ' ');
    if (instruction.type.scalar != Scalar::Void) {
      fmt::format_to(out, "%{}: {} = ", static_cast<std::uint32_t>(value), print(instruction.type));
    }
    text += print_operation(module, instruction);
    for (const Value operand : instruction.operands) fmt::format_to(out, " %{}", static_cast<std::uint32_t>(operand));
    if (instruction.op == Op::If || instruction.op == Op::Rarely || instruction.op == Op::Loop) {
      print_block(module, function, instruction.immediate, indent + 2, text);
    }
    text += '\n';
  }
  text.append(indent, ' ') += '}';
}

void print_function(const Module& module, const Function& function, std::string_view kind, std::string& text) {
  const auto out = std::back_inserter(text);
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const Type type : function.parameters) parameters.push_back(print(type));
  text += '\n';
  if (!function.comment.empty()) fmt::format_to(out, "# {:?}\n", function.comment);
  fmt::format_to(out, "{} {} {}({})", function.hot ? "hot" : "cold", kind, function.name, fmt::join(parameters, ", "));
  if (function.result.scalar != Scalar::Void) text += ": " + print(function.result);
  print_block(module, function, 0, 0, text);
  text += '\n';
}

}  // namespace

std::string print(const Module& module) {
  std::string text = fmt::format("width {}\n", module.width);
  for (std::size_t i = 0; i < module.data.size(); ++i) {
    text += fmt::format("data.{} = [{}]\n", i, fmt::join(module.data[i], ", "));
  }
  for (const Function& helper : module.helpers) print_function(module, helper, "helper", text);
  for (const Function& kernel : module.kernels) print_function(module, kernel, "kernel", text);
  return text;
}

}  // namespace oikos::ir
