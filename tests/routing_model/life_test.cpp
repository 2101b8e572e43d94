#include <atomic>

#include "kernel/routing/driver.hpp"
#include "kernel/routing/input.hpp"
#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

/// Takes some polls to get going, as a client does to connect.
PointType slow_starter(Bodies& story) {
  class Starter final : public InputDriver {
   public:
    Starter(Input& input, Bodies& told) : input_(input), story_(told) {}
    void start() override {
      story_.push_back(input_.name());
      input_.worker().mailbox()->post([this] {
        story_.emplace_back("tried");
        has_tried_ = true;
      });
    }
    [[nodiscard]] bool is_starting() const override { return !has_tried_; }

   private:
    Input& input_;
    Bodies& story_;
    bool has_tried_ = false;
  };
  return [&story](Mode /*mode*/) {
    return Drivers{
        .make_input = [&story](Input& input) { return std::make_unique<Starter>(input, story); }};
  };
}

class Starting : public StoredRig {};

TEST_F(Starting, GoesLevelByLevelAndLeavesManualComponents) {
  Bodies story;
  using enum Startup;
  for (const auto& [name, level] :
       {std::pair("Z", last), {"M", manual}, {"C", third}, {"A", first}, {"B", first}}) {
    topology.input(name, slow_starter(story)).startup = level;
  }
  start();
  EXPECT_THAT(story,
              ElementsAre("#Main/A", "#Main/B", "tried", "tried", "#Main/C", "tried", "#Main/Z"));
  EXPECT_EQ(engine().status("M").state, State::stopped);
  engine().start("M");
  EXPECT_EQ(engine().status("M").state, State::running);
  end();
}

TEST_F(Starting, LeavesStoppedOnlyWhatAsksToRememberIt) {
  const auto declare = [&](const std::string& name) {
    declare_relay();
    Declaration& route = topology.declarations().routes[0];
    route.only_if_previously_running = true;
    route.name = name;
    if (name != "Main") route.renamed_from = {"Main"};
  };
  reopen([&] { declare("Main"); });
  engine().stop("Main");
  engine().stop("Out");
  send("m");
  for (const char* name : {"Main", "New", "New"}) {
    reopen([&] { declare(name); });
    settle();
    EXPECT_EQ(engine().status(name).state, State::stopped);
  }
  EXPECT_THAT(log, HasSubstr("#Main/New: stays stopped"));
  EXPECT_EQ(engine().status("Out").state, State::running);
  engine().start("New");
  reopen([&] { declare("New"); });
  settle();
  EXPECT_EQ(engine().status("New").state, State::running);
  EXPECT_THAT(bodies(), ElementsAre("m"));
}

TEST_F(Starting, PutsAnAdoptedOrphanBeforeWhatHasComeSince) {
  const auto open_as = [this](const std::string& name, const std::vector<std::string>& former) {
    reopen([&] {
      topology.inlet("In");
      record(name);
      topology.declarations().points[1].renamed_from = former;
      topology.declarations().points[1].startup = Startup::manual;
      topology.route("Main").from("In").to(name);
    });
  };
  open_as("Out", {});
  open_as("New", {"Out"});
  send("0");
  open_as("Out", {});
  send("1");
  open_as("Out", {"New"});
  engine().start("Out");
  settle();
  EXPECT_EQ(bodies(), numbers(2));
}

TEST_F(Starting, RemembersAStopInError) {
  const auto declare = [&] {
    topology.inlet("In");
    topology
        .router_output("Out",
                       {.on_missing = Fallback::retry, .retry = {.policy = RetryPolicy::none}})
        .only_if_previously_running = true;
    topology.route("Main").from("In").to("Out");
  };
  reopen(declare);
  send("m");
  reopen(declare);
  EXPECT_EQ(engine().status("Out").state, State::failed);
  EXPECT_THAT(engine().status("Out").cause, HasSubstr("was stopped in error"));
}

TEST_F(Starting, ByHandCannotAlsoBeRemembered) {
  Declaration& point = topology.inlet("In");
  point.startup = Startup::manual;
  point.only_if_previously_running = true;
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("makes no sense with a manual startup")));
}

