#include "tools/access/sessions.hpp"

#include "tools/access/secrets.hpp"

namespace segue::access {
namespace {

bool has_expired(const Session& session, Moment now) noexcept {
  return now - session.last_used >= Sessions::longest_rest ||
         now - session.begun >= Sessions::longest_life;
}

}  // namespace

std::string Sessions::begin(const User& user, Moment now) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(sessions_, [now](const auto& each) { return has_expired(each.second, now); });
  std::multimap<Moment, std::string> own;
  for (const auto& [digest, session] : sessions_) {
    if (session.user == user.name) own.emplace(session.last_used, digest);
  }
  if (own.size() == most_of_a_user) sessions_.erase(own.begin()->second);
  std::string secret = new_secret();
  sessions_[digest_of(secret)] = {user.name, user.password_hash, new_secret(), now, now};
  return secret;
}

std::optional<Session> Sessions::resume(std::string_view secret, Moment now) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(digest_of(secret));
  if (found == sessions_.end() || has_expired(found->second, now)) return std::nullopt;
  found->second.last_used = now;
  return found->second;
}

void Sessions::end(std::string_view secret) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(digest_of(secret));
}

}  // namespace segue::access
