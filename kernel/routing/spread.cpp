#include "kernel/routing/spread.hpp"

#include <algorithm>
#include <bitset>
#include <functional>
#include <iterator>

#include "kernel/message/batch.hpp"

namespace segue {

std::unique_ptr<OutputDriver> Spread::make(std::size_t lanes, std::string_view order_key,
                                           const MakeLane& make_lane) {
  if (lanes == 1) return make_lane();
  auto spread = std::make_unique<Spread>(Key(order_key));
  std::generate_n(std::back_inserter(spread->lanes_), lanes, make_lane);
  return spread;
}

void Spread::start() { std::ranges::for_each(lanes_, &OutputDriver::start); }
void Spread::stop() { std::ranges::for_each(lanes_, &OutputDriver::stop); }
void Spread::close() { std::ranges::for_each(lanes_, &OutputDriver::close); }
bool Spread::is_starting() const { return std::ranges::any_of(lanes_, &OutputDriver::is_starting); }
bool Spread::is_busy() const { return std::ranges::any_of(lanes_, &OutputDriver::is_busy); }

void Spread::offer(Batch& messages) {
  std::bitset<most_lanes> is_full;
  Batch left;
  while (!messages.empty() && is_full.count() < lanes_.size()) {
    Message message = messages.pop();
    const std::size_t lane =
        std::hash<std::string_view>()(message.get(order_key_).value_or("")) % lanes_.size();
    Batch one(std::move(message));
    if (!is_full[lane]) lanes_[lane]->offer(one);
    is_full[lane] = !one.empty();
    left.append(std::move(one));
  }
  messages.prepend(std::move(left));
}

std::vector<ConnectionStatus> Spread::connections() const {
  std::vector<ConnectionStatus> all;
  for (const auto& lane : lanes_) std::ranges::move(lane->connections(), std::back_inserter(all));
  std::ranges::sort(all, std::greater(), &ConnectionStatus::age);
  return all;
}

}  // namespace segue
