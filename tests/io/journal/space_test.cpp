#include <segue/text.hpp>

#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

class Space : public StoredRig {
 protected:
  void declare_with_failures() {
    topology.inlet("In");
    record("Out");
    const auto check = [](const Message& message, FilterContext& context) {
      if (message.body() == "bad") context.fail("bad");
      if (message.body() == "odd") context.hold("odd");
    };
    topology.route("Main").from("In").filter(check).to("Out");
  }

  void send_mebibytes(std::size_t count) {
    send_each(Bodies(16 * count, std::string(mebibyte / 16, 'x')));
  }
};

TEST_F(Space, ForABodyIsTakenOnceHoweverManyRoutersSendIt) {
  topology.inlet("In 0");
  for (int hop = 0; hop < 10; ++hop) {
    const std::string next = text::join("In ", hop + 1);
    topology.router_input(next);
    topology.router_output(text::join("Out ", hop), {.delivery = Delivery::static_destination,
                                                     .static_destination = {next}});
    topology.route(text::join("Route ", hop))
        .from(text::join("In ", hop))
        .to(text::join("Out ", hop))
        .declaration()
        .startup = hop == 0 ? Startup::third : Startup::manual;
  }
  record("Out");
  record("Copy");
  topology.route("Route 10").from("In 10").to("Out").to("Copy").declaration().startup =
      Startup::manual;
  open();
  send_all({std::string(mebibyte, 'x')}, "In 0");
  for (int hop = 1; hop <= 10; ++hop) {  // So that every hop is a flush of its own.
    engine().start(text::join("Route ", hop));
    settle();
  }
  end();
  EXPECT_EQ(bodies("Copy").at(0).size(), mebibyte);
  EXPECT_LT(journal_bytes(), mebibyte + (mebibyte / 10));
}

TEST_F(Space, OnDiskTakesABacklogFarPastTheMemoryBudget) {
  for (const char* stopped : {"Out", "Main"}) {
    reopen([&] {
      topology.inlet("In", {.memory_budget = 4096});
      record("Out");
      topology.route("Main").from("In").to("Out");
    });
    received.clear();
    engine().stop(stopped);
    send_each(numbers(500));
    EXPECT_EQ(engine().status(stopped).queued, 500);
    EXPECT_EQ(engine().status("In").budget_used, 0);
    engine().start(stopped);
    settle();
    EXPECT_EQ(bodies(), numbers(500));
  }
}

TEST_F(Space, OfHistoryIsFreedAfterAWeekEvenIfNothingMoreComes) {
  reopen_relay();
  send_mebibytes(2);
  pass(std::chrono::days(6), 1h);
  reopen_relay();
  pass(20h, 1h);
  EXPECT_GT(journal_bytes(), 2 * mebibyte);
  pass(30h, 1h);
  EXPECT_LT(journal_bytes(), mebibyte / 2);
}

TEST_F(Space, OfHistoryStaysWithinItsSizeAndOldFailuresPinNone) {
  options = small_segments;
  reopen([&] { declare_with_failures(); });
  for (int round = 0; round < 20; ++round) {
    send_all({"bad", "odd"});
    send_mebibytes(1);
    pass(1s);
  }
  EXPECT_LT(journal_bytes(), mebibyte + (mebibyte / 4));
  EXPECT_GT(journal_bytes(), mebibyte / 2);
  EXPECT_EQ(engine().status().store->bytes, journal_bytes());
  pass(std::chrono::days(30), 12h);
  EXPECT_LT(journal_bytes(), mebibyte / 4);

  reopen([&] { declare_with_failures(); });
  const std::vector<QueuedMessage> failed = engine().errors().list();
  EXPECT_EQ(bodies_of(failed), Bodies(20, "bad"));
  EXPECT_TRUE(std::ranges::is_sorted(failed, {}, &QueuedMessage::time));
  EXPECT_EQ(bodies_of(engine().held().list()), Bodies(20, "odd"));
}

TEST_F(Space, OfABacklogIsKeptHoweverOldOrLarge) {
  options = small_segments;
  reopen_relay();
  engine().stop("Out");
  send_mebibytes(4);
  pass(std::chrono::days(30), 12h);
  EXPECT_LT(journal_bytes(), 5 * mebibyte);
  engine().start("Out");
  pass(1s);
  EXPECT_THAT(bodies(), SizeIs(64));
  pass(1s);
  EXPECT_LT(journal_bytes(), mebibyte);
}

TEST_F(Space, ThatRunsShortPausesInputsAndLetsOutputsDrain) {
  reopen_relay();
  engine().stop("Out");
  send("early");
  options.min_free_bytes = std::uint64_t{1} << 60;
  reopen_relay();
  send("late");
  EXPECT_THAT(bodies(), ElementsAre("early"));
  EXPECT_EQ(producer().last_safe_id(), 0);
  EXPECT_EQ(engine().status().store->state, StoreState::low_on_space);
  EXPECT_THAT(log, HasSubstr("the disk is nearly full"));
}

TEST_F(Space, ThatRunsShortLetsNoStoppedRouteHoldUpAnotherForLong) {
  const auto declare = [this] {
    declare_relay();
    topology.route("Idle").from("In").to("Out").declaration().startup = Startup::manual;
    topology.declarations().routes[0].startup = Startup::manual;
  };
  reopen(declare);
  send_mebibytes(4);
  options.min_free_bytes = std::uint64_t{1} << 60;
  reopen(declare);
  engine().queue("Idle").redirect({.limit = 1}, "Idle");
  engine().start("Main");
  pass(3s, 500ms);
  EXPECT_THAT(bodies(), SizeIs(64));
}

}  // namespace
}  // namespace segue::test
