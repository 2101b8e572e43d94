#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>

#include <segue/declarations.hpp>
#include <segue/point_options.hpp>

/// Points that take each file of a directory as a message, or write each message as a file. Each
/// has a thread for its calls to the file system.
///
/// Any thread may call these. The point then runs on its worker.
namespace segue::directory {

/// The property in which an input gives the name of a message's file.
inline constexpr std::string_view file_name = "file:Name";

struct Options {
  std::filesystem::path path{};

  /// While the directory cannot be used.
  RetryOptions retry{};

  // For an input.

  /// With `*`, `?` and `[]`, in any letter case. A leading dot must be written out.
  std::string pattern = "*";

  /// Where files go once their messages are safe, on the same file system. Otherwise they are
  /// deleted.
  std::filesystem::path move_to{};

  /// How long a file must have stayed the same to count as complete.
  std::chrono::nanoseconds settle = std::chrono::seconds(2);
  std::chrono::nanoseconds poll_interval = std::chrono::seconds(1);

  /// A larger one is reported, and left where it is.
  std::size_t max_file = std::size_t{64} << 20;

  // For an output.

  /// In braces may stand `id`, `time` or the name of a property.
  std::string name = "{id}.msg";
};

/// In input or output mode.
PointType point(Options options);

}  // namespace segue::directory
