#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <segue/message.hpp>

/// A `FilterContext` is only for the thread and the duration of one `apply`.
namespace segue {

/// What a filter can do to a message besides changing it.
class FilterContext {
 public:
  /// Adds a part with this body and the message's present properties. The parts take the place of
  /// the message. The reference lasts until the next call.
  virtual Message& split(std::string_view body) = 0;

  /// Ends the message here, with any parts split from it.
  virtual void drop() noexcept = 0;

  /// Puts the message in the hold queue, with this filter's changes and without any parts. Once an
  /// operator releases it, it goes on from after this filter.
  virtual void hold(std::string reason) = 0;

  /// Does what throwing does, at less cost: discards this filter's changes and sends the message
  /// down the error connector, or to the error queue.
  virtual void fail(std::string cause) = 0;

 protected:
  ~FilterContext() = default;
};

/// A step of a route. It runs on the route's worker, one message at a time and in order, so it may
/// keep state. It changes the message in place; to keep one, take a `copy()`.
class Filter {
 public:
  virtual ~Filter() = default;
  virtual void apply(Message& message, FilterContext& context) = 0;

  /// A filter that promises to leave the message alone spares the route the means to undo changes.
  [[nodiscard]] virtual bool only_reads() const noexcept { return false; }

  /// If a call may suddenly take seconds, the route looks at the clock after each, so that it can
  /// still be stopped.
  [[nodiscard]] virtual bool may_take_long() const noexcept { return false; }

  /// For `warnings`, since all the parts share one count of router sends.
  [[nodiscard]] virtual bool takes_batches_apart() const noexcept { return false; }
};

/// A filter that may run on several workers at once, in any order, with an instance on each. The
/// route puts the results back in order.
class ParallelFilter : public Filter {
 public:
  [[nodiscard]] virtual std::unique_ptr<Filter> clone() const = 0;
};

/// A function of the message, or of the message and its context. It returns nothing, so that a
/// predicate cannot be mistaken for something that drops messages.
template <class F>
concept FilterFunction = requires(F function, Message& message) {
  { function(message) } -> std::same_as<void>;
} || requires(F function, Message& message, FilterContext& context) {
  { function(message, context) } -> std::same_as<void>;
};

/// Declared with exactly these parameters. Trying a call would not do: a generic lambda that
/// changes its message fails to compile when tried with a constant one.
template <class F, class... Parameters>
concept Takes =
    std::same_as<decltype(std::function(std::declval<F>())), std::function<void(Parameters...)>>;

namespace detail {

template <class F, class Base>
class FunctionFilter : public Base {
 public:
  explicit FunctionFilter(F function) : function_(std::move(function)) {}
  void apply(Message& message, [[maybe_unused]] FilterContext& context) final {
    if constexpr (std::invocable<F&, Message&>) {
      function_(message);
    } else {
      function_(message, context);
    }
  }
  [[nodiscard]] bool only_reads() const noexcept final {
    return Takes<F, const Message&> || Takes<F, const Message&, FilterContext&>;
  }

 private:
  F function_;
};

template <class F>
class ParallelFunctionFilter final : public FunctionFilter<F, ParallelFilter> {
 public:
  using FunctionFilter<F, ParallelFilter>::FunctionFilter;
  [[nodiscard]] std::unique_ptr<Filter> clone() const override {
    return std::make_unique<ParallelFunctionFilter>(*this);
  }
};

}  // namespace detail

template <FilterFunction F>
std::unique_ptr<Filter> make_filter(F function) {
  return std::make_unique<detail::FunctionFilter<F, Filter>>(std::move(function));
}

/// Declares that copies of a function may run on several workers at once.
template <FilterFunction F>
  requires std::copy_constructible<F>
std::unique_ptr<Filter> parallel(F function) {
  return std::make_unique<detail::ParallelFunctionFilter<F>>(std::move(function));
}

}  // namespace segue
