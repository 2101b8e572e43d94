#include <segue/lookup.hpp>

#include "tests/support/filter_rig.hpp"

namespace segue::test {
namespace {

Bodies row_of(const LookupTable& table, const std::vector<LookupTable::Wanted>& wanted) {
  const LookupTable::Row row = table.find(wanted);
  return {row.begin(), row.end()};
}

std::string flaw_of(const std::string& csv, const LookupOptions& options = {}) {
  return cause_of([&] { std::ignore = LookupTable("T", csv, options); });
}

TEST(Lookup, IsTheSameHoweverItWasSaved) {
  for (const char* csv :
       {"Code,Name\nA,\"x, \"\"y\"\"\nz\"\nB,\n",
        "\xEF\xBB\xBF\r\nCODE,name,,\r\n\r\nA,\"x, \"\"y\"\"\r\nz\",,\r\nB\r\n,,,\r\n",
        "Code;Name\rA;\"x, \"\"y\"\"\nz\"\rB;",
        "sep=|\r\nCode|Name\r\n A |\"x, \"\"y\"\"\nz\"\r\nB|\r\nB|",
        "\"Code\"\t\"Name\"\nA\t\"x, \"\"y\"\"\nz\"\nB\t\n"}) {
    const LookupTable table("T", csv);
    EXPECT_EQ(table.column("name"), 1) << csv;
    EXPECT_THAT(row_of(table, {{0, "A"}}), ElementsAre("A", "x, \"y\"\nz")) << csv;
    EXPECT_THAT(row_of(table, {{0, "B"}}), ElementsAre("B", "")) << csv;
    EXPECT_THAT(row_of(table, {{0, "a"}}), IsEmpty());
    EXPECT_THAT(row_of(table, {{0, ""}}), IsEmpty());
  }
}

TEST(Lookup, NamesTheLineOfWhatIsAmbiguous) {
  EXPECT_THAT(flaw_of("Code,Name\nA,x\n\nA,y\n"),
              HasSubstr(":4: this row has the same key as that in line 2"));
  EXPECT_THAT(flaw_of("Code,Name\nA,x,y\n"), HasSubstr(":2: this row has 3 cells"));
  EXPECT_THAT(flaw_of("Code,Name\nA,5\" tube\n"), HasSubstr(":2: a quotation mark"));
  EXPECT_THAT(flaw_of("Code;Name, long\n"), HasSubstr("separator must be given"));
  EXPECT_THAT(flaw_of("Code,code\n"), HasSubstr("two columns"));
  EXPECT_THAT(flaw_of("Code\n", {.key = {"Cod"}}), HasSubstr(R"(did you mean "Code")"));
  EXPECT_THAT(flaw_of("\n"), HasSubstr("empty"));
}

TEST(Lookup, FindsByAnyColumnsAndDoesNotGuess) {
  const LookupTable table("T", "Site,Code,Name\nN,A,x\nS,A,y\n", {.key = {"site", "code"}});
  EXPECT_THAT(row_of(table, {{1, "A"}, {0, "S"}}), ElementsAre("S", "A", "y"));
  EXPECT_THAT(row_of(table, {{2, "x"}}), ElementsAre("N", "A", "x"));
  EXPECT_THAT(cause_of([&] { row_of(table, {{1, "A"}}); }), HasSubstr("several rows"));
}

TEST_F(FilterRig, AnUnknownCodeGetsTheDefaultOrFailsItsMessage) {
  const auto table = std::make_shared<const LookupTable>("T", "Code,Name\nA,x\n");
  start_with(set_properties(
      {{.key = Key("Loose"), .source = looked_up(route.field("/b"), table, "Name", "none")},
       {.key = Key("Strict"), .source = looked_up(route.field("/a"), table, "Name")}}));
  send_all({R"({"a":"secret"})", "{}", R"({"a":"A","b":"B"})"});
  EXPECT_THAT(values("Strict"), ElementsAre("x"));
  EXPECT_THAT(values("Loose"), ElementsAre("none"));
  EXPECT_THAT(causes(), ElementsAre("the table T has no row for this message's Code",
                                    "the table T has no row for this message's empty Code"));
}

}  // namespace
}  // namespace segue::test
