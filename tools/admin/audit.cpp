#include "tools/admin/audit.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <system_error>

#include <segue/text.hpp>

#include "io/reactor/descriptor.hpp"

namespace segue::admin {

void AuditLog::record(Audit kind, const Caller& caller, std::string_view action,
                      const Json& details) const {
  Json entry{{"time", to_text(std::chrono::system_clock::now())},
             {"user", caller.user.empty() ? "(owner)" : caller.user},
             {"from", caller.from},
             {"action", action}};
  const std::string brief = to_line(entry);
  entry.update(details);
  const std::string line = to_line(entry) + "\n";

  // Opened each time, so that it can be rotated by renaming. One write keeps the line whole.
  const io::Descriptor file(
      open(file_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file) errno = ENOSPC;  // A short write sets none.
  if (file && write(file.get(), line.data(), line.size()) == std::ssize(line) &&
      (kind != Audit::change || fdatasync(file.get()) == 0)) {
    return;
  }
  const std::string why = std::generic_category().message(errno);
  complain_(text::join("cannot add to ", file_.string(), " (", why, "): ", brief));
}

}  // namespace segue::admin
