#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "io/nats/subscriber.hpp"
#include "io/reactor/line.hpp"
#include "io/reactor/sideline.hpp"
#include "kernel/routing/input.hpp"

namespace segue::nats {

/// The worker's side of one partition: has hauls fetched, admits them, and has each acknowledged
/// once it is safe.
class Tap final : private Source {
 public:
  Tap(Input& input, const Options& options, std::size_t partition);

  void start();
  void stop();
  void close();
  [[nodiscard]] bool is_closing() const;
  [[nodiscard]] const io::Line& line() const noexcept { return line_; }

 private:
  void resume() override;
  void on_flushed(std::uint64_t count) override;

  void go_on();
  void on_fetched(Haul& haul, const std::string& failure);
  void admit(Input::Admission& gate, const Delivery& delivery);
  [[nodiscard]] bool is_repeat(const Delivery& delivery) const noexcept;

  Input& input_;
  const std::shared_ptr<Subscriber> subscriber_;  // For the sideline alone.
  std::deque<Delivery> unadmitted_;
  std::deque<Delivery> unsafe_;
  std::uint64_t last_sequence_ = 0;  // Of what has been admitted.
  std::int64_t last_stored_ns_ = 0;
  std::size_t acknowledgements_ = 0;  // Under way.
  bool is_fetching_ = false;
  bool may_fetch_ahead_ = false;
  bool is_stale_ = false;  // The fetch under way was asked for before a stop.
  bool must_disconnect_ = false;
  QuietPeriod warnings_{std::chrono::minutes(1)};
  io::Line line_;
  Timer timer_;
  io::Sideline sideline_;
};

}  // namespace segue::nats
