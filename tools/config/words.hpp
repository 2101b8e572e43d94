#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/declarations.hpp>

/// Keywords that files, commands and the API have in common.
namespace segue::config {

template <class T>
using Keywords = std::vector<std::pair<std::string_view, T>>;

/// Empty if there is none.
template <class T>
std::string_view word_for(T value, const Keywords<T>& keywords) {
  const auto found = std::ranges::find(keywords, value, &Keywords<T>::value_type::second);
  return found != keywords.end() ? found->first : "";
}

inline Keywords<Priority> priorities() {
  using enum Priority;
  return {{"low", low},       {"below-normal", below_normal},
          {"normal", normal}, {"above-normal", above_normal},
          {"high", high},     {"realtime", realtime}};
}

inline Keywords<FifoMode> fifo_modes() {
  return {{"none", FifoMode::none},
          {"input-order", FifoMode::input_order},
          {"absolute", FifoMode::absolute},
          {"single-threaded", FifoMode::single_threaded}};
}

inline Keywords<Startup> startup_levels() {
  using enum Startup;
  return {{"first", first},   {"second", second}, {"third", third},
          {"fourth", fourth}, {"last", last},     {"manual", manual}};
}

inline Keywords<Mode> modes() {
  return {{"input", Mode::input},
          {"output", Mode::output},
          {"bidirectional", Mode::bidirectional},
          {"in-out", Mode::in_out},
          {"out-in", Mode::out_in}};
}

inline Keywords<ThrottleBehavior> behaviors() {
  return {{"bursty", ThrottleBehavior::bursty}, {"linear", ThrottleBehavior::linear}};
}

}  // namespace segue::config
