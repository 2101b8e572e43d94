#include <segue/charset.hpp>

#include "tests/support/filter_rig.hpp"

namespace segue::test {
namespace {

class Opened {
 public:
  explicit Opened(std::string body) : body_(std::move(body)) { document_->open(body_, ""); }

  Bodies get(const std::string& path, Form form = Form::text) {
    Bodies all;
    document_->read(*compile(path), form,
                    [&all](std::string_view value) { all.emplace_back(value); });
    return all;
  }
  std::size_t count(const std::string& path) { return document_->count(*compile(path)); }
  std::string set(const std::string& path, const std::string& value, Form form = Form::text) {
    document_->write(*compile(path), form, {&value, 1});
    return document_->bytes();
  }
  std::string remove(const std::string& path) {
    document_->remove(*compile(path));
    return document_->bytes();
  }

 private:
  [[nodiscard]] std::unique_ptr<const FieldPath> compile(const std::string& path) const {
    std::string flaw;
    auto compiled = format_.compile(path, flaw);
    if (!compiled) throw std::invalid_argument(flaw);
    return compiled;
  }

  const std::string body_;
  const Format& format_ = json::format().recognises(body_) ? json::format() : xml::format();
  std::unique_ptr<Document> document_ = format_.make_document();
};

std::string nested(const std::string& open, const std::string& close, std::size_t depth) {
  std::string opens;
  std::string closes;
  for (; depth > 0; --depth) {
    opens += open;
    closes += close;
  }
  return opens + closes;
}

std::string refusal_of(const std::string& body) {
  return cause_of([&body] { std::ignore = Opened(body); });
}

TEST(Json, ReadsByPointer) {
  Opened json(
      "\xEF\xBB\xBF"
      R"( {"a": [1.50, "x\u00e9\n", null, true], "b/~": {"0": 12345678901234567890123}, "c": 1, "c": 2})");
  EXPECT_THAT(json.get("/a/0"), ElementsAre("1.50"));
  EXPECT_THAT(json.get("/a/1"), ElementsAre("xé\n"));
  EXPECT_THAT(json.get("/a/1", Form::raw), ElementsAre(R"("x\u00e9\n")"));
  EXPECT_THAT(json.get("/a/2"), ElementsAre(""));
  EXPECT_THAT(json.get("/b~1~0"), ElementsAre(R"({"0": 12345678901234567890123})"));
  EXPECT_THAT(json.get("/c"), ElementsAre("2"));
  for (const char* missing : {"/a/4", "/a/01", "/a/-", "/a/0/x", "/z/z"}) {
    EXPECT_THAT(json.get(missing), IsEmpty()) << missing;
  }
  EXPECT_EQ(json.count("/a"), 4);
  EXPECT_THROW(json.get("a"), std::invalid_argument);
  EXPECT_THROW(json.get("/~2"), std::invalid_argument);
}

TEST(Json, ChangesAValueAndNoOtherByte) {
  Opened json("{ \"a\" : [ 1.50 , 2 ],\r\n \"b\": true }\n");
  EXPECT_EQ(json.set("/a/1", "3"), "{ \"a\" : [ 1.50 , 3 ],\r\n \"b\": true }\n");
  EXPECT_EQ(json.set("/b", "\",\"x\":\x01"),
            "{ \"a\" : [ 1.50 , 3 ],\r\n \"b\": \"\\\",\\\"x\\\":\\u0001\" }\n");
  EXPECT_EQ(json.remove("/b"), "{ \"a\" : [ 1.50 , 3 ] }\n");
  EXPECT_EQ(json.remove("/a/0"), "{ \"a\" : [ 3 ] }\n");
  EXPECT_EQ(json.set("/a/0", "007"), "{ \"a\" : [ \"007\" ] }\n");
}

TEST(Json, MakesThePlaceThatIsWritten) {
  Opened json("{}");
  EXPECT_EQ(json.set("/a/b/0", "1"), R"({"a":{"b":["1"]}})");
  EXPECT_EQ(json.set("/a/b/-", R"({"c": 2})", Form::raw), R"({"a":{"b":["1",{"c": 2}]}})");
  EXPECT_EQ(json.set("/a/b/1/c", "3"), R"({"a":{"b":["1",{"c": 3}]}})");
  EXPECT_THAT(cause_of([&] { json.set("/a/b/5", "x"); }), HasSubstr("has 2 values"));
  EXPECT_THAT(cause_of([&] { json.set("/a/b/0/x", "x"); }), HasSubstr("no parts"));
  EXPECT_THAT(cause_of([&] { json.set("/\xE9", "x"); }), HasSubstr("UTF-8"));
  EXPECT_THAT(cause_of([&] { json.set("/a", "1,2", Form::raw); }), HasSubstr("not one JSON value"));
}

TEST(Json, RefusesWhatIsWrongAnywhereOrTooDeep) {
  for (const char* wrong : {R"({"a":1,})", R"({"a":1} x)", "[1][2]", "[01]", "[nul]", "[truex]",
                            R"(["\q"])", "[\"\xE9\"]", "[1 2]", "[", "[1}"}) {
    EXPECT_THAT(refusal_of(wrong), HasSubstr("not valid JSON")) << wrong;
  }
  EXPECT_EQ(Opened(nested("[", "]", max_nesting)).count("/0"), 1);
  EXPECT_THAT(refusal_of(nested("[", "]", max_nesting + 1)), HasSubstr("256 deep"));
  EXPECT_THAT(refusal_of(nested("[", "]", 1'000'000)), HasSubstr("256 deep"));
}

TEST(Xml, ReadsByXPath) {
  Opened xml(
      R"(<?xml version="1.0"?><p xmlns="urn:x"><id v="1&amp;"/><id v="2"/><n>a <b>b</b><![CDATA[<]]></n></p>)");
  EXPECT_THAT(xml.get("/p/id/@v"), ElementsAre("1&", "2"));
  EXPECT_THAT(xml.get("//id[2]/@v"), ElementsAre("2"));
  EXPECT_THAT(xml.get("/p/n"), ElementsAre("a b<"));
  EXPECT_THAT(xml.get("/p/n", Form::raw), ElementsAre("a <b>b</b><![CDATA[<]]>"));
  EXPECT_THAT(xml.get("count(//id)"), ElementsAre("2"));
  EXPECT_THAT(xml.get("/p/none"), IsEmpty());
  EXPECT_EQ(xml.count("/p/id"), 2);
  for (const char* wrong : {"PID-3", "Name", "/p[", "nope(1)"}) {
    EXPECT_THROW(xml.get(wrong), std::invalid_argument) << wrong;
  }
}

TEST(Xml, ChangesAndMakesNodes) {
  Opened xml("<!--c-->\n<p>\n <a>1</a>\n</p>\n");
  EXPECT_EQ(xml.set("/p/a", "</a>&"), "<!--c-->\n<p>\n <a>&lt;/a&gt;&amp;</a>\n</p>\n");
  EXPECT_EQ(xml.remove("/p/a"), "<!--c-->\n<p>\n \n</p>\n");
  EXPECT_EQ(xml.set("/p", "<b/>", Form::raw), "<!--c-->\n<p><b/></p>\n");
  EXPECT_EQ(xml.set("/p/b[2]/c/@d", "\"<"), "<!--c-->\n<p><b/><b><c d=\"&quot;&lt;\"/></b></p>\n");
  EXPECT_EQ(xml.set("//c[@d]/e", "1"),
            "<!--c-->\n<p><b/><b><c d=\"&quot;&lt;\"><e>1</e></c></b></p>\n");
  EXPECT_THAT(cause_of([&] { xml.set("/p/b[9]", "x"); }), HasSubstr("number 3"));
  EXPECT_THAT(cause_of([&] { xml.set("/p/\xE9", "x"); }), HasSubstr("not UTF-8"));
  EXPECT_THAT(cause_of([&] { xml.set("/q/b", "x"); }), HasSubstr("leads nowhere"));
  EXPECT_THAT(cause_of([&] { xml.set("/p", "\x01"); }), HasSubstr("control character"));
  EXPECT_THAT(cause_of([&] { xml.remove("/p"); }), HasSubstr("root"));
}

TEST(Xml, KeepsLineEndsThatAreWritten) {
  Opened xml("<p a=''/>");
  xml.set("/p/@a", "1\r\n2");
  Opened again(xml.set("/p", "3\r\n4"));
  EXPECT_THAT(again.get("/p/@a"), ElementsAre("1\r\n2"));
  EXPECT_THAT(again.get("/p"), ElementsAre("3\r\n4"));
}

TEST(Xml, KeepsItsCharacterSet) {
  const std::string declaration = R"(<?xml version="1.0" encoding="ISO-8859-1"?>)";
  Opened latin(declaration + "<p>\xE9</p>");
  EXPECT_THAT(latin.get("/p"), ElementsAre("é"));
  EXPECT_EQ(latin.set("/p", "ü"), declaration + "<p>\xFC</p>");
  EXPECT_EQ(latin.set("/p", "ü≥"), declaration + "<p>\xFC&#8805;</p>");
  EXPECT_THAT(Opened("<p><!--&--><![CDATA[&]]>&#x26;</p>").get("/p"), ElementsAre("&&"));
  EXPECT_EQ(Opened(charset::encode("<p>é</p>", "UTF-16")).set("/p", "ü"),
            charset::encode("<p>ü</p>", "UTF-16"));
}

TEST(Xml, RefusesEntitiesDepthAndBadForm) {
  EXPECT_THAT(refusal_of(R"(<!DOCTYPE p [<!ENTITY x SYSTEM "secret.txt">]><p>&x;</p>)"),
              HasSubstr("declares entities"));
  EXPECT_THAT(Opened(R"(<!DOCTYPE p SYSTEM "p.dtd"><p>x</p>)").get("/p"), ElementsAre("x"));
  EXPECT_EQ(Opened(nested("<a>", "</a>", max_nesting)).count("//a"), max_nesting);
  EXPECT_THAT(refusal_of(nested("<a>", "</a>", max_nesting + 1)), HasSubstr("256 deep"));
  EXPECT_THAT(refusal_of(nested("<a>", "</a>", 1'000'000)), HasSubstr("256 deep"));
  EXPECT_THAT(refusal_of("<a>\n<b></a>"), HasSubstr("line 2"));
  for (const char* wrong :
       {"<a/><b/>", "<a/>x", "<!--c-->", "<a>", "<a>&nbsp;</a>", "<a>x&#0;y</a>", "<a b='&'/>"}) {
    EXPECT_THAT(refusal_of(wrong), HasSubstr("not valid XML")) << wrong;
  }
}

}  // namespace
}  // namespace segue::test
