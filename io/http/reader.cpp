#include "io/http/reader.hpp"

#include <boost/beast/http/basic_parser.hpp>

#include <algorithm>
#include <limits>
#include <utility>

#include <segue/text.hpp>

namespace segue::http {
namespace {

namespace beast = boost::beast;
using Kind = io::Cut::Kind;

std::string_view view_of(beast::string_view text) noexcept { return {text.data(), text.size()}; }

}  // namespace

std::string_view Head::operator[](std::string_view name) const noexcept {
  std::string_view last;
  each(name, [&last](std::string_view value) { last = value; });
  return last;
}

std::optional<std::string_view> Head::other_than(std::string_view name,
                                                 std::string_view usual) const noexcept {
  std::optional<std::string_view> other;
  each(name, [&](std::string_view value) {
    if (!value.empty() && !text::equal_but_for_case(value, usual)) other = value;
  });
  return other;
}

/// It is shown heads and chunks only. Any other body is used where it lies.
template <bool IsRequest>
class Reader::Parser final : public beast::http::basic_parser<IsRequest> {
 public:
  explicit Parser(Reader& reader) : reader_(reader) {
    this->header_limit(max_head);
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_request_impl(beast::http::verb /*verb*/, Text name, Text target, int version,
                       Error& /*error*/) override {
    reader_.head_.method = view_of(name);
    reader_.head_.target = view_of(target);
    reader_.head_.is_old = version < 11;
  }
  void on_response_impl(int code, Text /*reason*/, int /*version*/, Error& /*error*/) override {
    reader_.head_.status = static_cast<unsigned>(code);
  }
  // A trailer must not pass for a field that has been judged.
  void on_field_impl(beast::http::field /*field*/, Text name, Text value,
                     Error& /*error*/) override {
    if (!reader_.has_head()) reader_.head_.add(view_of(name), view_of(value));
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text piece, Error& /*error*/) override {
    reader_.chunked_size_ += piece.size();
    if (reader_.keeps_chunks_) reader_.chunks_ += view_of(piece);
    return piece.size();
  }

  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*size*/,
                         Error& /*error*/) override {}
  std::size_t on_body_impl(Text piece, Error& /*error*/) override { return piece.size(); }
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/,
                            Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  Reader& reader_;
};

struct Reader::Parsers {
  std::optional<Parser<true>> request;
  std::optional<Parser<false>> response;
};

Reader::Reader(Reads reads, std::size_t max_body)
    : reads_(reads), max_body_(max_body), parsers_(std::make_unique<Parsers>()) {}

Reader::~Reader() = default;

// Chunks that come over time are only counted, and gathered at the end, so that an unfinished body
// takes no memory beside the bytes that the caller holds and accounts for.
io::Cut Reader::cut(std::string_view bytes, std::size_t searched) {
  if (searched == 0) {
    begin();
    // Some clients end a body with a line end that they do not count.
    if (const std::size_t blank = bytes.find_first_not_of("\r\n"); blank > 0) {
      return {Kind::filler, std::min(blank, bytes.size())};
    }
  }
  const io::Cut cut = go_on(bytes);
  if (cut.kind != Kind::frame) {
    keeps_chunks_ = false;
    release();
  } else if (chunks_.size() < chunked_size_) {
    begin();
    return go_on(bytes);
  }
  return cut;
}

void Reader::begin() {
  parsed_ = head_size_ = chunked_size_ = 0;
  keeps_chunks_ = true;
  head_.clear();
  release();
  if (reads_ == Reads::requests) {
    parsers_->request.emplace(*this);
  } else {
    parsers_->response.emplace(*this);
  }
}

io::Cut Reader::go_on(std::string_view bytes) {
  return reads_ == Reads::requests ? go_on(parsers_->request.value(), bytes)
                                   : go_on(parsers_->response.value(), bytes);
}

template <class AnyParser>
io::Cut Reader::go_on(AnyParser& parser, std::string_view bytes) {
  while (!parser.is_done() && (!has_head() || parser.chunked()) && parsed_ < bytes.size()) {
    beast::error_code error;
    parsed_ += parser.put(boost::asio::buffer(bytes.substr(parsed_)), error);
    const bool needs_more = error == beast::http::error::need_more;
    if (error == beast::http::error::header_limit ||
        (!has_head() && (needs_more ? bytes.size() : parsed_) > max_head)) {
      return fail(431, "its header is larger than " + text::size(max_head));
    }
    if (needs_more) break;
    if (error && bytes.starts_with("\x16\x03"))
      return fail(400, "it is TLS, and this point is without");
    if (error) return fail(400, "it is not HTTP/1.1 (" + error.message() + ")");
    if (has_head()) continue;
    head_size_ = parsed_;
    head_.keeps_alive = parser.keep_alive();
    head_.has_length = !head_["Transfer-Encoding"].empty() || parser.content_length();
    // Beast takes a request in any other coding for one without a body.
    if (const auto coding = head_.other_than("Transfer-Encoding", "chunked"))
      return fail(501, "its Transfer-Encoding is " + text::quote(*coding));
    if (head_.is_old && parser.chunked()) return fail(400, "HTTP/1.0 has no chunks");
  }
  if (!has_head()) return {};
  if (parser.chunked()) {
    // The second limit is for chunks that have little but headers.
    const std::size_t taken = parser.is_done() ? parsed_ : bytes.size();
    if (chunked_size_ > max_body_ || taken > (2 * max_body_) + (2 * max_head))
      return fail_for_size();
    return parser.is_done() ? io::Cut{Kind::frame, parsed_, chunks_} : io::Cut();
  }
  const std::string_view rest = bytes.substr(head_size_);
  const std::uint64_t size = parser.is_done() ? 0 : parser.content_length().value_or(rest.size());
  if (size > max_body_) return fail_for_size();
  if (parser.need_eof() || rest.size() < size) return {};
  return {Kind::frame, head_size_ + size, rest.substr(0, size)};
}

std::optional<std::string_view> Reader::body_at_end(std::string_view bytes) const noexcept {
  const auto& response = parsers_->response;
  if (!has_head() || bytes.size() < head_size_ || !response || !response->need_eof())
    return std::nullopt;
  return bytes.substr(head_size_);
}

io::Cut Reader::fail(unsigned code, std::string why) {
  fault_ = {code, std::move(why)};
  return {Kind::unfit};
}

io::Cut Reader::fail_for_size() {
  return fail(413, "its body is larger than max_body, " + text::size(max_body_));
}

}  // namespace segue::http
