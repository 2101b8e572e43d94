#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <segue/definition.hpp>
#include <segue/filter.hpp>
#include <segue/point_options.hpp>
#include <segue/problem.hpp>

/// What a `Topology` records. Nothing here is checked until an engine is made from it.
///
/// It is for one thread at a time, as the topology is.
namespace segue {

class Input;
class InputDriver;
class Output;
class OutputDriver;

enum class Mode : std::uint8_t {
  unknown,  ///< Of a point whose declaration could not be read. Routes may still name it.
  input,
  output,
  bidirectional,  ///< Both, each by itself.
  in_out,         ///< Takes a request, and sends the reply that a route makes of it.
  out_in,         ///< Sends a request, and gives the response to its routes.
};

constexpr bool has_input(Mode mode) noexcept {
  return mode == Mode::input || mode == Mode::bidirectional || mode == Mode::in_out;
}
constexpr bool has_output(Mode mode) noexcept {
  return mode != Mode::input && mode != Mode::unknown;
}

/// How a type of point works in one mode.
struct Drivers {
  std::function<std::unique_ptr<InputDriver>(Input&)> make_input{};

  /// It is given the driver of the point's input, if there is one.
  std::function<std::unique_ptr<OutputDriver>(Output&, InputDriver*)> make_output{};

  std::string address{};  ///< Where it listens or connects, if it has connections.
  std::optional<std::chrono::sys_time<std::chrono::nanoseconds>> certificate_expiry{};
  std::vector<Problem> problems{};
  bool acknowledges = false;  ///< It tells senders that they may forget a message.

  /// All its settings. A reload keeps the drivers of a point if this is the same, and not empty.
  std::string identity{};

  /// What an input reads that no other may, in words.
  std::vector<std::string> sources{};
};

/// A way of moving messages in or out, such as `tcp::server(...)`.
using PointType = std::function<Drivers(Mode)>;

/// A level starts once the points of the one before are listening or have tried to connect.
enum class Startup : std::uint8_t { first, second, third, fourth, last, manual };

struct Declaration {
  std::string locker{};
  std::string name{};  ///< Folders, then the name.

  /// Names that it had in earlier runs, whose stored messages it takes over.
  std::vector<std::string> renamed_from{};

  Startup startup = Startup::third;

  /// With a store: if an operator or an error has stopped it, the next run leaves it stopped.
  bool only_if_previously_running = false;

  Origin origin{};
  std::vector<Problem> problems{};  ///< Those that whoever declared it already knows of.
};

struct PointDeclaration : Declaration {
  Mode mode = Mode::unknown;
  Drivers drivers{};
  InputOptions input{};
  OutputOptions output{};
  std::optional<RouterInputOptions> router_input{};
  std::optional<RouterOutputOptions> router_output{};

  /// Whether what it sends, or the response to that, goes on to routes.
  [[nodiscard]] bool passes_on() const noexcept {
    return mode == Mode::out_in || (mode == Mode::output && output.continue_routing);
  }
};

/// The first five share a busy worker's time as 1:2:4:8:16. Realtime goes before them, even if they
/// starve.
enum class Priority : std::uint8_t { low, below_normal, normal, above_normal, high, realtime };

/// The order in which messages leave a route.
enum class FifoMode : std::uint8_t {
  none,             ///< Any.
  input_order,      ///< That in which they entered. Parts take the place of their message.
  absolute,         ///< And parts leave in the order in which they were split.
  single_threaded,  ///< And one message at a time passes the filters, on the route's worker.
};

struct RouteOptions {
  Priority priority = Priority::normal;
  FifoMode fifo = FifoMode::input_order;

  /// Stop when a message goes to the error queue, so that none overtakes it.
  bool stop_on_error = false;

  /// A message that came in longer ago than this goes to the error queue.
  std::optional<std::chrono::nanoseconds> max_age{};

  /// By default, routes that exchange messages share a worker, since crossing cores costs more
  /// than most filters do. Realtime routes are kept apart from the rest.
  std::optional<std::size_t> worker{};
};

struct FilterOptions {
  std::string name{};

  /// Filters of this route, outputs, or `Route/Filter` in another route of the locker. Each gets a
  /// copy. By default the next filter, and after the last one the route's outputs.
  std::vector<std::string> to{};

  /// The same for messages that this filter fails. By default, the error queue.
  std::vector<std::string> on_error{};

  Origin origin{};
};

struct FilterDeclaration {
  std::unique_ptr<Filter> filter;
  FilterOptions options;

  /// For a switch, where each case leads. `options.to` is then for messages that match none.
  std::vector<std::vector<std::string>> cases{};
};

struct RouteDeclaration : Declaration {
  RouteOptions options{};
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  std::vector<FilterDeclaration> filters{};
  std::vector<Definition> definitions{};
  std::optional<Definitions> finder{};  ///< What its filters find fields with, if any does.
  std::vector<std::pair<Field, Origin>> fields{};
};

/// Deques, so that a reference to one declaration survives the next.
struct Declarations {
  std::deque<PointDeclaration> points;
  std::deque<RouteDeclaration> routes;
};

}  // namespace segue
