#include "io/formats/hl7/acknowledgement.hpp"
#include "tests/support/peer.hpp"

namespace segue::test {
namespace {

std::string ack_of(const std::string& message) {
  const std::optional<hl7::Header> header = hl7::read_header(message);
  if (!header) return "unusable";
  return std::string(hl7::AckWriter().write(*header, hl7::AckCode::aa, 77, 86'400'000'000'000));
}

TEST(Hl7Ack, SwapsWholeFieldsAndEchoesVersionTriggerAndCharacterSet) {
  EXPECT_EQ(ack_of("MSH|^~\\&|LAB^1.2^ISO|N^x|EHR^3.4^ISO|M^y|2027||ORU^R01^ORU_R01|42|T|2.5.1|||||"
                   "|8859/1\rPID|M\xFCller"),
            "MSH|^~\\&|EHR^3.4^ISO|M^y|LAB^1.2^ISO|N^x|19700102000000+0000||ACK^R01^ACK|77|T|2.5.1|"
            "|||||8859/1\rMSA|AA|42\r");
}

TEST(Hl7Ack, UsesTheSendersDelimiters) {
  EXPECT_EQ(ack_of("MSH!@~\\&!A!B!C!D!2027!!ADT@A01!4|2!P!2.3"),
            "MSH!@~\\&!C!D!A!B!19700102000000+0000!!ACK@A01!77!P!2.3\rMSA!AA!4|2\r");
}

TEST(Hl7Ack, KeepsAFifthEncodingCharacterInAnyVersion) {
  EXPECT_THAT(ack_of("MSH|^~\\&#|A|B|C|D|2027||ADT|42|P|2.3"),
              ::testing::StartsWith("MSH|^~\\&#|C|D|A|B|"));
}

TEST(Hl7Header, IsTheSameHoweverTheMessageWasSaved) {
  const std::string line = "MSH|^~\\&|A|B|C|D|2027||ADT^A01|42|P|2.4";
  for (const std::string& saved :
       {line + "\nPID|1\n", line + "\r\nPID|1\r\n", "\xEF\xBB\xBF" + line, "\r\n" + line + "\r",
        "FHS|^~\\&\nBHS|^~\\&\n" + line}) {
    EXPECT_EQ(ack_of(saved), ack_of(line + "\r")) << saved;
  }
}

TEST(Hl7Header, NeedsDelimitersAndAControlId) {
  for (const char* message : {"", "MSH", "MSH|", "hello", "PID|1", "MSH|^~\\&|A|B\r||||||42",
                              "MSH|^~\\&|A|B|C|D|2027||ADT||P", "MSHX^~\\&XXXXXXXX42",
                              "MSH|abcd||||||||42", "MSH|||||||||42"}) {
    EXPECT_EQ(ack_of(message), "unusable") << message;
  }
}

TEST(Hl7Reply, NeedsOnlyItsMsaSegment) {
  for (const char* text :
       {"MSH|^~\\&\rMSA|AE|42|why\r", "MSA|ae|42", "MSH!^~\\&\r\nSFT!x\r\nMSA!AE!42\r\n"}) {
    const hl7::Reply reply = hl7::read_reply(text).value_or(hl7::Reply());
    EXPECT_EQ(reply.code, hl7::AckCode::ae);
    EXPECT_EQ(reply.control_id, "42");
  }
  for (const char* text : {"", "MSA", "MSA|OK|42", "MSH|^~\\&|MSA|AA|42"}) {
    EXPECT_FALSE(hl7::read_reply(text));
  }
}

}  // namespace
}  // namespace segue::test
