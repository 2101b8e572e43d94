#pragma once

#include <utility>

#include <segue/segue.hpp>

#include "bench/support/cores.hpp"

namespace segue::bench {

/// From the inlet "In" through a route with a filter, a router with a static destination and a
/// second route, to the outlet "Out", on one worker on the far core. Without a callback, the outlet
/// is for a consumer.
template <class... Callback>
Engine routed_path(Idle idle, Callback... callback) {
  Topology topology;
  topology.inlet("In");
  topology.router_output(
      "Dispatch", {.delivery = Delivery::static_destination, .static_destination = {"Second In"}});
  topology.router_input("Second In");
  topology.outlet("Out", callback...);
  topology.route("First")
      .from("In")
      .filter([](const Message& message, FilterContext& context) {
        if (message.body()[1] != 'x') context.drop();
      })
      .to("Dispatch");
  topology.route("Second").from("Second In").to("Out");
  return Engine(std::move(topology), {.cpus = {far_core()}, .idle = idle});
}

}  // namespace segue::bench