class Reloading : public EitherStore {
 protected:
  void declare(const std::string& route, const std::string& tail,
               const std::vector<std::string>& former = {}) {
    topology.inlet("In");
    record("Out");
    topology.route(route)
        .from("In")
        .filter([tail](Message& message) { message.set_body(std::string(message.body()) + tail); })
        .to("Out")
        .declaration()
        .renamed_from = former;
  }
};

TEST_P(Reloading, KeepsProducersQueuesCountsAndWhatAnOperatorHasStopped) {
  declare("Main", "a");
  begin();
  engine().stop("Out");
  send("1");
  engine().stop("Main");
  send("2");
  reload([&] { declare("New", "b", {"Main"}); });
  send("3");
  EXPECT_EQ(engine().status("New").queued, 2);
  engine().start("New");
  engine().start("Out");
  EXPECT_TRUE(engine().drain(1s));
  EXPECT_THAT(bodies(), ElementsAre("1a", "2b", "3b"));
  EXPECT_EQ(engine().status("New").traffic.messages, 3);
}

TEST_P(Reloading, GivesAnUnnamedFilterItsMemoryThoughItsNumberChanges) {
  const auto declare_after = [this](int others) {
    topology.inlet("In");
    record("Out");
    auto route = topology.route("Main").from("In");
    for (int other = 0; other < others; ++other) route.filter([](const Message& /*message*/) {});
    route.filter(duplicates()).filter(batch(",", {.messages = 3})).to("Out");
  };
  declare_after(0);
  begin();
  send_all({"1", "2"});
  renew([&] { declare_after(1); });
  send_all({"1", "3"});
  EXPECT_THAT(bodies(), ElementsAre("1,2,3"));
}

TEST_P(Reloading, WithAProblemChangesNothing) {
  declare("Main", "a");
  begin();
  EXPECT_THROW(reload([&] {
                 declare("Main", "b");
                 topology.route("Bad").from("Nowhere").to("Out");
               }),
               SetupError);
  send("1");
  EXPECT_THAT(bodies(), ElementsAre("1a"));
}

TEST_P(Reloading, LosesNothingOfAComponentThatIsGone) {
  declare("Main", "a");
  begin();
  engine().stop("Main");
  send("1");
  const Queue queue = engine().queue("Main");
  for (int again = 0; again < 2; ++again) reload([&] { declare("Other", "b"); });
  EXPECT_EQ((is_on_disk() ? queue : engine().errors()).list().size(), 1);
  EXPECT_EQ((is_on_disk() ? engine().queue("Main") : engine().errors()).redirect({}, "Other"), 1);
  EXPECT_TRUE(engine().drain(1s));
  EXPECT_THAT(bodies(), ElementsAre("1b"));
}

TEST_P(Reloading, TakesInWhatWasSentToAnInletThatHasChanged) {
  declare("Main", "a");
  begin();
  engine().set_throttle("In", Direction::in, {.messages = 1, .per = 1h});
  send_all({"1", "2"});
  reload([&] {
    declare("Main", "a");
    topology.declarations().points[0].input.memory_budget = 1000;
  });
  EXPECT_EQ(producer().send("late"), SendResult::stopped);
  engine().producer("In").send("3");
  EXPECT_TRUE(engine().drain(1s));
  EXPECT_THAT(bodies(), ElementsAre("1a", "2a", "3a"));
}

TEST_P(Reloading, BlamesTheNewcomerForAUniqueTarget) {
  const auto claim = [&](const char* name) {
    topology.router_input(name, {.target = "t", .claim = TargetClaim::unique});
  };
  claim("Holder");
  begin();
  try {
    reload([&] {
      claim("Newcomer");
      claim("Holder");
    });
    FAIL();
  } catch (const SetupError& error) {
    EXPECT_EQ(error.problems().at(0).component, "#Main/Newcomer");
  }
}

/// Through a router and a shared output, with other workers and priorities each time.
Topology shuffled(std::size_t round) {
  const auto priority = [round](std::size_t step) {
    return static_cast<Priority>((round / step) % 6);
  };
  Topology topology;
  topology.inlet("In");
  topology.inlet("Idle");
  topology.outlet("Out");
  topology.router_output("Dispatch",
                         {.delivery = Delivery::static_destination, .static_destination = {"Far"}});
  topology.router_input("Far");
  topology.route("First", {.priority = priority(1), .worker = round % 2})
      .from("In")
      .filter(batch(",", {.messages = 3, .time = 1ms}), {.name = "Batch"})
      .filter(debatch(","))
      .to("Dispatch");
  topology.route("Second", {.priority = priority(2), .worker = round / 2 % 2})
      .from("Far")
      .to("Out");
  topology.route("Other").from("Idle").to("Out");
  return topology;
}

