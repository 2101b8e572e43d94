#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace segue {

/// Says what is wrong, without the file's name.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The bytes of a file or pipe, up to `limit`.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

struct TextFile {
  std::string bytes;
  bool is_unicode = false;  ///< A byte order mark has said so.
};

/// The same without a byte order mark, and with UTF-16 converted to UTF-8.
TextFile read_marked_file(const std::filesystem::path& file, std::size_t limit);
std::string read_text_file(const std::filesystem::path& file, std::size_t limit);

/// Replaces a file's content. Throws `std::runtime_error`, with the file's name.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Throws as `write_file` would, and changes nothing.
void require_writable(const std::filesystem::path& file);

/// With its parents, unless it is there. Only its owner can open it.
void make_private_directory(const std::filesystem::path& directory);

/// A new directory that only its owner can read, and that goes with all in it when this does.
class Scratch {
 public:
  explicit Scratch(const std::filesystem::path& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace segue
