#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <segue/message.hpp>

#include "kernel/routing/loop_guard.hpp"

/// What travels with a body from one engine to the next, in one header:
/// `sends age_ms name=value name=value ...`, with names and values percent-encoded.
namespace segue::nats {

inline constexpr const char* papers_header = "Segue-Message";
inline constexpr const char* id_header = "Nats-Msg-Id";

struct Papers {
  LoopGuard::Sends sends{};
  std::vector<std::pair<Key, std::string>> properties{};
};

class PaperWriter {
 public:
  explicit PaperWriter(std::string_view point);

  /// Each lasts until it is called again.
  const std::string& papers_of(const Message& message, LoopGuard::Sends sends);

  /// The same when a message is sent again, even after a restart, and for no other of any engine.
  const std::string& id_of(const Message& message);

 private:
  std::string link_;
  std::string point_mark_;
  std::string papers_;
  std::string id_;
};

class PaperReader {
 public:
  /// Throws `std::runtime_error`.
  Papers read(std::string_view header);

 private:
  /// A key is kept for good, so a publisher must not be able to make them without end.
  static constexpr std::size_t most_names = 10'000;
  static constexpr std::size_t longest_name = 1024;

  std::unordered_map<std::string, Key> keys_;
};

/// FNV-1a, which is also what the broker's own `partition` mapping uses.
constexpr std::uint32_t hash_of(std::string_view bytes) noexcept {
  std::uint32_t hash = 2'166'136'261;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 16'777'619;
  return hash;
}

}  // namespace segue::nats
