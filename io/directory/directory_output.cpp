#include "io/directory/directory_output.hpp"

#include <fcntl.h>

#include <atomic>
#include <cerrno>
#include <deque>
#include <span>
#include <utility>

#include <segue/text.hpp>

#include "io/directory/place.hpp"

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
    if (file_) discard();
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
  }

 private:
  void discard() const noexcept { unlinkat(place_.descriptor(), name_.c_str(), 0); }

  const Place& place_;
  const std::string mark_;
  const std::string name_ = text::join(".segue-", mark_, ".partial");
  io::Descriptor file_;
};

}  // namespace

/// The sideline reads the copies, and the worker keeps the messages.
struct DirectoryOutput::Load {
  struct File {
    Message message;
    Message copy;
    std::string name;
  };

  void write(const std::filesystem::path& path) {
    const Place place(path);
    std::deque<Draft> drafts;
    for (const File& file : files) drafts.emplace_back(place, file.copy).write(file.copy.body());
    for (const Draft& draft : drafts) draft.flush();
    std::size_t named = 0;
    const auto flush_names = [&] {
      place.flush();
      written = named;
    };
    try {
      for (; named < files.size() && !is_called_off; ++named)
        drafts[named].publish(files[named].name);
    } catch (const std::exception&) {
      flush_names();
      throw;
    }
    flush_names();
  }

  std::vector<File> files;
  std::size_t written = 0;
  std::atomic<bool> is_called_off = false;
};

DirectoryOutput::DirectoryOutput(Output& output, const Options& options)
    : output_(output),
      path_(options.path),
      naming_(options.name),
      outage_(output, options.retry),
      retry_timer_(output.worker().timers(), [this] { output_.wake(); }),
      sideline_(output.worker()) {}

void DirectoryOutput::stop() {
  retry_timer_.cancel();
  sideline_.disown();
  put_back(gathering_, 0);
  if (!writing_) return;
  writing_->is_called_off = true;
  output_.report(Severity::warning, text::join("stopped waiting for ", writing_->files.size(),
                                               " files, some of which may be written twice"));
  put_back(writing_, 0);
}

void DirectoryOutput::offer(Batch& messages) {
  while (!messages.empty() && output_.is_running() && !retry_timer_.is_set() &&
         (!gathering_ || gathering_->files.size() < most_in_a_load)) {
    Message message = messages.pop();
    try {
      std::string name = naming_.name_of(message);
      Message copy = message.copy();
      if (!gathering_) gathering_ = std::make_shared<Load>();
      gathering_->files.push_back({std::exchange(message, {}), std::move(copy), std::move(name)});
    } catch (const std::runtime_error& error) {
      output_.reject({.message = std::move(message), .cause = error.what()});
    }
  }
  if (gathering_ && !writing_) output_.ask_for_flush();
}

std::size_t DirectoryOutput::flush() {
  if (!gathering_ || writing_) return 0;
  writing_ = std::exchange(gathering_, nullptr);
  sideline_.run([load = writing_, path = path_] { load->write(path); },
                std::bind_front(&DirectoryOutput::on_written, this));
  output_.wake();
  return writing_->files.size();
}

void DirectoryOutput::on_written(const std::string& failure) {
  for (Load::File& file : std::span(writing_->files).first(writing_->written)) {
    output_.delivered(std::exchange(file.message, {}));
  }
  if (failure.empty()) {
    writing_.reset();
    if (outage_.end()) output_.report(Severity::info, "files are written again");
    return void(flush());
  }
  put_back(gathering_, 0);
  put_back(writing_, writing_->written);
  outage_.retry(failure, retry_timer_);
}

void DirectoryOutput::put_back(std::shared_ptr<Load>& load, std::size_t first) {
  if (!load) return;
  Batch messages;
  for (Load::File& file : std::span(load->files).subspan(first))
    messages.push(std::move(file.message));
  output_.put_back(std::move(messages));
  load.reset();
}

}  // namespace segue::directory
