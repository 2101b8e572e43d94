#include <segue/topology.hpp>

#include "kernel/fields/definition.hpp"
#include "kernel/filters/switch.hpp"
#include "kernel/host/inlet.hpp"
#include "kernel/host/outlets.hpp"

namespace segue {

PointType host_point(std::function<void(const Message&)> callback) {
  return [callback = std::move(callback)](Mode mode) {
    return Drivers{.make_input = [](Input& input) { return std::make_unique<Inlet>(input); },
                   .make_output =
                       [callback](Output& output, InputDriver* /*input*/) {
                         return std::make_unique<CallbackOutlet<const Message&>>(output, callback);
                       },
                   .identity = mode == Mode::input ? "inlet" : ""};
  };
}

PointType host_point() {
  return [](Mode mode) {
    return Drivers{.make_input = [](Input& input) { return std::make_unique<Inlet>(input); },
                   .make_output =
                       [](Output& output, InputDriver* /*input*/) {
                         return std::make_unique<ConsumerOutlet>(output);
                       },
                   .identity = has_output(mode) ? "consumer" : "inlet"};
  };
}

RouteBuilder& RouteBuilder::from(std::string input) {
  route_->inputs.push_back(std::move(input));
  return *this;
}

RouteBuilder& RouteBuilder::filter(std::unique_ptr<Filter> filter, FilterOptions options) {
  route_->filters.push_back({std::move(filter), std::move(options)});
  return *this;
}

RouteBuilder& RouteBuilder::switch_on(std::vector<Case> cases, SwitchOptions options) {
  std::vector<Condition> conditions;
  FilterDeclaration& declared = route_->filters.emplace_back();
  for (auto& [when, to] : cases) {
    conditions.push_back(std::move(when));
    declared.cases.push_back(std::move(to));
  }
  declared.filter = make_switch(std::move(conditions), options);
  declared.options = {std::move(options.name), std::move(options.otherwise),
                      std::move(options.on_error), std::move(options.origin)};
  return *this;
}

RouteBuilder& RouteBuilder::parse_with(std::vector<Definition> definitions) {
  route_->definitions = std::move(definitions);
  return *this;
}

Field RouteBuilder::field(std::string path, Origin origin) {
  return route_->fields
      .emplace_back(FieldAccess::blank_field(definitions(), std::move(path)), std::move(origin))
      .first;
}

Definitions RouteBuilder::definitions() {
  if (!route_->finder) route_->finder = FieldAccess::blank_definitions();
  return *route_->finder;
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

Declaration& Locker::point(std::string name, Mode mode, const PointType& type, InputOptions input,
                           OutputOptions output) {
  PointDeclaration& added = add_point(std::move(name), mode);
  if (type) added.drivers = type(mode);
  added.input = std::move(input);
  added.output = output;
  return added;
}

Declaration& Locker::input(std::string name, const PointType& type, InputOptions options) {
  return point(std::move(name), Mode::input, type, std::move(options));
}

Declaration& Locker::output(std::string name, const PointType& type, OutputOptions options) {
  return point(std::move(name), Mode::output, type, {}, options);
}

Declaration& Locker::inlet(std::string name, InputOptions options) {
  return input(std::move(name), host_point(), std::move(options));
}

template <class Argument>
PointType Locker::calling(std::function<void(Argument)> callback) {
  return [callback = std::move(callback)](Mode /*mode*/) mutable -> Drivers {
    if (!callback) return {.problems = {{.cause = "the callback is empty"}}};
    return {.make_output = [callback = std::move(callback)](Output& output,
                                                            InputDriver* /*input*/) mutable {
      return std::make_unique<CallbackOutlet<Argument>>(output, std::move(callback));
    }};
  };
}

template PointType Locker::calling(std::function<void(Message)>);
template PointType Locker::calling(std::function<void(const Message&)>);

Declaration& Locker::outlet(std::string name, OutputOptions options) {
  return output(std::move(name), host_point(), options);
}

Declaration& Locker::router_input(std::string name, RouterInputOptions options) {
  PointDeclaration& point = add_point(std::move(name), Mode::input);
  point.router_input = std::move(options);
  return point;
}

Declaration& Locker::router_output(std::string name, RouterOutputOptions options) {
  PointDeclaration& point = add_point(std::move(name), Mode::output);
  point.output = {
      .throttle = options.throttle, .max_age = options.max_age, .worker = options.worker};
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
