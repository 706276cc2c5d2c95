// Calls of the model's own functions, curves and records.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/checker.h"
#include "lang/check/declare_types.h"

namespace oikos::checking {
namespace {

using Is = Symbol::Is;

bool stays_literal(const ast::Binding& parameter, ExprPtr argument) {
  return !parameter.type && argument->op == Op::Literal && argument->type.is_number();
}

}  // namespace

std::optional<Checker::Arguments> Checker::arrange(const ast::Call& node, const std::vector<std::string>& names,
                                                   const std::vector<bool>& optional) {
  const auto refuse = [&](Span span, const std::string& message) -> Diagnostic& {
    return error(Code::BadArguments, span, message)
        .hint(fmt::format("it is `{}({})`", node.callee.text, fmt::join(names, ", ")));
  };
  Arguments arguments(names.size());
  std::size_t position = 0;
  for (const ast::Argument& argument : node.arguments) {
    const std::size_t slot = argument.name ? std::ranges::find(names, argument.name->text) - names.begin() : position++;
    if (slot >= names.size() && argument.name) {
      const std::string& name = argument.name->text;
      Workspace::suggest(refuse(argument.name->span, fmt::format("`{}` has no `{}`", node.callee.text, name)), name,
                         names);
    } else if (slot >= names.size()) {
      refuse(argument.value->span, fmt::format("`{}` is given too many arguments", node.callee.text));
    } else if (arguments[slot] != nullptr) {
      refuse(argument.value->span, fmt::format("`{}` is given twice", names[slot]));
    } else {
      arguments[slot] = argument.value.get();
      continue;
    }
    return std::nullopt;
  }
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    if (arguments[slot] != nullptr || (slot < optional.size() && optional[slot])) continue;
    refuse(node.callee.span, fmt::format("`{}` needs a value for `{}`", node.callee.text, names[slot]));
    return std::nullopt;
  }
  return arguments;
}

std::optional<Checker::Arguments> Checker::arrange(const ast::Call& node, const std::vector<ast::Binding>& parameters) {
  std::vector<std::string> names;
  std::vector<bool> optional;
  for (const ast::Binding& parameter : parameters) {
    names.push_back(parameter.name.text);
    optional.push_back(parameter.value != nullptr);
  }
  return arrange(node, names, optional);
}

ExprPtr Checker::default_value(const ast::Binding& binding, Hint hint) {
  Checker at_top(session_, space_.top(), footprint_);
  at_top.name_draws(fmt::format("{}#{} {}", draw_name_, draws_, binding.name.text));
  const ExprPtr value = at_top.expression(*binding.value, hint);
  if (value->draws) ++draws_;
  return value;
}

ExprPtr Checker::construct(int record, const ast::Call& node, Span span) {
  use_record(space_, record);
  const auto& fields = space_.model.records[record].fields;
  const auto& declared = space_.records[record]->fields;
  std::vector<std::string> names;
  std::vector<bool> optional;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    names.push_back(fields[i].name);
    optional.push_back(declared[i].value || fields[i].type.is(Kind::Optional));
  }
  const auto arguments = arrange(node, names, optional);
  if (!arguments) return invalid(span);
  std::vector<ExprPtr> values;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Type& type = fields[i].type;
    if (const ast::Expr* argument = (*arguments)[i]) {
      values.push_back(coerce(expression(*argument, &type), type));
    } else if (declared[i].value) {
      values.push_back(coerce(default_value(declared[i], &type), type));
    } else {
      values.push_back(make({Op::Zero, type, span}));
    }
  }
  return make({Op::Record, {Kind::Record, record}, span, values});
}

