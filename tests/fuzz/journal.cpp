// A journal with any bytes changed is read or refused, also if its checksums are then made right.

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <segue/journal.hpp>
#include <segue/segue.hpp>
#include <segue/text.hpp>

#include "io/journal/format.hpp"
#include "io/journal/listing.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace segue::fuzz {
namespace {

namespace fs = std::filesystem;
using journal::BatchHeader;
using journal::Fields;

enum class Phase : std::uint8_t { writing, reading };

/// Leaves messages queued, failed, held and delivered, or reads back whatever there is.
std::set<std::string> run_engine(const fs::path& directory, Phase phase) {
  std::set<std::string> bodies;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Done", [](const Message& /*message*/) {});
  topology.outlet("Later", [&bodies](const Message& message) { bodies.emplace(message.body()); })
      .startup = phase == Phase::writing ? Startup::manual : Startup::third;
  topology.route("Main")
      .from("In")
      .filter(duplicates())
      .filter(debatch(","))
      .filter([key = Key("Seen")](Message& message, FilterContext& context) {
        message.set(key, "yes");
        if (message.body() == "fail") context.fail("it says so");
        if (message.body() == "hold") context.hold("it says so");
      })
      .to("Done")
      .to("Later");
  const ManualClock clock;
  Engine engine(
      std::move(topology),
      {.store = journal::store(directory, {.history_bytes = 1 << 20, .min_free_bytes = 1 << 16}),
       .threads = Threads::none,
       .stop_timeout = {},
       .clock = &clock});
  for (const char* body : {"one", "two,fail,three", "hold"}) {
    if (phase == Phase::writing) engine.producer("In").send(body);
    for (int polls = 0; polls < 10 && engine.poll() > 0; ++polls) {
    }
  }
  for (const QueuedMessage& entry : engine.errors().list()) bodies.emplace(entry.message.body());
  for (const QueuedMessage& entry : engine.held().list()) bodies.emplace(entry.message.body());
  return bodies;
}

class Specimen {
 public:
  Specimen() {
    run_engine(directory_, Phase::writing);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder())) {
      if (entry.path().filename() == "ballast") continue;
      files_[entry.path().filename()] = text::join(std::ifstream(entry.path()).rdbuf());
    }
    std::string& segment = files_.at(journal::file_name(1));
    segment.resize(journal::round_up(segment.find_last_not_of('\0') + 1));
    for (std::size_t at = 0; at < segment.size(); at = journal::round_up(batches_.back().second)) {
      batches_.emplace_back(
          at, at + sizeof(BatchHeader) +
                  Fields(std::string_view(segment).substr(at)).take<BatchHeader>().bytes);
    }
  }
  Specimen(const Specimen&) = delete;
  Specimen& operator=(const Specimen&) = delete;
  ~Specimen() { fs::remove_all(directory_); }

  [[nodiscard]] const fs::path& directory() const noexcept { return directory_; }

  void lay_out(Choices choices, bool is_sealed) const {
    std::map<std::string, std::string> files = files_;
    std::string& segment = files.at(journal::file_name(1));
    const std::size_t lost = choices.below(8) == 7 ? choices.below(segment.size()) : 0;
    while (!choices.is_empty()) {
      const auto [begin, end] = batches_[choices.below(batches_.size())];
      const std::size_t at = begin + (choices.below(1 << 16) % (end - begin));
      choices.take(1 + choices.below(8)).copy(&segment[at], end - at);
    }
    for (const auto& [begin, end] : batches_) {
      if (is_sealed) seal(segment, begin, end);
    }
    segment.resize(segment.size() - lost);
    fs::remove_all(folder());
    fs::create_directories(folder());
    for (const auto& [name, bytes] : files) std::ofstream(folder() / name) << bytes;
  }

 private:
  static void seal(std::string& segment, std::size_t begin, std::size_t end) {
    const std::string_view bytes = segment;
    auto header = Fields(bytes.substr(begin)).take<BatchHeader>();
    header.digest = 0;
    for (std::size_t at = begin + sizeof header; at + journal::record_header_bytes <= end;) {
      constexpr std::size_t word = sizeof(std::uint32_t);
      const std::size_t size =
          journal::record_header_bytes + Fields(bytes.substr(at + word)).take<std::uint32_t>();
      const std::uint32_t sum = journal::checksum(bytes.substr(at + word, size - word), 1, at);
      std::memcpy(&segment[at], &sum, word);
      header.digest = journal::digest(header.digest, sum);
      at += size;
    }
    header.checksum = journal::checksum(header, 1, begin);
    std::memcpy(&segment[begin], &header, sizeof header);
  }

  [[nodiscard]] fs::path folder() const { return directory_ / journal::folder_name; }

  const fs::path directory_ = fs::temp_directory_path() / text::join("segue-fuzz-", getpid());
  std::map<std::string, std::string> files_;
  std::vector<std::pair<std::size_t, std::size_t>> batches_;
};

template <class Action>
void allow_refusal(Action action) try {
  action();
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace

void try_one(Choices choices) {
  static const Specimen specimen;
  const fs::path& directory = specimen.directory();
  const bool is_sealed = choices.below(4) != 0;
  const bool is_salvaged = choices.below(2) == 0;
  specimen.lay_out(choices, is_sealed);
  allow_refusal([&] { journal::dump(directory, [](const journal::Record& /*record*/) {}); });
  if (is_salvaged) allow_refusal([&] { journal::salvage(directory); });
  allow_refusal([&] {
    const std::set<std::string> written{"one", "two", "fail", "three", "hold", "two,fail,three"};
    require(std::ranges::includes(written, run_engine(directory, Phase::reading)) || is_sealed,
            "no damaged body is given out");
  });
}

}  // namespace segue::fuzz
