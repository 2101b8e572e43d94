#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <segue/text.hpp>

#include "tools/notify/watch.hpp"

namespace segue::notify {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Notifications : public ::testing::Test {
 protected:
  Notifications() {
    Declaration declared;
    declared.locker = "Main";
    declared.name = "Out";
    profiles.add(ComponentKind::point, declared, {.type = "tcp-client", .address = "host:1"});
  }

  /// What is raised, with +, and cleared, with -.
  std::vector<std::string> after(std::chrono::nanoseconds time) {
    status.uptime += time;
    std::vector<std::string> words;
    for (const Notification& each : board.settle(watch.findings(status, profiles, {}, {}), {})) {
      words.push_back(text::join(each.cleared ? "-" : "+", to_string(each.kind)));
    }
    return words;
  }

  Status status{{}, {{.name = "#Main/Out", .state = State::running}}, {}, {}, 0, 0, {}, {}};
  ComponentStatus& point = status.points[0];
  config::Profiles profiles;
  Watch watch;
  Board board;
};

TEST_F(Notifications, OfSilenceAreRaisedOnceAndClearedOnce) {
  EXPECT_THAT(after(0s), IsEmpty());
  EXPECT_THAT(after(299s), IsEmpty());
  EXPECT_THAT(after(1s), ElementsAre("+unconnected"));
  EXPECT_THAT(after(1h), ElementsAre("+idle"));
  EXPECT_THAT(after(1h), IsEmpty());
  point.wire.connections = 1;
  EXPECT_THAT(after(1s), ElementsAre("-unconnected"));
  point.traffic.messages = 1;
  EXPECT_THAT(after(1s), ElementsAre("-idle"));
  EXPECT_THAT(after(1s), IsEmpty());
}

TEST_F(Notifications, OfSilenceCountFromAStart) {
  point.state = State::stopped;
  EXPECT_THAT(after(0s), IsEmpty());
  EXPECT_THAT(after(2h), IsEmpty());
  point.state = State::running;
  EXPECT_THAT(after(1s), IsEmpty());
}

TEST_F(Notifications, TellOfQueuesStatesAndTheDisk) {
  point.queued = 10'000;
  EXPECT_THAT(after(0s), ElementsAre("+large-queue"));
  point.oldest = 10min;
  point.state = State::failed;
  status.store = StoreStatus{StoreState::low_on_space};
  EXPECT_THAT(after(0s), ElementsAre("+stopped-in-error", "+old-queue", "+low-disk"));
  status.points.clear();
  status.store->state = StoreState::working;
  EXPECT_THAT(after(0s),
              ElementsAre("-large-queue", "-old-queue", "-stopped-in-error", "-low-disk"));
}

}  // namespace
}  // namespace segue::notify
