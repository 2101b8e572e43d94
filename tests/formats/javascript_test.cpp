#include <atomic>

#include <segue/javascript.hpp>
#include <segue/text.hpp>

#include "tests/support/filter_rig.hpp"

namespace segue::test {
namespace {

using ::testing::StartsWith;

class Script : public FilterRig {
 protected:
  void run(const std::string& script, javascript::Options options = {}) {
    start_with(javascript::filter(route, {script, "scripts/main.js"}, std::move(options)));
  }

  std::string refusal_of(const std::string& script, const javascript::Options& options = {}) {
    return cause_of([&] { javascript::filter(route, {script, "main.js", 10}, options); });
  }
};

TEST_F(Script, ChangesTheMessageThatItAppends) {
  run(R"(const next = output.append(input[0]);
         next.setField("PID-1.2", `${next.getField("PID-1.1").toUpperCase()}|`);
         next.setField(next.addSegment("NTE", "MSH") + "-1", next.getRepeatCount("OBX"));
         next.removeSegment("OBX[2]");
         next.setRawField("PID-2", next.getRawField("PID-1"));
         next.setProperty("Before", input[0].getField("PID-1"));)");
  send(hl7_with("PID|m\xFC\rOBX|1\rOBX|2\r", "8859/1"));
  EXPECT_THAT(bodies(), ElementsAre(hl7_with(
                            "NTE|2\rPID|m\xFC^M\xDC\\F\\|m\xFC^M\xDC\\F\\\rOBX|1\r", "8859/1")));
  EXPECT_THAT(values("Before"), ElementsAre("mü"));
  EXPECT_EQ(received["Out"][0].id(), producer().last_id());
}

TEST_F(Script, DropsOrSplitsByWhatItAppends) {
  run(R"(for (const word of input[0].text.split(",").filter(Boolean)) output.append(input[0]).text = word;
         if (output.length > 1) output.append(output[0]).text += "!";)");
  send_all({"a,b", ",", "c"});
  EXPECT_THAT(bodies(), ElementsAre("a", "b", "a!", "c"));
  EXPECT_EQ(engine().status("Main").incidents.dropped, 1);
}

TEST_F(Script, ChangesManyOutputsByTurns) {
  run(R"(for (let i = 0; i < 20; ++i) output.append(input[0]);
         for (const key of "ab") for (let i = 0; i < 20; ++i) output[i].setField("/" + key, i);)");
  send("{}");
  ASSERT_THAT(bodies(), SizeIs(20));
  for (std::size_t index = 0; index < 20; ++index) {
    EXPECT_EQ(bodies()[index], text::join(R"({"a":)", index, R"(,"b":)", index, '}'));
  }
}

TEST_F(Script, HasEveryOperationOnProperties) {
  run(R"(const next = output.append(input[0]);
         next.addPropertyValue("List", 3);
         next.setProperty("Copy", [...next.getPropertyAsList("List"), String(next.getProperty("None")), next.getProperty("List")]);
         next.setProperty("Gone", null);)");
  send("", {{Key("List"), "1"}, {Key("List"), "é"}, {Key("Gone"), "x"}});
  EXPECT_THAT(values("Copy"), ElementsAre("1", "é", "3", "null", "1"));
  EXPECT_THAT(values("Gone"), IsEmpty());
}

TEST_F(Script, PassesTextOfAnyLengthAndKindBothWays) {
  run("const next = output.append(); next.setProperty('Text', next.text); next.text = "
      "[...next.text].join('');");
  for (const std::string& unit : {std::string("x"), std::string("é😀"), std::string(1, '\0')}) {
    for (std::string body; body.size() < 300; body += unit) {
      send(body);
      ASSERT_EQ(bodies().back(), body);
      ASSERT_THAT(values("Text"), ElementsAre(body));
      received.clear();
    }
  }
}

TEST_F(Script, WritesJsonInUtf8AndOtherTextInTheMessagesSet) {
  run("const next = output.append(); next.text = next.text.startsWith('MSH') ? "
      "JSON.stringify([next.getField('PID-1')]) : next.text + 'é';");
  send(hl7_with("PID|\xE9"), {{assumed_charset, "8859/1"}});
  send("\xE9", {{assumed_charset, "8859/1"}});
  EXPECT_THAT(bodies(), ElementsAre("[\"é\"]", "\xE9\xE9"));
}

TEST_F(Script, FailsOneMessageWithFileAndLine) {
  run(R"(const next = output.append(input[0]), kind = next.text; next.text = "changed";
         if (kind === "error") null.x;
         if (kind === "text") throw "plain";
         if (kind === "library") fail();
         if (kind === "input") input[0].setProperty("a", "b");
         if (kind === "undefined") next.setProperty("a", undefined);
         if (kind === "slip") next.body = "x";
         if (kind === "loop") for (;;) try { while (next.text); } catch {}
         if (kind === "deep") (function deeper() { deeper(); })();
         if (kind === "added") { next.addError("one"); next.addError("two"); }
         if (kind === "stored") output[1] = input[0];
         if (kind === "Smith") JSON.parse(kind);)",
      {.libraries = {{"// throw 'x'\r\nfunction fail() {\r\n  throw new Error('no');\r\n}",
                      "lib.js"}},
       .time_limit = 200ms});
  send_all({"error", "text", "library", "input", "undefined", "slip", "loop", "deep", "added",
            "stored", "Smith", "fine"});
  EXPECT_THAT(
      causes(),
      ElementsAre(StartsWith("main.js:2: TypeError"), "main.js:3: plain", "lib.js:3: Error: no",
                  StartsWith("main.js:5: Error: input[0] is read-only"),
                  StartsWith("main.js:6: TypeError: the value is undefined"),
                  StartsWith("main.js:7: TypeError"),
                  "main.js:8: the script ran for longer than its time_limit of 200ms",
                  StartsWith("main.js:9: RangeError"), "one; two",
                  HasSubstr("only by output.append"),
                  "main.js:12: SyntaxError: JSON Parse error: Unexpected identifier"));
  EXPECT_EQ(engine().errors().list()[0].message.body(), "error");
  EXPECT_THAT(bodies(), ElementsAre("changed"));
}

TEST_F(Script, IsStoppedByTheDefaultTimeLimit) {
  run("for (;;);");
  send_all({"m"});
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("time_limit of 1s")));
}

