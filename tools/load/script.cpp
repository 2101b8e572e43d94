#include "tools/load/script.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include <segue/hl7.hpp>
#include <segue/text.hpp>

namespace segue::load {
namespace {

constexpr std::string_view result_head =
    "MSH|^~\\&|LOAD|NORTH|EHR|MAIN|20270101120000||ORU^R01|{{id}}|P|2.5\r"
    "PID|1||1^^^LOAD||Test^Load\rOBR|1\rOBX|1|TX|NOTE||";

// A stamp is six letters for the run, and then the serial in hexadecimal.
constexpr std::size_t sequence_digits = 10;
constexpr std::size_t serial_digits = 14;

std::string pad(std::string_view head, std::string_view tail, std::size_t bytes) {
  const std::size_t stamp_growth = Script::stamp_bytes - Script::placeholder.size();
  const std::size_t least = head.size() + tail.size() + stamp_growth;
  if (bytes < least) {
    throw std::invalid_argument(text::join("a generated message has at least ", least, " bytes"));
  }
  std::string message(head);
  for (std::size_t place = 0; place < bytes - least; ++place) {
    message += static_cast<char>('a' + (place % 26));
  }
  return message += tail;
}

}  // namespace

Script Script::hl7(std::size_t bytes) { return Script({pad(result_head, "\r", bytes)}); }
Script Script::text(std::size_t bytes) { return Script({pad(placeholder, "", bytes)}); }
std::size_t Script::least_hl7_bytes() {
  return result_head.size() + 1 + stamp_bytes - placeholder.size();
}

Script::Script(std::vector<std::string> messages) {
  std::random_device chance;
  for (char& letter : run_) letter = static_cast<char>('G' + (chance() % 20));
  for (std::string& message : messages) {
    std::size_t place = message.find(placeholder);
    std::size_t length = placeholder.size();
    if (const std::optional<hl7::Header> header = hl7::read_header(message)) {
      place = static_cast<std::size_t>(header->control_id.data() - message.data());
      length = header->control_id.size();
    }
    const bool has_place = place != std::string::npos;
    if (has_place) message.replace(place, length, stamp_bytes, '0');
    models_.push_back({std::move(message), has_place ? std::optional(place) : std::nullopt});
  }
}

bool Script::is_stamped() const noexcept {
  return std::ranges::all_of(models_,
                             [](const Model& model) { return model.stamp_at.has_value(); });
}

double Script::mean_bytes() const noexcept {
  std::size_t bytes = 0;
  for (const Model& model : models_) bytes += model.text.size();
  return static_cast<double>(bytes) / static_cast<double>(models_.size());
}

void Script::write_stamp(Serial serial, char* out) const noexcept {
  std::ranges::copy(run_, out);
  std::uint64_t number = (serial.stream << (4 * sequence_digits)) | serial.sequence;
  for (std::size_t place = stamp_bytes; place-- > run_.size(); number >>= 4U) {
    out[place] = "0123456789ABCDEF"[number % 16];
  }
}

std::optional<Serial> Script::find_stamp(std::string_view bytes) const noexcept {
  const std::string_view run(run_.data(), run_.size());
  std::size_t place = models_[0].stamp_at.value_or(0);
  if (place > bytes.size() || !bytes.substr(place).starts_with(run)) place = bytes.find(run);
  if (place == std::string_view::npos || bytes.size() - place < stamp_bytes) return std::nullopt;
  std::uint64_t number = 0;
  bool is_hexadecimal = true;
  for (const char letter : bytes.substr(place + run.size(), serial_digits)) {
    const auto digit = static_cast<unsigned>(letter - '0');
    const auto higher = static_cast<unsigned>(letter - 'A');
    is_hexadecimal &= digit < 10 || higher < 6;
    number = (number << 4U) | (digit < 10 ? digit : higher + 10);
  }
  if (!is_hexadecimal) return std::nullopt;
  return Serial{number >> (4 * sequence_digits), number % (1ULL << (4 * sequence_digits))};
}

bool Script::is_intact(Serial serial, std::string_view body) const noexcept {
  const auto& [text, stamp_at] = models_[model_of(serial)];
  const std::size_t place = stamp_at.value_or(0);
  const std::string_view model = text;
  return body.size() == model.size() && body.starts_with(model.substr(0, place)) &&
         body.ends_with(model.substr(place + stamp_bytes));
}

}  // namespace segue::load
