#include <segue/charset.hpp>
#include <segue/hl7_filters.hpp>
#include <segue/lookup.hpp>

#include "tests/support/filter_rig.hpp"

namespace segue::test {
namespace {

using ::testing::EndsWith;
using ::testing::MatchesRegex;
using FormatFilter = FilterRig;

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const std::string one = hl7_with("PID|1\r");
const std::string two = hl7_with("PID|2\r");
const std::string bhs = "BHS|^~\\&\r";
const std::string fhs = "FHS|^~\\&\r";
// NOLINTEND(bugprone-throwing-static-initialization)

TEST_F(FormatFilter, SplitsBatchesInOrder) {
  start_with(hl7::split());
  send_all({fhs + bhs + one + two + "BTS|2\r" + bhs + one + "BTS\rFTS|2\r",
            one + "\xEF\xBB\xBF" + two, two, bhs + "BTS|0", fhs + one + "FTS|1",
            "BHS|^~\\&\r\nMSH|^~\\&|a\r\n\r\nBTS|1\r\n"});
  EXPECT_THAT(bodies(), ElementsAre(one, two, one, one, two, two, one, "MSH|^~\\&|a\r\n"));
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(FormatFilter, FailsAWholeBatchThatDoesNotAddUp) {
  start_with(hl7::split());
  send_all({bhs + one + two + "BTS|3\r", fhs + bhs + one + "BTS|1\rFTS|2", bhs + one,
            fhs + bhs + one + "BTS|1", bhs + "PID|1\r" + one + "BTS|1", "text"});
  EXPECT_THAT(bodies(), IsEmpty());
  EXPECT_THAT(causes(), ElementsAre("BTS-1 gives the number of messages as 3, but it is 2",
                                    "FTS-1 gives the number of batches as 2, but it is 1",
                                    HasSubstr("BHS has no BTS"), HasSubstr("FHS has no FTS"),
                                    HasSubstr("segment 2"), HasSubstr("does not begin")));
}

TEST_F(FormatFilter, BuildsABatchThatSplitsAgain) {
  record("Whole");
  route
      .filter(hl7::batch(hl7::Envelopes::file_and_batch, {.messages = 2}),
              {.to = {"Whole", "Split"}})
      .filter(hl7::split(), {.name = "Split"});
  start();
  send_all({one, one + two, "\xEF\xBB\xBFMSH|^~\\&|a\nPID|2"});
  EXPECT_THAT(bodies(), ElementsAre(one, "MSH|^~\\&|a\rPID|2\r"));
  EXPECT_THAT(bodies("Whole"),
              ElementsAre(MatchesRegex(
                  "FHS.{6}LAB.NORTH.EHR.MAIN.[0-9]{14}.0000.{4}[0-9]+\rBHS.*\rBTS.2\rFTS.1\r")));
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("single message")));
}

TEST_F(FormatFilter, AcknowledgesWithTheOutcomeOfEarlierFilters) {
  route.filter(require_fields({route.field("PID-1")}), {.on_error = {"Answer"}})
      .filter(hl7::acknowledge({.text = property(error_cause)}), {.name = "Answer"});
  start();
  send_all({one, hl7_with(""), "text"});
  EXPECT_THAT(bodies(),
              ElementsAre(EndsWith("\rMSA|AA|7\r"),
                          HasSubstr("\rMSA|AE|7|required fields are missing or empty: PID-1\rERR|"),
                          HasSubstr("\rMSA|AR|")));
  EXPECT_THAT(bodies()[0], HasSubstr("MSH|^~\\&|EHR|MAIN|LAB|NORTH|"));
}

TEST_F(FormatFilter, EscapesAndEncodesTheTextOfAnAcknowledgement) {
  start_with(hl7::acknowledge({.code = hl7::AckCode::ca, .text = property(Key("Why"))}));
  send(hl7_with("", "8859/1"), {{Key("Why"), "é|\r"}});
  EXPECT_THAT(bodies(), ElementsAre(EndsWith("\rMSA|CA|7|\xE9\\F\\\\X0D\\\r")));
}

TEST_F(FormatFilter, NamesEveryRequiredFieldThatIsMissing) {
  start_with(require_fields({route.field("PID-3"), route.field("PID-5"), route.field("OBX[*]-1")}));
  send_all({hl7_with("PID|||1||A\rOBX|1"), hl7_with("PID|||^^||\"\"^ \rOBX|1\rOBX"),
            hl7_with("PID|||1|| ")});
  EXPECT_THAT(bodies(), SizeIs(1));
  EXPECT_THAT(causes(),
              ElementsAre(EndsWith(": PID-3, PID-5, OBX[*]-1"), EndsWith(": PID-5, OBX[*]-1")));
}

TEST_F(FormatFilter, SetsFieldsFromTheMessageAsItCame) {
  start_with(set_fields({{.field = route.field("PID-1"), .copy_of = route.field("PID-2")},
                         {.field = route.field("PID-2"), .copy_of = route.field("PID-1")},
                         {.field = route.field("PID-3"), .value = "a^b"},
                         {.field = route.field("PID-4"), .source = property(Key("P"))}},
                        {route.field("NK1[*]")}));
  send(hl7_with("PID|x^y~z|w\rNK1\rNK1\r"), {{Key("P"), "p|"}});
  send("{}");
  EXPECT_THAT(bodies(), ElementsAre(hl7_with("PID|w|x^y~z|a\\S\\b|p\\F\\\r")));
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("json, which has no field")));
}

