#include "kernel/routing/driver.hpp"

#include "kernel/routing/component.hpp"

namespace segue {

void DriverSwitch::follow(Component& point, Driver* driver) {
  if (started_ == point.is_running()) return;
  started_ = point.is_running();
  try {
    started_ ? driver->start() : driver->stop();
  } catch (...) {
    point.halt(current_exception_text());
  }
}

}  // namespace segue
