#include "tools/admin/call.hpp"

#include <segue/text.hpp>

#include "kernel/routing/names.hpp"
#include "tools/notify/census.hpp"

namespace segue::admin {
namespace {

const char* verb_for(Right right) noexcept { return right == Right::view ? "view" : "operate"; }

}  // namespace

Caller Caller::owner(std::string from) {
  Caller caller{.from = std::move(from)};
  caller.rights.grant(access::Rights::everything, Right::operate);
  return caller;
}

bool Call::may(Right right, std::string_view component) const {
  names::take_kind(component);
  return caller.rights.in(names::locker_of(component)) >= right;
}

void Call::require(Right right, std::string_view component) const {
  if (!may(right, component))
    throw Forbidden(text::join("you may not ", verb_for(right), " that locker"));
}

void Call::require_everywhere(Right right) const {
  if (caller.rights.everywhere() < right) {
    throw Forbidden(text::join("this takes the right to ", verb_for(right), " all lockers"));
  }
}

std::string Call::name(const char* field, Right right) const {
  const auto& written = request.at(field).get_ref<const std::string&>();
  if (caller.rights.everywhere() >= right) return written;
  std::string_view rest = written;
  const std::optional<ComponentKind> kind = names::take_kind(rest);
  const std::string absolute = names::absolute(Topology::main_locker, rest);
  require(right, absolute);
  return text::join(kind ? names::prefix_of(*kind) : "", absolute);
}

std::string Call::name(const char* field, Right right, ComponentKind kind) const {
  const std::string given = name(field, right);
  return given.starts_with(names::prefix_of(kind)) ? given
                                                   : text::join(names::prefix_of(kind), given);
}

history::Lockers Call::visible_lockers() const {
  if (sees_all()) return std::nullopt;
  std::vector<std::string> lockers;
  for (const auto& [locker, right] : caller.rights.granted()) lockers.push_back(locker);
  return lockers;
}

Status Call::narrow(Status status) const {
  if (sees_all()) return status;
  const std::shared_ptr<const notify::Tally> tally = service.census.tally(status);
  status.error_queue_size = status.hold_queue_size = 0;
  for (const auto& [component, count] : tally->counts) {
    if (!may(Right::view, component.second)) continue;
    status.error_queue_size += count.errors;
    status.hold_queue_size += count.held;
  }
  const auto is_hidden = [this](const auto& each) { return !may(Right::view, each.name); };
  std::erase_if(status.points, is_hidden);
  std::erase_if(status.routes, is_hidden);
  std::erase_if(status.orphans, is_hidden);
  status.workers.clear();
  if (status.store) status.store = StoreStatus{status.store->state};
  return status;
}

}  // namespace segue::admin
