#include "tools/rehearsal/stand_ins.hpp"

#include <algorithm>
#include <stdexcept>

#include <segue/text.hpp>

namespace segue::rehearsal {

std::size_t find_point(const Graph& graph, std::string_view name) {
  using enum Graph::Node::Kind;
  std::string wanted = text::lower(text::trim(name));
  std::ranges::replace(wanted, '\\', '/');
  std::vector<std::size_t> found;
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    if (graph.nodes[index].kind != point && graph.nodes[index].kind != router) continue;
    const std::string_view whole = graph.nodes[index].name;
    names.push_back(wanted.starts_with('#') ? whole : whole.substr(whole.find('/') + 1));
    if (text::lower(names.back()) != wanted) continue;
    if (text::lower(whole).starts_with("#main/")) return index;
    found.push_back(index);
  }
  if (found.size() == 1) return found[0];
  throw std::invalid_argument(found.empty() ? "there is no point named " + text::quote(name) +
                                                  suggest(name, names)
                                            : "several lockers have " + text::quote(name) +
                                                  "; write it as " + graph.nodes[found[0]].name);
}

void stand_in(Declarations& declarations, const PointType& type) {
  for (PointDeclaration& point : declarations.points) {
    if (point.mode == Mode::out_in) point.mode = Mode::bidirectional;  // Nothing responds.
    point.startup = Startup::third;
    if (!point.router_input && !point.router_output) point.drivers = type(point.mode);
  }
  for (RouteDeclaration& route : declarations.routes) {
    route.startup = Startup::third;
    route.options.stop_on_error = false;
  }
}

void forget_placement(Declarations& declarations) {
  for (PointDeclaration& point : declarations.points) {
    point.input.worker = point.output.worker = std::nullopt;
    if (point.router_output) point.router_output->worker = std::nullopt;
  }
  for (RouteDeclaration& route : declarations.routes) route.options.worker = std::nullopt;
}

}  // namespace segue::rehearsal
