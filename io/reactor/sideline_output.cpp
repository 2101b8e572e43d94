#include "io/reactor/sideline_output.hpp"

#include <algorithm>
#include <utility>

#include <segue/text.hpp>

namespace segue::io {
namespace {

/// So that a backlog of large messages is not all read back into memory.
constexpr std::size_t enough_in_a_load = std::size_t{16} << 20;

}  // namespace

SidelineOutput::SidelineOutput(Output& output, std::shared_ptr<Carrier> carrier,
                               const Options& options)
    : output_(output),
      carrier_(std::move(carrier)),
      options_(options),
      line_(output, options.retry),
      timer_(output.worker().timers(), [this] { try_again(); }),
      sideline_(output.worker()) {}

void SidelineOutput::start() {
  has_failed_ = false;
  line_.open();
  send_load();
}

void SidelineOutput::stop() {
  timer_.cancel();
  sideline_.run([carrier = carrier_] { carrier->rest(); }, {});
  sideline_.disown();
  line_.close();
  if (load_) std::exchange(load_, nullptr)->is_called_off = true;
  if (!sent_.empty()) {
    output_.report(Severity::warning,
                   text::join("stopped waiting for ", sent_.size(), " messages from ",
                              sent_.front().id, " on, some of which may be sent twice"));
  }
  put_back();
}

// With messages waiting, only one of them can show that the trouble is over.
void SidelineOutput::try_again() {
  const bool has_waiting = std::exchange(has_failed_, false) && has_put_back_;
  if (has_waiting) return output_.wake();
  send_load();
}

// While in trouble it takes only one, so that the rest are seen in the queue.
void SidelineOutput::offer(Batch& messages) {
  if (has_failed_) return;
  const std::size_t most =
      line_.works() ? options_.most_in_a_load : 1 - std::min<std::size_t>(sent_.size(), 1);
  while (!messages.empty() && gathered_.size() < most && gathered_bytes_ < enough_in_a_load) {
    gathered_bytes_ += messages.front().size;
    gathered_.push(messages.pop());
  }
  if (!load_) output_.ask_for_flush();
}

std::size_t SidelineOutput::flush() {
  if (gathered_.empty() || load_ || !output_.is_running()) return 0;
  send_load();
  return sent_.size();
}

void SidelineOutput::send_load() {
  timer_.cancel();
  load_ = std::make_shared<Load>();
  load_->items.reserve(gathered_.size());
  while (!gathered_.empty() && sent_.size() < options_.most_in_a_load) {
    Message message = gathered_.pop();
    gathered_bytes_ -= message.body().size();
    const auto sends =
        LoopGuard::unpack(LoopGuard::word_of(envelope_of(message)), output_.worker().clock());
    load_->items.push_back({message.copy(), sends});
    sent_.push(std::move(message));
  }
  sideline_.run([carrier = carrier_, load = load_] { carrier->carry(*load); },
                std::bind_front(&SidelineOutput::on_carried, this));
  output_.wake();
}

// The load stays until the end, as a delivery may bring further offers.
void SidelineOutput::on_carried(const std::string& failure) {
  Batch unsent;
  for (Load::Item& item : load_->items) {
    Message message = sent_.pop();
    item.message = {};
    if (item.fate == Load::Fate::delivered) {
      output_.delivered(message);
    } else if (item.fate == Load::Fate::refused) {
      output_.reject({.message = std::move(message), .cause = std::move(item.cause)});
    } else {
      gathered_bytes_ += message.body().size();
      unsent.push(std::move(message));
    }
  }
  gathered_.prepend(std::move(unsent));
  const std::shared_ptr<Load> load = std::exchange(load_, nullptr);
  has_failed_ = !failure.empty();
  if (has_failed_) {
    put_back();
    return line_.on_failure(failure, timer_);
  }
  line_.on_success(load->peer);
  output_.wake();
  if (flush() == 0 && options_.test_interval)
    timer_.set(output_.worker().after(*options_.test_interval));
}

void SidelineOutput::put_back() {
  gathered_bytes_ = 0;
  sent_.append(gathered_.take_all());
  has_put_back_ = !sent_.empty();
  if (has_put_back_) output_.put_back(sent_.take_all());
}

std::vector<ConnectionStatus> SidelineOutput::connections() const {
  std::vector<ConnectionStatus> all;
  line_.add_to(all);
  return all;
}

}  // namespace segue::io
