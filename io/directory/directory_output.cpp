#include "io/directory/directory_output.hpp"

#include <fcntl.h>

#include <atomic>
#include <cerrno>
#include <deque>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "io/directory/naming.hpp"
#include "io/directory/place.hpp"
#include "io/reactor/sideline_output.hpp"

namespace segue::directory {
namespace {

// Each is open until it is flushed.
constexpr std::size_t most_in_a_load = 64;

/// As far as the umask allows, for a reader in the same group.
constexpr mode_t file_mode = 0660;

/// A file that is written under a hidden name, and is gone unless it gets its own.
class Draft {
 public:
  Draft(const Place& place, const Message& message)
      : place_(place), mark_(std::to_string(message.id())) {
    discard();  // A crash may have left one.
    file_ = io::Descriptor(openat(place.descriptor(), name_.c_str(),
                                  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file_mode));
    if (!file_) place.fail("make a file in");
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!is_published_) discard();
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(file_.get(), bytes.begin(), bytes.size());
      if (written < 0) place_.fail("write a file in");
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    // So that the disk works on all of a load at once, and their flushes share one commit.
    sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  void flush() const {
    if (fdatasync(file_.get()) != 0) place_.fail("flush a file in");
  }

  void publish(const std::string& name) {
    file_ = io::Descriptor();
    place_.take(place_, name_, name, mark_);
    is_published_ = true;
  }

 private:
  void discard() const noexcept { unlinkat(place_.descriptor(), name_.c_str(), 0); }

  const Place& place_;
  const std::string mark_;
  const std::string name_ = text::join(".segue-", mark_, ".partial");
  io::Descriptor file_;
  bool is_published_ = false;
};

class Outbox final : public io::Carrier {
 public:
  explicit Outbox(const Options& options) : path_(options.path), naming_(options.name) {}

  void carry(io::Load& load) override {
    const Place place(path_);
    std::deque<File> files;
    for (io::Load::Item& item : load.items) {
      std::string name;
      try {
        name = naming_.name_of(item.message);
      } catch (const std::runtime_error& error) {
        item.fate = io::Load::Fate::refused;
        item.cause = error.what();
        continue;
      }
      files.emplace_back(item, std::move(name), place).draft.write(item.message.body());
    }
    for (const File& file : files) file.draft.flush();
    publish(files, place, load.is_called_off);
  }

 private:
  struct File {
    File(io::Load::Item& its_item, std::string its_name, const Place& place)
        : item(its_item), name(std::move(its_name)), draft(place, its_item.message) {}

    io::Load::Item& item;
    std::string name;
    Draft draft;
  };

  static void publish(std::deque<File>& files, const Place& place,
                      const std::atomic<bool>& is_called_off) {
    std::size_t named = 0;
    const auto flush_names = [&] {
      if (named > 0) place.flush();
      for (std::size_t index = 0; index < named; ++index)
        files[index].item.fate = io::Load::Fate::delivered;
    };
    try {
      for (; named < files.size() && !is_called_off; ++named)
        files[named].draft.publish(files[named].name);
    } catch (const std::exception&) {
      flush_names();
      throw;
    }
    flush_names();
  }

  const std::filesystem::path path_;
  const Naming naming_;
};

}  // namespace

std::unique_ptr<OutputDriver> make_output(Output& output, const Options& options) {
  return std::make_unique<io::SidelineOutput>(
      output, std::make_shared<Outbox>(options),
      io::SidelineOutput::Options{.most_in_a_load = most_in_a_load, .retry = options.retry});
}

}  // namespace segue::directory
