#include <set>

#include <segue/hl7_filters.hpp>

#include "tests/support/filter_rig.hpp"
#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const std::string oru = hl7_with("PID|one|two|three\r");
const std::string adt = "MSH|^~\\&|||||||ADT|1\rPID|one|two|three\r";
// NOLINTEND(bugprone-throwing-static-initialization)

Definition naming(const std::string& name, const std::string& path) {
  return {name, hl7::format(), {{"Id", path}}};
}

Definition results() {
  const Definition any = naming("Result", "PID-1");
  return any.where(equals(any.field("MSH-9.1"), "ORU"));
}

/// Adds the field to the property `Seen`.
void note(RouteBuilder route, const std::string& path) {
  route.filter([field = route.field(path)](Message& message) {
    message.add(Key("Seen"), field.get(message));
  });
}

using Parsing = FilterRig;

TEST_F(Parsing, TheFirstThatMatchesIsUsed) {
  note(route.parse_with({results(), naming("Other", "PID-2"), json::format()}), "id");
  start();
  for (const auto& [body, seen] :
       std::map<std::string, std::string>{{oru, "one"}, {adt, "two"}, {"{}", ""}}) {
    send(body);
    EXPECT_THAT(values("Seen"), ElementsAre(seen));
  }
  send("<a/>");
  EXPECT_THAT(causes(),
              ElementsAre("the message matches none of the definitions Result, Other, json"));
}

TEST_F(Parsing, NothingIsParsedUnlessAFieldIsAskedFor) {
  route.filter([field = route.field("/a")](const Message& message) {
    if (message.get(Key("Look"))) std::ignore = field.get(message);
  });
  start();
  send("{broken");
  send("{broken", {{Key("Look"), ""}});
  EXPECT_THAT(bodies(), SizeIs(1));
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("not valid JSON")));
}

TEST_F(Parsing, ALaterFilterSeesWhatAnEarlierOneHasChanged) {
  const Field field = route.field("PID-1");
  for (const char* value : {"aaa", "bbb", "ccc"}) {
    route.filter([field, value](Message& message) { field.set(message, value); });
    note(route, "PID-1");
  }
  route.filter(
      [field](Message& message, FilterContext& context) {
        field.set(message, "ddd");
        context.fail("undone");
      },
      {.on_error = {"After"}});
  route.filter([](const Message& /*message*/) {}, {.name = "After"});
  note(route, "PID-1");
  start();
  send(oru);
  EXPECT_THAT(values("Seen"), ElementsAre("aaa", "bbb", "ccc", "ccc"));
}

TEST_F(Parsing, EachPartOfABatchIsMatchedByItself) {
  route.parse_with({results(), naming("Other", "PID-2")})
      .filter(require_fields({route.field("Id")}))
      .filter(hl7::split());
  note(route, "Id");
  start();
  send(oru + adt);
  EXPECT_THAT(values("Seen"), ElementsAre("two"));
}

TEST_F(Parsing, AnOperatorsEditIsMatchedAgain) {
  route.parse_with({results(), naming("Other", "PID-2")});
  note(route, "Id");
  route.filter(hold());
  note(route, "Id");
  start();
  send(oru);
  engine().held().edit({}, [](Message& held) { held.set_body(adt); });
  engine().held().resume({});
  settle();
  EXPECT_THAT(values("Seen"), ElementsAre("one", "two"));
}

TEST_F(Parsing, AWrongPathIsAProblemOfTheRoute) {
  route.parse_with({results()});
  for (const char* path : {"Id", "PID-3", "Idd", "/a"}) {
    std::ignore = route.field(path, {"site.toml", 5});
  }
  EXPECT_THAT(
      problems(),
      ElementsAre(
          R"(site.toml:5: #Main/Main: "Idd" is not a path or a field name of Result; did you mean "Id"?)",
          HasSubstr("an HL7 path is like")));
}

class KeptDefinition : public EitherStore {
 protected:
  /// Each route sends to the next, and has `Id` at another place. All but those named only pass on.
  void declare(const std::vector<std::string>& lockers, const std::set<std::size_t>& readers,
               Startup last = Startup::third) {
    topology.inlet("In");
    for (std::size_t index = 0; index < lockers.size(); ++index) {
      const std::string name = std::to_string(index);
      Locker locker = topology.locker(lockers[index]);
      RouteBuilder route =
          locker.route(name).parse_with({naming("D" + name, "PID-" + std::to_string(index + 1))});
      if (index == 0) {
        route.from("In").switch_on({{exists(route.field("Id")), {"To1"}}});
      } else {
        locker.router_input("From" + name, {.target = name});
        route.from("From" + name);
      }
      if (readers.contains(index)) note(route, "Id");
      const std::string next = std::to_string(index + 1);
      if (index + 1 < lockers.size()) {
        locker.router_output("To" + next, {.delivery = Delivery::static_destination,
                                           .static_destination = {"@" + next}});
        route.to("To" + next);
      } else {
        record(locker, "Out");
        route.to("Out").declaration().startup = last;
      }
    }
  }

  std::vector<std::string_view> seen() { return received["Out"].at(0).get_all(Key("Seen")); }
};

TEST_P(KeptDefinition, StaysWithinALockerAlsoThroughARestart) {
  declare({"Main", "Main"}, {1}, Startup::manual);
  begin();
  send(oru);
  renew([this] { declare({"Main", "Main"}, {1}); });
  engine().start("1");
  settle();
  EXPECT_THAT(seen(), ElementsAre("one"));
}

TEST_P(KeptDefinition, GivesWayToThatOfAnotherLocker) {
  declare({"Main", "Far", "Far"}, {1, 2});
  begin();
  send(oru);
  EXPECT_THAT(seen(), ElementsAre("two", "two"));
}

TEST_P(KeptDefinition, DoesNotComeBackFromAnotherLocker) {
  declare({"Main", "Far", "Main"}, {2});
  begin();
  send(oru);
  EXPECT_THAT(seen(), ElementsAre("three"));
}

INSTANTIATE_TEST_SUITE_P(Stores, KeptDefinition, ::testing::Bool(), store_name);

}  // namespace
}  // namespace segue::test
