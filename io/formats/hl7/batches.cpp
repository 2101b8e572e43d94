#include <charconv>
#include <stdexcept>
#include <vector>

#include <segue/charset.hpp>
#include <segue/hl7_document.hpp>
#include <segue/hl7_filters.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/acknowledgement.hpp"
#include "io/formats/hl7/segments.hpp"
#include "kernel/routing/open_batch.hpp"

namespace segue::hl7 {
namespace {

/// A file, which counts batches, or a batch, which counts messages.
class Wrapper {
 public:
  Wrapper(const char* header, const char* trailer, const char* contents) noexcept
      : header_(header), trailer_(trailer), contents_(contents) {}

  void open() {
    require_closed();
    is_open_ = true;
    count_ = 0;
  }
  void add() noexcept { ++count_; }
  [[nodiscard]] bool is_open() const noexcept { return is_open_; }
  [[nodiscard]] std::size_t count() const noexcept { return count_; }

  void close(std::string_view segment) {
    const char separator = segment.size() > 3 ? segment[3] : '|';
    take_field(segment, separator);
    const std::string_view said = text::trim(take_field(segment, separator));
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(said.begin(), said.end(), number);
    if (!said.empty() && (error != std::errc() || end != said.end() || number != count_)) {
      throw std::runtime_error(text::join(trailer_, "-1 gives the number of ", contents_, " as ",
                                          text::printable(said.substr(0, 20)), ", but it is ",
                                          count_));
    }
    is_open_ = false;
    count_ = 0;
  }

  void require_closed() const {
    if (is_open_) {
      throw std::runtime_error(
          text::join(header_, " has no ", trailer_, ", so the end may be cut off"));
    }
  }

 private:
  const char* header_;
  const char* trailer_;
  const char* contents_;
  bool is_open_ = false;
  std::size_t count_ = 0;
};

/// The name of a segment that begins a message, or belongs to none.
std::string_view boundary_of(std::string_view segment) noexcept {
  const bool is_trailer = (segment.starts_with("BTS") || segment.starts_with("FTS")) &&
                          (segment.size() == 3 || can_delimit(segment[3]));
  return is_trailer || begins_with_header(segment) ? segment.substr(0, 3) : "";
}

class Splitter final : public ParallelFilter {
 public:
  void apply(Message& message, FilterContext& context) override {
    const std::string_view body = message.body();
    Document document(body);
    const std::vector<std::string_view> parts = cut(document, body.end());
    if (parts.empty()) return context.drop();
    if (parts.size() == 1 && parts[0].size() == body.size()) return;
    for (const std::string_view part : parts) {
      Message& added = context.split(part);
      if (body.starts_with(io::byte_order_mark))
        added.erase(assumed_charset);  // That has said UTF-8.
    }
  }

  [[nodiscard]] bool only_reads() const noexcept override { return true; }
  [[nodiscard]] bool takes_batches_apart() const noexcept override { return true; }
  [[nodiscard]] std::unique_ptr<Filter> clone() const override {
    return std::make_unique<Splitter>();
  }

 private:
  static std::vector<std::string_view> cut(Document& document, const char* body_end) {
    Wrapper file("FHS", "FTS", "batches");
    Wrapper batch("BHS", "BTS", "messages");
    std::vector<std::string_view> parts;
    bool is_in_message = false;
    for (std::size_t line = 0; line < document.segments(); ++line) {
      const std::string_view segment = document.segment(line);
      const std::string_view boundary = boundary_of(segment);
      if (!boundary.empty()) is_in_message = boundary == "MSH";
      // Messages without a BHS make a batch all the same.
      if (boundary == "BHS" || (boundary == "MSH" && !batch.is_open() && batch.count() == 0)) {
        file.add();
      }
      if (boundary == "MSH") {
        batch.add();
        parts.push_back(segment);
      } else if (boundary == "BHS") {
        batch.open();
      } else if (boundary == "BTS") {
        batch.close(segment);
      } else if (!boundary.empty()) {
        batch.require_closed();
        batch.close("BTS");
        boundary == "FHS" ? file.open() : file.close(segment);
      } else if (!is_in_message) {
        throw std::runtime_error(
            text::join("segment ", line + 1, " of the batch belongs to no message"));
      }
      if (is_in_message) {
        parts.back() = {parts.back().begin(), past_line_end(segment.end(), body_end)};
      }
    }
    batch.require_closed();
    file.require_closed();
    return parts;
  }

  static const char* past_line_end(const char* at, const char* end) noexcept {
    if (at != end && *at == '\r') ++at;
    return at != end && *at == '\n' ? at + 1 : at;
  }
};

class Hl7Batcher final : public Batcher {
 public:
  Hl7Batcher(Envelopes envelopes, BatchLimits limits) : Batcher(limits), envelopes_(envelopes) {}

  void check(const Message& message) const override {
    Document document(message.body());
    for (std::size_t line = 0; line < document.segments(); ++line) {
      if (boundary_of(document.segment(line)) != (line == 0 ? "MSH" : "")) {
        throw std::runtime_error("only a single message can join a batch; split this one first");
      }
    }
  }

  [[nodiscard]] std::string join(std::span<const Message> members) const override {
    Document document(members.front().body());
    const char field = document.delimiters().field;
    std::string_view rest = document.segment(0).substr(4);
    std::string header;
    for (int number = 2; number <= 6; ++number) (header += field) += take_field(rest, field);
    header += text::join(field, timestamp(members.back().arrival_time()), std::string(4, field),
                         members.back().id(), '\r');

    const std::string_view assumed = members.back().get(assumed_charset).value_or("");
    const bool has_file = envelopes_ == Envelopes::file_and_batch;
    std::string whole = (has_file ? "FHS" + header : "") + "BHS" + header;
    for (const Message& member : members) {
      document.open(member.body(), member.get(assumed_charset).value_or(""));
      // The batch has only its last member's properties, so any other must now name its own set.
      if (const std::string own = charset::standard_name(document.charset());
          own !=
              charset::standard_name(charset::of_body(io::without_mark(member.body()), assumed)) &&
          !charset::is_plain(io::without_mark(member.body()))) {
        document.relabel(own, own);
      }
      for (std::size_t line = 0; line < document.segments(); ++line) {
        (whole += document.segment(line)) += '\r';
      }
    }
    whole += text::join("BTS", field, members.size(), '\r');
    if (has_file) whole += text::join("FTS", field, "1\r");
    return whole;
  }

 private:
  const Envelopes envelopes_;
};

}  // namespace

std::unique_ptr<Filter> split() { return std::make_unique<Splitter>(); }

std::unique_ptr<Filter> batch(Envelopes envelopes, BatchLimits limits) {
  return std::make_unique<Hl7Batcher>(envelopes, limits);
}

}  // namespace segue::hl7
