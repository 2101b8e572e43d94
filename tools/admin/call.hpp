#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "tools/admin/api.hpp"
#include "tools/admin/json.hpp"

namespace segue::admin {

using access::Right;

/// It says the same whether or not there is such a thing.
class Forbidden : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One request, with all that answering it needs. Whatever names a locker goes through here.
struct Call {
  const Service& service;
  const Caller& caller;
  const Json& request;
  mutable Json findings = Json::object();  ///< What the audit log is to add to the request.

  [[nodiscard]] Engine& engine() const noexcept { return service.engine; }

  /// The name is absolute, and may have its kind in front.
  [[nodiscard]] bool may(Right right, std::string_view component) const;
  [[nodiscard]] bool sees_all() const { return caller.rights.everywhere() >= Right::view; }

  // These throw `Forbidden`.
  void require(Right right, std::string_view component) const;
  void require_everywhere(Right right) const;

  /// The component that a field of the request names, spelled so that it can mean no other locker.
  [[nodiscard]] std::string name(const char* field, Right right) const;
  [[nodiscard]] std::string name(const char* field, Right right, ComponentKind kind) const;

  [[nodiscard]] history::Lockers visible_lockers() const;

  /// Without what the caller may not see. Workers and the journal count for all lockers at once.
  [[nodiscard]] Status narrow(Status status) const;
};

}  // namespace segue::admin
