#pragma once

#include <segue/topology.hpp>

#include "tools/config/table.hpp"

/// Each declares what one table of a file describes, with whatever problems it has.
namespace segue::config {

void read_point(const toml::table& source, Locker& locker);
void read_route(const toml::table& source, Locker& locker);

/// What all types of point have.
struct PointBasics {
  std::string name;
  Mode mode = Mode::unknown;
};

Declaration& read_tcp_server(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_tcp_client(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_router(Table& table, Locker& locker, const PointBasics& basics);

/// Reads the settings of any input or output, and declares one of this type.
Declaration& declare(Table& table, Locker& locker, const PointBasics& basics, PointType type);
void read_throttle(Table& table, std::string_view key, ThrottleOptions& throttle);
void read_retry(Table& table, std::string_view key, RetryOptions& retry);

}  // namespace segue::config
