#include "runtime/sim/events.h"

#include <algorithm>
#include <string_view>
#include <utility>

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

void EventWriter::append(std::string& json, std::int32_t value, Cells cells) {
  const rt::Value& record = world_.model().values[value];
  const auto [shape, is_new] = shapes_.try_emplace(value);
  if (is_new) shape->second = shape_of(record);
  writer_.clear();
  writer_.open('{');
  writer_.name("tick");
  writer_.scalar({rt::Kind::Int}, {world_.tick()});
  writer_.name("event");
  writer_.text(record.name);
  write_members(shape->second, record.parts, cells);
  writer_.close('}');
  json.append(writer_.json()) += '\n';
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

void EventWriter::write_members(const Node& node, rt::List<rt::Part> parts, Cells cells) {
  for (const Node& member : node.members) {
    writer_.name(member.name);
    if (member.members.empty()) {
      const rt::Part& part = parts[member.first];
      const std::optional<rt::Cell>& cell = cells[member.first];
      cell ? writer_.scalar({part.kind, part.target}, *cell) : writer_.null();
    } else if (member.absent_with >= 0 && !cells[member.absent_with]) {
      writer_.null();
    } else {
      writer_.open('{');
      write_members(member, parts, cells);
      writer_.close('}');
    }
  }
}

}  // namespace oikos::sim
