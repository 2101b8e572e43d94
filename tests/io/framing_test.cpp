#include <random>

#include "io/framing/find_either.hpp"
#include "io/framing/frame_reader.hpp"
#include "tests/support/peer.hpp"

namespace segue::test {
namespace {

using io::Cut;
using namespace std::string_literals;

/// The frames and flaws of a stream that arrives in pieces. `is_willing` may put off any frame.
template <class NextSize, class IsWilling>
Bodies cuts(const io::Framer& framer, std::string_view stream, NextSize next_size,
            IsWilling is_willing) {
  io::FrameReader reader;
  Bodies found;
  bool oversize = false;
  const auto take = [&](const Cut& cut) {
    oversize = cut.kind == Cut::Kind::unfit;
    if (oversize || (!stream.empty() && !is_willing())) return false;
    if (cut.kind == Cut::Kind::frame) found.emplace_back(cut.content);
    if (cut.kind == Cut::Kind::abandoned) found.emplace_back("<abandoned>");
    return true;
  };
  while (!stream.empty() && !oversize) {
    const std::string piece(stream.substr(0, next_size()));
    stream.remove_prefix(piece.size());
    reader.read(framer, piece, take);
  }
  if (oversize) found.emplace_back("<oversize>");
  return found;
}

void expect_cuts(const Framing& framing, const std::string& stream, const Bodies& expected) {
  const io::Framer framer(framing, 20);
  for (std::size_t size = 1; size <= stream.size(); ++size) {
    ASSERT_EQ(cuts(
                  framer, stream, [size] { return size; }, [] { return true; }),
              expected)
        << "pieces of " << size;
  }
}

TEST(Framing, MllpIsTheSameHoweverItIsSplit) {
  expect_cuts(
      Framing::mllp(),
      mllp("one") + "\r\n" + mllp("") + "noise\x0Bhalf" + mllp("with \x1C inside\x1C") + "\x0Bopen",
      {"one", "", "<abandoned>", "with \x1C inside\x1C"});
}

TEST(Framing, LinesMayEndInCrLfOrBeBlank) {
  expect_cuts(Framing::line(), "one\r\n\n\r\ntwo\rparts\nopen", {"one", "two\rparts"});
}

TEST(Framing, LengthsComeInEachWidthAndOrder) {
  expect_cuts(Framing::length_prefix(), "\0\0\0\3one\0\0\0\0\0\0\0\2x"s, {"one", ""});
  expect_cuts(Framing::length_prefix(2, std::endian::little), "\3\0one\1\0\n"s, {"one", "\n"});
}

TEST(Framing, CustomDelimitersMayBeTextOrAlike) {
  expect_cuts(Framing::custom("<m>", "</m>"), "<<m>a<m>b</m> <m></</m>", {"a<m>b", "</"});
  expect_cuts(Framing::custom("\x01", "\x01"), "\x01x\x01\x01y\x01", {"x", "y"});
  expect_cuts(Framing::custom("", "##"), "a#b##c##", {"a#b", "c"});
}

TEST(Framing, RefusesAFrameAsSoonAsItPassesTheLimit) {
  const std::string largest(20, 'x');
  expect_cuts(Framing::mllp(), mllp(largest) + "\x0B" + largest + "x", {largest, "<oversize>"});
  expect_cuts(Framing::line(), largest + "\r\n" + largest + "x", {largest, "<oversize>"});
  expect_cuts(Framing::length_prefix(), "\0\0\0\x15"s, {"<oversize>"});
}

TEST(Framing, WhatCanBeCarriedComesBackWhole) {
  std::mt19937 random(9);  // NOLINT(cert-msc*,*-seed)
  for (const Framing& framing : {Framing::mllp(), Framing::length_prefix(1),
                                 Framing::custom("#", "#a#"), Framing::custom("\x0B", "aa"),
                                 Framing::custom("\x0B#", "#a"), Framing::custom("\x0B##", "#")}) {
    const io::Framer framer(framing, 5000);
    io::SendQueue out;
    Bodies carried;
    while (carried.size() < 3000) {
      std::string body(random() % 10 == 0 ? random() % 3000 : 0, '.');
      for (std::size_t left = random() % 6; left > 0; --left) body += "a#\x0B\x1C\r"[random() % 5];
      if (!framer.can_carry(body)) continue;
      framer.write(out, body);
      carried.push_back(body);
    }
    const iovec written = *out.next().msg_iov;
    EXPECT_EQ(cuts(
                  framer, {static_cast<const char*>(written.iov_base), written.iov_len},
                  [&] { return 1 + (random() % (random() % 2 == 0 ? 5 : 4000)); },
                  [&] { return random() % 8 != 0; }),
              carried);
  }
}

TEST(Framing, TakesLinearTimeOverAnyStream) {
  const io::Framer framer(Framing::mllp(), 64 << 20);
  const auto start = std::chrono::steady_clock::now();
  const auto small_pieces = [] { return 1000U; };
  const auto always = [] { return true; };
  EXPECT_THAT(cuts(framer, mllp(std::string(30 << 20, 'x')), small_pieces, always), SizeIs(1));
  EXPECT_THAT(cuts(framer, mllp(std::string(1 << 20, '\x1C')), small_pieces, always), SizeIs(1));
  EXPECT_THAT(cuts(
                  framer, std::string(1 << 20, '\x0B'), [] { return 1U << 20U; }, always),
              SizeIs((1 << 20) - 1));
  EXPECT_LT(std::chrono::steady_clock::now() - start, 20s);
}

TEST(FindEither, AgreesWithTheLibrary) {
  for (std::size_t size = 0; size < 140; ++size) {
    for (std::size_t place = 0; place <= size; ++place) {
      std::string bytes(size, '.');
      if (place < size) bytes[place] = place % 2 == 0 ? 'a' : '\xFF';
      for (const std::size_t from : {std::size_t{0}, place, std::min(place + 1, size)}) {
        ASSERT_EQ(io::find_either(bytes, from, 'a', '\xFF'),
                  std::min(bytes.find_first_of("a\xFF", from), size));
      }
    }
  }
}

}  // namespace
}  // namespace segue::test
