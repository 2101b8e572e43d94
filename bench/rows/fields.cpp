#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include <segue/hl7_document.hpp>
#include <segue/javascript.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/preloaded.hpp"
#include "bench/support/results.hpp"
#include "bench/support/servers.hpp"
#include "io/formats/hl7/wide.hpp"

namespace segue::bench {
namespace {

constexpr std::array five{"MSH-9.1", "MSH-10", "PID-3.1", "PID-5.1", "OBX[3]-5"};

/// They fit in the second-level cache, as messages that have just come in do.
constexpr std::size_t distinct_messages = 256;
constexpr std::size_t passes = 200;

/// Each contestant adds up the bytes of what it has read, which must come to the same.
std::uint64_t sum_of(std::string_view value) {
  std::uint64_t sum = 0;
  for (const char byte : value) sum += static_cast<unsigned char>(byte);
  return sum;
}

class Corpus {
 public:
  [[nodiscard]] const std::vector<std::string>& messages() const noexcept { return messages_; }

  template <class Work>
  [[nodiscard]] double time(Work work) const {
    const Time start = now();
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (const std::string& message : messages_) work(message);
    }
    return ns_between(start, now()) / static_cast<double>(passes * messages_.size());
  }

  /// The program prints its time a message, and its sum.
  [[nodiscard]] double time_peer(std::vector<std::string> command, std::uint64_t expected) const {
    std::string lines;
    for (const std::string& message : messages_) lines += message + '\n';
    // With both CPUs, for Node.js has threads that compile and collect.
    command.insert(command.begin(),
                   {"/usr/bin/taskset", "--cpu-list", text::join(near_core(), ',', far_core())});
    std::istringstream answer(Server(std::move(command), lines).output());
    double ns = 0;
    std::uint64_t sum = 0;
    require(answer >> ns >> sum && sum == expected,
            "a peer did not run, or read other values; tools/bench.sh installs the peers");
    return ns;
  }
  [[nodiscard]] double time_node(const char* library, const char* work,
                                 std::uint64_t expected) const {
    return time_peer({"node", text::join(SEGUE_PEERS, "/hl7.js"), SEGUE_SCRATCH, library, work},
                     expected);
  }

 private:
  std::vector<std::string> messages_ = lab_results(distinct_messages, 1000);
};

#if defined(__x86_64__)

/// Leaves a bit for each delimiter, and looks at none of them.
[[SEGUE_WIDE, gnu::noinline]] void find_delimiters(std::string_view message, std::uint32_t* bits) {
  for (std::size_t at = 0; at + sizeof(__m256i) <= message.size(); at += sizeof(__m256i)) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&message[at]));
    __m256i found = _mm256_setzero_si256();
    for (const char each : {'\r', '|', '~', '^', '&'}) {
      found = _mm256_or_si256(found, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(each)));
    }
    *bits++ = static_cast<std::uint32_t>(_mm256_movemask_epi8(found));
  }
}

#endif

double time_floor([[maybe_unused]] const Corpus& corpus) {
  require(hl7::can_go_wide(), "the floor needs AVX2");
  std::array<std::uint32_t, 64> bits{};
  return corpus.time([&]([[maybe_unused]] const std::string& message) {
#if defined(__x86_64__)
    find_delimiters(message, bits.data());
#endif
    benchmark::DoNotOptimize(bits);
  });
}

PreloadedRoute::Work route_work(const std::vector<std::string>& messages,
                                std::vector<std::string> results,
                                std::function<std::unique_ptr<Filter>(RouteBuilder&)> filter) {
  return {[filter = std::move(filter)](RouteBuilder& route) {
            return filter(route.parse_with({hl7::format()}));
          },
          [&messages](std::size_t number) { return messages[number % messages.size()]; },
          [results = std::move(results), key = Key("Result")](std::size_t number,
                                                              const Message& arrived) {
            return arrived.get(key) == results[number % results.size()];
          }};
}

std::unique_ptr<Filter> reading_five(RouteBuilder& route) {
  std::vector<Field> fields;
  fields.reserve(five.size());
  for (const char* path : five) fields.push_back(route.field(path));
  return make_filter([fields, key = Key("Result")](Message& message) {
    std::uint64_t sum = 0;
    Parsed parsed(fields[0].definitions(), message);
    for (const Field& field : fields) {
      parsed.read(field, Form::text, [&sum](std::string_view value) { sum += sum_of(value); });
    }
    message.set(key, std::to_string(sum));
  });
}

Round field_round() {
  const auto corpus = std::make_shared<Corpus>();
  const std::vector<hl7::Path> paths(five.begin(), five.end());
  std::uint64_t total = 0;
  std::vector<std::string> sums;
  for (const std::string& message : corpus->messages()) {
    std::uint64_t sum = 0;
    for (const hl7::Path& path : paths) sum += sum_of(hl7::Document(message).get(path));
    sums.push_back(std::to_string(sum));
    total += sum;
  }
  const auto route = std::make_shared<PreloadedRoute>(
      route_work(corpus->messages(), sums, reading_five), std::vector{far_core()});
  return [=] {
    hl7::Document document;
    Figures figures{
        {"Segue", corpus->time([&](const std::string& message) {
           document.open(message, {});
           for (const hl7::Path& path : paths) benchmark::DoNotOptimize(document.get(path));
         })},
        {"floor", time_floor(*corpus)},
        {"Segue, as a filter with its route", route->ns_a_message(50'000)},
        {"python-hl7", corpus->time_peer({"/usr/bin/python3", SEGUE_PEERS "/read_hl7.py"}, total)},
        {"simple-hl7", corpus->time_node("simple-hl7", "five", total)},
        {"Medplum", corpus->time_node("medplum", "five", total)}};
    figures["fastest peer"] =
        std::min({figures["python-hl7"], figures["simple-hl7"], figures["Medplum"]});
    return figures;
  };
}

Round script_round() {
  const auto corpus = std::make_shared<Corpus>();
  std::uint64_t total = 0;
  std::vector<std::string> results;
  for (const std::string& message : corpus->messages()) {
    hl7::Document document(message);
    std::string& result = results.emplace_back(document.get(hl7::Path("MSH-4.1")));
    total += sum_of((result += '/') += document.get(hl7::Path("PID-3.1")));
  }
  const auto script = [](RouteBuilder& route) {
    return javascript::filter(route, {R"(
      const next = output.append(input[0]);
      next.setProperty("Result", next.getField("MSH-4.1") + "/" + next.getField("PID-3.1"));)"});
  };
  const auto route = std::make_shared<PreloadedRoute>(
      route_work(corpus->messages(), results, script), std::vector{far_core()});
  return [=] {
    Figures figures{{"Segue", route->ns_a_message(100'000)},
                    {"simple-hl7", corpus->time_node("simple-hl7", "tag", total)},
                    {"Medplum", corpus->time_node("medplum", "tag", total)}};
    figures["fastest peer"] = std::min(figures["simple-hl7"], figures["Medplum"]);
    return figures;
  };
}

}  // namespace

void enter_fields() {
  enter({.name = "hl7_fields",
         .title = "nanoseconds to read five fields of a 1 KiB message",
         .rounds = 7,
         .prepare = field_round,
         .targets = {at_least(50, "fastest peer", "Segue"), at_most(3, "Segue", "floor")}});
  enter({.name = "script",
         .title = "nanoseconds for a script to read two fields and set a property, for Segue with "
                  "its route",
         .rounds = 7,
         .prepare = script_round,
         .targets = {at_least(2, "fastest peer", "Segue")}});
}

}  // namespace segue::bench
