#include <fstream>
#include <iterator>
#include <random>
#include <set>

#include <segue/text.hpp>

#include "io/journal/format.hpp"
#include "tests/support/stored_rig.hpp"

namespace segue::test {
namespace {

using ::testing::AllOf;
using ::testing::ThrowsMessage;

std::string read(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator(stream), {}};
}

void overwrite(const fs::path& file, std::size_t offset, std::string_view bytes) {
  std::fstream(file, std::ios::binary | std::ios::in | std::ios::out)
          .seekp(static_cast<std::streamoff>(offset))
      << bytes;
}

void flip(const fs::path& file, std::size_t offset, unsigned bit = 0) {
  overwrite(file, offset, std::string(1, static_cast<char>(read(file).at(offset) ^ (1 << bit))));
}

std::string body(std::size_t number) { return text::join("<", number, ">", std::string(300, '.')); }

class Damage : public StoredRig {
 protected:
  /// Leaves `Down` with all of them, in several segments, and `Out` with none.
  void fill(std::size_t count) {
    options = small_segments;
    reopen([this] { declare(); });
    engine().stop("Down");
    for (Bodies some; sent.size() < count;) {
      some.push_back(sent.emplace_back(body(sent.size())));
      if (some.size() == 4) send_all(std::exchange(some, {}));
    }
    for (const QueuedMessage& entry : engine().queue("Down").list()) {
      ids.push_back(entry.message.id());
    }
    end();
    received.clear();
  }

  void declare() {
    topology.inlet("In");
    record("Out");
    record("Down");
    topology.route("Main").from("In").to("Out").to("Down");
  }

  void run() {
    reopen([this] { declare(); });
    settle();
  }

  /// After a salvage, every message comes once and in order, or was listed as lost.
  void expect_all_accounted_for(const journal::Salvage& salvage) {
    EXPECT_THAT(journal::verify(data_dir).damage, IsEmpty());
    received.clear();
    run();
    for (const auto& [name, queued] : engine().status().orphans) {
      engine().queue(name).redirect({}, "Down");
    }
    settle();
    end();
    Bodies expected;
    for (std::size_t index = 0; index < sent.size(); ++index) {
      if (!std::ranges::contains(salvage.lost, ids[index], &journal::Loss::id)) {
        expected.push_back(sent[index]);
      }
    }
    const auto nameless =
        static_cast<std::size_t>(std::ranges::count(salvage.lost, 0, &journal::Loss::id));
    const Bodies delivered = bodies("Down");
    const auto rank = [&](const std::string& each) { return std::ranges::find(sent, each); };
    EXPECT_TRUE(std::ranges::includes(expected, delivered, {}, rank, rank));
    EXPECT_EQ(delivered.size() + nameless, expected.size());
  }