TEST_F(Script, KeepsNothingFromOneMessageToTheNext) {
  run(R"(const places = [globalThis, Object, Object.prototype, Array.prototype, Math, JSON, log, log.info, lookup, input, input[0], output, output.append,
                         Object.getPrototypeOf(output), Object.getPrototypeOf(input[0]), Object.getPrototypeOf([].values()), Error.prototype.toString,
                         Object.getPrototypeOf(function* () {}), Object.getPrototypeOf(lookup("T", "A")), Object.getPrototypeOf(import("x")), shared];
         let matched = "";
         try { matched = RegExp.$1; } catch {}
         const kept = places.filter((place) => place.kept).length + matched + count++;
         for (const place of places) try { place.kept = true; } catch {}
         /(.+)/.test(input[0].text);
         output.append().text = kept;)",
      {.libraries = {{"let count = 0; const shared = {};"}},
       .tables = {std::make_shared<const LookupTable>("T", "Code\nA")}});
  send_all({"a", "b"});
  EXPECT_THAT(bodies(), ElementsAre("00", "00"));
}

TEST_F(Script, HasModernJavaScriptAndNoWayOut) {
  run(R"(class Refusal extends Error { #code = 1n; constructor() { super("no"); this.name = "Refusal"; } get code() { return this.#code; } }
         const own = {}; own.toString = () => "own";
         const ways = ["require", "process", "fetch", "XMLHttpRequest", "setTimeout", "Promise", "WebAssembly"].filter((name) => name in globalThis);
         output.append().text = `${new Refusal()} ${new Refusal().code ?? 0} ${own} ${[3, 1].toSorted().at(0)} ${ways.length}`;)");
  send("");
  EXPECT_THAT(bodies(), ElementsAre("Refusal: no 1 own 1 0"));
}

TEST_F(Script, LooksUpRowsAndLogs) {
  run(R"(log.warn(lookup("wards", "3N").NAME, lookup("Wards", { name: "É" }), lookup("Wards", "none")); log.debug("hidden");)",
      {.tables = {std::make_shared<const LookupTable>("Wards", "Code,Name\n3N,North\nE,É")}});
  send("");
  EXPECT_EQ(log, "#Main/Main: North {\"Code\":\"E\",\"Name\":\"É\"} null\n");
}

