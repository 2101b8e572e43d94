#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace segue::load {

/// Which message: the connection that sends it, and how many that has sent before.
struct Serial {
  std::size_t stream = 0;
  std::uint64_t sequence = 0;

  bool operator==(const Serial&) const = default;
};

/// The messages of a run. Each is one of some models, with a stamp that names the run and its
/// serial. So whoever receives it knows every byte that it should have, and nothing need be kept.
class Script {
 public:
  /// As many as MSH-10 may have in any version of HL7.
  static constexpr std::size_t stamp_bytes = 20;
  static constexpr std::size_t most_streams = std::size_t{1} << 16;

  /// Marks the place for the stamp in a message that is not HL7.
  static constexpr std::string_view placeholder = "{{id}}";

  struct Model {
    std::string text;
    std::optional<std::size_t> stamp_at;
  };

  /// These make one of exactly that size. They throw `std::invalid_argument` if it is too small.
  static Script hl7(std::size_t bytes);
  static Script text(std::size_t bytes);
  static std::size_t least_hl7_bytes();

  /// HL7 gets its stamp in MSH-10. A message with no place for one goes as it is.
  explicit Script(std::vector<std::string> messages);

  [[nodiscard]] const std::vector<Model>& models() const noexcept { return models_; }
  [[nodiscard]] std::size_t model_of(Serial serial) const noexcept {
    return models_.size() == 1 ? 0 : (serial.stream + serial.sequence) % models_.size();
  }
  [[nodiscard]] bool is_stamped() const noexcept;
  [[nodiscard]] double mean_bytes() const noexcept;

  void write_stamp(Serial serial, char* out) const noexcept;

  /// From the first of this run's stamps, wherever that is.
  [[nodiscard]] std::optional<Serial> find_stamp(std::string_view bytes) const noexcept;

  /// For a body in which that stamp was found.
  [[nodiscard]] bool is_intact(Serial serial, std::string_view body) const noexcept;

 private:
  std::array<char, 6> run_{};
  std::vector<Model> models_;
};

}  // namespace segue::load
