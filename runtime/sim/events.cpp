#include "runtime/sim/events.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

/// The names in a part's suffix. An enum's key may itself hold a dot.
std::vector<std::string_view> names_in(const rt::Descriptor& model, const rt::Part& part) {
  std::vector<std::string_view> names;
  std::string_view rest = part.suffix;
  for (std::int32_t at = 0; at < part.path.count; at += 2) {
    rest.remove_prefix(1);
    const std::int32_t type = part.path[at];
    names.push_back(type >= 0 ? model.enums[type].keys[part.path[at + 1]] : rest.substr(0, rest.find('.')));
    rest.remove_prefix(names.back().size());
  }
  return names;
}

}  // namespace

void append_json_text(std::string& json, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  json += '"';
  while (!text.empty()) {
    const auto [code, size, valid] = first_character(text);
    if (!valid) {
      json += "\\ufffd";
    } else if (code < ' ') {
      json.append("\\u00").append({hex[code / 16], hex[code % 16]});
    } else {
      json.append(code == '"' || code == '\\' ? "\\" : "").append(text.substr(0, size));
    }
    text.remove_prefix(size);
  }
  json += '"';
}

void EventWriter::append(std::string& json, std::int32_t value, Cells cells) {
  const rt::Value& record = world_.model().values[value];
  const auto [shape, is_new] = shapes_.try_emplace(value);
  if (is_new) shape->second = shape_of(record);
  json += "{\"tick\": ";
  append_int(json, world_.tick());
  json += ", \"event\": ";
  append_json_text(json, record.name);
  if (!shape->second.members.empty()) json += ", ";
  append_members(json, shape->second, record.parts, cells);
  json += "}\n";
}

EventWriter::Node EventWriter::shape_of(const rt::Value& value) const {
  Node root;
  for (std::int32_t part = 0; part < value.parts.count; ++part) {
    Node* node = &root;
    for (const std::string_view name : names_in(world_.model(), value.parts[part])) {
      if (node->members.empty() || node->members.back().name != name)
        node->members.push_back({std::string(name), part});
      node = &node->members.back();
      node->end = part + 1;
    }
  }
  for (Node& field : root.members) {
    find_optionals(field, value.parts);
    if (field.name != "tick" && field.name != "event") continue;
    // The line has these two already.
    std::string name = field.name + '_';
    while (std::ranges::count(root.members, name, &Node::name) > 0) name += '_';
    field.name = std::move(name);
  }
  return root;
}

/// A record or bundle is optional if two of its members share their mark of presence.
void EventWriter::find_optionals(Node& node, rt::List<rt::Part> parts) {
  std::map<std::pair<std::int32_t, std::int32_t>, const Node*> owners;
  for (Node& member : node.members) {
    find_optionals(member, parts);
    for (std::int32_t part = member.first; part < member.end; ++part) {
      const auto [column, key] = parts[part].present;
      if (column >= 0 && owners.try_emplace({column, key}, &member).first->second != &member) node.absent_with = part;
    }
  }
}

void EventWriter::append_members(std::string& json, const Node& node, rt::List<rt::Part> parts, Cells cells) const {
  for (const Node& member : node.members) {
    if (&member != &node.members.front()) json += ", ";
    append_json_text(json, member.name);
    json += ": ";
    if (member.members.empty()) {
      append_scalar(json, parts[member.first], cells[member.first]);
    } else if (member.absent_with >= 0 && !cells[member.absent_with]) {
      json += "null";
    } else {
      json += '{';
      append_members(json, member, parts, cells);
      json += '}';
    }
  }
}

void EventWriter::append_scalar(std::string& json, const rt::Part& part, const std::optional<rt::Cell>& cell) const {
  if (!cell || (part.kind == rt::Kind::Real && !std::isfinite(cell->real))) {
    json += "null";
  } else if (is_number(part.kind) || part.kind == rt::Kind::Bool ||
             (part.kind == rt::Kind::Row && world_.keys().named_by_number(part.target, cell->integer))) {
    append_cell(json, world_, part, *cell);
  } else {
    std::string text;
    append_cell(text, world_, part, *cell);
    append_json_text(json, text);
  }
}

}  // namespace oikos::sim
