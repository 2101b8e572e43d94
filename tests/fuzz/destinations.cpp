// A router delivers a message where a plain reading of its destinations says, or nowhere.

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include <segue/segue.hpp>
#include <segue/text.hpp>

#include "tests/fuzz/fuzzer.hpp"

namespace segue::fuzz {
namespace {

struct Place {
  std::string_view locker;
  std::string_view name;
  std::string_view target;
};

constexpr std::array places{Place{"Main", "A", "a"},
                            Place{"Main", "Lab/In", "results"},
                            Place{"Main", "A folder with a long name/In 1", ""},
                            Place{"Main", "A folder with a lung name/In 1", ""},
                            Place{"Far", "Lab/In", "results"},
                            Place{"Far", "B", "b"}};

using Reached = std::multiset<const Place*>;

class Site {
 public:
  Site() : engine_(declare(), {.threads = Threads::none}) {}

  Reached send(Choices choices) {
    Claim claim = producer_.claim(0);
    while (!choices.is_empty()) claim.add(destination, choices.take_text());
    require(producer_.commit(claim) == SendResult::sent, "the inlet has room");
    while (engine_.poll() > 0) {
    }
    require(engine_.errors().remove({}) == (reached_.empty() ? 1 : 0),
            "a message arrives or fails");
    return std::exchange(reached_, {});
  }

 private:
  Topology declare() {
    Topology topology;
    topology.inlet("In");
    topology.router_output("Dispatch");
    topology.route("Send").from("In").to("Dispatch");
    for (const Place& place : places) {
      Locker locker = topology.locker(std::string(place.locker));
      const std::string name(place.name);
      locker.router_input(name, {.target = std::string(place.target)});
      locker.outlet(name + " out",
                    [this, &place](const Message& /*message*/) { reached_.insert(&place); });
      locker.route(name).from(name).to(name + " out");
    }
    return topology;
  }

  Reached reached_;
  Engine engine_;
  Producer producer_ = engine_.producer("In");
};

Reached expected_for(Choices choices) {
  std::set<const Place*> all;
  while (!choices.is_empty()) {
    std::string wanted = text::lower(text::trim(choices.take_text()));
    std::ranges::replace(wanted, '\\', '/');
    bool is_valid = wanted.empty();
    for (const Place& place : places) {
      if (wanted == text::lower(text::join('#', place.locker, '/', place.name)) ||
          (place.locker == "Main" && wanted == text::lower(place.name)) ||
          (!place.target.empty() && wanted == text::join('@', place.target))) {
        all.insert(&place);
        is_valid = true;
      }
    }
    if (!is_valid) return {};
  }
  return {all.begin(), all.end()};
}

}  // namespace

void try_one(Choices choices) {
  static Site site;
  require(site.send(choices) == expected_for(choices), "it goes to each destination once");
}

}  // namespace segue::fuzz
