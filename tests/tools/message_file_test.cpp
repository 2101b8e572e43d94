#include "tools/cli/message_file.hpp"

#include <sstream>

#include "tests/support/peer.hpp"
#include "tools/files.hpp"

namespace segue::test {
namespace {

std::string with_line_ends(const std::string& message, const std::string& end) {
  std::string saved;
  for (const char byte : message) saved += byte == '\r' ? end : std::string(1, byte);
  return saved;
}

TEST(MessageFile, IsTheSameHoweverItWasSaved) {
  const std::string one = hl7_message("1");
  const std::string two = hl7_message("2");
  const Bodies forms{one + two,
                     with_line_ends(one + two, "\n"),
                     with_line_ends("\r" + one + two, "\r\n\r\n"),
                     one + "\n" + two + "\n",
                     one + two.substr(0, two.size() - 1) + "\n",
                     mllp(one) + mllp(two),
                     one + "\xEF\xBB\xBF" + two + "\x1A"};
  for (const std::string& saved : forms) {
    EXPECT_THAT(cli::split_messages({saved}), ElementsAre(one, two)) << saved;
  }
}

TEST(MessageFile, KeepsALineFeedInAFieldAndABatchWhole) {
  const std::string message = hl7_message("1") + "NTE|1||two\nlines\r";
  EXPECT_THAT(cli::split_messages({message}), ElementsAre(message));
  const std::string batch = "BHS|^~\\&\r" + hl7_message("1") + hl7_message("2") + "BTS|2\r";
  EXPECT_THAT(cli::split_messages({batch}), ElementsAre(batch));
  EXPECT_THAT(cli::split_messages({message + batch + message}),
              ElementsAre(message, batch, message));
}

TEST(MessageFile, MustHoldHl7) {
  EXPECT_THROW(cli::split_messages({" \n"}), FileError);
  EXPECT_THROW(cli::split_messages({"A title\n" + hl7_message("1")}), FileError);
}

TEST(MessageFile, PrintsNothingThatSteersATerminal) {
  std::ostringstream screen;
  cli::print_message(screen, "MSH|\x1B[2J\r\nPID|1\r");
  EXPECT_EQ(screen.str(), "MSH|\\x1B[2J\nPID|1\n\n");
}

}  // namespace
}  // namespace segue::test