class ReloadingThreads : public EitherStore {};

TEST_P(ReloadingThreads, UnderLoadLosesAndReordersNothing) {
  Engine busy(shuffled(0),
              {.store = is_on_disk() ? journal::store(data_dir) : in_memory, .workers = 2});
  std::atomic<std::size_t> sent = 0;
  std::atomic<std::size_t> in_order = 0;
  std::jthread sender([&](const std::stop_token& stop) {
    for (Producer in = busy.producer("In"); !stop.stop_requested(); std::this_thread::yield()) {
      if (sent - in_order < 2000 && in.try_send(std::to_string(sent)) == SendResult::sent) ++sent;
    }
  });
  const std::jthread receiver([&](const std::stop_token& stop) {
    for (Consumer out = busy.consumer("Out"); !stop.stop_requested();) {
      const Message message = out.receive(1ms);
      if (message && message.body() == std::to_string(in_order)) ++in_order;
      EXPECT_TRUE(!message || message.body() == std::to_string(in_order - 1));
      EXPECT_THAT(busy.status().routes, SizeIs(3));
    }
  });
  for (std::size_t round = 1; round < 30 && !HasFailure(); ++round) {
    EXPECT_TRUE(eventually([&, before = in_order.load()] { return in_order > before; }));
    busy.reload(shuffled(round));
  }
  sender = {};
  EXPECT_TRUE(eventually([&] { return in_order == sent; }));
}

class Advice : public Rig {
 protected:
  Bodies advice() {
    Bodies all;
    for (const Problem& warning : warnings(topology)) all.push_back(to_string(warning));
    return all;
  }

  void declare_router(const std::string& name, const std::string& target) {
    topology.router_output(
        name, {.delivery = Delivery::static_destination, .static_destination = {target}});
  }
};

TEST_F(Advice, NamesUnusedPointsCyclesAndBatchesBeforeRouters) {
  topology.inlet("In");
  topology.inlet("Spare");
  topology.router_input("Back", {.target = "back"});
  declare_router("Again", "@back");
  topology.route("Main").from("In").from("Back").filter(debatch(",")).to("Again");
  EXPECT_THAT(advice(),
              ElementsAre("#Main/Spare: no route uses this point",
                          HasSubstr("takes batches apart before a router"),
                          HasSubstr("#Main/Back -> #Main/Main -> #Main/Again -> #Main/Back")));
}

TEST_F(Advice, NamesAnOutputThatNoConnectorLeadsTo) {
  topology.inlet("In");
  record("Out");
  record("Forgotten");
  topology.route("Main").from("In").filter(hold(), {.to = {"Out"}}).to("Out").to("Forgotten");
  EXPECT_THAT(advice(), ElementsAre(HasSubstr("no connector leads to the output #Main/Forgotten")));
}

TEST_F(Advice, HasTheUsesOfRouters) {
  Locker lab = topology.locker("Lab");
  topology.inlet("In");
  declare_router("Dispatch", "@lab");
  lab.router_input("Far", {.target = "lab"});
  record(lab, "Out");
  for (const char* name : {"A", "B"}) {
    topology.route(name).from("In").to("Dispatch");
    lab.route(name).from("Far").to("Out");
  }
  EXPECT_THAT(advice(), IsEmpty());
  start();
  EXPECT_THAT(engine().uses("Dispatch"), ElementsAre("#Lab/A", "#Lab/B"));
  EXPECT_THAT(engine().uses("#Lab/Far"), ElementsAre("#Main/A", "#Main/B"));
}

INSTANTIATE_TEST_SUITE_P(, Reloading, ::testing::Bool(), store_name);
INSTANTIATE_TEST_SUITE_P(, ReloadingThreads, ::testing::Bool(), store_name);

}  // namespace
}  // namespace segue::test
