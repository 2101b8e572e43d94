#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <segue/condition.hpp>
#include <segue/declarations.hpp>
#include <segue/filter.hpp>
#include <segue/message.hpp>
#include <segue/point_options.hpp>

/// A topology, with its lockers and builders, is for one thread at a time. Its callbacks run on
/// workers.
namespace segue {

struct Case {
  Condition when;
  std::vector<std::string> to;  ///< As `FilterOptions::to`.
};

enum class Matching : std::uint8_t { every_case, first_case };

struct SwitchOptions {
  std::string name{};
  Matching follow = Matching::every_case;

  /// For a message that matches no case. Without it, the switch fails that message.
  std::vector<std::string> otherwise{};
  std::vector<std::string> on_error{};
  Origin origin{};
};

/// A type of point that is an inlet as an input, and calls `callback` as an output.
PointType host_point(std::function<void(const Message&)> callback);

/// The same, but as an output it is for a `Consumer`.
PointType host_point();

/// Adds to a route. `from` and `to` may each be called more than once.
class RouteBuilder {
 public:
  explicit RouteBuilder(RouteDeclaration& route) noexcept : route_(&route) {}

  RouteBuilder& from(std::string input);
  RouteBuilder& filter(std::unique_ptr<Filter> filter, FilterOptions options = {});
  template <FilterFunction F>
  RouteBuilder& filter(F function, FilterOptions options = {}) {
    return filter(make_filter(std::move(function)), std::move(options));
  }

  /// A filter that sends a message where its matching cases lead, and to each such place once.
  RouteBuilder& switch_on(std::vector<Case> cases, SwitchOptions options = {});

  /// A message is parsed only when a field is asked for, with the first of these that matches it.
  /// It keeps that one in later routes of this locker.
  RouteBuilder& parse_with(std::vector<Definition> definitions);

  /// For this route's filters. Making the engine checks the path, and makes the field usable.
  [[nodiscard]] Field field(std::string path, Origin origin = {});

  /// The same for a `Parsed`, and for paths that are only known as a filter runs.
  [[nodiscard]] Definitions definitions();

  RouteBuilder& to(std::string output);
  RouteBuilder& rename(std::string name);

  [[nodiscard]] Declaration& declaration() const noexcept { return *route_; }

 private:
  RouteDeclaration* route_;
};

/// Declares the points and routes of one locker. A name is `Folder/Name`, with any number of
/// folders, and letter case is ignored. Routers are the only way from one locker to another.
class Locker {
 public:
  /// An input for the host's threads: see `Engine::producer`.
  Declaration& inlet(std::string name, InputOptions options = {});

  /// An output that calls the host on a worker, one message at a time. If the callback throws, the
  /// message goes to the error queue. It takes a `Message` to own, or, a little faster, a
  /// `const Message&` to read.
  template <std::invocable<Message> F>
  Declaration& outlet(std::string name, F callback, OutputOptions options = {}) {
    using Argument = std::conditional_t<Takes<F, const Message&>, const Message&, Message>;
    return output(std::move(name), calling(std::function<void(Argument)>(std::move(callback))),
                  options);
  }

  /// An output that a host thread reads: see `Engine::consumer`.
  Declaration& outlet(std::string name, OutputOptions options = {});

  Declaration& input(std::string name, const PointType& type, InputOptions options = {});
  Declaration& output(std::string name, const PointType& type, OutputOptions options = {});

  /// In any mode. Routes name it as an input for what it receives, and as an output for what it
  /// sends.
  Declaration& point(std::string name, Mode mode, const PointType& type, InputOptions input = {},
                     OutputOptions output = {});

  Declaration& router_input(std::string name, RouterInputOptions options = {});
  Declaration& router_output(std::string name, RouterOutputOptions options = {});

  /// Stands for a point that could not be read, so that the routes which name it are still checked.
  Declaration& unreadable_point(std::string name);

  RouteBuilder route(std::string name, RouteOptions options = {});

 private:
  friend class Topology;
  Locker(std::shared_ptr<Declarations> declarations, std::string name)
      : declarations_(std::move(declarations)), name_(std::move(name)) {}
  template <class Argument>
  static PointType calling(std::function<void(Argument)> callback);
  PointDeclaration& add_point(std::string name, Mode mode);

  std::shared_ptr<Declarations> declarations_;
  std::string name_;
};

/// Everything that an engine runs. It is itself the locker `Main`.
class Topology : public Locker {
 public:
  static constexpr const char* main_locker = "Main";

  Topology() : Locker(std::make_shared<Declarations>(), main_locker) {}
  Topology(Topology&&) noexcept = default;
  Topology& operator=(Topology&&) noexcept = default;
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;
  ~Topology() = default;

  [[nodiscard]] Locker locker(std::string name) { return {declarations_, std::move(name)}; }

  [[nodiscard]] Declarations& declarations() noexcept { return *declarations_; }
  [[nodiscard]] const Declarations& declarations() const noexcept { return *declarations_; }
};

}  // namespace segue
