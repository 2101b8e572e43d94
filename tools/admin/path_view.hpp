#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <segue/graph.hpp>
#include <segue/queue.hpp>

namespace segue::admin {

/// A route or point, with all that leads to it and all that it leads to.
struct PathView {
  static constexpr std::size_t most_nodes = 300;

  struct Node {
    ComponentKind kind = ComponentKind::point;
    std::string name{};  ///< Empty for a lock, which stands for whatever is hidden on that side.
    std::vector<std::string> filters{};
  };

  enum class Way : std::uint8_t { plain, conditional, error, static_destination };

  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    Way way = Way::plain;

    auto operator<=>(const Edge&) const = default;
  };

  std::vector<Node> nodes;  ///< The first is the one asked for.
  std::set<Edge> edges;
  bool has_more = false;
};

/// Empty if the graph has no such component.
PathView view_path(const Graph& graph, ComponentKind kind, std::string_view name,
                   const std::function<bool(std::string_view name)>& is_visible);

}  // namespace segue::admin
