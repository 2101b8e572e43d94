#include <gtest/gtest.h>

#include <segue/text.hpp>

#include "tools/access/attempts.hpp"
#include "tools/access/sessions.hpp"

namespace segue::access {
namespace {

using namespace std::chrono_literals;

constexpr Moment dawn{1h};

TEST(Sessions, EndAfterARestOrALongLife) {
  Sessions sessions;
  const std::string resting = sessions.begin({"ann", "hash"}, dawn);
  const std::string busy = sessions.begin({"ann", "hash"}, dawn);
  EXPECT_FALSE(sessions.resume(resting, dawn + Sessions::longest_rest));
  for (Moment now = dawn; now < dawn + Sessions::longest_life; now += 29min) {
    ASSERT_TRUE(sessions.resume(busy, now));
  }
  EXPECT_FALSE(sessions.resume(busy, dawn + Sessions::longest_life));
}

TEST(Sessions, OfOneUserCrowdOutOnlyTheirOwn) {
  Sessions sessions;
  const std::string others = sessions.begin({"bob", "hash"}, dawn);
  const std::string first = sessions.begin({"ann", "hash"}, dawn);
  for (std::size_t count = 0; count < Sessions::most_of_a_user; ++count) {
    std::ignore = sessions.begin({"ann", "hash"}, dawn + 1s);
  }
  EXPECT_FALSE(sessions.resume(first, dawn + 2s));
  EXPECT_TRUE(sessions.resume(others, dawn + 2s));
}

TEST(Attempts, FromOneAddressLockNobodyOutElsewhereOrForEver) {
  Attempts attempts;
  int admitted = 0;
  while (attempts.admit({"ann", "here", dawn})) ++admitted;
  EXPECT_EQ(admitted, 5);
  EXPECT_TRUE(attempts.admit({"ann", "there", dawn}));
  EXPECT_TRUE(attempts.admit({"bob", "here", dawn}));
  EXPECT_TRUE(attempts.admit({"ann", "here", dawn + Attempts::memory}));
}

TEST(Attempts, AreLimitedOverManyNamesOrAddresses) {
  Attempts attempts;
  int addresses = 0;
  while (attempts.admit({"ann", text::join(addresses), dawn})) ++addresses;
  EXPECT_EQ(addresses, 50);
  int names = 0;
  while (attempts.admit({text::join(names), "here", dawn})) ++names;
  EXPECT_EQ(names, 100);
}

}  // namespace
}  // namespace segue::access
