#include "kernel/fields/parses.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "kernel/message/envelopes.hpp"

namespace segue {
namespace {

using detail::OpenDocument;

constexpr std::size_t kept_documents = 8;

/// What a larger body has needed is not kept for ever.
constexpr std::size_t kept_body_bytes = std::size_t{256} << 10;

}  // namespace

Parses::Turn::~Turn() {
  Parses& parses = of_this_thread();
  if (--parses.turns_ > 0) return;
  for (const auto& open : parses.idle_) close(*open);
}

Parses::Parses() { idle_.reserve(kept_documents); }

Parses& Parses::of_this_thread() noexcept {
  thread_local Parses parses;
  return parses;
}

const Marked& Parses::choose(const detail::Repertoire& repertoire, const Message& message) {
  if (!repertoire.marks() || message.body().begin() != subject_.body) {
    return repertoire.choose(message);
  }
  if (subject_.definition == nullptr) subject_.definition = &repertoire.choose(message);
  return *subject_.definition;
}

void Parses::mark(Message& message) const {
  if (subject_.definition != nullptr && message.body().begin() == subject_.body) {
    put_mark(message, *subject_.definition);
  }
}

std::unique_ptr<OpenDocument> Parses::borrow(const Format& format, const Message& message) {
  std::unique_ptr<OpenDocument> open;
  const auto latest = std::ranges::find(std::views::reverse(idle_), &format, &OpenDocument::format);
  if (latest != idle_.rend()) {
    open = std::move(*latest);
    idle_.erase(std::prev(latest.base()));
  } else {
    open = std::make_unique<OpenDocument>(OpenDocument{&format});
  }

  const std::string_view body = message.body();
  const std::string_view charset = message.get(assumed_charset).value_or("");
  Envelope* holder = holder_of(body.begin());
  if (MessageAccess::peek(open->holder) == holder && open->charset == charset) return open;
  close(*open);
  if (!open->document) open->document = format.make_document();
  if (open->charset != charset) open->charset = charset;
  open->document->open(body, open->charset);
  open->size = body.size();
  retain(holder);
  open->holder = MessageAccess::adopt(holder);
  return open;
}

void Parses::give_back(std::unique_ptr<OpenDocument> open) noexcept {
  if (turns_ == 0 || open->document->has_changed()) close(*open);
  if (idle_.size() < kept_documents) idle_.push_back(std::move(open));
}

void Parses::close(OpenDocument& open) noexcept {
  if (std::exchange(open.size, 0) > kept_body_bytes) open.document.reset();
  open.holder = Message();
}

}  // namespace segue
