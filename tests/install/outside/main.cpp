#include <chrono>
#include <iostream>

#include <segue/journal.hpp>
#include <segue/segue.hpp>

int main() {
  segue::Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [](segue::Message message) { std::cout << message.body() << '\n'; });
  topology.route("Relay").from("In").to("Out");
  segue::Engine engine(std::move(topology), {.store = segue::journal::store("data")});
  engine.producer("In").send("relayed");
  return engine.drain(std::chrono::seconds(10)) ? 0 : 1;
}
