#include "tests/simulation/world.hpp"

#include <deque>
#include <utility>
#include <vector>

#include <segue/engine.hpp>
#include <segue/text.hpp>

#include "io/journal/journal.hpp"
#include "tests/simulation/disk.hpp"
#include "tests/simulation/peers.hpp"
#include "tests/simulation/site.hpp"

namespace segue::simulation {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t runs = 24;
constexpr std::uint64_t kibibyte = 1024;

class World {
 public:
  World(std::uint64_t seed, Tally& tally, std::ostream* log)
      : dice_(seed), tally_(tally), log_(log) {
    disk_.on_crash = [this] {
      tell("crash");
      network_.sever();
    };
    disk_.during_flush = [this] { meanwhile(); };
    network_.on_dial = [this](const std::shared_ptr<Link>& link) {
      // No events come during a wait, and one may have to excuse a repeat first.
      return phase_ != Phase::waiting && receiver_.take(link);
    };
    network_.on_reap = [this] { return while_waiting(); };
  }

  std::optional<std::string> run() {
    for (std::size_t count = 0; count < runs && !model_.violation(); ++count) live_and_die();
    if (!model_.violation()) finish();
    disk_.crash();
    bury();
    tally_.deliveries += model_.deliveries();
    tally_.fingerprint ^= model_.fingerprint();
    return model_.violation();
  }

 private:
  enum class Phase : std::uint8_t { other, polling, waiting };

  void tell(std::string_view what) {
    if (log_ != nullptr) *log_ << clock_.elapsed().count() / 1000 << " us: " << what << '\n';
  }

  void on_event(const Event& event) {
    tell(event.component + ": " + event.text);
    if (disk_.has_crashed()) return;
    const auto says = [&](std::string_view words) { return event.text.contains(words); };
    if (says("stopped waiting for the acknowledgement") || says("sent no acknowledgement")) {
      model_.excuse(Exit::ehr);
    }
    model_.require(!says("damaged") &&
                       (!says("journal has failed") || says("simulated") || says("disk is full")),
                   event.text);
  }

  void archive(const Message& message) {
    if (disk_.has_crashed()) return;
    model_.delivered(Exit::archive, message.body(), message.id());
    model_.confirmed(Exit::archive, Serial::of(message.body()));
    archived_at_.push_back(clock_.elapsed());
    if (std::ssize(archived_at_) <= archive_throttle.messages) return;
    model_.require(archived_at_.back() - archived_at_.front() >= archive_throttle.per,
                   "a throttle was outrun");
    archived_at_.pop_front();
  }

  /// Returns false if a trouble that was meant has kept it from starting.
  bool start() {
    tell("start");
    network_.restore();
    archived_at_.clear();
    site_.workers = dice_.between(1, 3);
    const auto open = [this](StoreContext context) {
      return std::make_unique<journal::Journal>(disk_.open(), options_, std::move(context));
    };
    try {
      engine_.emplace(
          make_site(dice_, site_),
          EngineOptions{.store = open,
                        .threads = Threads::none,
                        .workers = site_.workers,
                        .stop_timeout = 1h,
                        .on_event = [this](const Event& event) { on_event(event); },
                        .io = [this](Worker& /*worker*/) { return network_.make_reactor(); },
                        .clock = &clock_});
    } catch (const std::runtime_error& error) {
      tell(error.what());
      model_.require(disk_.has_crashed() || is_crowded_, error.what());
      return false;
    }
    host_.emplace(dice_, model_, *engine_);
    return true;
  }

  void step_peers(Mood mood) {
    for (Sender& sender : senders_) {
      sender.step(phase_ == Phase::waiting && !dice_.one_in(10) ? Mood::calm : mood);
    }
    if (disk_.has_crashed()) return;
    receiver_.step(mood);
    if (host_) host_->step(phase_ == Phase::waiting ? Mood::calm : mood);
  }

  /// The workers and the peers go on while the journal waits for its disk.
  void meanwhile() {
    if (phase_ != Phase::polling) return;
    for (std::size_t polls = dice_.below(4); polls > 0; --polls) {
      engine_->poll();
      step_peers(mood_);
    }
  }

  /// The same while the engine waits within a call.
  std::size_t while_waiting() {
    if (phase_ != Phase::waiting || disk_.has_crashed() || clock_.elapsed() > patience_end_) {
      return 0;
    }
    clock_.advance(1ms);
    step_peers(mood_);
    return 1;
  }

  template <class Call>
  void wait_for(Call call) {
    phase_ = Phase::waiting;
    patience_end_ = clock_.elapsed() + 100ms;
    try {
      call();
    } catch (const std::runtime_error& error) {
      model_.require(disk_.has_crashed() || is_crowded_ || !is_working(), error.what());
    }
    phase_ = Phase::other;
  }

  bool is_working() {
    return !disk_.has_crashed() && engine_->status().store->state == StoreState::working;
  }

  void tick() {
    clock_.advance(dice_.one_in(30) ? 300ms : 2ms);
    step_peers(mood_);
    phase_ = Phase::polling;
    std::size_t work = 1;
    for (std::size_t polls = dice_.between(1, 5); polls > 0 && work > 0; --polls) {
      work = engine_->poll();
    }
    phase_ = Phase::other;
    if (work == 0 && is_working()) model_.flushed();
  }

