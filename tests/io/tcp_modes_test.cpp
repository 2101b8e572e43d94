#include "tests/support/peer.hpp"

namespace segue::test {
namespace {

class TcpModes : public Wired {
 protected:
  /// Requests go to the consumer `Out`, and what the test sends to `In` goes to the point.
  void open(Mode mode, const PointType& type) {
    topology.point("Wire", mode, type);
    topology.inlet("In");
    topology.outlet("Out");
    topology.route("Inward").from("Wire").to("Out");
    topology.route("Outward").from("In").to("Wire");
    start();
    in.emplace(engine().producer("In"));
    out.emplace(engine().consumer("Out"));
  }

  /// Replies in angle brackets, and holds what begins with `hold`.
  void open_echo(tcp::Options options = {}) {
    options.address = "127.0.0.1:0";
    topology.point("Wire", Mode::in_out, tcp::server(options));
    const auto answer = [](Message& message, FilterContext& context) {
      if (message.body().starts_with("hold")) context.hold("");
      message.set_body("<" + std::string(message.body()) + ">");
    };
    topology.route("Echo").from("Wire").filter(answer).to("Wire");
    start();
  }

  void open_proxy() {
    receiver.listen();
    topology.point("Wire", Mode::in_out, tcp::server({.address = "127.0.0.1:0"}));
    topology.point("Far", Mode::out_in, tcp::client({.address = receiver.address()}));
    topology.route("Ask").from("Wire").to("Far");
    topology.route("Answer").from("Far").to("Wire");
    start();
  }

  bool has_held(std::size_t count) {
    return eventually([&] { return engine().status().hold_queue_size == count; });
  }
  std::string next() {
    const Message message = out.value().receive(20s);
    return message ? std::string(message.body()) : "nothing came";
  }

