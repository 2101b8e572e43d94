#include "tools/files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include <segue/text.hpp>

namespace segue {

std::string read_file(const std::filesystem::path& file, std::size_t limit) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  std::array<char, 1U << 16U> chunk{};
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    bytes.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > limit) {
      throw FileError(text::join("it is larger than ", limit >> 20U, " MiB"));
    }
  }
  if (!stream.eof()) throw FileError("cannot read it: " + std::generic_category().message(errno));
  return bytes;
}

std::string read_text_file(const std::filesystem::path& file, std::size_t limit) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string bytes = read_file(file, limit);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw FileError("it is saved as UTF-16; save it as UTF-8");
  }
  if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
  return bytes;
}

}  // namespace segue
