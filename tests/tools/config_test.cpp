#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <segue/text.hpp>

#include "tests/support/rig.hpp"
#include "tools/config/configuration.hpp"
#include "tools/config/values.hpp"

namespace segue::test {
namespace {

namespace fs = std::filesystem;

/// Two lines, so that what follows it begins on line 3.
constexpr std::string_view in_memory = "[engine]\ndurability = 'memory'\n";

class Config : public ::testing::Test {
 protected:
  Config() { fs::create_directories(folder_ / "lockers"); }
  ~Config() override { fs::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name) << text;
  }

  config::Configuration load(const std::string& text) {
    write("main.toml", text);
    return config::load(folder_ / "main.toml");
  }

  Bodies problems(const std::string& text) {
    Bodies all;
    for (const Problem& problem : all_problems(load(text))) {
      all.push_back(to_string(problem).substr(folder_.string().size() + 1));
    }
    return all;
  }

  Bodies problems_in_memory(std::string_view text) { return problems(text::join(in_memory, text)); }

 private:
  fs::path folder_ = fs::temp_directory_path() / text::join("segue [config] ", getpid());
};

TEST(Values, CarryUnits) {
  EXPECT_EQ(config::parse_duration("250ms"), 250ms);
  EXPECT_EQ(config::parse_duration(" 1.5 M "), 90s);
  EXPECT_EQ(config::parse_size("64MiB"), 64 << 20);
  EXPECT_EQ(config::parse_size("2kb"), 2000);
  for (const char* text : {"", "5", "s", "-1s", "1,5s", "1e3s", "nans", "99999999999d"}) {
    EXPECT_EQ(config::parse_duration(text), std::nullopt) << text;
  }
}

TEST(Values, ReadTheEnvironment) {
  setenv("SEGUE_TEST_HOST", "${lab}", 1);  // NOLINT(concurrency-mt-unsafe)
  EXPECT_EQ(config::expand_environment("${SEGUE_TEST_HOST}:$1 $${KEPT}"), "${lab}:$1 ${KEPT}");
  EXPECT_THROW(config::expand_environment("${SEGUE_TEST_UNSET}"), std::invalid_argument);
  EXPECT_THROW(config::expand_environment("${OPEN"), std::invalid_argument);
}

TEST_F(Config, ChecksWhereMessagesAreKept) {
  EXPECT_THAT(problems(""), IsEmpty());
  EXPECT_THAT(
      problems("[engine]\nhistory_age = '1d'\nhistory_size = '1GiB'\nmin_free_space = '1GB'"),
      IsEmpty());
  EXPECT_THAT(problems("[engine]\ndata_dir = ''"),
              ElementsAre(HasSubstr("main.toml:2: data_dir is empty")));
  EXPECT_THAT(problems("[engine]\ndurability = 'disc'"),
              ElementsAre(HasSubstr("did you mean \"disk\"")));
}

TEST_F(Config, GivesFileLineAndCauseOfEveryProblem) {
  EXPECT_THAT(
      problems_in_memory(R"(idle = "spinn"
[[point]]
name = "In"
type = "tcp-server"
mode = "input"
address = "nowhere"
window = 2
max_frame = 64
frameing = "line"
[[point]]
name = "Out"
type = "tcp-clint"
mode = "output"
[[route]]
name = "Main"
inputs = ["Inn"]
outputs = ["Out"]
[[route.filter]]
type = "set-properties"
set = { "router:destination" = "x" })"),
      ElementsAre(
          R"(main.toml:3: idle is "spinn", but must be adaptive or spin; did you mean "spin"?)",
          HasSubstr(R"(main.toml:8: #Main/In: address is "nowhere"; it must be host:port)"),
          "main.toml:9: #Main/In: window is for outputs",
          HasSubstr("main.toml:10: #Main/In: max_frame must be a size with its unit"),
          R"(main.toml:11: #Main/In: unknown key "frameing"; did you mean "framing"?)",
          HasSubstr(R"(main.toml:14: #Main/Out: type is "tcp-clint")"),
          R"(main.toml:18: #Main/Main: there is no point named "Inn"; did you mean "In"?)",
          HasSubstr(R"(main.toml:22: #Main/Main: routers have no property "router:destination")")));
}

TEST_F(Config, GivesTheLineOfBadSyntax) {
  EXPECT_THAT(problems_in_memory("\n[[point]\n"), ElementsAre(HasSubstr("main.toml:4: ")));
  EXPECT_THAT(problems("\xFF\xFE[\n."), ElementsAre(HasSubstr("UTF-16")));
}

TEST_F(Config, PointsFromAnInputRoutersThrottleToTheSenders) {
  EXPECT_THAT(problems_in_memory(
                  "[[point]]\nname='R'\ntype='router'\nmode='input'\nthrottle_in={messages=1}"),
              ElementsAre(HasSubstr("set throttle_out on the output router")));
}

TEST_F(Config, ReadsTheSameHoweverItWasSavedOrTyped) {
  const config::Configuration loaded = load(
      "\xEF\xBB\xBF[Engine]\r\nDurability = 'MEMORY'\r\n\r\n[[point]]\r\nname = 'Lab\\In'\r\nTYPE "
      "= 'TCP-Server'\r\n"
      "mode = 'Input'\r\naddress = '127.0.0.1:1'\r\nthrottle_in = { messages = 60, per = '1M', "
      "behavior = 'Linear', "
      "per_connection = true }\r\n[[point]]\r\nname = 'Bin'\r\ntype = 'sink'\r\n[[route]]\r\nname "
      "= 'R'\r\n"
      "inputs = 'lab/in'\r\noutputs = ['BIN']\r\n");
  EXPECT_THAT(all_problems(loaded), IsEmpty());
  const ThrottleOptions throttle = loaded.topology.declarations().points.at(0).input.throttle;
  EXPECT_EQ(throttle.messages, 60);
  EXPECT_EQ(throttle.per, 1min);
  EXPECT_EQ(throttle.behavior, ThrottleBehavior::linear);
  EXPECT_EQ(throttle.scope, ThrottleScope::connection);
}

TEST_F(Config, RefusesWhatItCouldOnlyMisread) {
  const std::string point =
      "[[point]]\nname='P'\ntype='tcp-server'\nmode='input'\naddress='localhost:1'\n";
  EXPECT_THAT(problems_in_memory(point + "[[Point]]"),
              ::testing::Contains(HasSubstr("two letter cases")));
  EXPECT_THAT(problems_in_memory(point + "framing='custom'\nframe_end=\"\\u00FF\""),
              ElementsAre(HasSubstr("several bytes")));
  EXPECT_THAT(problems_in_memory("[[route]]\n[[route.filter]]\nto=[]"),
              ::testing::Contains(HasSubstr("to is empty")));
  const std::vector<Problem> warnings = all_warnings(load("include=['lockers/*', 'lockrs/*']"));
  ASSERT_THAT(warnings, SizeIs(1));
  EXPECT_THAT(to_string(warnings[0]), HasSubstr(R"(main.toml:1: there is no folder "lockrs/")"));
}

TEST_F(Config, IncludesFilesOnceEachInSortedOrder) {
  const std::string claim =
      "[[point]]\nname='R'\ntype='router'\nmode='input'\ntarget='t'\nunique_target=true\n";
  write("lockers/b.toml", "locker = 'B'\n" + claim);
  write("lockers/a.toml", "locker = 'A'\ninclude = '../main.toml'\n" + claim);
  EXPECT_THAT(problems(text::join("include = ['lockers/*.toml', 'lockers/a.toml', 'gone.toml']\n",
                                  in_memory)),
              ElementsAre("lockers/b.toml:6: #B/R: #A/R has claimed the target \"t\" as unique",
                          "main.toml:1: cannot read \"gone.toml\": No such file or directory"));
}

}  // namespace
}  // namespace segue::test