// `arguments` has null for each parameter that is left to its default.
ExprPtr Checker::function_body(const ast::FnDecl& function, const std::vector<ExprPtr>& arguments) {
  std::vector<const ast::Binding*> bindings;
  Scope names;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ast::Binding& parameter = function.parameters[i];
    space_.declare(names, parameter.name, Is::Value, 0);
    if (arguments[i] == nullptr) {
      bindings.push_back(&parameter);
    } else if (stays_literal(parameter, arguments[i])) {
      alias(parameter.name, arguments[i]);
    } else {
      bind(parameter.name.text, arguments[i]->type, parameter.name.span);
    }
  }
  Scope lets;
  for (const ast::Binding& binding : function.lets) {
    space_.declare(lets, binding.name, Is::Value, 0);
    bindings.push_back(&binding);
  }
  if (std::ssize(bindings) > max_height) return make({.span = function.name.span, .height = max_height + 1});

  const std::function<ExprPtr(std::size_t)> from = [&](std::size_t next) {
    name_draws(next == bindings.size() ? "" : bindings[next]->name.text);
    if (next == bindings.size()) return function.is_view() ? outs(function_) : expression(*function.result);
    const ast::Binding& binding = *bindings[next];
    const Type type = binding.type ? resolve_type(space_, *binding.type) : Type{};
    const ExprPtr value = expression(*binding.value, binding.type ? &type : nullptr);
    return let(binding.type ? coerce(value, type) : value, binding.name.text,
               function.is_view() ? function.name.span : function.result->span,
               [&](ExprPtr) { return from(next + 1); });
  };
  return from(0);
}

const Session::Specialisation& Checker::specialise(int function, const std::vector<ExprPtr>& arguments, Span span) {
  const ast::FnDecl& declaration = *space_.functions[function];
  Session::Signature signature{function, {}};
  for (int i = 0; i < std::ssize(arguments); ++i) {
    const ExprPtr argument = arguments[i];
    if (argument == nullptr) continue;
    const bool literal = stays_literal(declaration.parameters[i], argument);
    signature.second.emplace_back(i, argument->type,
                                  literal ? std::optional(std::pair(argument->integer, argument->real)) : std::nullopt);
  }
  if (const auto found = session_.calls.find(signature); found != session_.calls.end()) return found->second;
  if (const auto found = session_.provisional_calls.find(signature); found != session_.provisional_calls.end()) {
    ++session_.misses;
    return found->second;
  }
  const std::size_t misses = session_.misses;
  Session::Specialisation result{};
  result.footprint.may_compose = true;
  Checker callee(session_, space_.top(), result.footprint);
  callee.caller_ = this;
  callee.function_ = function;
  if (std::ranges::any_of(declaration.parameters, [](const ast::Binding& p) { return !p.type; }))
    callee.called_at_ = span;
  result.body = callee.function_body(declaration, arguments);
  return (session_.misses == misses ? session_.calls : session_.provisional_calls)[signature] = std::move(result);
}

void Checker::check_function(int function) {
  std::vector<ExprPtr> arguments;
  for (const ast::Binding& parameter : space_.functions[function]->parameters) {
    const Type type = parameter.type ? resolve_type(space_, *parameter.type) : Type{};
    arguments.push_back(make({Op::Zero, type, parameter.name.span}));
  }
  specialise(function, arguments, {});
}

