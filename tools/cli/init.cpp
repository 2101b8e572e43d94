#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "tools/cli/commands.hpp"
#include "tools/embedded.hpp"
#include "tools/files.hpp"

namespace segue::cli {

int init(const std::string& file) {
  if (exists(std::filesystem::symlink_status(file)))
    throw std::runtime_error(file + " exists already, and is left as it is");
  write_file(file, embedded::starter);
  std::cout << "wrote " << file << "; its first lines say what to try next\n";
  return exit_success;
}

}  // namespace segue::cli
