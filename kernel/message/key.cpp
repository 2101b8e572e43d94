#include <segue/key.hpp>

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

namespace segue {
namespace {

class Names {
 public:
  Names() {
    for (const auto* name : {&BuiltInKeys::destination, &BuiltInKeys::max_router_sends,
                             &BuiltInKeys::suppress_loop_guard, &BuiltInKeys::error_cause,
                             &BuiltInKeys::error_route, &BuiltInKeys::error_filter,
                             &BuiltInKeys::resume, &BuiltInKeys::hops, &BuiltInKeys::resent,
                             &BuiltInKeys::path, &BuiltInKeys::definition, &BuiltInKeys::charset}) {
      interned_.emplace(*name, name);
    }
  }

  const std::string_view* intern(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = interned_.find(name); found != interned_.end()) return found->second;
    const auto added = interned_.emplace(spellings_.emplace_back(name), nullptr).first;
    return added->second = &added->first;
  }

 private:
  std::mutex mutex_;
  std::deque<std::string> spellings_;
  std::unordered_map<std::string_view, const std::string_view*> interned_;
};

Names& names() {
  static auto* const instance = new Names;  // Never destroyed: a message may outlive any static.
  return *instance;
}

}  // namespace

Key::Key(std::string_view name) : name_(names().intern(name)) {}

}  // namespace segue
