#pragma once

#include <sys/resource.h>

namespace segue::cli {

/// The usual soft limit of 1,024 exists for select(), which nothing here uses.
inline void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace segue::cli
