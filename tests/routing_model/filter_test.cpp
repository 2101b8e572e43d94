#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

class Filters : public EitherStore {
 protected:
  void declare(std::unique_ptr<Filter> filter, InputOptions input = {}) {
    topology.inlet("In", std::move(input));
    record("Out");
    topology.route("Main").from("In").filter(std::move(filter), {.name = "Step"}).to("Out");
  }
};

TEST_P(Filters, BatchByCountSizeAndTime) {
  declare(batch("|", {.messages = 3, .bytes = 10, .time = 1min}), {.memory_budget = 1});
  begin();
  send_each({"a", "b", "c", "dddddd", "eeeeee"});
  EXPECT_THAT(bodies(), ElementsAre("a|b|c", "dddddd"));
  EXPECT_EQ(engine().status("Main").queued, 1);
  EXPECT_FALSE(engine().drain(0s));
  pass(59s);
  send("f");
  EXPECT_THAT(bodies(), SizeIs(2));
  pass(1s);
  EXPECT_EQ(bodies().at(2), "eeeeee|f");
  EXPECT_THAT(received["Out"][2].properties(), IsEmpty());
  EXPECT_TRUE(engine().drain(1s));
}

TEST_P(Filters, FailAMemberThatWouldNotComeOutWhole) {
  declare(batch("--", {.messages = 2}));
  begin();
  send_all({"a--b", "", "c-", "-d", "e"});
  EXPECT_THAT(bodies(), ElementsAre("-d--e"));
  EXPECT_THAT(causes(), SizeIs(3));
}

TEST_P(Filters, KeepAnOpenBatchThroughStopsRestartsAndReloads) {
  const auto with_batch = [&] { declare(batch("|", {.messages = 4})); };
  with_batch();
  begin();
  send("a");
  engine().stop("Main");
  send("b");
  EXPECT_THAT(bodies_of(engine().queue("Main").list()), ElementsAre("a", "b"));
  engine().start("Main");
  renew(with_batch);
  send("c");
  reload(with_batch);
  send_all({"d", "e"});
  EXPECT_THAT(bodies(), ElementsAre("a|b|c|d"));
  renew([&] { declare(hold()); });
  EXPECT_THAT(bodies_of(engine().errors().list()), ElementsAre("e"));
}

TEST_P(Filters, LoseNoOpenBatchWhenTheEngineStops) {
  declare(batch("|"));
  begin();
  send_all({"a", "b"});
  EXPECT_EQ(engine().stop(), 0);
  if (is_on_disk()) {
    reopen([&] { declare(batch("|")); });
    pass(61s);
  }
  EXPECT_THAT(bodies(), ElementsAre("a|b"));
}

TEST_P(Filters, GiveABatchThePlaceOfItsLastMemberAndTheHighestCountOfSends) {
  topology.inlet("In");
  record("Out");
  topology.router_input("Back");
  topology.router_output(
      "Again", {.delivery = Delivery::static_destination, .static_destination = {"Back"}});
  std::size_t rounds = 0;
  const auto count = [&](Message& message) {
    ++rounds;
    if (rounds == 30) message.set_body("member");
  };
  topology.route("Main")
      .from("In")
      .from("Back")
      .switch_on({{equals(body(), "member"), {"Batch"}}, {equals(body(), "other"), {"Out"}}},
                 {.otherwise = {"Count"}})
      .filter(batch("|", {.messages = 2}), {.name = "Batch", .to = {"Out", "Count"}})
      .filter(count, {.name = "Count", .to = {"Again"}});
  begin();
  send("loop");
  send_all({"other", "member", "other"});
  EXPECT_THAT(bodies(), ElementsAre("other", "member|member", "other"));
  EXPECT_EQ(rounds, 51);
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("50 times")));
}

TEST_P(Filters, TakeBatchesApartIntoPartsOfSoManyPieces) {
  declare(debatch("\r\n", 2));
  begin();
  send_all({"a\r\nb\r\n\r\nc\r\n", "\r\n", "d"});
  EXPECT_THAT(bodies(), ElementsAre("a\r\nb", "c", "d"));
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("nothing but delimiters")));
}

TEST_P(Filters, DropDuplicatesWithinAWindowThatOutlastsARestart) {
  options = small_segments;
  const auto with_filter = [&] { declare(duplicates({.window = 1h})); };
  with_filter();
  begin();
  send_all({"a", "b", "a"});
  for (const std::string& number : numbers(40))
    send(number + std::string(8000, '.'));  // Past a checkpoint.
  received.clear();
  pass(59min, 1min);
  renew(with_filter);
  send_all({"b", "c"});
  pass(1min);
  send_all({"a", "c"});
  EXPECT_THAT(bodies(), ElementsAre("c", "a"));
}

TEST_P(Filters, TellDuplicatesByAKeyAndNeverByAMissingOne) {
  const Key one("One");
  const Key two("Two");
  declare(duplicates({.key = {property(one), property(two)}, .on_duplicate = OnDuplicate::fail}));
  begin();
  send("0", {{one, "ab"}, {two, "c"}});
  send("1", {{one, "a"}, {two, "bc"}});
  send("2", {{one, "a"}});
  send("3", {{one, "a"}});
  send("again", {{one, "a"}, {two, "bc"}});
  EXPECT_EQ(bodies(), numbers(4));
  EXPECT_THAT(causes(), ElementsAre("it is a duplicate of message " +
                                    std::to_string(received["Out"][1].id())));
}

TEST_P(Filters, TakeNoMessageForItsOwnDuplicate) {
  topology.inlet("In");
  record("Out");
  topology.route("Main").from("In").filter(duplicates()).filter(hold()).to("Out");
  begin();
  send("m");
  engine().held().reinject({});
  settle();
  EXPECT_EQ(engine().status().hold_queue_size, 1);
}

using StoredFilters = StoredRig;

TEST_F(StoredFilters, KeepTheKeysOfARouteThatIsSkippedUntilAReload) {
  const auto declare = [this](const std::string& output) {
    topology.inlet("In");
    record("Out");
    topology.route("Main").from("In").filter(duplicates()).to(output);
  };
  reopen([&] { declare("Out"); });
  send("a");
  end();
  declare("Misspelt");
  start({.store = journal::store(data_dir), .bad_components = BadComponents::skip});
  topology = Topology();
  declare("Out");
  engine().reload(std::move(topology));
  send_all({"a", "b"});
  EXPECT_THAT(bodies(), ElementsAre("a", "b"));
}

INSTANTIATE_TEST_SUITE_P(, Filters, ::testing::Bool(), store_name);

}  // namespace
}  // namespace segue::test
