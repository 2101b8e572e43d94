// A stream gives the same requests or responses however it is divided.

#include <string>
#include <vector>

#include "io/framing/frame_reader.hpp"
#include "io/http/reader.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace segue::fuzz {
namespace {

constexpr std::size_t max_body = 500;

std::vector<std::string> messages_of(http::Reader::Reads reads, std::string_view stream,
                                     std::size_t piece_size) {
  std::vector<std::string> messages;
  http::Reader parser(reads, max_body);
  io::FrameReader reader;
  bool is_open = true;
  for (Choices pieces(stream); is_open && !pieces.is_empty();) {
    const std::string_view piece = pieces.take(piece_size);
    const std::vector<char> exact(piece.begin(), piece.end());  // So that reading past it shows.
    reader.read(parser, {exact.data(), exact.size()}, [&](const io::Cut& cut) {
      if (cut.kind == io::Cut::Kind::frame) {
        require(cut.content.size() <= max_body, "no body passes the limit");
        messages.push_back(parser.head().target + std::string(parser.head()["A"]) +
                           std::string(cut.content));
      }
      return is_open = cut.kind != io::Cut::Kind::unfit;
    });
  }
  return messages;
}

}  // namespace

void try_one(Choices choices) {
  const auto reads =
      choices.below(2) == 0 ? http::Reader::Reads::requests : http::Reader::Reads::responses;
  const std::size_t piece_size = 1 + choices.below(100);
  const std::string_view stream = choices.take_rest();
  require(messages_of(reads, stream, piece_size) == messages_of(reads, stream, stream.size()),
          "pieces give the same messages");
}

}  // namespace segue::fuzz
