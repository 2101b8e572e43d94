#include <map>
#include <set>

#include <segue/hl7.hpp>

#include "tests/support/peer.hpp"

namespace segue::test {
namespace {

using TcpSpread = Wired;

// A control id is a patient's letter and a number.
TEST_P(TcpSpread, KeepsEachKeysOrderThoughConnectionsBreak) {
  constexpr std::size_t lanes = 3;
  constexpr int each = 20;
  const std::string patients = "ABCDEFGHIJKL";
  const Key patient("Patient");
  topology.inlet("In");
  topology.point("Wire", Mode::output,
                 tcp::client({.address = receiver.address(),
                              .retry = {.policy = RetryPolicy::immediate},
                              .window = 4,
                              .connections = lanes,
                              .order_key = "Patient"}));
  topology.route("Main")
      .from("In")
      .filter([patient](Message& message) {
        message.set(patient, hl7::read_header(message.body()).value().control_id.substr(0, 1));
      })
      .to("Wire");
  receiver.listen();
  start();
  Producer producer = engine().producer("In");
  for (int number = 0; number < each; ++number) {
    for (const char letter : patients) producer.send(hl7_message(letter + std::to_string(number)));
  }

  std::vector<Peer> peers;
  while (peers.size() < lanes) peers.push_back(receiver.accept());
  std::map<char, int> next;
  std::set<std::size_t> used;
  std::size_t seen = 0;
  ASSERT_TRUE(eventually([&] {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::optional<std::string> frame = peers[lane].frame(1ms);
      if (!frame) continue;
      used.insert(lane);
      if (++seen % 50 == 0) {
        peers[lane].close();
        peers[lane] = receiver.accept();
        continue;
      }
      const std::string id(hl7::read_header(*frame).value().control_id);
      EXPECT_LE(std::stoi(id.substr(1)), next[id[0]]) << id;
      next[id[0]] = std::max(next[id[0]], std::stoi(id.substr(1)) + 1);
      peers[lane].send(mllp(hl7_ack("AA", id)));
    }
    return wire().traffic.messages == patients.size() * each;
  }));
  for (const char letter : patients) EXPECT_EQ(next[letter], each);
  EXPECT_THAT(used, SizeIs(lanes));
}

INSTANTIATE_TEST_SUITE_P(On, TcpSpread, both_reactors(), reactor_name);

}  // namespace
}  // namespace segue::test
