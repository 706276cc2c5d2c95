#include "lang/syntax/print.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "lang/syntax/keywords.h"

namespace oikos::ast {
namespace {

class Printer {
 public:
  template <class Tree>
  static std::string print(const Tree& tree) {
    Printer printer;
    printer.put(tree);
    return std::move(printer.out_);
  }

 private:
  template <class... Parts>
  void write(const Parts&... parts) {
    (put(parts), ...);
  }

  /// Writes `lead` and `part`, or nothing if the part is absent.
  template <class Part>
  void clause(std::string_view lead, const Part& part) {
    if (part) write(lead, *part);
  }

  void quoted_clause(std::string_view lead, const std::optional<Quoted>& part) {
    if (part) write(lead, Text{part->text});
  }

  void escape(std::string_view text, std::string_view special) {
    for (const char c : text) {
      if (c == '\n') {
        out_ += "\\n";
      } else if (c == '\t') {
        out_ += "\\t";
      } else {
        if (special.find(c) != std::string_view::npos) out_ += '\\';
        out_ += c;
      }
    }
  }

  template <class Item>
  void put(const std::vector<Item>& items) {
    for (const Item& item : items) write(&item == items.data() ? "" : ", ", item);
  }
  template <class Node>
  void put(const std::unique_ptr<Node>& node) {
    put(*node);
  }
  template <class... Nodes>
  void visit(const std::variant<Nodes...>& node) {
    std::visit([this](const auto& alternative) { this->put(alternative); }, node);
  }

  void put(std::string_view text) { out_ += text; }
  void put(const Name& name) { out_ += name.text; }

  // ---- Types

  void put(const TypeExpr& type) { visit(type.node); }
  void put(const NamedType& type) {
    const auto& factors = type.factors;
    if (factors.empty()) return put(type.is_int ? "int" : "1");
    const bool compound = factors.size() > 1 || factors.front().power != 1;
    write(type.is_int ? "int " : "", compound ? "(" : "");
    for (const UnitFactor& factor : factors) {
      write(&factor == factors.data() ? "" : "*", factor.name);
      if (factor.power != 1) write("^", std::to_string(factor.power));
    }
    put(compound ? ")" : "");
  }
  void put(const BundleType& type) {
    std::string keys;
    const TypeExpr* element = nullptr;
    for (const auto* bundle = &type; bundle != nullptr; bundle = std::get_if<BundleType>(&element->node)) {
      keys += "[" + bundle->keys.text + "]";
      element = bundle->element.get();
    }
    write(*element, keys);
  }
  void put(const ArrayType& type) { type.element ? write("[", type.element, "]") : write("[]"); }
  void put(const OptionalType& type) {
    const bool twice = std::holds_alternative<OptionalType>(type.element->node);
    write(type.element, twice ? " ?" : "?");
  }

  // ---- Expressions

  void put(const Expr& expr) { visit(expr.node); }
  void put(Invalid /*unused*/) { put("<invalid>"); }
  void put(None /*unused*/) { put("none"); }
  void put(Self /*unused*/) { put("self"); }
  void put(const Bool& e) { put(e.value ? "true" : "false"); }
  void put(const Identifier& e) { put(e.name); }
  void put(const Number& e) {
    if (e.whole) return put(std::to_string(*e.whole));
    const std::string digits = fmt::format("{}", e.value);
    write(digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "");
  }
  void put(const Text& e) {
    put("\"");
    escape(e.value, "\"\\{");
    put("\"");
  }
  void put(const Interpolation& e) { e.mistake ? put(e.plain) : put(e.pieces); }
  void put(const Unary& e) { write("(", spelling(e.op), e.op == UnaryOp::Not ? " " : "", e.operand, ")"); }
  void put(const Binary& e) { write("(", e.left, " ", spelling(e.op), " ", e.right, ")"); }
  void put(const Cast& e) { write("(", e.operand, " as ", e.type, ")"); }
  void put(const If& e) { write("(if ", e.condition, " then ", e.then, " else ", e.otherwise, ")"); }
  void put(const MatchArm& arm) {
    arm.pattern ? put(arm.pattern) : put("else");
    write(" => ", arm.result);
  }
  void put(const Match& e) { write("(match ", e.subject, " {", e.arms, "})"); }
  void put(const Member& e) {
    const bool number = std::holds_alternative<Number>(e.object->node);
    write(e.object, number ? " " : "", e.optional ? "?." : ".");
    e.method ? write(*e.method) : write(e.name);
  }
  void put(const Index& e) { write(e.object, "[", e.indices, "]"); }
  void put(const Argument& argument) {
    if (argument.name) write(*argument.name, ": ");
    put(argument.value);
  }
  void put(const Call& e) { write(e.callee, "(", e.arguments, ")"); }
  void put(const Can& e) { write("can ", e.call); }
  void put(const ForClause& loop) {
    write("for ", loop.variable, " in ", loop.source);
    clause("..", loop.last);
    clause(" if ", loop.filter);
  }
  void put(const std::vector<ForClause>& loops) {
    for (const ForClause& loop : loops) write(" ", loop);
  }
  void put(const Generator& e) {
    write("[", e.element, e.clauses);
    clause(" by ", e.by);
    put("]");
  }
  void put(const ArrayLiteral& e) { write("[", e.elements, "]"); }
  void put(const Tuple& e) { write("(", e.elements, ")"); }
  void put(const BundleEntry& entry) { write(entry.key, ": ", entry.value); }
  void put(const BundleLiteral& e) { write("{", e.entries, "}"); }
  void put(const BundleBuilder& e) { write("{", e.key, ": ", e.value, " ", e.clause, "}"); }
  void put(const Solve& e) {
    write("(solve ", e.variable);
    clause(": ", e.type);
    write(" in ", e.low, "..", e.high, ": ", e.condition, ")");
  }
  void put(const Fold& e) { write("(fold ", e.accumulator, " = ", e.start, e.clauses, ": ", e.next, ")"); }

