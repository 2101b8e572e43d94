#pragma once

#include <string_view>

#include "kernel/engine/core.hpp"

/// What an operator does to one route or point. `Engine` describes each.
namespace segue::steering {

void start(Engine::Core& core, std::string_view name, Unresolved unresolved);
void stop(Engine::Core& core, std::string_view name);
void set_throttle(Engine::Core& core, std::string_view name, Direction direction,
                  const ThrottleOptions& throttle);
void set_priority(Engine::Core& core, std::string_view name, Priority priority);
std::vector<ConnectionStatus> connections(Engine::Core& core, std::string_view name);
MessageId inject(Engine::Core& core, std::string_view name, Direction direction,
                 std::string_view body, std::span<const Property> properties);

}  // namespace segue::steering
