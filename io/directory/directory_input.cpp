#include "io/directory/directory_input.hpp"

#include <iterator>
#include <utility>

#include <segue/text.hpp>

namespace segue::directory {

DirectoryInput::DirectoryInput(Input& input, const Options& options)
    : Source(input),
      input_(input),
      poll_interval_(options.poll_interval),
      inbox_(std::make_shared<Inbox>(options)),
      outage_(input, options.retry),
      timer_(input.worker().timers(), [this] { go_on(); }),
      sideline_(input.worker()) {}

void DirectoryInput::start() {
  outage_.end();
  timer_.set(0);
}

void DirectoryInput::stop() {
  timer_.cancel();
  drop_haul();
}

void DirectoryInput::drop_haul() noexcept {
  unadmitted_.clear();
  has_dropped_some_ = true;
}

void DirectoryInput::close() {
  timer_.cancel();
  sideline_.disown();
}

bool DirectoryInput::is_closing() const {
  const Recorder* recorder = input_.worker().recorder();
  return disposals_ > 0 || (!unsafe_.empty() && recorder->store().state() != StoreState::failed);
}

void DirectoryInput::go_on() {
  if (input_.is_running() && !is_fetching_ && unadmitted_.empty() && unsafe_.empty() &&
      !timer_.is_set())
    fetch();
}

void DirectoryInput::fetch() {
  const auto haul = std::make_shared<Inbox::Haul>();
  is_fetching_ = true;
  sideline_.run(
      [inbox = inbox_, haul, must_forget = std::exchange(has_dropped_some_, false)] {
        if (must_forget) inbox->forget();
        inbox->dispose_of({});
        *haul = inbox->read();
      },
      [this, haul](const std::string& failure) { on_fetched(*haul, failure); });
}

void DirectoryInput::on_fetched(Inbox::Haul& haul, const std::string& failure) {
  is_fetching_ = false;
  for (std::string& complaint : haul.complaints)
    input_.report(Severity::error, std::move(complaint));
  if (!input_.is_running()) return drop_haul();
  if (!failure.empty()) {
    drop_haul();
    return outage_.retry(failure, timer_);
  }
  if (haul.files.empty()) timer_.set(input_.worker().after(poll_interval_));
  unadmitted_ = std::move(haul.files);
  resume();
  if (!has_dropped_some_ && outage_.end())
    input_.report(Severity::info, "the directory can be used again");
}

void DirectoryInput::resume() {
  Worker& worker = input_.worker();
  Recorder* const recorder = worker.recorder();
  std::size_t count = 0;
  for (Input::Admission gate(input_, *this); !unadmitted_.empty(); ++count) {
    Inbox::File& file = unadmitted_.front();
    if (recorder != nullptr && !recorder->store().can_fit(file.bytes.size())) {
      const std::string size = text::size(file.bytes.size());
      drop_haul();
      outage_.retry("the journal's disk has no room for a file of " + size, timer_);
      break;
    }
    if (!gate.is_open()) break;
    Message message = worker.create(std::exchange(file.bytes, {}));
    message.set(name_key_, file.name);
    file.id = message.id();
    gate.admit(std::move(message));
    unsafe_.push_back(std::move(file));
    unadmitted_.pop_front();
  }
  if (count > 0) recorder != nullptr ? recorder->await_flush(*this, count) : on_flushed(count);
}

// If this fails, so will the next fetch, which tries again and tells.
void DirectoryInput::on_flushed(std::uint64_t count) {
  const auto end = unsafe_.begin() + static_cast<std::ptrdiff_t>(count);
  std::vector<Inbox::File> safe(std::make_move_iterator(unsafe_.begin()),
                                std::make_move_iterator(end));
  unsafe_.erase(unsafe_.begin(), end);
  ++disposals_;
  sideline_.run([inbox = inbox_, safe = std::move(safe)] { inbox->dispose_of(safe); },
                [this](const std::string& /*failure*/) { --disposals_; });
  go_on();
}

}  // namespace segue::directory