TEST_F(FormatFilter, GivesEachOfSeveralPlacesItsOwnValue) {
  const auto table = std::make_shared<const LookupTable>("T", "Code,Loinc\nNA,1\nK,2\n");
  start_with(set_fields({{.field = route.field("OBX[*]-1"),
                          .source = looked_up(route.field("OBX[*]-1"), table, "Loinc")},
                         {.field = route.field("OBX[*]-3"), .copy_of = route.field("OBX[*]-2")},
                         {.field = route.field("PID-1"), .copy_of = route.field("NK1[*]-1")}},
                        {route.field("NTE[1]"), route.field("NTE[2]")}));
  send_all({hl7_with("OBX|NA\rOBX|K|4\rNTE|1\rNTE|2\rNTE|3"), hl7_with("PID|old~older"),
            hl7_with("NK1|1\rNK1|2")});
  EXPECT_THAT(bodies(), ElementsAre(hl7_with("OBX|1\rOBX|2|4|4\rNTE|3"), hl7_with("PID|")));
  EXPECT_THAT(causes(), ElementsAre("cannot set PID-1: there are 2 values for 1 place"));
}

TEST_F(FormatFilter, AnswersAMessageWhoseHeaderCannotSpellTheReason) {
  start_with(hl7::acknowledge({.text = property(Key("Why"))}));
  send(hl7_with("", "USA"), {{Key("Why"), "no|é1"}});
  EXPECT_THAT(bodies(), ElementsAre(EndsWith("\rMSA|AA|7|no   1\r")));
}

TEST_F(FormatFilter, KeepsEachMessagesCharacterSetThroughABatch) {
  route.filter(hl7::split())
      .filter(hl7::batch(hl7::Envelopes::batch, {.messages = 2}))
      .filter(hl7::split());
  start_with(set_properties({{.key = Key("Name"), .source = route.field("PID-1")}}));
  send("\xEF\xBB\xBF" + hl7_with("PID|é"), {{assumed_charset, "8859/1"}});
  send(hl7_with("PID|\xE9"), {{assumed_charset, "8859/1"}});
  ASSERT_THAT(bodies(), SizeIs(2));
  for (const Message& part : received["Out"]) EXPECT_EQ(part.get(Key("Name")), "é");
}

TEST_F(FormatFilter, ConvertsEachKindOfBodyAndSaysSo) {
  start_with(charset::convert("8859/1"));
  send_all({hl7_with("PID|é\\XC3\\\\XA9\\\\X0D\\\\E\\XC3\\E\\", "UNICODE UTF-8"),
            bhs + hl7_with("PID|\xA7\r", "8859/2") + one + "BTS|2", "<a>é</a>",
            "<?xml version='1.0' encoding='utf-8'?><a/>", "€", "é"});
  EXPECT_THAT(bodies(), ElementsAre(hl7_with("PID|\xE9\xE9\\X0D\\\\E\\XC3\\E\\", "8859/1"),
                                    bhs + hl7_with("PID|\xA7\r", "8859/1") +
                                        hl7_with("PID|1\r", "8859/1") + "BTS|2",
                                    "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><a>\xE9</a>",
                                    "<?xml version='1.0' encoding='ISO-8859-1'?><a/>", "\xE9"));
  EXPECT_THAT(values("message:Charset"), ElementsAre("ISO-8859-1"));
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("lacks")));
}

TEST_F(FormatFilter, ConvertsFromWhatItIsToldWhateverTheMessageClaims) {
  start_with(charset::convert("UTF-8", "windows-1252"));
  send(hl7_with("PID|\x80", "UNICODE UTF-8"));
  EXPECT_THAT(bodies(), ElementsAre(hl7_with("PID|€", "UNICODE UTF-8")));
  EXPECT_THROW(charset::convert("klingon"), std::invalid_argument);
}

TEST_F(FormatFilter, DecodesByTheInputsSettingAndRoutesTheBytesAsTheyAre) {
  topology.declarations().points[0].input.charset = "8859/1";
  start_with(set_properties({{.key = Key("Name"), .source = route.field("PID-1")}}));
  send(hl7_with("PID|\xE9"));
  EXPECT_THAT(bodies(), ElementsAre(hl7_with("PID|\xE9")));
  EXPECT_THAT(values("Name"), ElementsAre("é"));
  received.clear();
  EXPECT_EQ(engine().status("In").budget_used, 0);
}

}  // namespace
}  // namespace segue::test
