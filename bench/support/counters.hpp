#pragma once

#include <string>

#include <segue/engine.hpp>

#include "bench/support/servers.hpp"

/// Each has a contestant's counters so far printed beside the present contest, for each message.
namespace segue::bench {

void show_counters(const std::string& contestant, const Engine& engine);
void show_counters(const std::string& contestant, const Relay& relay);

}  // namespace segue::bench
