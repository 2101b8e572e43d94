#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <segue/engine_options.hpp>
#include <segue/queue.hpp>

/// The store that keeps messages on disk. A `directory` is an engine's data directory, which has
/// the journal in a folder of its own. Errors are thrown as `std::runtime_error`.
///
/// Any thread may call these. They block, and what they are given to call runs on that thread.
namespace segue::journal {

struct Options {
  /// Finished messages are kept for this long, up to this size, and only while there is room.
  std::chrono::nanoseconds history_age = std::chrono::days(7);
  std::uint64_t history_bytes = std::uint64_t{10} << 30;

  /// With less than this free, inputs pause. What is left is for recording deliveries. By default
  /// 256 MiB, or an eighth of a smaller file system.
  std::optional<std::uint64_t> min_free_bytes{};
};

/// A value for `EngineOptions::store`. The engine makes the directory if need be, and has it to
/// itself until it is destroyed.
OpenStore store(std::filesystem::path directory, Options options = {});

// Upkeep.

struct Damage {
  std::string file{};
  std::uint64_t offset = 0;
  std::string cause{};
};

/// As `file, byte offset: cause`.
std::string to_string(const Damage& damage);

struct Survey {
  std::uint64_t segments = 0;
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;
  std::uint64_t messages = 0;  ///< Queued, failed or held.
  std::vector<Damage> damage{};

  /// A last write that was cut short, and so never acknowledged. The next start discards it.
  std::optional<Damage> torn{};
};

/// Checks every byte. An engine may be running.
Survey verify(const std::filesystem::path& directory);

struct Record {
  using Value = std::variant<std::uint64_t, std::string, WallTime>;

  std::string file{};
  std::uint64_t offset = 0;
  std::string kind{};
  MessageId message = 0;  ///< If it is about one.
  std::vector<std::pair<std::string, Value>> fields{};
  std::vector<std::pair<std::string, std::string>> properties{};
  std::optional<std::string> body{};  ///< If it gives the message a new one.
};

/// Like `verify`, and shows each intact record, oldest first.
Survey dump(const std::filesystem::path& directory,
            const std::function<void(const Record&)>& visit);

struct Loss {
  MessageId id = 0;     ///< Zero if even that cannot be read.
  std::string queue{};  ///< Where it was last known to be.

  // Where these can be read:
  std::string input{};
  std::optional<WallTime> arrival_time{};
  MessageId stand_in = 0;  ///< Its id in the error queue, where it now is as it first came in.
};

struct Salvage {
  std::vector<Damage> damage{};
  std::vector<Loss> lost{};
  bool may_have_lost_more = false;  ///< So much of the end is gone that nothing tells what it held.
  std::uint64_t kept = 0;
  std::vector<std::string> set_aside{};  ///< The damaged files, under their new names.
};

/// Makes a damaged journal whole, with every message that can still be read in its place. No engine
/// may be running.
Salvage salvage(const std::filesystem::path& directory);

/// What `Engine::backup` does, for when no engine is running.
void backup(const std::filesystem::path& directory, const std::filesystem::path& destination);

}  // namespace segue::journal
