#include "compiler/emit/descriptor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <iterator>
#include <unordered_map>
#include <vector>

#include "compiler/emit/literal.h"

namespace oikos::emit {
namespace {

std::string braces(std::initializer_list<std::string> fields) { return fmt::format("{{{}}}", fmt::join(fields, ", ")); }

template <class Enum>
std::string key(std::string_view type, Enum value) {
  return fmt::format("rt::{}{{{}}}", type, static_cast<int>(value));
}

/// Each struct is taken apart by a structured binding, so that a field added to it cannot be forgotten here.
class DescriptorPrinter {
 public:
  explicit DescriptorPrinter(std::string& text) : text_(text) {}

  std::string print(const rt::Descriptor& descriptor, const KernelNames& kernel_names) {
    const auto& [name, cells, texts, enums, tables, columns, groups, links, values, sites, guards, kernels, start,
                 prime, tick, invariants, rules, watch, exchanges, transfers, scenarios, tests, shapes, views, shares] =
        descriptor;
    return braces({print(name),
                   print(cells),
                   list("const char*", texts),
                   list("rt::Enum", enums),
                   list("rt::Table", tables),
                   list("rt::Column", columns),
                   list("rt::Group", groups),
                   list("rt::Link", links),
                   list("rt::Value", values),
                   list("rt::Site", sites),
                   list("rt::Guard", guards),
                   array("rt::Kernel", kernel_names),
                   list("rt::Step", start),
                   list("rt::Step", prime),
                   list("rt::Step", tick),
                   list("rt::Step", invariants),
                   list("rt::Rule", rules),
                   list("rt::Step", watch),
                   list("const char*", exchanges),
                   list("rt::Transfer", transfers),
                   list("rt::Scenario", scenarios),
                   list("rt::Script", tests),
                   list("rt::Shape", shapes),
                   list("rt::View", views),
                   list("rt::Share", shares)});
  }

 private:
  std::string array(std::string_view type, const std::vector<std::string>& items) {
    if (items.empty()) return "{nullptr, 0}";  // Over many `{}` in one array, clang takes quadratic time.
    // Equal lists, such as the paths of bundles over one enum, are printed once.
    const auto [entry, fresh] = arrays_.try_emplace(fmt::format("{}[] = {{{}}}", type, fmt::join(items, ",\n    ")),
                                                    fmt::format("list_{}", arrays_.size()));
    const std::string& name = entry->second;
    if (fresh)
      fmt::format_to(std::back_inserter(text_), "constexpr {} {}{};\n", type, name, entry->first.substr(type.size()));
    return braces({name, fmt::to_string(items.size())});
  }

  template <class T>
  std::string list(std::string_view type, rt::List<T> items) {
    std::vector<std::string> printed;
    for (const T& item : items) printed.push_back(print(item));
    return array(type, printed);
  }

  /// Printed once, however many places share a file or a long line. It is a pointer, since clang takes gigabytes
  /// to evaluate a large constant array.
  std::string shared_text(std::string_view bytes) {
    const auto [entry, fresh] = texts_.try_emplace(bytes, fmt::format("text_{}", texts_.size()));
    if (fresh) text_ += "constexpr const char* " + entry->second + " = " + string_literal(bytes) + ";\n";
    return entry->second;
  }

  std::string shared_text(const char* text) {
    return text != nullptr ? shared_text(std::string_view(text)) : "nullptr";
  }

  static std::string print(const char* text) { return text != nullptr ? string_literal(text) : "nullptr"; }
  static std::string print(bool flag) { return fmt::to_string(flag); }
  static std::string print(std::int32_t number) { return fmt::to_string(number); }
  static std::string print(std::int64_t number) { return fmt::to_string(number); }

  static std::string print(const rt::Column& column) {
    const auto& [table, cell, keys, element, lifetime, version_cell] = column;
    return braces({print(table), print(cell), print(keys), key("Element", element), key("Lifetime", lifetime),
                   print(version_cell)});
  }

  static std::string print(const rt::Location& location) {
    const auto& [column, column_key] = location;
    return braces({print(column), print(column_key)});
  }

  std::string print(const rt::Place& place) {
    const auto& [file, line_text, line, column, length] = place;
    return braces({shared_text(file), shared_text(line_text), print(line), print(column), print(length)});
  }

  std::string print(const rt::DataFile& file) {
    const auto& [path, bytes, size] = file;
    return braces(
        {print(path), bytes != nullptr ? shared_text(std::string_view(bytes, size)) : "nullptr", print(size)});
  }

