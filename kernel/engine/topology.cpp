#include <segue/topology.hpp>

#include "kernel/host/inlet.hpp"
#include "kernel/host/outlets.hpp"

namespace segue {

RouteBuilder& RouteBuilder::from(std::string input) {
  route_->inputs.push_back(std::move(input));
  return *this;
}

RouteBuilder& RouteBuilder::filter(std::unique_ptr<Filter> filter, FilterOptions options) {
  route_->filters.push_back({std::move(filter), std::move(options)});
  return *this;
}

RouteBuilder& RouteBuilder::to(std::string output) {
  route_->outputs.push_back(std::move(output));
  return *this;
}

RouteBuilder& RouteBuilder::rename(std::string name) {
  route_->name = std::move(name);
  return *this;
}

PointDeclaration& Locker::add_point(std::string name, Mode mode) {
  PointDeclaration& point = declarations_->points.emplace_back();
  point.locker = name_;
  point.name = std::move(name);
  point.mode = mode;
  return point;
}

Declaration& Locker::input(std::string name, PointType type, InputOptions options) {
  PointDeclaration& point = add_point(std::move(name), Mode::input);
  point.type = std::move(type);
  point.input = options;
  return point;
}

Declaration& Locker::output(std::string name, PointType type, OutputOptions options) {
  PointDeclaration& point = add_point(std::move(name), Mode::output);
  point.type = std::move(type);
  point.output = options;
  return point;
}

Declaration& Locker::inlet(std::string name, InputOptions options) {
  const auto make = [](Input& input) { return std::make_unique<Inlet>(input); };
  return input(std::move(name), {.make_input = make}, options);
}

template <class Argument>
PointType Locker::calling(std::function<void(Argument)> callback) {
  if (!callback) return {.problems = {{.cause = "the callback is empty"}}};
  return {.make_output = [callback = std::move(callback)](Output& output) mutable {
    return std::make_unique<CallbackOutlet<Argument>>(output, std::move(callback));
  }};
}

template PointType Locker::calling(std::function<void(Message)>);
template PointType Locker::calling(std::function<void(const Message&)>);

Declaration& Locker::outlet(std::string name, OutputOptions options) {
  const auto make = [](Output& output) { return std::make_unique<ConsumerOutlet>(output); };
  return output(std::move(name), {.make_output = make}, options);
}

Declaration& Locker::router_input(std::string name, RouterInputOptions options) {
  PointDeclaration& point = add_point(std::move(name), Mode::input);
  point.router_input = std::move(options);
  return point;
}

Declaration& Locker::router_output(std::string name, RouterOutputOptions options) {
  PointDeclaration& point = add_point(std::move(name), Mode::output);
  point.output = {.throttle = options.throttle, .worker = options.worker};
  point.router_output = std::move(options);
  return point;
}

Declaration& Locker::unreadable_point(std::string name) {
  return add_point(std::move(name), Mode::unknown);
}

RouteBuilder Locker::route(std::string name, RouteOptions options) {
  RouteDeclaration& route = declarations_->routes.emplace_back();
  route.locker = name_;
  route.name = std::move(name);
  route.options = options;
  return RouteBuilder(route);
}

}  // namespace segue
