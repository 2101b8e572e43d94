#include "tools/admin/path_view.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace segue::admin {
namespace {

using NodeKind = Graph::Node::Kind;
using Way = PathView::Way;

ComponentKind kind_of(const Graph::Node& node) noexcept {
  return node.kind == NodeKind::route ? ComponentKind::route : ComponentKind::point;
}

Way way_of(Graph::Edge::Kind kind) noexcept {
  using enum Graph::Edge::Kind;
  if (kind == match || kind == no_match) return Way::conditional;
  if (kind == static_destination) return Way::static_destination;
  return kind == error ? Way::error : Way::plain;
}

class Explorer {
 public:
  /// Each filter is taken as a part of its route.
  Explorer(const Graph& graph, const std::function<bool(std::string_view)>& is_visible)
      : graph_(graph), is_visible_(is_visible) {
    std::map<std::string_view, std::size_t> routes;
    std::vector<std::size_t> owners;
    for (const Graph::Node& node : graph.nodes) {
      if (node.kind == NodeKind::route) routes.emplace(node.name, owners.size());
      owners.push_back(node.kind == NodeKind::filter ? routes.at(node.name) : owners.size());
      if (node.kind == NodeKind::filter) filters_[owners.back()].push_back(node.filter);
    }
    for (const Graph::Edge& edge : graph.edges) {
      const std::size_t from = owners[edge.from];
      const std::size_t to = owners[edge.to];
      if (from == to) continue;
      onward_[from].emplace_back(to, way_of(edge.kind));
      backward_[to].emplace_back(from, way_of(edge.kind));
    }
  }

  PathView around(std::size_t focus) && {
    show(focus);
    explore(focus, onward_);
    explore(focus, backward_);
    return std::move(view_);
  }

 private:
  using Neighbours = std::map<std::size_t, std::vector<std::pair<std::size_t, Way>>>;

  std::size_t show(std::size_t index) {
    const auto [place, is_new] = shown_.emplace(index, view_.nodes.size());
    if (is_new)
      view_.nodes.push_back(
          {kind_of(graph_.nodes[index]), graph_.nodes[index].name, filters_[index]});
    return place->second;
  }

  void explore(std::size_t focus, Neighbours& neighbours) {
    const std::size_t most = view_.nodes.size() + (PathView::most_nodes / 2);
    const auto join = [&](std::size_t near, std::size_t far, Way way) {
      view_.edges.insert(&neighbours == &onward_ ? PathView::Edge{near, far, way}
                                                 : PathView::Edge{far, near, way});
    };
    std::set<std::size_t> met{focus};
    for (std::deque<std::size_t> waiting{focus}; !waiting.empty(); waiting.pop_front()) {
      const std::size_t here = show(waiting.front());
      bool has_lock = false;
      for (const auto& [next, way] : neighbours[waiting.front()]) {
        if (!is_visible_(graph_.nodes[next].name)) {
          has_lock = true;
        } else if (view_.nodes.size() >= most && !shown_.contains(next)) {
          view_.has_more = true;
        } else {
          join(here, show(next), way);
          if (met.insert(next).second) waiting.push_back(next);
        }
      }
      if (has_lock) {
        join(here, view_.nodes.size(), Way::static_destination);
        view_.nodes.emplace_back();
      }
    }
  }

  const Graph& graph_;
  const std::function<bool(std::string_view)>& is_visible_;
  std::map<std::size_t, std::vector<std::string>> filters_;
  Neighbours onward_;
  Neighbours backward_;
  std::map<std::size_t, std::size_t> shown_;
  PathView view_;
};

}  // namespace

PathView view_path(const Graph& graph, ComponentKind kind, std::string_view name,
                   const std::function<bool(std::string_view name)>& is_visible) {
  const auto focus = std::ranges::find_if(graph.nodes, [&](const Graph::Node& node) {
    return node.kind != NodeKind::filter && kind_of(node) == kind && node.name == name;
  });
  if (focus == graph.nodes.end()) return {};
  return Explorer(graph, is_visible).around(static_cast<std::size_t>(focus - graph.nodes.begin()));
}

}  // namespace segue::admin
