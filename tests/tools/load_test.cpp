#include <random>
#include <set>

#include "tests/support/rig.hpp"
#include "tools/load/comparison.hpp"
#include "tools/load/search.hpp"

namespace segue::test {
namespace {

using load::Json;
using load::Roll;
using ::testing::Not;

TEST(Roll, AgreesWithASet) {
  std::mt19937 chance(1);  // NOLINT(cert-msc*,*-seed): the same in every run
  for (int round = 0; round < 200; ++round) {
    Roll roll;
    std::set<std::uint64_t> seen;
    for (std::uint64_t call = 0; call < 100; ++call) {
      const std::uint64_t number = chance() % (call + 1);
      const bool is_highest = seen.empty() || number > *seen.rbegin();
      const bool is_new = seen.insert(number).second;
      ASSERT_EQ(roll.mark(number), is_highest ? Roll::Mark::fresh
                                   : is_new   ? Roll::Mark::late
                                              : Roll::Mark::repeated);
    }
  }
}

TEST(Books, NoticeAChangeToAnyByte) {
  const load::Script script = load::Script::hl7(200);
  std::string body = script.models()[0].text;
  ASSERT_THAT(body, SizeIs(200));
  script.write_stamp({}, &body[script.models()[0].stamp_at.value()]);
  for (std::size_t place = 0; place <= body.size(); ++place) {
    load::Books books(script, 1);
    books.streams[0].sent = 1;
    std::string changed = body;
    if (place < body.size()) changed[place] ^= 1;
    books.arrive(changed, load::Bytes::must_stay);
    EXPECT_EQ(books.faults.damaged + books.faults.unknown, place < body.size() ? 1 : 0) << place;
  }
}

TEST(Books, TakeNoMessageOfAnotherRunForTheirOwn) {
  const load::Script script = load::Script::text(20);
  std::string body(20, ' ');
  load::Script::text(20).write_stamp({}, body.data());
  load::Books books(script, 1);
  books.streams[0].sent = 1;
  books.arrive(body, load::Bytes::may_change);
  EXPECT_EQ(books.faults, load::Faults{.unknown = 1});
}

/// A queue that serves 50,000 a second, and is slow to wake.
load::Result serve(std::optional<double> offered) {
  const double rate = std::min(offered.value_or(50'000), 50'000.0);
  const double p99_ns = rate < 10'000 ? 5e6 : 4.6e9 / (50'001 - rate);
  return {.offered_rate = offered,
          .seconds = 1,
          .rate = rate,
          .latency_ns = {{{static_cast<std::uint64_t>(p99_ns), 1000}}}};
}

TEST(Search, FindsTheHighestRateThatHoldsOrNone) {
  const double best = load::search(serve, 500us).value();
  EXPECT_LE(best, 40'801);
  EXPECT_GT(best, 40'801 / (1 + load::search_resolution));
  EXPECT_EQ(load::search(serve, 10us), std::nullopt);
}

Json report_of(std::initializer_list<double> rates) {
  load::Result result = serve(std::nullopt);
  result.rate = 0;
  for (const double rate : rates) {
    result.slices.push_back({rate, result.latency_ns});
    result.rate += rate / static_cast<double>(rates.size());
  }
  return {{"time", "2027-01-02T03:04:05Z"},
          {"target", "<script>&"},
          {"settings", {{"files", {"</table><img>"}}}},
          {"steps", {describe(result)}}};
}

TEST(Comparison, CallsADifferenceNoiseUnlessItStandsOut) {
  const auto verdict = [](const Json& before, const Json& after) {
    return load::compare(before, after).at(0)["verdict"].get<std::string>();
  };
  EXPECT_EQ(verdict(report_of({80, 120, 100}), report_of({95, 135, 115})), "within the noise");
  EXPECT_EQ(verdict(report_of({99, 101, 100}), report_of({114, 116, 115})), "better");
  EXPECT_EQ(verdict(report_of({99, 101, 100}), report_of({89, 91, 90})), "worse");
  EXPECT_EQ(verdict(report_of({100, 100, 100}), report_of({101, 101, 101})), "within the noise");
}

TEST(Report, KeepsNamesAsTextAndRefersToNothingOutside) {
  const std::string html = load::to_html(report_of({1, 2}));
  EXPECT_THAT(html, HasSubstr("&#60;script&#62;&#38;"));
  for (const char* markup : {"<script", "<img", "src=", "href=", "url(", "nan", "inf"}) {
    EXPECT_THAT(html, Not(HasSubstr(markup)));
  }
}

TEST(Figures, HaveThreeDigitsAndNeverAnExponent) {
  EXPECT_EQ(figures::amount(999.6), "1k");
  EXPECT_EQ(figures::amount(38'240'000), "38.2M");
  EXPECT_EQ(figures::amount(0.00001), "0");
  EXPECT_EQ(figures::time(151'300), "151 µs");
  EXPECT_EQ(figures::time(7.2e12), "7200 s");
  EXPECT_EQ(figures::exact(1'234'567), "1,234,567");
  EXPECT_EQ(figures::clip("ééééé", 3), "éé…");
}

}  // namespace
}  // namespace segue::test
