#include "compiler/emit/descriptor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <iterator>
#include <unordered_map>
#include <vector>

#include "compiler/emit/functions.h"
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

  std::string print(const rt::Descriptor& descriptor, std::size_t kernel_count) {
    const auto& [name, cells, texts, enums, tables, columns, groups, values, sites, guards, kernels, start, tick, watch,
                 tests] = descriptor;
    std::vector<std::string> kernel_names(kernel_count);
    for (std::size_t i = 0; i < kernel_count; ++i) kernel_names[i] = kernel_name(i);
    return braces({print(name), print(cells), list("const char*", texts), list("rt::Enum", enums),
                   list("rt::Table", tables), list("rt::Column", columns), list("rt::Group", groups),
                   list("rt::Value", values), list("rt::Site", sites), list("rt::Guard", guards),
                   array("rt::Kernel", kernel_names), list("rt::Step", start), list("rt::Step", tick),
                   list("rt::Step", watch), list("rt::Test", tests)});
  }

 private:
  std::string array(std::string_view type, const std::vector<std::string>& items) {
    if (items.empty()) return "{}";
    const std::string name = fmt::format("list_{}", arrays_++);
    fmt::format_to(std::back_inserter(text_), "constexpr {} {}[] = {{{}}};\n", type, name, fmt::join(items, ",\n    "));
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
    const auto& [table, cell, keys, element, lifetime] = column;
    return braces({print(table), print(cell), print(keys), key("Element", element), key("Lifetime", lifetime)});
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
    const auto& [name, place, data, rows_cell, stride_cell, rows_value, key_value, blocks_of, home, handle_by_slot,
                 slot_by_handle] = table;
    return braces({print(name), print(place), print(data), print(rows_cell), print(stride_cell), print(rows_value),
                   print(key_value), print(blocks_of), print(home), print(handle_by_slot), print(slot_by_handle)});
  }

  static std::string print(const rt::Group& group) {
    const auto& [table, parent, link_value, begin, end, order] = group;
    return braces({print(table), print(parent), print(link_value), print(begin), print(end), print(order)});
  }

  std::string print(const rt::Enum& enumeration) {
    const auto& [name, keys] = enumeration;
    return braces({print(name), list("const char*", keys)});
  }

  static std::string print(const rt::Part& part) {
    const auto& [suffix, kind, required, target, value, present, given] = part;
    return braces(
        {print(suffix), key("Kind", kind), print(required), print(target), print(value), print(present), print(given)});
  }

  std::string print(const rt::Value& value) {
    const auto& [name, header, place, table, role, source, parts, uses] = value;
    return braces({print(name), print(header), print(place), print(table), key("Role", role), key("Source", source),
                   list("rt::Part", parts), list("std::int32_t", uses)});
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
    const auto& [table, value] = guard;
    return braces({print(table), print(value)});
  }

  static std::string print(const rt::Cost& cost) {
    const auto& [table, operations] = cost;
    return braces({print(table), print(operations)});
  }

  std::string print(const rt::Step& step) {
    const auto& [action, subject, other, costs] = step;
    return braces({key("Action", action), print(subject), print(other), list("rt::Cost", costs)});
  }

  std::string print(const rt::TestStep& step) {
    const auto& [ticks, expect] = step;
    return braces({print(ticks), list("rt::Step", expect)});
  }

  std::string print(const rt::Test& test) {
    const auto& [name, place, steps] = test;
    return braces({print(name), print(place), list("rt::TestStep", steps)});
  }

  std::string& text_;
  std::size_t arrays_ = 0;
  std::unordered_map<std::string_view, std::string> texts_;
};

}  // namespace

std::string print_descriptor(const rt::Descriptor& descriptor, std::size_t kernels, std::string& text) {
  return DescriptorPrinter(text).print(descriptor, kernels);
}

}  // namespace oikos::emit
