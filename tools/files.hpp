#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace segue {

/// Says what is wrong, without the file's name.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The bytes of a file or pipe, up to `limit`.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

/// The same without a byte order mark. UTF-16 is refused by name.
std::string read_text_file(const std::filesystem::path& file, std::size_t limit);

}  // namespace segue
