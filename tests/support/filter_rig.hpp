#pragma once

#include <memory>
#include <string>
#include <utility>

#include <segue/hl7_document.hpp>
#include <segue/json.hpp>
#include <segue/xml.hpp>

#include "tests/support/rig.hpp"

namespace segue::test {

/// `In`, then `route` with the plain formats, then `Out`.
class FilterRig : public Rig {
 protected:
  FilterRig() {
    topology.inlet("In");
    record("Out");
    route.from("In").to("Out").parse_with({hl7::format(), json::format(), xml::format()});
  }

  void start_with(std::unique_ptr<Filter> filter) {
    route.filter(std::move(filter));
    start();
  }

  /// Of the last message that has come out.
  Bodies values(const std::string& property) {
    const auto all = received["Out"].back().get_all(Key(property));
    return {all.begin(), all.end()};
  }

  RouteBuilder route = topology.route("Main");
};

template <class Action>
std::string cause_of(Action action) try {
  action();
  return "nothing was thrown";
} catch (const std::exception& error) {
  return error.what();
}

inline std::string hl7_with(const std::string& rest, const std::string& charset = "") {
  return "MSH|^~\\&|LAB|NORTH|EHR|MAIN|2027||ORU^R01|7|P|2.5||||||" + charset + "\r" + rest;
}

}  // namespace segue::test
