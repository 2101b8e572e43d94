#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/filters.hpp>

#include "kernel/routing/open_batch.hpp"

namespace segue {
namespace {

void require_delimiter(const std::string& delimiter) {
  if (delimiter.empty()) throw std::invalid_argument("the delimiter is empty");
}

class DelimitedBatcher final : public Batcher {
 public:
  DelimitedBatcher(std::string delimiter, BatchLimits limits)
      : Batcher(limits), delimiter_(std::move(delimiter)) {}

  void check(const Message& message) const override {
    const std::string_view body = message.body();
    const std::string_view end =
        body.substr(body.size() - std::min(body.size(), delimiter_.size()));
    if (body.empty() || body.contains(delimiter_) ||
        (std::string(end) + delimiter_).find(delimiter_) != end.size()) {
      throw std::runtime_error(
          "the body is empty, or holds or runs into the delimiter, so a batch could not be taken "
          "apart again");
    }
  }

  [[nodiscard]] std::string join(std::span<const Message> members) const override {
    std::string whole(members.front().body());
    for (const Message& member : members.subspan(1)) (whole += delimiter_) += member.body();
    return whole;
  }

 private:
  const std::string delimiter_;
};

class Debatcher final : public ParallelFilter {
 public:
  Debatcher(std::string delimiter, std::size_t pieces)
      : delimiter_(std::move(delimiter)), pieces_(pieces) {}

  void apply(Message& message, FilterContext& context) override {
    std::size_t count = 0;
    part_.clear();
    for (std::string_view rest = message.body(); !rest.empty();) {
      const std::string_view piece = rest.substr(0, rest.find(delimiter_));
      rest.remove_prefix(std::min(piece.size() + delimiter_.size(), rest.size()));
      if (piece.empty()) continue;
      if (!part_.empty()) part_ += delimiter_;
      if (pieces_ > 1) part_ += piece;
      if (++count % pieces_ != 0) continue;
      context.split(pieces_ > 1 ? part_ : piece);
      part_.clear();
    }
    if (!part_.empty()) context.split(part_);
    if (count == 0) context.fail("the body has nothing but delimiters");
  }

  [[nodiscard]] bool only_reads() const noexcept override { return true; }
  [[nodiscard]] bool takes_batches_apart() const noexcept override { return true; }
  [[nodiscard]] std::unique_ptr<Filter> clone() const override {
    return std::make_unique<Debatcher>(delimiter_, pieces_);
  }

 private:
  const std::string delimiter_;
  const std::size_t pieces_;
  std::string part_;
};

}  // namespace

std::unique_ptr<Filter> batch(std::string delimiter, BatchLimits limits) {
  require_delimiter(delimiter);
  return std::make_unique<DelimitedBatcher>(std::move(delimiter), limits);
}

std::unique_ptr<Filter> debatch(std::string delimiter, std::size_t pieces) {
  require_delimiter(delimiter);
  if (pieces == 0) throw std::invalid_argument("a part has at least one piece");
  return std::make_unique<Debatcher>(std::move(delimiter), pieces);
}

}  // namespace segue