ExprPtr Checker::call_function(int function, const ast::Call& node, Span span) {
  const ast::FnDecl& declaration = *space_.functions[function];
  for (const Checker* open = this; open != nullptr; open = open->caller_) {
    if (open->function_ != function) continue;
    error(Code::Recursion, node.callee.span, fmt::format("`{}` calls itself", node.callee.text))
        .hint("functions cannot recurse; `fold` repeats a step, and `solve` searches");
    return invalid(span);
  }
  const auto given = arrange(node, declaration.parameters);
  if (!given) return invalid(span);

  std::vector<ExprPtr> arguments(given->size());
  std::vector<ExprPtr> operands;
  for (std::size_t i = 0; i < given->size(); ++i) {
    if ((*given)[i] == nullptr) continue;
    const ast::Binding& parameter = declaration.parameters[i];
    const Type type = parameter.type ? resolve_type(space_, *parameter.type) : Type{};
    const ExprPtr value = expression(*(*given)[i], parameter.type ? &type : nullptr);
    operands.push_back(parameter.type ? coerce(value, type) : convert(value, decided(value->type)));
    arguments[i] = stays_literal(parameter, value) ? value : operands.back();
  }

  const Session::Specialisation& callee = specialise(function, arguments, span);
  const Footprint& footprint = callee.footprint;
  for (const model::Read& read : footprint.reads) footprint_.add(read);
  if (footprint.outside && scope_.kind != nullptr) {
    error(Code::NotVisible, node.callee.span,
          fmt::format("`{}` cannot be called from inside `{}`", node.callee.text, scope_.kind->name.text))
        .label(*footprint.outside, "it reads this, which a node cannot see")
        .hint("pass that value in through a port, and on to the function as an argument");
  }
  if (!footprint_.outside) footprint_.outside = footprint.outside;
  if (footprint.composed != nullptr && !compose(footprint.composed, &node)) return invalid(span);
  return call_with(callee, std::move(operands), span);
}

ExprPtr Checker::call_with(const Session::Specialisation& callee, std::vector<ExprPtr> operands, Span span) {
  operands.push_back(callee.body);
  Expr call{Op::Call, callee.body->type, span, std::move(operands)};
  if (callee.body->draws) call.salt = next_draw();
  return make(std::move(call));
}

// A value does not hide a function, so that `let count = count(xs)` means what it seems to.
ExprPtr Checker::call(const ast::Call& node, Span span, Hint hint) {
  const ast::Name& name = node.callee;
  const Symbol* symbol = space_.find_global(name);
  if (symbol != nullptr && (symbol->is == Is::Value || symbol->is == Is::Instance)) {
    if (const Symbol* library = space_.standard.find(name.text)) symbol = library;
  }
  if (symbol != nullptr && symbol->is == Is::Function) return call_function(symbol->index, node, span);
  if (symbol != nullptr && symbol->is == Is::Record) return construct(symbol->index, node, span);
  if (symbol != nullptr && symbol->is == Is::Curve) {
    const auto arguments = arrange(node, {"x"});
    const ExprPtr x = arguments ? numbers(expression(*(*arguments)[0])) : invalid(span);
    const Type type = x->type.with_leaf({.kind = Kind::Real, .bare = true});
    return make({Op::Curve, type, span, {convert(x, type)}, symbol->index});
  }
  if (const Symbol* own = scope_.find(name.text)) symbol = own;
  if (symbol != nullptr && symbol->is == Is::Broken) return invalid(span);
  if (const ExprPtr result = call_builtin(node, span, hint)) return result;

  if (symbol != nullptr && symbol->is == Is::Exchange) {
    error(Code::WrongKind, name.span,
          fmt::format("`{}` is an exchange, and an expression cannot change anything", name.text))
        .hint(fmt::format("a rule or a test can `attempt` it, and `can {}(...)` asks whether it may start", name.text));
  } else if (symbol != nullptr) {
    error(Code::WrongKind, name.span, fmt::format("`{}` is {}, not a function", name.text, describe(symbol->is)))
        .hint(symbol->is == Is::NodeKind ? fmt::format("make an instance with `node name = {}(...)`", name.text) : "");
  } else if (name.text == "near" || name.text == "toward" || name.text == "distance") {
    error(Code::UnknownName, name.span, fmt::format("unknown function `{}`", name.text))
        .hint(fmt::format("it is asked of a grid's cell, as in `cell.{0}(...)` or `self.{0}(...)`", name.text));
  } else {
    std::vector<std::string> names = builtin_names();
    for (const Is is : {Is::Function, Is::Curve, Is::Record})
      std::ranges::move(space_.global_names(is), back_inserter(names));
    space_.unknown(name, "function", std::move(names));
  }
  return invalid(span);
}

}  // namespace oikos::checking
