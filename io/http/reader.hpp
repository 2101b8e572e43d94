#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <segue/text.hpp>

#include "io/framing/framer.hpp"

namespace segue::http {

/// What stands before a body. Its strings are used again for the next, to spare allocations.
class Head {
 public:
  void clear() noexcept { fields_.clear(); }
  void add(std::string_view name, std::string_view value) {
    fields_.append(name).append(1, ':').append(value).append(1, '\n');
  }

  /// Calls `visit` with each value of a field.
  template <class Visit>
  void each(std::string_view name, Visit visit) const {
    for (std::string_view rest = fields_; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(line.size() + 1);
      if (line.size() > name.size() && line[name.size()] == ':' &&
          text::equal_but_for_case(line.substr(0, name.size()), name)) {
        visit(line.substr(name.size() + 1));
      }
    }
  }

  /// The last value, or an empty one.
  [[nodiscard]] std::string_view operator[](std::string_view name) const noexcept;

  /// Any value of a field that is not the usual one.
  [[nodiscard]] std::optional<std::string_view> other_than(std::string_view name,
                                                           std::string_view usual) const noexcept;

  std::string method;
  std::string target;
  unsigned status = 0;
  bool is_old = false;  ///< HTTP/1.0.
  bool keeps_alive = false;
  bool has_length = false;  ///< Or chunks.

 private:
  std::string fields_;  // A line each, without blanks.
};

/// Why a request or a response cannot be taken, with the status that says so to a client.
struct Fault {
  unsigned status = 0;
  std::string why{};
};

/// Cuts the requests or the responses of one connection. The content of a frame is its body.
class Reader {
 public:
  enum class Reads : std::uint8_t { requests, responses };

  static constexpr std::size_t max_head = std::size_t{32} << 10;

  Reader(Reads reads, std::size_t max_body);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// As `Framer::cut`. The content lasts until the next call.
  io::Cut cut(std::string_view bytes, std::size_t searched);

  /// Frees the content now, as an idle connection must not keep a large one.
  void release() noexcept { std::string().swap(chunks_); }

  /// The body of a response that only the end of the connection ends, if `bytes` are that.
  [[nodiscard]] std::optional<std::string_view> body_at_end(std::string_view bytes) const noexcept;

  // Of what was cut last, even if that was incomplete.

  [[nodiscard]] bool has_head() const noexcept { return head_size_ > 0; }
  [[nodiscard]] const Head& head() const noexcept { return head_; }
  [[nodiscard]] const Fault& fault() const noexcept { return fault_; }  ///< If it was unfit.

 private:
  template <bool IsRequest>
  class Parser;
  struct Parsers;

  void begin();
  io::Cut go_on(std::string_view bytes);
  template <class AnyParser>
  io::Cut go_on(AnyParser& parser, std::string_view bytes);
  io::Cut fail(unsigned code, std::string why);
  io::Cut fail_for_size();

  const Reads reads_;
  const std::size_t max_body_;
  const std::unique_ptr<Parsers> parsers_;
  std::size_t parsed_ = 0;
  std::size_t head_size_ = 0;
  Head head_;
  std::size_t chunked_size_ = 0;
  std::string chunks_;
  bool keeps_chunks_ = true;
  Fault fault_;
};

}  // namespace segue::http
