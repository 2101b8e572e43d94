// A stream gives the same frames however it is divided, and what was cut can be sent again.

#include <array>
#include <string>
#include <vector>

#include "io/framing/frame_reader.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace segue::fuzz {
namespace {

Framing choose_framing(Choices& choices) {
  constexpr std::array<std::size_t, 3> widths{1, 2, 4};
  switch (choices.below(4)) {
    case 0:
      return Framing::mllp();
    case 1:
      return Framing::line();
    case 2: {
      const std::size_t bytes = widths.at(choices.below(3));
      return Framing::length_prefix(bytes,
                                    choices.below(2) == 0 ? std::endian::big : std::endian::little);
    }
    default: {
      std::string start(choices.take(choices.below(4)));
      return Framing::custom(std::move(start), std::string(choices.take(1 + choices.below(3))));
    }
  }
}

/// Up to any that is too large, where a connection would be closed.
std::vector<std::string> frames_of(const io::Framer& framer, std::string_view stream,
                                   std::size_t piece_size) {
  std::vector<std::string> frames;
  io::FrameReader reader;
  bool is_open = true;
  for (Choices pieces(stream); is_open && !pieces.is_empty();) {
    const std::string_view piece = pieces.take(piece_size);
    const std::vector<char> exact(piece.begin(), piece.end());  // So that reading past it shows.
    reader.read(framer, {exact.data(), exact.size()}, [&](const io::Cut& cut) {
      if (cut.kind == io::Cut::Kind::frame) frames.emplace_back(cut.content);
      return is_open = cut.kind != io::Cut::Kind::unfit;
    });
  }
  return frames;
}

}  // namespace

void try_one(Choices choices) {
  const Framing framing = choose_framing(choices);
  if (!io::check(framing).empty()) return;
  const io::Framer framer(framing, 1 + choices.below(1000));
  const std::size_t piece_size = 1 + choices.below(100);
  const std::string_view stream = choices.take_rest();

  const std::vector<std::string> frames = frames_of(framer, stream, stream.size());
  require(frames_of(framer, stream, piece_size) == frames, "pieces give the same frames");
  for (const std::string& frame : frames) {
    require(frame.size() <= framer.max_frame(), "no frame passes the limit");
    require(framer.can_carry(frame), "a framing can carry what it has cut");
  }
  if (stream.size() > framer.max_frame() || !framer.can_carry(stream)) return;
  if (framing == Framing::line() && stream.ends_with('\r')) return;  // It would be taken for CRLF.
  std::string sent(framer.framed_size(stream.size()), '\0');
  framer.write(sent.data(), stream);
  require(frames_of(framer, sent + sent, piece_size) ==
              std::vector<std::string>(2, std::string(stream)),
          "what is written is read back");
}

}  // namespace segue::fuzz