  void operate() {
    const char* name = component_names.at(dice_.below(component_names.size()));
    if (dice_.one_in(4)) {
      tell("reload");
      wait_for([&] { engine_->reload(make_site(dice_, site_)); });
    } else if (dice_.one_in(10)) {
      tell("change a priority");
      const char* route = route_names.at(dice_.below(route_names.size()));
      wait_for(
          [&] { engine_->set_priority(route, dice_.pick({Priority::low, Priority::realtime})); });
    } else if (dice_.one_in(3)) {
      tell("mend");
      wait_for([&] { mend(); });
    } else if (engine_->status(name).state == State::running) {
      tell(text::join("stop ", name));
      wait_for([&] { engine_->stop(name); });
    } else {
      tell("start all");
      for (const char* each : component_names) wait_for([&] { start_unless_blocked(each); });
    }
  }

  void start_unless_blocked(const char* name) {
    try {
      engine_->start(name);
    } catch (const std::logic_error& error) {
      model_.require(site_.stops_on_error, error.what());
    }
  }

  void mend() {
    engine_->errors().edit({}, repair);
    engine_->errors().resume({});
    engine_->held().resume({});
    if (engine_->status("Intake").blocker != 0) start_unless_blocked("Intake");
  }

  void make_trouble() {
    if (dice_.one_in(25)) operate();
    if (site_.stops_on_error && dice_.one_in(3)) wait_for([&] { mend(); });
    if (dice_.one_in(600)) {
      disk_.fail_next_flush();
      ++tally_.failed_flushes;
    }
    if (!dice_.one_in(is_crowded_ ? 30 : 300)) return;
    is_crowded_ = !is_crowded_;
    disk_.crowd(is_crowded_ ? std::optional(dice_.pick<std::uint64_t>({0, 20, 300}) * kibibyte)
                            : std::nullopt);
    tally_.full_disks += is_crowded_ ? 1 : 0;
  }

  void live_and_die() {
    if (!dice_.one_in(5)) disk_.crash_in(dice_.below(dice_.pick<std::size_t>({30, 300, 1000})));
    if (start()) {
      for (std::size_t ticks = dice_.between(5, 80); ticks > 0 && !disk_.has_crashed(); --ticks) {
        tick();
        make_trouble();
      }
      if (dice_.one_in(3) && !disk_.has_crashed() && stop_cleanly()) return;
    }
    disk_.crash();
    bury();
    model_.crashed();
    if (dice_.one_in(5)) {
      ++tally_.kills;
      return disk_.come_back_from_kill();
    }
    ++tally_.power_losses;
    disk_.come_back_from_power_loss();
  }

  bool stop_cleanly() {
    tell("stop");
    wait_for([this] { engine_->stop(); });
    if (disk_.has_crashed() || engine_->has_failed()) return false;
    host_->take_stock();
    receiver_.take_stock();
    model_.flushed();
    bury();
    disk_.come_back_from_kill();
    ++tally_.clean_stops;
    return true;
  }

  void bury() {
    host_.reset();
    engine_.reset();
    step_peers(Mood::calm);
    receiver_.take_stock();
  }

  void finish() {
    mood_ = Mood::calm;
    is_crowded_ = false;
    disk_.crowd(std::nullopt);
    if (!start()) return;
    const auto is_empty = [this] {
      const StoreStatus store = engine_->status().store.value();
      return store.waiting + store.failed + store.held == 0;
    };
    for (std::size_t ticks = 0; !is_empty() && ticks < 20'000; ++ticks) {
      if (ticks % (site_.stops_on_error ? 2 : 50) == 0) wait_for([this] { mend(); });
      tick();
    }
    for (const char* name : component_names) {
      tell(text::join(name, " has ", engine_->status(name).queued, " queued"));
    }
    const StoreStatus left = engine_->status().store.value();
    model_.require(is_empty(),
                   text::join("stuck with ", left.waiting, " waiting, ", left.failed + left.held,
                              " set aside, and ", text::size(disk_.used()), " on disk"));
    model_.check_complete();

    for (int pause = 0; pause < 40; ++pause) {
      clock_.advance(options_.history_age / 8);
      while (engine_->poll() > 0) {
      }
    }
    const std::uint64_t key_bytes = 2 * sizeof(Sighting) * model_.deliveries();  // In checkpoints.
    model_.require(disk_.used() < (400 * kibibyte) + key_bytes,
                   text::join("old history was not freed: ", text::size(disk_.used()), " on disk"));
  }

  Dice dice_;
  Tally& tally_;
  std::ostream* log_;
  ManualClock clock_;
  const bool is_disk_small_ = dice_.one_in(3);  // The engine then fills it by itself.
  Site site_{.is_lean = is_disk_small_,
             .stops_on_error = !is_disk_small_ && dice_.one_in(3),
             .clock = clock_,
             .archive = [this](const Message& message) { archive(message); }};
  Model model_{dice_, site_.stops_on_error};
  Disk disk_{dice_, (is_disk_small_ ? 1536 : 65536) * kibibyte};
  Network network_{dice_};
  std::vector<Sender> senders_{2, Sender(dice_, model_, network_)};
  Receiver receiver_{dice_, model_};
  const journal::Options options_{
      .history_age = dice_.pick({2s, 3600s}),
      .history_bytes = dice_.pick<std::uint64_t>({0, 512, 1024}) * kibibyte,
      .min_free_bytes = 512 * kibibyte};
  Mood mood_ = Mood::troubled;
  Phase phase_ = Phase::other;
  bool is_crowded_ = false;
  std::chrono::nanoseconds patience_end_{};
  std::deque<std::chrono::nanoseconds> archived_at_;
  std::optional<Engine> engine_;
  std::optional<Host> host_;
};

}  // namespace

std::optional<std::string> simulate(std::uint64_t seed, Tally& tally, std::ostream* log) {
  return World(seed, tally, log).run();
}

}  // namespace segue::simulation
