#include <fstream>
#include <random>
#include <set>

#include <segue/history.hpp>
#include <segue/text.hpp>

#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

using Happened = history::Event;

class HistoryIndex : public StoredRig {
 protected:
  HistoryIndex() { options = {.history_bytes = 8 << 20}; }  // So that there are many segments.

  /// A message fails in Main, or is rewritten there and split in Lab.
  void declare() {
    topology.inlet("In");
    topology.router_output(
        "Dispatch", {.delivery = Delivery::static_destination, .static_destination = {"@lab"}});
    topology.locker("Lab").router_input("Results", {.target = "lab"});
    record(topology.locker("Lab"), "Out");
    const auto check = [](Message& message, FilterContext& context) {
      if (message.body().starts_with("bad")) context.fail("it is bad");
      if (message.body() == "raw") message.set_body("a,b");
    };
    topology.route("Intake").from("In").filter(check, {.name = "Check"}).to("Dispatch");
    topology.locker("Lab").route("Deliver").from("Results").filter(debatch(",")).to("Out");
  }

  void begin() {
    reopen([this] { declare(); });
  }

  /// A stop makes the journal tell at once how far it has come.
  void catch_up() {
    end();
    if (!index) index.emplace(data_dir);
    ASSERT_TRUE(eventually([this] { return index->lag().bytes == 0; }));
  }

  /// Over all pages.
  std::vector<history::Match> search(history::Query query) {
    std::vector<history::Match> all;
    for (std::optional<std::uint64_t> next = query.cursor; next;) {
      query.cursor = *next;
      const history::Matches page = index->search(query);
      EXPECT_LE(page.found.size(), query.limit);
      all.insert(all.end(), page.found.begin(), page.found.end());
      next = page.cursor;
    }
    return all;
  }

  std::vector<Happened> events_of(MessageId id) {
    std::vector<Happened> events;
    for (const history::Stay& stay : index->path(id).stays) {
      for (const history::Step& step : stay.steps) events.push_back(step.event);
    }
    return events;
  }

  const Key patient{"Patient"};
  std::optional<history::Index> index;
};

TEST_F(HistoryIndex, FollowsAMessageThroughAChangeALockerAndASplit) {
  begin();
  send("raw", {{patient, "7"}});
  const MessageId part = received["Out"].at(1).id();
  catch_up();

  const std::vector<history::Stay> stays = index->path(part).stays;
  ASSERT_THAT(stays, SizeIs(4));
  const MessageId first = stays[0].id;
  EXPECT_EQ(stays[0].state, Happened::left);
  EXPECT_EQ(stays[0].to.value().locker, "Lab");
  EXPECT_EQ(stays[1].from.value().locker, "Main");
  EXPECT_EQ(stays[1].state, Happened::split);
  EXPECT_EQ(stays[3].parent, first);
  EXPECT_EQ(stays[0].steps.at(2).filter, "Check");
  EXPECT_EQ(index->content(first, 1).value().body, "raw");
  EXPECT_EQ(index->content(first, 2).value().body, "a,b");
  EXPECT_EQ(index->content(part, 0).value().body, "b");
  EXPECT_THAT(search({.properties = {{"patient", "7"}}}), SizeIs(3));

  const history::Lockers only_lab{{"lab"}};
  EXPECT_EQ(index->path(part, only_lab).stays.at(0).from.value().locker, "");
  EXPECT_THAT(search({.lockers = only_lab, .text = "raw"}), IsEmpty());
  EXPECT_THAT(index->path(part, {{"Main"}}).stays, IsEmpty());
}

TEST_F(HistoryIndex, GoesOnWithAMessageThatIsRepairedAfterARestart) {
  begin();
  send("bad");
  catch_up();
  const history::Match failed = search({.state = Happened::failed}).at(0);
  EXPECT_EQ(failed.last.cause, "it is bad");

  index.reset();
  begin();
  engine().errors().edit({}, [](Message& message) { message.set_body("raw"); });
  engine().errors().resume({});
  settle();
  catch_up();
  EXPECT_THAT(search({.state = Happened::failed}), IsEmpty());
  EXPECT_THAT(events_of(failed.id),
              ::testing::IsSupersetOf({Happened::failed, Happened::edited, Happened::delivered}));
  EXPECT_EQ(search({.text = "BAD"}).at(0).id, failed.id);
}