  void put(const Message& message) {
    put("\"");
    for (const MessagePiece& piece : message) {
      escape(piece.text, "\"\\{");
      if (piece.value) write("{", piece.value, "}");
    }
    put("\"");
  }

  // ---- Steps

  void put(const Step& step) {
    write(spelling(step.behaviour), step.behaviour == Behaviour::Plain ? "" : " ");
    visit(step.node);
    clause(" else ", step.message);
  }
  void put(const Steps& steps) {
    put("{");
    for (const Step& step : steps) write(&step == steps.data() ? "" : "; ", step);
    put("}");
  }
  void result(const std::optional<Name>& name) {
    if (name) write("let ", *name, " = ");
  }
  void put(const Require& s) { write(s.expects ? "expect " : "require ", s.condition); }
  void put(const Bind& s) { write(s.binding.is_out ? "out " : "let ", s.binding); }
  void put(const Transfer& s) {
    write(!s.from ? "add " : !s.to ? "take " : "move ", s.amount);
    clause(" from ", s.from);
    clause(" to ", s.to);
  }
  void put(const Set& s) { write("set ", s.target, " = ", s.value); }
  void put(const Spawn& s) {
    result(s.result);
    write("spawn ", s.call);
  }
  void put(const Remove& s) { write("remove ", s.row); }
  void put(const Emit& s) { write("emit ", s.record); }
  void put(const Invoke& s) {
    result(s.result);
    write(s.mode == Invoke::Mode::Try ? "try " : s.mode == Invoke::Mode::Attempt ? "attempt " : "", s.call);
    if (s.expected) write(" is ", spelling(*s.expected));
    if (!s.otherwise.empty()) write(" else ", s.otherwise);
  }
  static bool is_lone_if(const Steps& steps) {
    if (steps.size() != 1 || steps[0].behaviour != Behaviour::Plain || steps[0].message) return false;
    const auto* branch = std::get_if<Branch>(&steps[0].node);
    return branch != nullptr && branch->condition;
  }
  void put(const Branch& s) {
    if (s.condition) write("if ", s.condition, " ");
    put(s.then);
    if (s.otherwise.empty()) return;
    put(" else ");
    is_lone_if(s.otherwise) ? put(s.otherwise[0]) : put(s.otherwise);
  }
  void put(const Repeat& s) {
    for (const ForClause& loop : s.clauses) write(loop, " ");
    put(s.body);
  }
  void put(const Run& s) { write("run ", s.ticks); }

  // ---- Statements

