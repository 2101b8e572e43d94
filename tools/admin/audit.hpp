#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "tools/admin/api.hpp"
#include "tools/admin/json.hpp"

namespace segue::admin {

enum class Audit : std::uint8_t { none, look, change };

/// Who has changed or looked at what, as one JSON object a line. Any thread or process may add.
class AuditLog {
 public:
  /// `complain` gets a line that could not be written, without its details.
  AuditLog(const std::filesystem::path& data_dir, std::function<void(const std::string&)> complain)
      : file_(data_dir / "audit.log"), complain_(std::move(complain)) {}

  /// `details` is an object. A change is flushed to disk.
  void record(Audit kind, const Caller& caller, std::string_view action,
              const Json& details = Json::object()) const;

 private:
  std::filesystem::path file_;
  std::function<void(const std::string&)> complain_;
};

}  // namespace segue::admin
