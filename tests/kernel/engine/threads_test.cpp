#include <atomic>
#include <charconv>
#include <cstring>

#include <segue/text.hpp>

#include "kernel/runtime/cpus.hpp"
#include "tests/support/rig.hpp"

namespace segue::test {
namespace {

std::size_t number_of(std::string_view body) {
  std::size_t number = 0;
  std::from_chars(body.begin(), body.end(), number);
  return number;
}

RouterOutputOptions to(std::string name) {
  return {.delivery = Delivery::static_destination, .static_destination = {std::move(name)}};
}

Topology relay(InputOptions in = {}) {
  Topology topology;
  topology.inlet("In", std::move(in));
  topology.outlet("Out");
  topology.route("Main").from("In").to("Out");
  return topology;
}

TEST(Threads, TheBodyStaysPutAcrossRoutersAndWorkers) {
  Topology topology;
  topology.inlet("At 0");
  for (std::size_t hop = 0; hop < 6; ++hop) {
    topology.router_output(text::join("From ", hop), to(text::join("At ", hop + 1)));
    topology.router_input(text::join("At ", hop + 1));
    topology.route(text::join(hop), {.worker = hop % 2})
        .from(text::join("At ", hop))
        .to(text::join("From ", hop));
  }
  topology.outlet("Out");
  topology.route("Last").from("At 6").to("Out");
  Engine engine(std::move(topology));
  Producer producer = engine.producer("At 0");
  Consumer consumer = engine.consumer("Out");
  for (const std::size_t size : {64U, 1U << 20U}) {
    Claim claim = producer.claim(size);
    const void* written = std::memset(claim.bytes().data(), 'x', size);
    producer.commit(claim);
    const Message message = consumer.receive(20s);
    ASSERT_TRUE(message);
    EXPECT_EQ(static_cast<const void*>(message.body().data()), written);
  }
  const Status status = engine.status();
  EXPECT_EQ(status.workers.at(0).work.crossings + status.workers.at(1).work.crossings, 12);
}

TEST(Threads, ACycleAcrossTwoWorkersUnderFullLoadDoesNotDeadlock) {
  constexpr std::size_t count = 100'000;
  const Key laps("laps");
  std::size_t in_order = 0;
  Topology topology;
  topology.inlet("In", {.memory_budget = 4 << 20});
  topology.router_output("Dispatch");
  topology.router_output("Back", to("Ping"));
  for (const char* name : {"Ping", "Pong", "Exit"}) topology.router_input(name);
  topology.outlet("Out", [&](const Message& message) {
    in_order += number_of(message.body()) == in_order ? 1U : 0U;
  });
  topology.route("A", {.worker = 0})
      .from("In")
      .from("Ping")
      .to("Dispatch")
      .filter([laps](Message& message) {
        message.set(laps, std::string(message.get(laps).value_or("")) + "|");
        message.set(destination, message.get(laps) == "|||||" ? "Exit" : "Pong");
      });
  topology.route("B", {.worker = 1}).from("Pong").to("Back");
  topology.route("C", {.worker = 1}).from("Exit").to("Out");
  Engine engine(std::move(topology));
  Producer producer = engine.producer("In");
  for (std::size_t next = 0; next < count; ++next) producer.send(std::to_string(next));
  ASSERT_TRUE(engine.drain(60s));
  EXPECT_EQ(in_order, count);
}

TEST(Threads, ManyProducersEachKeepTheirOrderUnderBackPressure) {
  constexpr std::size_t producers = 4;
  constexpr std::size_t each = 30'000;
  Topology topology = relay({.memory_budget = 50'000});
  topology.outlet("Tap", [](Message message) { message.set_body("mine"); }, {.worker = 1});
  topology.route("Copy", {.worker = 1}).from("In").to("Tap");
  topology.declarations().routes[0].options.worker = 0;
  Engine engine(std::move(topology));
  std::vector<std::jthread> threads;
  threads.reserve(producers);
  for (std::size_t first = 0; first < producers; ++first) {
    threads.emplace_back([&engine, first] {
      Producer producer = engine.producer("In");
      for (std::size_t next = 0; next < each; ++next) {
        producer.send(std::to_string(first + (next * producers)));
      }
    });
  }
  Consumer consumer = engine.consumer("Out");
  std::vector<std::size_t> counts(producers);
  for (std::size_t got = 0; got < producers * each; ++got) {
    const Message message = consumer.receive(20s);
    ASSERT_TRUE(message);
    const std::size_t number = number_of(message.body());
    ASSERT_EQ(number / producers, counts[number % producers]++);
    if (got % 1000 == 0) std::ignore = engine.status();
  }
  EXPECT_TRUE(engine.drain(20s));
}

TEST(Threads, ACallbackMayHandItsMessageToAThreadThatChangesIt) {
  const Key key("k");
  std::vector<Message> changed;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&](Message message) {
    std::thread([&] {
      message.add(key, "added");
      message.set_body("changed");
      changed.push_back(std::move(message));
    }).join();
    throw std::runtime_error("afterwards");
  });
  topology.route("Main").from("In").filter(set_properties({{key, {"set"}}})).to("Out");
  Engine engine(std::move(topology));
  engine.producer("In").send("sent");
  ASSERT_TRUE(engine.drain(20s));
  EXPECT_EQ(changed.at(0).body(), "changed");
  EXPECT_THAT(changed.at(0).get_all(key), ElementsAre("set", "added"));
  EXPECT_EQ(engine.errors().list().at(0).message.body(), "sent");
  EXPECT_THAT(engine.errors().list().at(0).message.get_all(key), ElementsAre("set"));
}

TEST(Threads, WorkersReallySleepAndAlwaysWake) {
  Engine engine(relay());
  Producer producer = engine.producer("In");
  Consumer consumer = engine.consumer("Out");
  for (int round = 0; round < 2000; ++round) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::nanoseconds(round * 50);
    while (std::chrono::steady_clock::now() <
           until) {  // Sweeps across the moment of falling asleep.
    }
    producer.send("m");
    ASSERT_TRUE(consumer.receive(20s)) << round;
  }
  std::this_thread::sleep_for(20ms);
  const std::uint64_t sleeps = engine.status().workers[0].work.sleeps;
  const std::clock_t cpu = std::clock();
  std::this_thread::sleep_for(200ms);
  EXPECT_GT(sleeps, 0);
  EXPECT_LT(std::clock() - cpu, CLOCKS_PER_SEC / 50);
}

TEST(Threads, ASpinningWorkerNeverSleepsAndIsPinned) {
  const int cpu = allowed_cpus().front();
  std::vector<int> allowed;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&](const Message& /*message*/) { allowed = allowed_cpus(); });
  topology.route("Main").from("In").to("Out");
  Engine engine(std::move(topology), {.cpus = {cpu}, .idle = Idle::spin});
  std::this_thread::sleep_for(10ms);
  engine.producer("In").send("m");
  ASSERT_TRUE(engine.drain(20s));
  EXPECT_THAT(allowed, ElementsAre(cpu));
  EXPECT_EQ(engine.status().workers[0].work.sleeps, 0);
}

