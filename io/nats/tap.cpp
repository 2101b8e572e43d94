#include "io/nats/tap.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <segue/text.hpp>

#include "kernel/routing/marks.hpp"

namespace segue::nats {

Tap::Tap(Input& input, const Options& options, std::size_t partition)
    : Source(input),
      input_(input),
      subscriber_(std::make_shared<Subscriber>(options, partition)),
      line_(input, options.retry),
      timer_(input.worker().timers(), [this] { go_on(); }),
      sideline_(input.worker()) {}

void Tap::start() {
  line_.open();
  timer_.set(0);
}

// What is dropped here, the broker delivers again, and only a new connection waits for that.
void Tap::stop() {
  unadmitted_.clear();
  is_stale_ = is_fetching_;
  must_disconnect_ = true;
  line_.close();
  timer_.set(0);
}

void Tap::close() {
  timer_.cancel();
  sideline_.run([subscriber = subscriber_] { subscriber->disconnect(); }, {});
  sideline_.disown();
}

bool Tap::is_closing() const {
  return acknowledgements_ > 0 ||
         (!unsafe_.empty() && input_.worker().recorder()->store().state() != StoreState::failed);
}

// A fetch that waits would hold up the acknowledgements behind it, so it comes only when none is
// owed.
void Tap::go_on() {
  if (must_disconnect_ && unsafe_.empty()) {
    must_disconnect_ = false;
    sideline_.run([subscriber = subscriber_] { subscriber->disconnect(); }, {});
  }
  if (!input_.is_running() || must_disconnect_ || is_fetching_ || timer_.is_set() ||
      !unadmitted_.empty())
    return;
  if (!unsafe_.empty() && !std::exchange(may_fetch_ahead_, false)) return;
  const auto haul = std::make_shared<Haul>();
  const auto patience = unsafe_.empty() ? Subscriber::Patience::some : Subscriber::Patience::none;
  is_fetching_ = true;
  sideline_.run([subscriber = subscriber_, haul, patience] { *haul = subscriber->fetch(patience); },
                [this, haul](const std::string& failure) { on_fetched(*haul, failure); });
}

void Tap::on_fetched(Haul& haul, const std::string& failure) {
  is_fetching_ = false;
  if (std::exchange(is_stale_, false)) return go_on();
  if (!failure.empty()) return line_.on_failure(failure, timer_);
  line_.on_success(haul.peer);
  if (!haul.warning.empty() && warnings_.try_begin(input_.worker().clock()))
    input_.report(Severity::warning, haul.warning);
  may_fetch_ahead_ = haul.has_more;
  unadmitted_ = std::move(haul.deliveries);
  resume();
}

void Tap::resume() {
  std::size_t count = 0;
  for (Input::Admission gate(input_, *this); !unadmitted_.empty(); ++count) {
    if (!is_repeat(unadmitted_.front())) {
      if (!gate.is_open()) break;
      admit(gate, unadmitted_.front());
    }
    unsafe_.push_back(std::move(unadmitted_.front()));
    unadmitted_.pop_front();
  }
  Recorder* const recorder = input_.worker().recorder();
  if (count > 0) recorder != nullptr ? recorder->await_flush(*this, count) : on_flushed(count);
  go_on();
}

// A stream that was made anew, or has lost its tail, uses numbers again, but at later times.
bool Tap::is_repeat(const Delivery& delivery) const noexcept {
  return delivery.sequence <= last_sequence_ && delivery.stored_ns <= last_stored_ns_;
}

void Tap::admit(Input::Admission& gate, const Delivery& delivery) {
  Worker& worker = input_.worker();
  last_sequence_ = delivery.sequence;
  last_stored_ns_ = delivery.stored_ns;
  Message message = worker.create(body_of(*delivery.parcel));
  for (const auto& [key, value] : delivery.papers.properties) message.add(key, value);
  envelope_of(message).lineage = LoopGuard::pack(delivery.papers.sends, worker.clock());
  std::optional<std::string> flaw =
      delivery.flaw.empty() ? marks::count_hop_in(message, worker) : delivery.flaw;
  flaw ? gate.set_aside(std::move(message), std::move(*flaw))
       : void(gate.admit(std::move(message)));
}

// If this fails, the next fetch connects again, and tells if that fails.
void Tap::on_flushed(std::uint64_t count) {
  const auto end = unsafe_.begin() + static_cast<std::ptrdiff_t>(count);
  auto safe = std::make_shared<std::vector<Delivery>>(std::make_move_iterator(unsafe_.begin()),
                                                      std::make_move_iterator(end));
  unsafe_.erase(unsafe_.begin(), end);
  ++acknowledgements_;
  sideline_.run(
      [subscriber = subscriber_, safe = std::move(safe)] {
        subscriber->acknowledge(*std::ranges::max_element(*safe, {}, &Delivery::sequence));
      },
      [this](const std::string& failure) {
        --acknowledgements_;
        if (!failure.empty() && !input_.is_running())
          input_.report(Severity::warning, failure + "; some messages may come again");
      });
  go_on();
}

}  // namespace segue::nats
