#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "tests/support/filter_rig.hpp"

namespace segue::test {
namespace {

using hl7::Path;

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const std::string patient = "PID|1||12^^^H&1.2&ISO^MR~34^^^G||DOE^JO^^\r";
const std::string result = hl7_with(patient + "OBX|1||K||4.1\rNTE|1\rOBX|2||NA||140\rOBX|3\r");
// NOLINTEND(bugprone-throwing-static-initialization)

/// By the shortcut and by the long way.
std::string get(const std::string& body, const std::string& path, const std::string& charset = "") {
  hl7::Document document(body, charset);
  Path long_way(path);
  long_way.shortcut = 0;
  const std::string value(document.get(Path(path)));
  EXPECT_EQ(document.get(long_way), value) << path;
  return value;
}

std::string set(const std::string& body, const std::string& path, const std::string& value,
                Form form = Form::text) {
  hl7::Document document(body);
  document.set(Path(path), value, form);
  return document.bytes();
}

std::string without(const std::string& body, const std::string& path) {
  hl7::Document document(body);
  document.remove(Path(path));
  return document.bytes();
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size()) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

TEST(Hl7Document, ReadsEveryLevelHoweverTheMessageIsSpelt) {
  const std::map<std::string, std::string> expected{
      {"MSH-3", "LAB"},     {"MSH-9.2", "R01"},   {"msh-10", "7"},  {"PID-3.1", "12"},
      {"PID-3.4.2", "1.2"}, {"PID-3[2].1", "34"}, {"PID-3[3]", ""}, {"PID-1.1.1", "1"},
      {"PID-1.2", ""},      {"PID-30", ""},       {"OBX-5", "4.1"}, {"OBX[2]-5", "140"},
      {"OBX[3]-1", "3"},    {"OBX[3]-2", ""},     {"OBX[4]-1", ""}, {"ZZZ-1", ""}};
  for (const std::string& body :
       {result, "\xEF\xBB\xBF\r\n" + result, replaced(result, "\r", "\n"),
        replaced(result, "\r", "\r\n\r\n"), result.substr(0, result.size() - 1), result + "\n\x1A",
        replaced(result, "^~\\&", "^~\\&#"), replaced(result, "\\", "\\\\"),
        replaced(replaced(replaced(result, "|", "*"), "^", ":"), "&", "$")}) {
    for (const auto& [path, value] : expected) {
      EXPECT_EQ(get(body, path), value) << path << " of " << body;
    }
  }
}

TEST(Hl7Document, GivesAValueWithPartsAsItStands) {
  EXPECT_EQ(get(result, "MSH-1"), "|");
  EXPECT_EQ(get(result, "MSH-2"), "^~\\&");
  EXPECT_EQ(get(result, "PID-3"), "12^^^H&1.2&ISO^MR");
  EXPECT_EQ(get(result, "PID-5"), "DOE^JO");
  EXPECT_EQ(get(result, "NTE"), "NTE|1");
  EXPECT_EQ(get(hl7_with("PID|a\\S\\b^c"), "PID-1"), "a\\S\\b^c");
}

TEST(Hl7Document, FindsValuesAtAnyDistance) {
  for (std::size_t length = 0; length < 140; ++length) {
    const std::string filler(length, 'x');
    const std::string body =
        hl7_with(text::join("PID|", filler, '|', filler, "^y~", filler, "z\rOBX|", filler));
    EXPECT_EQ(get(body, "PID-2.1"), filler);
    EXPECT_EQ(get(body, "PID-2.2"), "y");
    EXPECT_EQ(get(body, "PID-2[2]"), filler + "z");
    EXPECT_EQ(get(body, "PID-3"), "");
    EXPECT_EQ(get(body, "OBX-1"), filler);
  }
}

TEST(Hl7Document, TakesALineFeedForDataAfterAHeaderThatEndsInCr) {
  EXPECT_EQ(get(hl7_with("NTE|1|two\nPID|lines\r"), "NTE-2"), "two\nPID");
}

TEST(Hl7Document, CountsSegmentsAndRepetitions) {
  hl7::Document document(result);
  for (const auto& [path, count] : std::map<std::string, std::size_t>{{"OBX", 3},
                                                                      {"ZZZ", 0},
                                                                      {"PID-3", 2},
                                                                      {"PID-2", 0},
                                                                      {"PID-5.2", 1},
                                                                      {"MSH-2", 1},
                                                                      {"OBX[*]-5", 2}}) {
    EXPECT_EQ(document.count(Path(path)), count) << path;
  }
}

TEST(Hl7Document, UndoesEscapesAndPassesFormattingOn) {
  const auto read = [](const std::string& raw) { return get(hl7_with("NTE|" + raw), "NTE-1"); };
  EXPECT_EQ(read(R"(\F\\S\\T\\R\\E\)"), R"(|^&~\)");
  EXPECT_EQ(read(R"(\X0D0A\\X000d\\XC3\\XA9\)"), "\r\n\ré");
  EXPECT_EQ(read(R"(a\.br\\H\b\N\\Zx\F\P\)"), R"(a\.br\\H\b\N\\Zx\F\P\)");
  EXPECT_EQ(read(R"(1\2 \T\ 3\)"), R"(1\2 & 3\)");
  EXPECT_EQ(get("MSH|^~\\&#|\\P\\", "MSH-3"), "#");
}

TEST(Hl7Document, EscapesWhatIsWrittenAndChangesNoOtherByte) {
  const std::string value = "a|b^c&d~e\\f\r\n\x0B\x1C\\.br\\";
  for (const std::string& body : {result, "\xEF\xBB\xBF" + replaced(result, "\r", "\r\n\n")}) {
    const std::string changed = set(body, "PID-5.2", value);
    EXPECT_EQ(changed,
              replaced(body, "^JO^", R"(^a\F\b\S\c\T\d\R\e\E\f\X0D\\X0A\\X0B\\X1C\\E\.br\E\^)"));
    EXPECT_EQ(get(changed, "PID-5.2"), value);
  }
  EXPECT_EQ(set(result, "PID-3", get(result, "PID-3")), result);
}

TEST(Hl7Document, WritesAsFormattingOnlyWhatTheOldValueHad) {
  const auto change = [](const std::string& old, const std::string& value) {
    return set(hl7_with("NTE|" + old), "NTE-1", value).substr(hl7_with("NTE|").size());
  };
  EXPECT_EQ(change(R"(a\.br\b\Zx\)", R"(A\.BR\B\Zx\\H\)"), R"(A\.br\B\Zx\\E\H\E\)");
  EXPECT_EQ(change(R"(srv\E\N\E\x)", R"(srv\N\y)"), R"(srv\E\N\E\y)");
}

TEST(Hl7Document, TakesLinearTimeOverRepetitionsAndSegments) {
  constexpr std::size_t count = 100'000;
  std::string body = hl7_with("NTE|");
  for (std::size_t added = 0; added < count; ++added) body += "some text~";
  for (std::size_t added = 0; added < count; ++added) body += "\rOBX|é";
  const auto start = std::chrono::steady_clock::now();
  hl7::Document document(body);
  document.set(Path("NTE-1[*].1"), "same size");
  document.set(Path("OBX[*]-2"), "è");
  for (std::size_t number = 1; number < document.count(Path("NTE-1")); ++number) {
    ASSERT_EQ(document.get(Path(text::join("NTE-1[", number, ']'))), "same size");
  }
  EXPECT_EQ(document.get(Path(text::join("OBX[", count, "]-2"))), "è");
  EXPECT_LT(std::chrono::steady_clock::now() - start, 20s);
}

TEST(Hl7Document, KeepsTheMeaningOfItsBytes) {
  const std::string batch = hl7_with("PID|é\r") + hl7_with("PID|\xE9\r", "8859/1");
  EXPECT_EQ(get(batch, "PID[1]-1") + get(batch, "PID[2]-1"), "éé");
  EXPECT_THAT(cause_of([&] { set(batch, "MSH-18", "8859/1"); }), HasSubstr("convert-charset"));
  EXPECT_EQ(set(hl7_with("PID|é"), "MSH-18", "UNICODE UTF-8"), hl7_with("PID|é", "UNICODE UTF-8"));
  EXPECT_EQ(get(hl7_with("PID|a\\E\\\x83\x7C", "SHIFT_JIS"), "PID-1"), "a\\ポ");
  for (const char* name : {"SHIFT_JIS", "ISO IR87"}) {
    EXPECT_THAT(cause_of([name] { set(hl7_with("", name), "PID-1", "a‾b"); }),
                HasSubstr("as a delimiter"));
  }
  EXPECT_THAT(cause_of([] { set(hl7_with("PID|\xA5", "BIG-5"), "PID-2", "x"); }),
              HasSubstr("middle of a character"));
  hl7::Document document(result);
  EXPECT_THROW(document.set(Path("ZZZ-1"), "a|b", Form::raw), std::runtime_error);
  EXPECT_FALSE(document.has_changed());
}

TEST(Hl7Document, MakesThePlaceThatIsWritten) {
  EXPECT_EQ(set(result, "NTE-3[2].2.3", "x"), replaced(result, "NTE|1", "NTE|1||~^&&x"));
  EXPECT_EQ(set(result, "NTE[2]-1", "2"), replaced(result, "NTE|1\r", "NTE|1\rNTE|2\r"));
  EXPECT_EQ(set("MSH|^~\\&\nPID", "ZPI-2", "x"), "MSH|^~\\&\nPID\nZPI||x");
  EXPECT_EQ(set(result, "NTE-9.9", ""), result);
  EXPECT_EQ(set(result, "ZZZ-1", ""), result);
  EXPECT_EQ(set(result, "PID-3[*].1", "0"), replaced(replaced(result, "|12^", "|0^"), "~34", "~0"));
  EXPECT_EQ(set(result, "PID-3", "a^b~c", Form::raw),
            replaced(result, "12^^^H&1.2&ISO^MR~34^^^G", "a^b~c"));
}

TEST(Hl7Document, RefusesWhatWouldBreakTheMessage) {
  EXPECT_THAT(cause_of([] { set(result, "MSH-2", "x"); }),
              HasSubstr("delimiters cannot be changed"));
  EXPECT_THAT(cause_of([] { set(result, "OBX[9]-1", "x"); }), HasSubstr("the next is number 4"));
  EXPECT_THAT(cause_of([] { set(result, "PID-3.1", "a^b", Form::raw); }), HasSubstr("delimiter"));
  EXPECT_THAT(cause_of([] { set(result, "PID", "PID|1\rZZZ"); }), HasSubstr("line end"));
  EXPECT_THAT(cause_of([] { set(result, "PID", "NTE|1"); }), HasSubstr("its name"));
  EXPECT_THAT(cause_of([] { set("MSH|^~|", "MSH-3", "a|b"); }), HasSubstr("no escape character"));
  EXPECT_THAT(cause_of([] { without(result, "MSH"); }), HasSubstr("cannot be removed"));
  EXPECT_THAT(cause_of([] { get("MSH|^^\\&|", "MSH-3"); }), HasSubstr("MSH-2"));
  for (const char* wrong : {"", "PI", "PID.3", "PID-0", "PID-3.", "PID-3.1.1.1", "PID[0]",
                            "PID-3[2", "PID-99999999999", "PID-3.1[2]"}) {
    EXPECT_THROW(Path{wrong}, std::invalid_argument) << wrong;
  }
}

TEST(Hl7Document, RemovesSegmentsRepetitionsAndValues) {
  EXPECT_EQ(without(result, "OBX[2]"), replaced(result, "OBX|2||NA||140\r", ""));
  EXPECT_EQ(without(result, "OBX[*]"), hl7_with(patient + "NTE|1\r"));
  EXPECT_EQ(without(result, "PID-3"), replaced(result, "12^^^H&1.2&ISO^MR~34^^^G", ""));
  EXPECT_EQ(without(result, "PID-3[1]"), replaced(result, "12^^^H&1.2&ISO^MR~", ""));
  EXPECT_EQ(without(result, "PID-3[2]"), replaced(result, "~34^^^G", ""));
  EXPECT_EQ(without(result, "PID-5.1"), replaced(result, "DOE", ""));
  EXPECT_EQ(without(result, "PID-40"), result);
}

TEST(Hl7Document, KeepsCountAsSegmentsComeAndGo) {
  const std::string header = hl7_with("");
  hl7::Document document(header);
  for (int number = 1; number <= 40; ++number) {
    EXPECT_EQ(document.add_segment(text::join("OBX|", number), nullptr),
              text::join("OBX[", number, ']'));
  }
  for (int number = 40; number > 0; number -= 2) {
    const Path even(text::join("OBX[", number, ']'));
    EXPECT_EQ(document.add_segment(text::join("NTE|", number), &even), "NTE[1]");
    document.remove(even);
  }
  ASSERT_EQ(document.count(Path("OBX")), 20);
  for (int number = 1; number <= 20; ++number) {
    EXPECT_EQ(document.get(Path(text::join("OBX[", number, "]-1"))), text::join((2 * number) - 1));
    EXPECT_EQ(document.get(Path(text::join("NTE[", number, "]-1"))), text::join(2 * number));
  }
}

TEST(Hl7Document, DecodesByMsh18OrElseByWhatIsAssumed) {
  EXPECT_EQ(get(hl7_with("PID|M\xFCller", "8859/1"), "PID-1", "UTF-8"), "Müller");
  EXPECT_EQ(get(hl7_with("PID|Müller", "UNICODE UTF-8"), "PID-1", "8859/1"), "Müller");
  EXPECT_EQ(get(hl7_with("PID|M\xFCller", "ASCII"), "PID-1", "8859/1"), "Müller");
  EXPECT_EQ(get(hl7_with("PID|Müller"), "PID-1"), "Müller");
  EXPECT_EQ(get(hl7_with("PID|M\xFCller|plain", "nonsense"), "PID-2"), "plain");
  EXPECT_THAT(cause_of([] { get(hl7_with("PID|M\xFCller"), "PID-1"); }), HasSubstr("not UTF-8"));
  EXPECT_THAT(cause_of([] { get(hl7_with("PID|\xFC", "8859/1//IGNORE"), "PID-1"); }),
              HasSubstr("unknown"));
  EXPECT_EQ(set(hl7_with("PID|\xFC", "8859/15"), "PID-2", "€"),
            hl7_with("PID|\xFC|\xA4", "8859/15"));
  EXPECT_THAT(cause_of([] { set(hl7_with("", "8859/1"), "PID-2", "€"); }),
              HasSubstr("ISO-8859-1 lacks"));
}

TEST(Hl7Document, IsNotMisledByACharacterThatHoldsADelimiter) {
  for (const auto& [name, word] : std::map<std::string, std::string>{{"BIG-5", "四功院"},
                                                                     {"GB 18030-2000", "皘乗"},
                                                                     {"~ISO IR87", "日本万"},
                                                                     {"CP932", "ポ表"}}) {
    const std::string set_name = name.starts_with('~') ? name.substr(1) : name;
    const std::string bytes = charset::encode(word, set_name);
    ASSERT_NE(bytes.find('|'), std::string::npos) << name;
    const std::string body =
        replaced(hl7_with(text::join("PID|", bytes, "^b|c\r"), name), "NORTH", bytes);
    EXPECT_EQ(get(body, "MSH-10"), "7") << name;
    EXPECT_EQ(get(body, "PID-1.1"), word);
    EXPECT_EQ(get(body, "PID-2"), "c");
    EXPECT_EQ(set(body, "PID-1.2", word), replaced(body, "^b|", "^" + bytes + "|"));
  }
}

void expect_only_that_field_to_change(const std::string& body) {
  hl7::Document original(body);
  std::map<std::string, int> seen;
  for (std::size_t line = 0; line < original.segments(); ++line) {
    const std::string_view segment = original.segment(line);
    const std::string name(segment.substr(0, 3));
    if (segment.find('|') != 3 || text::upper(name) != name) continue;
    const int occurrence = ++seen[name];
    const bool is_header = name == "MSH" || name == "BHS" || name == "FHS";
    int field = is_header ? 3 : 1;
    for (std::size_t at = segment.find('|', is_header ? 4 : 0); at != std::string_view::npos;
         ++field) {
      const std::string_view old =
          segment.substr(at + 1, segment.find_first_of("|~", at + 1) - at - 1);
      const std::string expected = std::string(body).replace(
          static_cast<std::size_t>(old.begin() - body.data()), old.size(), "new\\F\\");
      const bool is_label = name == "MSH" && field == 18;  // That may be refused.
      ASSERT_TRUE(is_label ||
                  set(body, text::join(name, '[', occurrence, "]-", field), "new|") == expected)
          << name << '-' << field;
      at = segment.find('|', at + 1);
    }
  }
}

TEST(Hl7Document, ChangesOneFieldOfEachSampleAndNoOtherByte) {
  const char* folder =
      std::getenv("SEGUE_HL7_SAMPLES");  // NOLINT(concurrency-mt-unsafe): none is set
  if (folder == nullptr) GTEST_SKIP() << "SEGUE_HL7_SAMPLES names no folder of messages";
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".hl7") continue;
    SCOPED_TRACE(entry.path());
    expect_only_that_field_to_change(text::join(std::ifstream(entry.path()).rdbuf()));
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace segue::test
