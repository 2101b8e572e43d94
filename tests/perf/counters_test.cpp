#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <random>

#include <segue/perf/cpu_counters.hpp>
#include <segue/perf/histogram.hpp>

#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

template <std::size_t Precision>
void expect_percentiles_of_a_sorted_list() {
  std::mt19937_64 chance(Precision);  // NOLINT(cert-msc*,*-seed): the same in every run
  const auto histogram = std::make_unique<perf::Histogram<Precision>>();
  std::vector<std::uint64_t> values(10'000);
  for (std::uint64_t& value : values) histogram->record(value = chance() >> (16 + (chance() % 48)));
  std::ranges::sort(values);
  const perf::Distribution seen = histogram->snapshot();
  for (std::size_t rank = 1; rank <= values.size(); rank += 9) {
    const auto exact = static_cast<double>(values[rank - 1]);
    ASSERT_NEAR(static_cast<double>(seen.percentile(static_cast<double>(rank) / 100)), exact,
                exact / (2 << Precision));
  }
}

TEST(Histogram, GivesEveryPercentileToItsPrecision) {
  expect_percentiles_of_a_sorted_list<3>();
  expect_percentiles_of_a_sorted_list<7>();
}

TEST(Histogram, TellsWhatWasAddedSinceASnapshot) {
  perf::Histogram<> histogram;
  histogram.record(3, 5);
  const perf::Distribution before = histogram.snapshot();
  histogram.record(3);
  histogram.record(~std::uint64_t{0});
  perf::Distribution added = histogram.snapshot().since(before);
  EXPECT_EQ(added.count(), 2);
  EXPECT_EQ(added.percentile(50), 3);
  EXPECT_GT(added.percentile(100), perf::Histogram<>::greatest / 2);
  EXPECT_EQ(added += before, histogram.snapshot());
}

TEST(CpuCounters, HaveEitherAValueOrAReason) {
  const perf::CpuCounters counters;
  constexpr std::size_t bytes = 1 << 20;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::fill_n(static_cast<char*>(pages), bytes, 1);
  munmap(pages, bytes);
  std::this_thread::sleep_for(1ms);
  for (const auto& [name, value, note] : counters.read()) {
    const bool may_be_zero = name == "migrations" || name == "cache_misses";
    EXPECT_TRUE(value ? *value > 0 || may_be_zero : !note.empty()) << name;
  }
}

class Counters : public EitherStore {
 protected:
  void declare(std::chrono::nanoseconds cost) {
    topology.inlet("In");
    topology.outlet("Out", [this](const Message& /*message*/) { clock.advance(1ms); });
    const auto pass_two = [](const Message& message, FilterContext& context) {
      if (message.body() > "1") context.drop();
    };
    topology.route("Main")
        .from("In")
        .filter(pass_two)
        .filter([this, cost](Message& /*message*/) { clock.advance(cost); }, {.name = "Slow"})
        .to("Out");
  }
};

TEST_P(Counters, TellTheTimeInEachFilterAndCallback) {
  declare(40ms);
  begin();
  send_each(numbers(5));
  const Status status = engine().status();
  const std::vector<FilterStatus>& filters = status.routes[0].filters;
  ASSERT_THAT(filters, SizeIs(2));
  EXPECT_EQ(filters[0].calls.calls, 5);
  EXPECT_EQ(filters[0].calls.timed_ns, 0);
  EXPECT_EQ(filters[1].name, "Slow");
  EXPECT_EQ(filters[1].calls.calls, 2);
  EXPECT_EQ(filters[1].calls.timed_ns / filters[1].calls.timed_calls, 40'000'000);
  const ComponentStatus& out = status.points[1];
  EXPECT_EQ(out.callback.timed_ns / out.callback.timed_calls, 1'000'000);
  EXPECT_NEAR(out.latency_ns.mean(), 41e6, 41e6 / 16);
  EXPECT_EQ(status.workers[0].work.busy_ns, 82'000'000);
  EXPECT_EQ(status.uptime, 82ms);
  EXPECT_EQ(status.store && status.store->flush_ns.count() >= 5, is_on_disk());
}

TEST_P(Counters, TimeFewOfManyMessagesAndWeighTheSamples) {
  declare(0ms);
  begin();
  for (int round = 0; round < 10; ++round) send_all(Bodies(1000, "2"));
  const perf::Calls<> calls = engine().status("Main").filters[0].calls;
  EXPECT_EQ(calls.calls, 10'000);
  EXPECT_LT(calls.timed_calls, 300);
  send_all(Bodies(1000, "0"));
  EXPECT_NEAR(static_cast<double>(engine().status("Out").latency_ns.count()), 1000, 256);
}

TEST_P(Counters, TellTheAgeOfTheOldestMessage) {
  for (const char* stopped : {"Main", "Out"}) {
    end();
    declare(0ms);
    begin();
    engine().stop(stopped);
    pass(1s);
    EXPECT_EQ(engine().status(stopped).oldest, std::nullopt);
    send("0");
    pass(1min, 1min);
    send("1");
    pass(1s);
    EXPECT_EQ(engine().status(stopped).oldest, 61s);
    engine().start(stopped);
    settle();
    EXPECT_EQ(engine().status(stopped).oldest, std::nullopt);
  }
}

TEST_P(Counters, TellBatchesAndCrossings) {
  topology.inlet("In", {.worker = 0});
  record("Out");
  topology.route("Main", {.worker = 1}).from("In").to("Out");
  begin({.batch_size = 10});
  send_all(numbers(100));
  const Status status = engine().status();
  EXPECT_EQ(status.workers[0].work.crossings, 100);
  EXPECT_EQ(status.workers[0].batch_sizes.count(), 1);
  EXPECT_EQ(status.workers[1].work.messages, 100);
  EXPECT_EQ(status.routes[0].incidents.crossed, 100);
  EXPECT_EQ(status.routes[0].turns, 12);  // Of 1, 4, and then 10.
  EXPECT_THAT(engine().cpu_counts().at(1).at(0).note, HasSubstr("no threads"));
  end();
  EXPECT_THAT(problems({.batch_size = 0}), ElementsAre(HasSubstr("batch_size")));
}

INSTANTIATE_TEST_SUITE_P(, Counters, ::testing::Bool(), store_name);

TEST(CountersWithThreads, ShowAWorkerThatIsStuckAsBusyAndCountItsWakes) {
  std::atomic<bool> may_go_on = false;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&](const Message& /*message*/) { may_go_on.wait(false); });
  topology.route("Main").from("In").filter([](Message& /*message*/) {}).to("Out");
  Engine engine(std::move(topology));
  Producer producer = engine.producer("In");
  const auto work = [&] { return engine.status().workers[0].work; };
  std::this_thread::sleep_for(50ms);
  producer.send("m");
  EXPECT_TRUE(eventually([&] { return work().busy_ns > 100'000'000; }));
  may_go_on = true;
  may_go_on.notify_one();
  EXPECT_GT(work().wakes, 0);
  EXPECT_GE(work().system_calls, work().sleeps);

  for (int sent = 1; sent < 20'000; ++sent) {
    producer.send("m");
    if (sent % 100 != 0) continue;
    ASSERT_THAT(engine.cpu_counts().at(0), SizeIs(8));
    ASSERT_LE(work().messages, sent + 1);
  }
  ASSERT_TRUE(engine.drain(20s));
  EXPECT_EQ(work().messages, 20'000);
}

}  // namespace
}  // namespace segue::test
