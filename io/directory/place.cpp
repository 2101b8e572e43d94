#include "io/directory/place.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <system_error>
#include <utility>

#include <segue/text.hpp>

namespace segue::directory {
namespace {

bool move_unless_taken(int from, const char* old_name, int to, const char* name) {
  if (renameat2(from, old_name, to, name, RENAME_NOREPLACE) == 0) return true;
  // NFS cannot rename so, but a link refuses a name that is taken just the same.
  return errno == EINVAL && linkat(from, old_name, to, name, 0) == 0 &&
         unlinkat(from, old_name, 0) == 0;
}

std::string marked(const std::filesystem::path& name, const std::string& mark) {
  const std::string end = mark + name.extension().string();
  return name.stem().string().substr(0, NAME_MAX - std::min<std::size_t>(end.size(), NAME_MAX)) +
         end;
}

}  // namespace

Place::Place(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!descriptor_) fail("open the directory");
  if (faccessat(descriptor(), ".", W_OK | X_OK, 0) != 0) fail("change the directory");
}

void Place::take(const Place& from, const std::string& old_name, const std::string& name,
                 std::string_view mark) const {
  std::string candidate = name;
  for (int number = 1;
       !move_unless_taken(from.descriptor(), old_name.c_str(), descriptor(), candidate.c_str());
       ++number) {
    if (errno != EEXIST) fail("move a file into");
    candidate =
        marked(name, number == 1 ? text::join("-", mark) : text::join("-", mark, "-", number));
  }
}

void Place::require_beside(const Place& other) const {
  struct stat own{};
  struct stat others{};
  if (fstat(descriptor(), &own) != 0 || fstat(other.descriptor(), &others) != 0 ||
      own.st_dev == others.st_dev)
    return;
  errno = EXDEV;
  fail("move files to another file system, that of");
}

// Some network file systems have nothing to flush, and say so with EINVAL.
void Place::flush() const {
  if (fsync(descriptor()) != 0 && errno != EINVAL) fail("flush the directory");
}

void Place::fail(std::string_view action, std::string_view name) const {
  const int error = errno;
  const std::filesystem::path whole = name.empty() ? path_ : path_ / name;
  throw std::system_error(
      error, std::generic_category(),
      text::join("cannot ", action, " \"", text::printable(whole.string()), "\""));
}

}  // namespace segue::directory