  template <class Item>
  void lines(const std::vector<Item>& items) {
    for (const Item& item : items) {
      out_.append(indent_, ' ');
      write(item, "\n");
    }
  }
  template <class Item>
  void block(const std::vector<Item>& items) {
    put(" {\n");
    indent_ += 2;
    lines(items);
    indent_ -= 2;
    out_.append(indent_, ' ') += '}';
  }
  void put(const Program& program) { lines(program.statements); }
  void put(const Body& body) { block(body); }
  void put(const Statement& statement) { visit(statement.node); }
  void put(const Broken& s) {
    put("<broken");
    clause(" ", s.name);
    put(">");
  }
  void put(const Use& s) { s.standard ? write("use std.", s.path) : write("use ", Text{s.path.text}); }
  void put(const UnitDecl& s) {
    write("unit ", s.name);
    quoted_clause(" color ", s.color);
  }
  void put(const EnumKey& key) {
    put(key.name);
    clause(" was ", key.was);
  }
  void put(const EnumDecl& s) {
    write("enum ", s.name);
    s.file ? quoted_clause(" from ", s.file) : write(" {", s.keys, "}");
  }
  void put(const Binding& binding) {
    put(binding.name);
    clause(" was ", binding.was);
    clause(": ", binding.type);
    clause(" = ", binding.value);
  }
  void put(const RecordDecl& s) { write("record ", s.name, " {", s.fields, "}"); }
  void put_view(const FnDecl& s) {
    write("view ", s.name, "(", s.parameters, ") {");
    for (const Binding& let : s.lets) write(&let == s.lets.data() ? "" : "; ", let.is_out ? "out " : "let ", let);
    put("}");
  }
  void put(const FnDecl& s) {
    if (s.is_view()) return put_view(s);
    write("fn ", s.name, "(", s.parameters, ")", s.lets.empty() ? " = " : " {");
    for (const Binding& let : s.lets) write("let ", let, "; ");
    write(s.result, s.lets.empty() ? "" : "}");
  }
  void put(const CurvePoint& point) { write(point.x, ": ", point.y); }
  void put(const CurveDecl& s) {
    write("curve ", s.name, s.step ? " step" : "");
    s.file ? quoted_clause(" from ", s.file) : write(" {", s.points, "}");
  }
  void put(const ValueDecl& s) {
    write(spelling(s.role), " ", s.name);
    clause(" was ", s.was);
    clause(": ", s.type);
    write(s.cascade ? " cascade" : "", s.acyclic ? " acyclic" : "");
    quoted_clause(" column ", s.column);
    quoted_clause(" from ", s.file);
    clause(" = ", s.value);
  }
  void put(const ManyDecl& s) { write("many ", s.name, ": ", s.entity, ".", s.link); }
  void put(const NodeDecl& s) { write(s.is_graph ? "graph " : "node ", s.name, s.body); }
  void put(const InstanceDecl& s) {
    write("node ", s.name);
    if (s.variable && s.keys) write("[", *s.variable, " in ", *s.keys, "]");
    write(" = ", s.kind, "(", s.arguments, ")");
  }
  void put(const Edge& s) {
    write(s.source, s.delayed ? " ~> " : " -> ", s.target);
    clause(" init ", s.init);
    clause(" after ", s.after);
  }
  void put(const EntityDecl& s) {
    write("entity ", s.name);
    clause(" was ", s.was);
    if (s.grid) write(" grid ", s.grid->width, " by ", s.grid->height, s.grid->wrap ? " wrap" : "");
    quoted_clause(" from ", s.file);
    clause(" rows ", s.rows);
    write(s.loops.empty() ? "" : " rows", s.loops, s.body);
  }
  void put(const KeyDecl& s) { write("key (", s.fields, ")"); }
  void put(const PartDecl& s) { write("part ", s.name, s.body); }
  void put(const Include& s) {
    write("include ", s.part);
    if (!s.arguments.empty()) write("(", s.arguments, ")");
  }
  void put(const Guard& s) {
    write(spelling(s.kind), " ", s.value);
    if (!s.message.empty()) write(" else ", s.message);
  }
  void put(const ExchangeDecl& s) {
    write(s.is_private ? "private " : "", "exchange ", s.name, "(", s.parameters, ")");
    block(s.steps);
  }
  void put(const Rule& s) {
    for (const Choice& choice : s.choices) {
      put(&choice == s.choices.data() ? "" : " else ");
      if (choice.condition) write("when ", choice.condition, " ");
      write("attempt ", choice.call);
    }
    put(s.shuffled ? " shuffled" : "");
  }
  void put(const TestDecl& s) {
    write("test ", Text{s.name.text});
    block(s.steps);
  }
  void put(const Moment& moment) {
    write("at ", moment.tick);
    block(moment.steps);
  }
  void put(const ScenarioDecl& s) {
    write("scenario ", s.name);
    block(s.moments);
  }

  std::string out_;
  std::size_t indent_ = 0;
};

}  // namespace

std::string print(const Expr& expr) { return Printer::print(expr); }
std::string print(const TypeExpr& type) { return Printer::print(type); }
std::string print(const Call& call) { return Printer::print(call); }
std::string print(const Step& step) { return Printer::print(step); }
std::string print(const Program& program) { return Printer::print(program); }

}  // namespace oikos::ast
