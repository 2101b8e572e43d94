#include "tools/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <system_error>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"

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

TextFile read_marked_file(const std::filesystem::path& file, std::size_t limit) {
  const std::string bytes = read_file(file, limit);
  if (!io::is_utf16(bytes)) {
    return {std::string(io::without_mark(bytes)), bytes.starts_with(io::byte_order_mark)};
  }
  try {
    return {charset::decode(bytes, "UTF-16"), true};
  } catch (const std::runtime_error& error) {
    throw FileError(error.what());
  }
}

std::string read_text_file(const std::filesystem::path& file, std::size_t limit) {
  return read_marked_file(file, limit).bytes;
}

void write_file(const std::filesystem::path& file, std::string_view bytes) {
  std::ofstream out(file, std::ios::binary);
  if (!(out << bytes << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

void require_writable(const std::filesystem::path& file) {
  std::error_code unknown;
  if (is_directory(file, unknown)) {
    errno = EISDIR;
  } else if (::access((exists(file, unknown) ? file : file.parent_path() / ".").c_str(), W_OK) ==
             0) {
    return;
  }
  throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

void make_private_directory(const std::filesystem::path& directory) {
  if (create_directories(directory)) permissions(directory, std::filesystem::perms::owner_all);
}

Scratch::Scratch(const std::filesystem::path& parent) {
  std::string pattern = parent / "segue-scratch-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a directory in " + parent.string());
  }
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace segue
