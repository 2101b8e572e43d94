#include <iostream>
#include <memory>

#include <segue/text.hpp>

#include "tools/cli/limits.hpp"
#include "tools/cli/load_support.hpp"
#include "tools/load/connect.hpp"
#include "tools/load/counted.hpp"
#include "tools/load/report.hpp"
#include "tools/load/search.hpp"
#include "tools/load/socket_target.hpp"

namespace segue::cli {
namespace {

using namespace std::chrono_literals;
using admin::Json;
using load::Reply;

Framing framing_of(const std::string& name, const LoadOptions& options) {
  if (name == "mllp") return Framing::mllp();
  if (name == "line") return Framing::line();
  const Framing& framing = name == "custom" ? options.delimiters : options.prefix;
  if (!io::check(framing).empty()) {
    throw Misuse("custom framing needs a --frame-end of 1 to 64 bytes");
  }
  return framing;
}

/// With what was left out filled in.
Protocol complete(Protocol protocol, const Protocol& otherwise) {
  if (protocol.framing.empty()) protocol.framing = otherwise.framing;
  if (protocol.ack.empty() && protocol.framing == otherwise.framing) protocol.ack = otherwise.ack;
  if (protocol.ack.empty()) protocol.ack = protocol.framing == "mllp" ? "hl7" : "none";
  return protocol;
}

Reply reply_of(const Protocol& protocol) {
  if (protocol.ack == "hl7") return Reply::hl7;
  return protocol.ack == "any" ? Reply::any : Reply::none;
}

class Session {
 public:
  explicit Session(const LoadOptions& options)
      : options_(options),
        is_in_process_(!options.in_process.config.empty()),
        has_far_end_(!options.listen.empty() || !options.output.empty()),
        sending_(complete(options.sending, {})),
        receiving_(complete(options.receiving, sending_)),
        script_(script_of(options.messages, content())),
        ticker_(options.quiet) {
    if (has_far_end_ && !script_.is_stamped()) {
      throw Misuse(
          "the far end cannot tell these messages apart; put {{id}} where each file may "
          "have an id of 20 letters and digits");
    }
    const bool has_many_steps = options.p99 || options.rates.size() > 1;
    step_ = {.warm_up = options.warm_up.value_or(has_many_steps ? 500ms : 1s),
             .duration = options.duration.value_or(has_many_steps ? 3s : 10s),
             .messages = options.count,
             .window = options.window.value_or(default_window()),
             .backlog = is_in_process_ ? options.window.value_or(options.backlog) : options.backlog,
             .timeout = options.timeout.value_or(10s),
             .linger = has_far_end_ ? 100ms : 0ms,
             .spins = options.spin};
  }

  int run() {
    is_in_process_ ? start_engine() : connect();
    report_ = {{"segue_load", load::report_version},
               {"time", admin::to_text(std::chrono::system_clock::now())},
               {"target", is_in_process_ ? options_.in_process.config : options_.address},
               {"settings", settings()},
               {"steps", Json::array()}};
    // A file that cannot be written must not cost a long run.
    for (const std::string& file : {options_.save, options_.html}) {
      if (!file.empty()) require_writable(file);
    }
    if (is_in_process_ || !has_far_end_ || has_first_come_through()) take_steps();
    ticker_.clear();
    if (!options_.save.empty()) write_file(options_.save, admin::to_line(report_) + "\n");
    if (!options_.html.empty()) write_file(options_.html, load::to_html(report_));
    std::cout << (options_.json ? admin::to_line(report_) + '\n' : load::to_text(report_));
    return is_well_ ? exit_success : exit_failure;
  }

 private:
  [[nodiscard]] Content content() const {
    if (is_in_process_) return Content::hl7_if_it_fits;
    if (sending_.ack == "hl7" || (has_far_end_ && receiving_.ack == "hl7")) return Content::hl7;
    return sending_.framing == "mllp" ? Content::hl7_if_it_fits : Content::text;
  }

  [[nodiscard]] std::uint64_t default_window() const {
    return is_in_process_ || sending_.ack == "none" ? options_.backlog : 1;
  }

  [[nodiscard]] load::Bytes bytes() const {
    return options_.changed ? load::Bytes::may_change : load::Bytes::must_stay;
  }

  void start_engine() {
    config::Configuration configuration = config::load(options_.in_process.config);
    if (auto problems = all_problems(configuration); !problems.empty()) {
      throw SetupError(std::move(problems));
    }
    load::Doors doors = doors_of(options_.in_process);
    if (has_far_end_) doors.far_end = options_.output;
    doors.bytes = bytes();
    auto engine = std::make_unique<load::EngineTarget>(script_, std::move(configuration), doors);
    engine_ = engine.get();
    target_ = std::move(engine);
  }