TEST(Threads, ASendFromAWorkerNeverBlocks) {
  std::optional<Producer> inner;
  SendResult last = SendResult::sent;
  Topology topology = relay();
  topology.inlet("Trigger");
  topology.outlet("Flood", [&](const Message& /*message*/) {
    while (last == SendResult::sent) last = inner.value().send("m");
  });
  topology.route("Second").from("Trigger").to("Flood");
  Engine engine(std::move(topology), {.workers = 1});
  inner = engine.producer("In");
  engine.producer("Trigger").send("go");
  ASSERT_TRUE(engine.drain(20s));
  EXPECT_EQ(last, SendResult::full);
}

TEST(Threads, EverySendThatSucceedsWhileStoppingIsAccountedFor) {
  for (int round = 0; round < 40; ++round) {
    Engine engine(relay({.memory_budget = 20'000}), {.stop_timeout = 0s});
    std::atomic<std::size_t> sent = 0;
    std::jthread sender([&sent, producer = engine.producer("In")]() mutable {
      while (producer.send("m") == SendResult::sent) ++sent;
    });
    std::this_thread::sleep_for(round * 50us);
    const std::size_t undelivered = engine.stop();
    sender.join();
    ASSERT_EQ(engine.status("Out").traffic.messages + undelivered, sent);
  }
}

TEST(Threads, ALinearThrottleOnTheRealClockHasNoShortGap) {
  std::vector<std::chrono::steady_clock::time_point> releases;
  Topology topology;
  topology.inlet("In");
  topology.outlet(
      "Out",
      [&](const Message& /*message*/) { releases.push_back(std::chrono::steady_clock::now()); },
      {.throttle = {.messages = 2000, .behavior = ThrottleBehavior::linear}});
  topology.route("Main").from("In").to("Out");
  Engine engine(std::move(topology));
  Producer producer = engine.producer("In");
  for (int sent = 0; sent < 200; ++sent) producer.send("m");
  ASSERT_TRUE(engine.drain(20s));
  ASSERT_THAT(releases, SizeIs(200));
  for (std::size_t next = 1; next < releases.size(); ++next) {
    EXPECT_GE(releases[next] - releases[next - 1], 500us);
  }
}

}  // namespace
}  // namespace segue::test