TEST_F(Script, HasEachNewTextMatchedAgain) {
  const Definition any("Result", hl7::format(), {{"Id", "PID-1"}});
  route
      .parse_with({any.where(equals(any.field("MSH-9.1"), "ORU")),
                   {"Other", hl7::format(), {{"Id", "PID-2"}}}})
      .filter(javascript::filter(route, {R"(input[0].getField("Id");
          for (const text of input[0].text.split(/(?=MSH)/)) {
            const next = output.append();
            for (const each of [input[0].text, text]) {
              next.text = each;
              next.setField("PID-3", next.getField("Id"));
            }
          })"}));
  start_with(set_properties({{.key = Key("Id"), .source = route.field("Id")}}));
  send("MSH|^~\\&|||||||ADT\rPID|1|2\r" + hl7_with("PID|3|4\r"));
  EXPECT_THAT(bodies(), ElementsAre(HasSubstr("PID|1|2|2"), HasSubstr("PID|3|4|3")));
  EXPECT_THAT(values("Id"), ElementsAre("3"));
}

TEST_F(Script, IsCheckedBeforeItRuns) {
  EXPECT_THAT(refusal_of("\nconst = 1;"), StartsWith("main.js:11: SyntaxError"));
  EXPECT_THAT(refusal_of("if (true) {\n\n"), StartsWith("main.js:10: SyntaxError"));
  EXPECT_THAT(refusal_of("// async\nconst async = 1;\n[].map(async (x) => x);"),
              StartsWith("main.js:12: a script has nothing to wait for"));
  EXPECT_THAT(refusal_of("// lookup('A')\nlookup('B', 1)"),
              StartsWith(R"(main.js:11: this locker has no usable lookup table named "B")"));
  EXPECT_THAT(refusal_of("\nconst a = 1;", {.libraries = {{"const a = 2;"}}}),
              StartsWith("main.js:11: SyntaxError"));
  EXPECT_THAT(refusal_of(" \n"), HasSubstr("empty"));
  EXPECT_THAT(refusal_of("'\xE9'"), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal_of(";", {.time_limit = 0s}), HasSubstr("time_limit"));

  route.filter(javascript::filter(
      route, {"// x.getField('Old')\ninput[0].getField('PID.3' + '');\ninput[0].getField('PID.3');",
              "main.js"}));
  EXPECT_THAT(problems(),
              ElementsAre(StartsWith(R"(main.js:3: #Main/Main: "PID.3" is not a path)")));
}

class ScriptThreads : public ::testing::TestWithParam<std::size_t> {};

// Quick messages first teach the route to take many in one turn.
TEST_P(ScriptThreads, ARouteCanBeStoppedWhileEveryMessageHangs) {
  Topology topology;
  topology.inlet("In");
  Bodies arrived;
  topology.outlet("Out",
                  [&arrived](const Message& message) { arrived.emplace_back(message.body()); });
  RouteBuilder route = topology.route("Main").from("In").to("Out");
  route
      .filter(javascript::filter(route, {"while (input[0].text === 'hang'); output.append();"},
                                 {.time_limit = 100ms}))
      .declaration()
      .startup = Startup::manual;
  Engine engine(std::move(topology), {.workers = GetParam(), .stop_timeout = 0s});
  Producer producer = engine.producer("In");
  const Bodies quick = numbers(5000);
  for (const std::string& body : quick) producer.send(body);
  for (int sent = 0; sent < 200; ++sent) producer.send("hang");
  ASSERT_TRUE(eventually([&] { return engine.status("Main").queued == 5200; }));
  engine.start("Main");
  ASSERT_TRUE(eventually([&] { return engine.status().error_queue_size > 0; }));
  engine.stop("Main");
  const std::size_t failed = engine.status().error_queue_size;
  EXPECT_LT(failed, 20);
  EXPECT_EQ(engine.status("Main").queued, 200 - failed);
  engine.stop();
  EXPECT_EQ(arrived, quick);
}

TEST_P(ScriptThreads, AStopDoesNotWaitForALongTimeLimit) {
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out");
  RouteBuilder route = topology.route("Main").from("In").to("Out");
  std::atomic<bool> has_begun = false;
  route.filter(batch(",", {.messages = 100, .time = 1ms}))
      .filter(debatch(","))
      .filter([&has_begun](const Message& /*message*/) { has_begun = true; })
      .filter(javascript::filter(route, {"for (;;);"}, {.time_limit = 60s}));
  Engine engine(std::move(topology), {.workers = GetParam(), .stop_timeout = 100ms});
  Producer producer = engine.producer("In");
  for (const std::string& body : numbers(10)) producer.send(body);
  ASSERT_TRUE(eventually([&] { return has_begun.load(); }));
  const auto start = std::chrono::steady_clock::now();
  engine.stop("Main");
  engine.start("Main");
  EXPECT_EQ(engine.status().error_queue_size, 0);
  EXPECT_GT(engine.stop(), 0);
  EXPECT_LT(std::chrono::steady_clock::now() - start, 20s);
}

INSTANTIATE_TEST_SUITE_P(Workers, ScriptThreads, ::testing::Values(1, 2));

}  // namespace
}  // namespace segue::test
