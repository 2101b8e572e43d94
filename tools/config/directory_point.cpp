#include <segue/directory.hpp>

#include "tools/config/readers.hpp"

namespace segue::config {

Declaration& read_directory(Table& table, Locker& locker, const PointBasics& basics) {
  directory::Options options;
  table.read("path", options.path);
  read_retry(table, "retry", options.retry);
  if (basics.mode == Mode::output) {
    table.read("file_name", options.name);
    for (const char* key : {"pattern", "move_to", "settle", "poll_interval", "max_file"})
      table.forbid(key, "is for inputs");
  } else {
    table.read("pattern", options.pattern);
    table.read("move_to", options.move_to);
    table.read("settle", options.settle);
    table.read("poll_interval", options.poll_interval);
    table.read_size("max_file", options.max_file);
    table.forbid("file_name", "is for outputs; an input has pattern");
  }
  return declare(table, locker, basics, directory::point(std::move(options)));
}

}  // namespace segue::config
