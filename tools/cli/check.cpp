#include <iostream>
#include <map>

#include <segue/engine.hpp>
#include <segue/graph.hpp>
#include <segue/text.hpp>

#include "kernel/routing/names.hpp"
#include "tools/cli/commands.hpp"
#include "tools/config/configuration.hpp"

namespace segue::cli {
namespace {

/// Graphviz reads backslashes and entities even within quotes.
std::string dot_text(std::string_view words) {
  std::string escaped = "\"";
  for (const char letter : text::printable(words)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '&' ? std::string("&amp;") : std::string(1, letter);
  }
  return escaped + '"';
}

std::string look_of(const Graph::Node& node) {
  using enum Graph::Node::Kind;
  const std::string name = node.name.substr(node.name.find('/') + 1);
  if (node.kind == filter) return "shape=box, style=rounded, label=" + dot_text(node.filter);
  if (node.kind == route) return "shape=box, style=bold, label=" + dot_text(name);
  return (node.kind == router ? "shape=hexagon, label=" : "label=") + dot_text(name);
}

std::string look_of(const Graph::Edge& edge) {
  using enum Graph::Edge::Kind;
  if (edge.kind == match) return text::join(" [label=\"case ", edge.case_number, "\"]");
  if (edge.kind == no_match) return " [label=otherwise]";
  if (edge.kind == error) return " [label=error, color=red]";
  return edge.kind == static_destination ? " [style=dashed]" : "";
}

void print_graphviz(const Graph& graph) {
  std::map<std::string, std::string> lockers;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const std::string_view locker = names::locker_of(graph.nodes[index].name);
    std::string& lines =
        lockers.try_emplace(text::lower(locker), "    label=" + dot_text(locker) + ";\n")
            .first->second;
    lines += text::join("    n", index, " [", look_of(graph.nodes[index]), "];\n");
  }
  std::cout << "digraph segue {\n  rankdir=LR;\n";
  for (std::size_t number = 0; const auto& [locker, lines] : lockers) {
    std::cout << "  subgraph cluster_" << number++ << " {\n" << lines << "  }\n";
  }
  for (const Graph::Edge& edge : graph.edges) {
    std::cout << "  n" << edge.from << " -> n" << edge.to << look_of(edge) << ";\n";
  }
  std::cout << "}\n";
}

}  // namespace

int print(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) std::cerr << to_string(problem) << '\n';
  return exit_failure;
}

int check(const CheckOptions& options) {
  const config::Configuration configuration = config::load(options.file);
  if (const auto problems = all_problems(configuration); !problems.empty()) return print(problems);
  const std::vector<Problem> doubts = all_warnings(configuration);
  for (const Problem& warning : doubts) std::cerr << "warning: " << to_string(warning) << '\n';
  if (options.graphviz) {
    print_graphviz(graph_of(configuration.topology));
    return exit_success;
  }
  const Declarations& declared = configuration.topology.declarations();
  std::cout << text::printable(options.file) << ": no problems (points: " << declared.points.size()
            << ", routes: " << declared.routes.size()
            << (doubts.empty() ? "" : text::join(", warnings: ", doubts.size())) << ")\n";
  return exit_success;
}

int check_usage(const Topology& topology) {
  const std::vector<Problem> problems =
      segue::check(topology, {.store = in_memory, .threads = Threads::none});
  for (const Problem& problem : problems) std::cerr << "segue: " << problem.cause << '\n';
  return problems.empty() ? exit_success : exit_usage;
}

}  // namespace segue::cli