  std::optional<Producer> in;
  std::optional<Consumer> out;
};

TEST_P(TcpModes, InOutTakesNothingMoreOnAConnectionUntilItsReplyHasGone) {
  open_echo();
  Peer first = connect();
  Peer second = connect();
  first.send(mllp("hold") + mllp("a") + mllp("b"));
  first.shut_down_sending();
  ASSERT_TRUE(has_held(1));
  second.send(mllp("c"));
  EXPECT_EQ(second.frame(), "<c>");
  EXPECT_EQ(engine().status("Echo").traffic.messages, 2);
  engine().held().resume({});
  for (const char* reply : {"<hold>", "<a>", "<b>"}) EXPECT_EQ(first.frame(), reply);
  EXPECT_TRUE(first.is_closed_by_engine());
}

TEST_P(TcpModes, InOutGoesOnAfterATimeoutAndGivesALateReplyToNobody) {
  open_echo({.reply_timeout = 300ms});
  Peer peer = connect();
  peer.send(mllp("hold") + mllp("a"));
  EXPECT_EQ(peer.frame(), "<a>");
  EXPECT_TRUE(has_logged("no reply to message"));
  engine().held().resume({});
  ASSERT_TRUE(engine().drain(20s));
  EXPECT_THAT(engine().errors().list().at(0).cause, HasSubstr("no connection is waiting"));
}

TEST_P(TcpModes, OutInWaitsForEachResponseAndRetriesOnANewConnection) {
  receiver.listen();
  open(Mode::out_in,
       tcp::client(
           {.address = receiver.address(), .retry = {.delay = 10ms}, .reply_timeout = 300ms}));
  Peer silent = receiver.accept();
  in->send("a");
  const MessageId id = in->last_id();
  in->send("b");
  EXPECT_EQ(silent.frame(), "a");
  EXPECT_TRUE(silent.is_closed_by_engine());
  Peer peer = receiver.accept();
  EXPECT_EQ(peer.frame(), "a");
  peer.send(mllp("A") + mllp("unasked"));
  EXPECT_EQ(peer.frame(), "b");
  peer.send(mllp("B"));
  const Message response = out->receive(20s);
  EXPECT_EQ(response.body(), "A");
  EXPECT_EQ(response.origin_id(), id);
  EXPECT_EQ(next(), "B");
  EXPECT_TRUE(has_logged("answers no request"));
}

TEST_P(TcpModes, InOutSeesItsRequestsThroughBeforeItStops) {
  stop_timeout = 20s;
  open_proxy();
  Peer far = receiver.accept();
  Peer peer = connect();
  peer.send(mllp("asked") + mllp("too late"));
  EXPECT_EQ(far.frame(), "asked");
  const std::jthread stopping([this] { engine().stop("Wire"); });
  std::this_thread::sleep_for(200ms);
  far.send(mllp("answered"));
  EXPECT_EQ(peer.frame(), "answered");
  EXPECT_TRUE(peer.is_closed_by_engine());
}

TEST_P(TcpModes, OutInDoesNotRepeatARequestWhoseResponseIsTooLarge) {
  receiver.listen();
  open(Mode::out_in,
       tcp::client({.address = receiver.address(), .max_frame = 100, .retry = {.delay = 10ms}}));
  Peer first = receiver.accept();
  in->send("a");
  in->send("b");
  EXPECT_EQ(first.frame(), "a");
  first.send(mllp(std::string(200, 'A')));
  Peer second = receiver.accept();
  EXPECT_EQ(second.frame(), "b");
  EXPECT_THAT(engine().errors().list().at(0).cause, HasSubstr("max_frame"));
}

TEST_P(TcpModes, InOutAndOutInMakeAProxy) {
  open_proxy();
  Peer far = receiver.accept();
  std::array peers{connect(), connect()};
  peers[0].send(mllp("0"));
  peers[1].send(mllp("1"));
  for (int request = 0; request < 2; ++request) far.send(mllp("re " + far.frame().value()));
  EXPECT_EQ(peers[0].frame(), "re 0");
  EXPECT_EQ(peers[1].frame(), "re 1");
}

TEST_P(TcpModes, BidirectionalDoesBothOnOneConnection) {
  open(Mode::bidirectional, tcp::server({.address = "127.0.0.1:0", .ack = tcp::Ack::hl7}));
  in->send(hl7_message("out"));
  {
    Peer lost = connect();
    EXPECT_EQ(lost.frame(), hl7_message("out"));
  }
  Peer peer = connect();
  EXPECT_EQ(peer.frame(), hl7_message("out"));
  peer.send(mllp(hl7_message("in")) + mllp(hl7_ack("AA", "out")) + mllp("junk"));
  EXPECT_EQ(peer.msa(), "MSA|AA|in");
  EXPECT_EQ(next(), hl7_message("in"));
  EXPECT_THAT(peer.msa(), HasSubstr("MSA|AR"));
  ASSERT_TRUE(engine().drain(20s));
  EXPECT_EQ(engine().errors().resume({}), 1);
  EXPECT_EQ(next(), "junk");
}

TEST_P(TcpModes, BidirectionalSendsAgainOnItsConnectionAfterAStopInError) {
  open(Mode::bidirectional,
       tcp::server({.address = "127.0.0.1:0", .ack = tcp::Ack::hl7, .send_retry = {.limit = 0}}));
  Peer peer = connect();
  in->send(hl7_message("1"));
  EXPECT_EQ(peer.frame(), hl7_message("1"));
  peer.send(mllp(hl7_ack("AR", "1")));
  ASSERT_TRUE(eventually([&] { return wire().state == State::failed; }));
  engine().start("Wire");
  EXPECT_EQ(peer.frame(), hl7_message("1"));
}

TEST_P(TcpModes, BidirectionalReadsOnWhileItsPeerDoesNot) {
  receiver.listen();
  open(Mode::bidirectional, tcp::client({.address = receiver.address()}));
  const Peer peer = receiver.accept();
  for (int count = 0; count < 30; ++count) in->send(std::string(1 << 20, 'x'));
  ASSERT_TRUE(eventually([&] { return wire().traffic.messages > 0; }));
  std::this_thread::sleep_for(100ms);
  peer.send(mllp("in"));
  EXPECT_EQ(next(), "in");
}

TEST_P(TcpModes, BidirectionalSendsNothingToAPeerThatLeftWhileItsInputWasPaused) {
  open(Mode::bidirectional, tcp::server({.address = "127.0.0.1:0"}));
  engine().set_throttle("Wire", Direction::in, {.messages = 1, .per = 1h});
  Peer gone = connect();
  gone.send(mllp("passes") + mllp("waits"));
  EXPECT_EQ(next(), "passes");
  gone.close();
  std::this_thread::sleep_for(100ms);
  in->send("out");
  EXPECT_EQ(connect().frame(), "out");
}

TEST_P(TcpModes, BidirectionalHearsItsAcknowledgementsWhileItStopsButTakesNothingIn) {
  stop_timeout = 20s;
  open(Mode::bidirectional, tcp::server({.address = "127.0.0.1:0", .ack = tcp::Ack::hl7}));
  Peer peer = connect();
  in->send(hl7_message("out"));
  EXPECT_EQ(peer.frame(), hl7_message("out"));
  std::jthread stopping([this] { engine().stop(); });
  std::this_thread::sleep_for(200ms);
  peer.send(mllp(hl7_message("late")) + mllp(hl7_ack("AA", "out")));
  EXPECT_EQ(peer.frame(), std::nullopt);
  stopping.join();
  EXPECT_TRUE(has_logged("while the point was stopping"));
  EXPECT_THAT(engine().errors().list(), IsEmpty());
}

TEST_P(TcpModes, RefuseTheThrottlesThatTheyCannotHave) {
  const PointType type = tcp::server({.address = "127.0.0.1:0"});
  topology.point("A", Mode::out_in, type, {.throttle = {.messages = 1}});
  topology.point("B", Mode::in_out, type, {}, {.throttle = {.messages = 1}});
  topology.point("C", Mode::output, type, {.throttle = {.messages = 1}},
                 {.continue_routing = true});
  Bodies causes;
  for (const Problem& problem : check(topology, {.store = in_memory})) {
    causes.push_back(problem.cause);
  }
  EXPECT_THAT(causes, ElementsAre(HasSubstr("not possible in out-in mode"),
                                  HasSubstr("not possible in in-out mode"),
                                  HasSubstr("not possible with continued routing")));
}

TEST_P(TcpModes, ALevelWaitsUntilTheOneBeforeHasTriedToConnect) {
  receiver.listen();
  topology.output("Far", tcp::client({.address = receiver.address()})).startup = Startup::first;
  topology.input("Wire", tcp::server({.address = "127.0.0.1:0"}));
  start();
  EXPECT_EQ(engine().status("Far").wire.connections, 1);
}

INSTANTIATE_TEST_SUITE_P(, TcpModes, both_reactors(), reactor_name);

}  // namespace
}  // namespace segue::test
