#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <segue/topology.hpp>

/// For any thread, while none changes the topology.
namespace segue {

/// Where messages can go in a topology, as far as is known before any is sent.
struct Graph {
  struct Node {
    enum class Kind : std::uint8_t { point, router, route, filter };

    Kind kind = Kind::point;
    std::string name{};    ///< As `#Locker/Folder/Name`. A filter has its route's.
    std::string filter{};  ///< Its name, or else its number.
  };

  struct Edge {
    enum class Kind : std::uint8_t { plain, match, no_match, error, static_destination };

    std::size_t from = 0;
    std::size_t to = 0;
    Kind kind = Kind::plain;
    std::size_t case_number = 0;  ///< For a match, from 1.
  };

  std::vector<Node> nodes;  ///< The points and then the routes, as declared, and then the filters.
  std::vector<Edge> edges;
};

/// What could not be resolved is left out.
Graph graph_of(const Topology& topology);

}  // namespace segue