  std::string print(const rt::Table& table) {
    const auto& [name, was, place, data, rows_cell, stride_cell, rows_value, key_values, blocks_of, home,
                 handle_by_slot, slot_by_handle, sparse_cell, ids, version_cell, dead, live, listed, listing_cell,
                 width, height] = table;
    return braces({print(name),           print(was),
                   print(place),          print(data),
                   print(rows_cell),      print(stride_cell),
                   print(rows_value),     list("std::int32_t", key_values),
                   print(blocks_of),      print(home),
                   print(handle_by_slot), print(slot_by_handle),
                   print(sparse_cell),    print(ids),
                   print(version_cell),   print(dead),
                   print(live),           list("rt::Location", listed),
                   print(listing_cell),   print(width),
                   print(height)});
  }

  static std::string print(const rt::Group& group) {
    const auto& [table, parent, link_value, begin, end, order, stale_cell, in_flow, latched] = group;
    return braces({print(table), print(parent), print(link_value), print(begin), print(end), print(order),
                   print(stale_cell), print(in_flow), print(latched)});
  }

  static std::string print(const rt::Link& link) {
    const auto& [value, group, on_removal, acyclic] = link;
    return braces({print(value), print(group), key("OnRemoval", on_removal), print(acyclic)});
  }

  std::string print(const rt::Enum& enumeration) {
    const auto& [name, keys, was] = enumeration;
    return braces({print(name), list("const char*", keys), list("const char*", was)});
  }

  std::string print(const rt::Part& part) {
    const auto& [suffix, path, turn, kind, required, target, value, present, given, old_suffix] = part;
    return braces({print(suffix), list("std::int32_t", path), print(turn), key("Kind", kind), print(required),
                   print(target), print(value), print(present), print(given), print(old_suffix)});
  }

  std::string print(const rt::Value& value) {
    const auto& [name, was, header, place, table, role, source, parts, uses] = value;
    return braces({print(name), print(was), print(header), print(place), print(table), key("Role", role),
                   key("Source", source), list("rt::Part", parts), list("std::int32_t", uses)});
  }

  static std::string print(const rt::MessagePiece& piece) {
    const auto& [text, value] = piece;
    return braces({print(text), print(value)});
  }

  std::string print(const rt::Site& site) {
    const auto& [place, severity, message, hint] = site;
    return braces({print(place), key("Severity", severity), list("rt::MessagePiece", message), print(hint)});
  }

  static std::string print(const rt::Guard& guard) {
    const auto& [table, value, exchange] = guard;
    return braces({print(table), print(value), print(exchange)});
  }

  static std::string print(const rt::Cost& cost) {
    const auto& [table, operations] = cost;
    return braces({print(table), print(operations)});
  }

  std::string print(const rt::Step& step) {
    const auto& [action, subject, other, costs] = step;
    return braces({key("Action", action), print(subject), print(other), list("rt::Cost", costs)});
  }

  std::string print(const rt::Script& script) {
    const auto& [name, place, tick, kernel] = script;
    return braces({print(name), print(place), print(tick), print(kernel)});
  }

  std::string print(const rt::Scenario& scenario) {
    const auto& [name, scripts] = scenario;
    return braces({print(name), list("rt::Script", scripts)});
  }

  static std::string print(const rt::Rule& rule) {
    const auto& [table, kernel] = rule;
    return braces({print(table), print(kernel)});
  }

  static std::string print(const rt::Transfer& transfer) {
    const auto& [exchange, from, to, kind] = transfer;
    return braces({print(exchange), print(from), print(to), key("Kind", kind)});
  }

  static std::string print(const rt::Tag& tag) {
    const auto& [kind, target] = tag;
    return braces({key("Kind", kind), print(target)});
  }

  static std::string print(const rt::Member& member) {
    const auto& [name, shape] = member;
    return braces({print(name), print(shape)});
  }

  std::string print(const rt::Shape& shape) {
    const auto& [is, size, tag, inner, members] = shape;
    return braces({key("Shape::Is", is), print(size), print(tag), print(inner), list("rt::Member", members)});
  }

  static std::string print(const rt::Parameter& parameter) {
    const auto& [name, tag, optional, has_default] = parameter;
    return braces({print(name), print(tag), print(optional), print(has_default)});
  }

  std::string print(const rt::View& view) {
    const auto& [name, parameters, shape, kernel] = view;
    return braces({print(name), list("rt::Parameter", parameters), print(shape), print(kernel)});
  }

  static std::string print(const rt::Share& share) {
    const auto& [kernel, cost, table, node, name] = share;
    return braces({print(kernel), print(cost), print(table), print(node), print(name)});
  }

  std::string& text_;
  std::unordered_map<std::string, std::string> arrays_;
  std::unordered_map<std::string_view, std::string> texts_;
};

}  // namespace

std::string print_descriptor(const rt::Descriptor& descriptor, const KernelNames& kernels, std::string& text) {
  return DescriptorPrinter(text).print(descriptor, kernels);
}

}  // namespace oikos::emit