  Bodies sent;
  std::vector<MessageId> ids;
};

TEST_F(Damage, InTheLastSegmentKeepsTheEngineFromStartingAndSaysWhere) {
  fill(20);
  const std::size_t offset = read(segments().back()).find("<10>");
  flip(segments().back(), offset + 100);
  const std::string place =
      text::join(segments().back().string(), ", byte ", offset - journal::record_header_bytes);
  EXPECT_THAT([&] { run(); },
              ThrowsMessage<std::runtime_error>(AllOf(HasSubstr(place), HasSubstr("salvage"))));

  const journal::Salvage salvage = journal::salvage(data_dir);
  ASSERT_THAT(salvage.lost, SizeIs(1));
  EXPECT_EQ(salvage.lost[0].id, ids[10]);
  EXPECT_EQ(salvage.lost[0].queue, "point:#Main/Down");
  EXPECT_TRUE(fs::exists(salvage.set_aside.at(0)));
  expect_all_accounted_for(salvage);
  EXPECT_THAT(bodies("Out"), IsEmpty());
}

TEST_F(Damage, ToTheEntryOfAnEditDoesNotUndoIt) {
  fill(4);
  reopen([this] { declare(); });
  engine().stop("Down");
  engine().queue("Down").edit({.ids = {ids[1]}}, [](Message& each) { each.set_body("mended"); });
  send("later");
  end();
  std::uint64_t offset = 0;
  journal::dump(data_dir, [&](const journal::Record& record) {
    if (record.kind == "enqueued" && record.message == ids[1]) offset = record.offset;
  });
  flip(segments().back(), offset + 20);
  EXPECT_THAT(journal::salvage(data_dir).lost, IsEmpty());
  run();
  EXPECT_THAT(bodies("Down"), ElementsAre(sent[0], "mended", sent[2], sent[3], "later"));
}

TEST_F(Damage, InABacklogStopsOnlyItsOutputAndOnlyThere) {
  fill(200);
  flip(segments().front(), read(segments().front()).find("<10>"));
  run();
  send("new");
  EXPECT_EQ(bodies("Down"), Bodies(sent.begin(), sent.begin() + 10));
  EXPECT_EQ(engine().status("Down").state, State::failed);
  EXPECT_THAT(log, HasSubstr("#Main/Down: stopped in error: the journal is damaged at " +
                             segments().front().string()));
  EXPECT_THAT(bodies("Out"), ElementsAre("new"));
  engine().start("Down");
  settle();
  EXPECT_THAT(bodies("Down"), SizeIs(10));
}

TEST_F(Damage, OfAnyBitIsFoundAndCostsOneMessageAtMost) {
  fill(100);
  fs::copy(data_dir, folder / "whole", fs::copy_options::recursive);
  std::mt19937_64 random(1);  // NOLINT(cert-msc*,*-seed): a failure must repeat
  for (int attempt = 0; attempt < 120 && !HasFailure(); ++attempt) {
    fs::remove_all(data_dir);
    fs::copy(folder / "whole", data_dir, fs::copy_options::recursive);
    const fs::path file = segments().at(random() % segments().size());
    const std::string bytes = read(file);
    // Mostly not in padding or filler.
    std::size_t offset = random() % bytes.size();
    while (attempt % 10 != 0 && offset > 0 && (bytes[offset] == 0 || bytes[offset] == '.')) {
      offset = random() % bytes.size();
    }
    SCOPED_TRACE(text::join(file, " at ", offset));
    flip(file, offset, random() % 8);

    const std::vector<journal::Damage> found = journal::verify(data_dir).damage;
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_EQ(found[0].file, file);
    EXPECT_LT(offset - found[0].offset, journal::block_bytes);
    const journal::Salvage salvage = journal::salvage(data_dir);
    EXPECT_LE(salvage.lost.size(), 1);
    expect_all_accounted_for(salvage);
    EXPECT_THAT(bodies("Out"), IsEmpty());
  }
}

TEST_F(Damage, OfAWholeFileIsListedMessageByMessage) {
  fill(400);
  ASSERT_GT(segments().size(), 3);
  const std::vector<fs::path> files = segments();
  fs::remove(files[0]);
  fs::resize_file(files[1], fs::file_size(files[1]) / 2);
  overwrite(files[2], 0, std::string(3 * journal::block_bytes, '\0'));
  EXPECT_GE(journal::verify(data_dir).damage.size(), 3);
  const journal::Salvage salvage = journal::salvage(data_dir);
  EXPECT_GT(salvage.kept, 100);
  expect_all_accounted_for(salvage);
}

TEST_F(Damage, IsWhatALostEndIsTakenFor) {
  fill(100);
  fs::copy(data_dir, folder / "whole", fs::copy_options::recursive);
  const std::vector<fs::path> files = segments();
  const std::vector<std::function<void()>> mishaps{
      [&] { fs::remove(files.back()); }, [&] { fs::resize_file(files.back(), 0); },
      [&] { fs::resize_file(files.back(), fs::file_size(files.back()) - journal::block_bytes); },
      [&] { std::ranges::for_each(files, [](const fs::path& file) { fs::remove(file); }); }};
  for (const auto& mishap : mishaps) {
    end();
    fs::remove_all(data_dir);
    fs::copy(folder / "whole", data_dir, fs::copy_options::recursive);
    mishap();
    EXPECT_THAT([&] { run(); }, ThrowsMessage<std::runtime_error>(HasSubstr(files.back())));
    EXPECT_TRUE(journal::salvage(data_dir).may_have_lost_more);
    EXPECT_THAT(journal::verify(data_dir).damage, IsEmpty());
    run();
  }
}

TEST_F(Damage, ToEntriesLeavesTheirMessagesInTheErrorQueue) {
  reopen_relay();
  engine().stop("Out");
  while (sent.size() < 100) sent.push_back(body(sent.size()));
  send_all(sent);
  end();
  const std::size_t from = journal::round_up(read(segments().back()).find("<99>") + 1000);
  overwrite(segments().back(), from, std::string(fs::file_size(segments().back()) - from, '\0'));

  const journal::Salvage salvage = journal::salvage(data_dir);
  EXPECT_TRUE(salvage.may_have_lost_more);
  ASSERT_THAT(salvage.lost, SizeIs(100));
  EXPECT_EQ(salvage.lost[0].input, "point:#Main/In");
  EXPECT_EQ(salvage.lost[0].stand_in, salvage.lost[0].id);
  reopen_relay();
  engine().errors().resume({});
  settle();
  EXPECT_EQ(bodies(), sent);
}

TEST_F(Damage, ByAFileGoingWhileTheEngineRunsStopsItsOutput) {
  fill(200);
  reopen([this] { declare(); });
  fs::remove(segments().front());
  settle();
  EXPECT_THAT(engine().status("Down").cause, HasSubstr("No such file"));
}

TEST_F(Damage, ToTheLastWriteAloneIsATornTailAndIsCutOff) {
  fill(8);
  std::ofstream(segments().back(), std::ios::app) << std::string(5000, 'x');
  EXPECT_TRUE(journal::verify(data_dir).torn);
  EXPECT_THAT(journal::verify(data_dir).damage, IsEmpty());
  run();
  EXPECT_EQ(bodies("Down"), sent);
  EXPECT_THAT(log, HasSubstr("never acknowledged, and is cut off"));
  EXPECT_FALSE(journal::verify(data_dir).torn);
}

TEST_F(Damage, IsNotWhatALaterFormatIsTakenFor) {
  fill(4);
  auto header = journal::Fields(read(segments().back())).take<journal::BatchHeader>();
  ++header.version;
  header.checksum = journal::checksum(header, 1, 0);
  overwrite(segments().back(), 0, journal::bytes_of(header));
  const auto is_refused = ThrowsMessage<std::runtime_error>(HasSubstr("has format version 2"));
  EXPECT_THAT([&] { run(); }, is_refused);
  EXPECT_THAT([&] { journal::salvage(data_dir); }, is_refused);
}

TEST(JournalRecord, IsRefusedIfItsValuesAreImpossible) {
  const auto take = []<class T>(const T& value) {
    std::ignore = journal::Fields(journal::bytes_of(value)).take<T>();
  };
  EXPECT_NO_THROW(take(journal::Entry{.position = 1}));
  EXPECT_THROW(take(journal::Entry{.last_send_ns = INT64_MIN}), std::runtime_error);
  EXPECT_THROW(take(journal::Step{.ending = 5}), std::runtime_error);
  EXPECT_THROW(take(journal::StoredStanding{.state = 3}), std::runtime_error);
}

}  // namespace
}  // namespace segue::test
