#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "io/journal/blocks.hpp"
#include "io/reactor/descriptor.hpp"
#include "tools/files.hpp"

/// The least that some things can cost on this machine. Each throws if it cannot be measured.
namespace segue::doctor {

/// For a cache line to go from one CPU to another and back.
double cache_line_round_trip_ns(int one_cpu, int other_cpu);

/// Making bytes safe: a write over old bytes, and a flush.
class BareFile {
 public:
  enum class Cache : std::uint8_t { used, bypassed };
  BareFile(const std::filesystem::path& directory, Cache cache, std::size_t write_bytes,
           std::size_t writes);

  /// Writes over the whole file once more.
  [[nodiscard]] std::vector<double> flush_times_ns() const;

 private:
  Scratch scratch_;
  io::Descriptor file_;
  journal::Blocks bytes_;
  std::size_t write_bytes_;
  std::size_t writes_;
};

}  // namespace segue::doctor
