#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/perf/counters.hpp>

namespace segue {

class Route;

/// Finds the input routers that a destination names. Once built it is only read, by all workers.
///
/// Each name is entered as it was declared and also folded. A destination spelt as declared, which
/// is the usual case, then costs one hash and one cache line.
class Directory {
 public:
  /// An input router that is attached to at least one route.
  struct Entry {
    std::uint32_t locker;
    std::string path;    ///< As `#Locker/Folder/Name`.
    std::string target;  ///< Without the `@`; may be empty.
    std::vector<Route*> routes;
  };

  struct Match {
    Route* only_route = nullptr;  ///< Set if the name leads to one route, through one input.
    std::uint32_t group = 0;      ///< For `inputs`. With `only_route`, the index of that input.
  };

  Directory(std::vector<Entry> entries, std::size_t workers);

  /// `locker` is the sender's. Null if the destination is not valid.
  [[nodiscard]] const Match* find(std::string_view name, std::uint32_t locker,
                                  std::string& scratch) const {
    const Match* match = find_exact(name, locker);
    return match != nullptr ? match : find_folded(name, locker, scratch);
  }

  [[nodiscard]] std::span<const std::uint32_t> inputs(const Match& match) const noexcept {
    return groups_[match.group];
  }
  [[nodiscard]] const Entry& entry(std::uint32_t input) const noexcept { return entries_[input]; }

  /// One worker's counters, by input.
  [[nodiscard]] std::span<perf::Traffic<perf::Counter>> traffic(std::size_t worker) noexcept {
    return traffic_[worker];
  }
  [[nodiscard]] perf::Traffic<> total_traffic(std::uint32_t input) const noexcept;

 private:
  static constexpr std::uint16_t any_locker = 0xFFFF;

  /// The first and last eight bytes of a name. For a short one, that is all of it.
  struct Print {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::uint16_t size = 0;  // Zero in a free slot.
    std::uint16_t locker = 0;
    bool operator==(const Print&) const = default;
  };

  struct alignas(64) Slot {
    Print print;
    Match match;
    const char* name = nullptr;
  };

  template <class Word>
  static std::uint64_t load(const char* bytes) noexcept {
    Word word{};
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  static Print print_of(std::string_view name, std::uint32_t locker) noexcept {
    const char* first = name.data();
    const char* end = first + name.size();
    Print print{.size = static_cast<std::uint16_t>(name.size()),
                .locker = name[0] == '@' || name[0] == '#' ? any_locker
                                                           : static_cast<std::uint16_t>(locker)};
    if (name.size() >= 8) {
      print.head = load<std::uint64_t>(first);
      print.tail = load<std::uint64_t>(end - 8);
    } else if (name.size() >= 4) {
      print.head = load<std::uint32_t>(first);
      print.tail = load<std::uint32_t>(end - 4);
    } else {
      for (const char byte : name)
        print.head = (print.head << 8U) | static_cast<std::uint8_t>(byte);
    }
    return print;
  }

  [[nodiscard]] std::size_t home_of(std::string_view name, const Print& print) const noexcept {
    constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
    const auto mix = [](std::uint64_t hash, std::uint64_t word) {
      return (std::rotl(hash, 32) ^ word) * odd;
    };
    std::uint64_t hash = mix(print.locker, print.head);
    for (std::size_t at = 8; at + 8 < name.size(); at += 8) {
      hash = mix(hash, load<std::uint64_t>(name.data() + at));
    }
    return mix(mix(hash, print.tail), print.size) >> shift_;
  }

  /// The slot that holds this name, or else the free one where it would go.
  [[nodiscard]] std::size_t place_of(std::string_view name, const Print& print) const noexcept {
    for (std::size_t place = home_of(name, print);; place = (place + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[place];
      if (slot.print == print
              ? name.size() <= 16 || std::memcmp(slot.name, name.data(), name.size()) == 0
              : slot.print.size == 0) {
        return place;
      }
    }
  }

  [[nodiscard]] const Match* find_exact(std::string_view name,
                                        std::uint32_t locker) const noexcept {
    if (name.empty() || name.size() > longest_) return nullptr;
    const Slot& slot = slots_[place_of(name, print_of(name, locker))];
    return slot.print.size != 0 ? &slot.match : nullptr;
  }

  const Match* find_folded(std::string_view name, std::uint32_t locker, std::string& scratch) const;

  struct Name {
    std::string spelling;
    std::uint32_t locker;
    std::uint32_t group;
  };
  void list_names();
  void fill_slots();

  std::vector<Slot> slots_;
  unsigned shift_ = 0;
  std::size_t longest_ = 0;
  std::vector<Entry> entries_;
  std::vector<Name> names_;
  std::vector<std::vector<std::uint32_t>> groups_;  // Each input alone, then the shared targets.
  std::vector<std::vector<perf::Traffic<perf::Counter>>> traffic_;
};

}  // namespace segue