  void connect() {
    allow_all_descriptors();
    berth_.emplace(std::vector{allowed_cpus().back()});  // An engine's first worker takes that one.
    std::optional<load::FarEnd> far_end;
    if (has_far_end_) {
      far_end = {framing_of(receiving_.framing, options_), reply_of(receiving_), bytes(),
                 options_.delay.value_or(0s)};
    }
    if (options_.delay && receiving_.ack == "none") {
      throw Misuse("--delay holds back replies, and this far end sends none");
    }
    auto sockets = std::make_unique<load::SocketTarget>(
        script_, options_.connections,
        load::Senders{framing_of(sending_.framing, options_), reply_of(sending_)}, far_end);
    if (has_far_end_) {
      for (io::Descriptor& each : load::listen_at(options_.listen)) {
        sockets->add_listener(std::move(each));
      }
    }
    for (io::Descriptor& each : load::dial(options_.address, options_.connections, step_.timeout)) {
      sockets->add_sender(std::move(each));
    }
    target_ = std::move(sockets);
  }

  [[nodiscard]] Json settings() const {
    Json settings{{is_in_process_ ? "inputs" : "connections", target_->books.streams.size()},
                  {"window", step_.window},
                  {"message_bytes", std::llround(script_.mean_bytes())}};
    if (!options_.messages.files.empty()) settings["files"] = options_.messages.files;
    if (!is_in_process_) settings.update({{"framing", sending_.framing}, {"ack", sending_.ack}});
    if (step_.messages) {
      settings["messages"] = *step_.messages;
    } else {
      settings["duration"] = text::duration(step_.duration);
      settings["warm_up"] = step_.warm_up.count() > 0 ? text::duration(step_.warm_up) : "0s";
    }
    if (has_far_end_) settings["backlog"] = step_.backlog.value();
    if (options_.delay) settings["delay"] = text::duration(*options_.delay);
    if (options_.p99) settings["p99"] = text::duration(*options_.p99);
    if (options_.spin) settings["spin"] = true;
    if (options_.changed) settings["changed"] = true;
    return settings;
  }

  load::Observer observer(const std::string& title) {
    return {.on_progress = [this, title](const load::Progress& progress) {
      return ticker_.show(title, progress);
    }};
  }

  /// The target may take a while to connect to a far end that has only just appeared.
  bool has_first_come_through() {
    load::Result result =
        load::run(*target_, {.messages = 1, .timeout = options_.timeout.value_or(60s)},
                  observer("the first message"));
    if (result.faults.lost > 0) {
      result.failure = "the first message did not come through; does the target deliver to " +
                       options_.listen + ", and keep its id?";
    } else {
      leftovers_ = std::exchange(result.faults.unknown, 0);
    }
    result.seconds = 0;  // It is no measurement.
    if (!result.is_sound() || result.was_interrupted) note(result);
    return is_well_;
  }

  void take_steps() {
    if (options_.p99) {
      const std::optional<double> best =
          load::search([this](std::optional<double> rate) { return measure(rate); }, *options_.p99);
      if (!is_well_) return;
      report_["search"] = {{"p99_ns", options_.p99->count()},
                           {"rate", best ? Json(*best) : Json()}};
      is_well_ = best.has_value();
      return;
    }
    if (options_.rates.empty()) measure(std::nullopt);
    for (const double rate : options_.rates) {
      if (is_well_) measure(rate);
    }
  }

  load::Result measure(std::optional<double> rate) {
    step_.rate = rate;
    const load::Observer watching = observer(rate ? figures::amount(*rate) + "/s" : "closed loop");
    if (engine_ == nullptr) return note(load::run(*target_, step_, watching));
    const load::Counted counted = run_counted(*engine_, step_, watching);
    note(counted.result);
    Json& step = report_["steps"].back();
    if (!counted.interval.is_null()) {
      step.update({{"counters", counted.interval}, {"bottleneck", describe(counted.bottleneck)}});
    }
    if (const std::string cause = engine_->first_failure(); !cause.empty()) {
      step["complaints"].push_back("the engine reported errors, first " + cause);
      is_well_ = false;
    }
    return counted.result;
  }

  load::Result note(load::Result result) {
    report_["steps"].push_back(describe(result));
    if (leftovers_ > 0) {
      report_["steps"].back()["remarks"].push_back(
          figures::exact(leftovers_) +
          " messages from before this run came first, and were acknowledged and discarded.");
    }
    is_well_ &= result.is_sound() && !result.was_interrupted;
    return result;
  }

  const LoadOptions& options_;
  const bool is_in_process_;
  const bool has_far_end_;
  const Protocol sending_;
  const Protocol receiving_;
  const load::Script script_;
  Ticker ticker_;
  load::Step step_;
  std::optional<load::Berth> berth_;
  std::uint64_t leftovers_ = 0;
  std::unique_ptr<load::Target> target_;
  load::EngineTarget* engine_ = nullptr;
  Json report_;
  bool is_well_ = true;
};

}  // namespace

int run_load(const LoadOptions& options) { return Session(options).run(); }

}  // namespace segue::cli