TEST_F(HistoryIndex, FindsWhatAPlainListFinds) {
  std::mt19937 chance(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  std::map<std::pair<std::string, bool>, std::multiset<std::string>> sent;
  for (int run = 0; run < 3; ++run) {
    begin();
    for (int number = 0; number < 100; ++number) {
      const std::string whose = text::join("P", chance() % 5);
      const bool is_bad = chance() % 4 == 0;
      const std::string body = text::join(is_bad ? "bad " : "good ", run, " ", number);
      send(body, {{patient, whose}});
      sent[{whose, is_bad}].insert(body);
    }
    settle();
    catch_up();
  }
  ASSERT_GT(segments().size(), 1);
  for (const auto& [kind, expected] : sent) {
    const auto& [whose, is_bad] = kind;
    const history::Query by_state{.state = is_bad ? Happened::failed : Happened::delivered,
                                  .properties = {{"Patient", whose}},
                                  .limit = 1 + (chance() % 20)};
    const history::Query by_text{
        .lockers = {{"Main"}}, .value = whose, .text = is_bad ? "bad" : "good", .patience = 0ns};
    for (const history::Query& query : {by_state, by_text}) {
      std::multiset<std::string> found;
      for (const auto& match : search(query))
        found.insert(index->content(match.id, 0).value().body);
      EXPECT_EQ(found, expected);
    }
  }
}

TEST_F(HistoryIndex, SearchesByTime) {
  begin();
  send("early");
  pass(1h, 1h);
  send("late");
  catch_up();
  const std::vector<history::Match> all = search({.state = Happened::delivered});
  ASSERT_THAT(all, SizeIs(2));
  const WallTime between = all[1].last.time + ((all[0].last.time - all[1].last.time) / 2);
  const auto is = [](MessageId id) { return ElementsAre(testing::Field(&history::Match::id, id)); };
  EXPECT_THAT(search({.state = Happened::delivered, .since = between}), is(all[0].id));
  EXPECT_THAT(search({.state = Happened::delivered, .before = between}), is(all[1].id));
}

TEST_F(HistoryIndex, ForgetsWhatTheJournalHasButNotAnOldFailure) {
  options = small_segments;
  begin();
  send("bad", {{patient, "old"}});
  send("good", {{patient, "old"}});
  catch_up();
  begin();
  send_each(Bodies(64, std::string(64 << 10, 'x')));
  catch_up();
  ASSERT_TRUE(eventually([this] { return search({.value = "old"}).size() == 1; }));
  const history::Match kept = search({.value = "old"})[0];
  EXPECT_EQ(kept.state, Happened::failed);
  EXPECT_EQ(index->content(kept.id, events_of(kept.id).size() - 1).value().body, "bad");
}

TEST_F(HistoryIndex, IsMadeAnewIfDamagedOrOfAnotherJournal) {
  begin();
  send("bad one");
  catch_up();
  index.reset();
  std::ofstream(data_dir / "index" / "history.sqlite") << std::string(8192, 'x');
  catch_up();
  EXPECT_THAT(search({.text = "one"}), SizeIs(1));

  index.reset();
  fs::remove_all(data_dir / "journal");
  begin();
  send("bad two");
  catch_up();
  EXPECT_THAT(search({.text = "one"}), IsEmpty());
  EXPECT_THAT(search({.text = "two"}), SizeIs(1));
}

TEST_F(HistoryIndex, TellsLockersApartAsTheEngineDoes) {
  topology.locker("Ö").inlet("In");
  open();
  send_all({"unrouted"}, "#Ö/In");
  catch_up();
  EXPECT_THAT(search({.lockers = {{"Ö"}}}), SizeIs(1));
  EXPECT_THAT(search({.lockers = {{"ö"}}}), IsEmpty());
}

TEST_F(HistoryIndex, SaysHowFarItIsBehind) {
  begin();
  send("good");
  end();
  index.emplace(data_dir, history::Options{.may_grow = [] { return false; }});
  EXPECT_GT(index->lag().bytes, 0);
  EXPECT_GT(index->lag().time, 0ns);
}

}  // namespace
}  // namespace segue::test
