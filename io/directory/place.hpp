#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/reactor/descriptor.hpp"

namespace segue::directory {

/// An open directory. Its calls block, and throw `std::system_error`.
class Place {
 public:
  /// Requires that files can be made and removed there.
  explicit Place(std::filesystem::path path);

  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }

  /// Moves a file here. If its name is taken, `mark` goes before the extension, and then a number.
  void take(const Place& from, const std::string& old_name, const std::string& name,
            std::string_view mark) const;

  /// On the same file system.
  void require_beside(const Place& other) const;

  /// Makes its names last through a power loss.
  void flush() const;

  /// With `errno`.
  [[noreturn]] void fail(std::string_view action, std::string_view name = {}) const;

 private:
  std::filesystem::path path_;
  io::Descriptor descriptor_;
};

}  // namespace segue::directory
