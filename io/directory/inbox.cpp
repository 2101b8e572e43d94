#include "io/directory/inbox.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>
#include <tuple>

#include <segue/text.hpp>

namespace segue::directory {
namespace {

// Of one haul, which shares a flush of the journal and one of the directory.
constexpr std::size_t most_files = 1024;
constexpr std::size_t enough_bytes = std::size_t{4} << 20;

/// Empty unless it is a plain file. With a descriptor, of that, whatever has the name by now.
std::optional<Inbox::Version> version_of(const Place& place, const std::string& name,
                                         int opened = -1) {
  struct stat facts{};
  const int result = opened >= 0
                         ? fstat(opened, &facts)
                         : fstatat(place.descriptor(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW);
  if (result != 0 && errno != ENOENT) place.fail("look at", name);
  if (result != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  const auto ns = [](const timespec& time) {
    constexpr std::int64_t latest = 9'000'000'000;  // So that nanoseconds do not overflow.
    return (std::clamp<std::int64_t>(time.tv_sec, -latest, latest) * std::nano::den) + time.tv_nsec;
  };
  return Inbox::Version{ns(facts.st_mtim), ns(facts.st_ctim), facts.st_ino,
                        static_cast<std::uint64_t>(facts.st_size)};
}

// The kernel refuses a lease on a file that is open for writing. A writer who comes while we have
// it sends us a signal, so that is made one which does nothing.
bool has_writer(int file) {
  if (fcntl(file, F_SETSIG, SIGURG) != 0) return false;
  if (fcntl(file, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
  fcntl(file, F_SETLEASE, F_UNLCK);
  return false;
}

io::Descriptor open_to_read(const Place& place, const std::string& name) {
  return io::Descriptor(
      openat(place.descriptor(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

}  // namespace

void Inbox::dispose_of(const std::vector<File>& files) {
  done_.insert(done_.end(), files.begin(), files.end());
  if (done_.empty()) return;
  const Place place(options_.path);
  std::optional<Place> archive;
  if (!options_.move_to.empty()) archive.emplace(options_.move_to);
  for (std::size_t left = done_.size(); left > 0; --left, done_.pop_front()) {
    const File& file = done_.front();
    // One that has been replaced or added to is yet to be read, and one that is open may be.
    const std::optional<Version> version = version_of(place, file.name);
    if (!version || !version->may_hold_the_same_as(file.version)) continue;
    if (has_writer(open_to_read(place, file.name).get())) {
      done_.push_back(file);
      continue;
    }
    if (File now{file.name, *version};
        *version != file.version && (!load(place, now) || now.digest != file.digest))
      continue;
    if (archive) {
      archive->take(place, file.name, file.name, std::to_string(file.id));
    } else if (unlinkat(place.descriptor(), file.name.c_str(), 0) != 0 && errno != ENOENT) {
      place.fail("delete", file.name);
    }
  }
  if (archive) archive->flush();
  place.flush();
}

Inbox::Haul Inbox::read() {
  const Place place(options_.path);
  if (!options_.move_to.empty()) Place(options_.move_to).require_beside(place);
  if (ready_.empty()) scan(place);
  Haul haul;
  for (std::size_t bytes = 0;
       !ready_.empty() && haul.files.size() < most_files && bytes < enough_bytes;
       ready_.pop_front()) {
    File& file = ready_.front();
    if (std::ranges::contains(done_, file.name, &File::name)) continue;
    try {
      if (!load(place, file)) continue;
      bytes += file.bytes.size();
      haul.files.push_back(std::move(file));
    } catch (const std::system_error& error) {
      // Any other trouble may pass, and later files must not overtake this one meanwhile.
      if (error.code() != std::errc::permission_denied && error.code() != std::errc::file_too_large)
        throw;
      if (!std::exchange(seen_[file.name].has_complained, true))
        haul.complaints.push_back(text::join(error.what(), "; it is left there"));
    }
  }
  return haul;
}

// By our own clock, as that of a share's server may be off.
void Inbox::scan(const Place& place) {
  const auto now = std::chrono::steady_clock::now();
  std::unordered_map<std::string, Sighting> present;
  std::deque<File> found;
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(options_.path)) {
    std::string name = entry.path().filename();
    if (fnmatch(options_.pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_CASEFOLD) != 0) continue;
    const std::optional<Version> version = version_of(place, name);
    if (!version) continue;
    const auto before = seen_.find(name);
    const bool is_same = before != seen_.end() && before->second.version == *version;
    present.emplace(name, is_same ? before->second : Sighting{*version, now});
    found.push_back({std::move(name), *version});
  }
  seen_ = std::move(present);
  std::ranges::sort(found, {},
                    [](const File& file) { return std::tie(file.version.modified_ns, file.name); });
  found.erase(
      std::ranges::find_if(
          found, [&](const File& file) { return now - seen_[file.name].since < options_.settle; }),
      found.end());
  ready_ = std::move(found);
}

/// Returns false if it is not complete after all, or has gone.
bool Inbox::load(const Place& place, File& file) const {
  const io::Descriptor opened = open_to_read(place, file.name);
  if (!opened && (errno == ENOENT || errno == ELOOP)) return false;
  if (!opened) place.fail("read", file.name);
  if (version_of(place, file.name, opened.get()) != file.version || has_writer(opened.get()))
    return false;
  if (file.version.size > options_.max_file) {
    errno = EFBIG;
    place.fail(text::join("take, with a max_file of ", text::size(options_.max_file), ","),
               file.name);
  }
  file.bytes.resize(file.version.size);
  for (std::size_t done = 0; done < file.bytes.size();) {
    const ssize_t more = ::read(opened.get(), &file.bytes[done], file.bytes.size() - done);
    if (more < 0) place.fail("read", file.name);
    if (more == 0) return false;
    done += static_cast<std::size_t>(more);
  }
  file.digest = std::hash<std::string>()(file.bytes);
  return version_of(place, file.name, opened.get()) == file.version;
}

}  // namespace segue::directory
