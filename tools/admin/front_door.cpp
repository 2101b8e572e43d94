#include "tools/admin/front_door.hpp"

#include <array>

#include <segue/text.hpp>

#include "tools/access/secrets.hpp"
#include "tools/admin/openapi.hpp"
#include "tools/embedded.hpp"

namespace segue::admin {
namespace {

constexpr std::string_view cookie_name = "segue_session=";
constexpr std::uint64_t strangers_bytes = std::uint64_t{4} << 10;
constexpr std::uint64_t users_bytes = std::uint64_t{256} << 10;
constexpr std::uint64_t editors_bytes = std::uint64_t{128} << 20;  // Twice the usual max_frame.
constexpr std::size_t longest_name_recorded = 64;

struct StaticFile {
  std::string_view path;
  const char* content;
  const char* type;
};

constexpr std::array<StaticFile, 4> static_files{{
    {"/", embedded::page, "text/html; charset=utf-8"},
    {"/icon.svg", embedded::icon, "image/svg+xml"},
    {"/console.css", embedded::style, "text/css; charset=utf-8"},
    {"/console.js", embedded::script, "text/javascript; charset=utf-8"},
}};

bool asks_for(const web::Request& request, std::string_view method, std::string_view action) {
  return request.method == method && request.path == text::join(api_root, action);
}

std::string_view session_secret_in(const web::Request& request) {
  for (std::string_view rest = request.header("Cookie"); !rest.empty();) {
    const std::string_view pair = rest.substr(0, rest.find(';'));
    rest.remove_prefix(std::min(rest.size(), pair.size() + 1));
    if (text::trim(pair).starts_with(cookie_name))
      return text::trim(pair).substr(cookie_name.size());
  }
  return {};
}

web::Response guarded(web::Response response) {
  response.headers.insert(response.headers.end(),
                          {{"Content-Security-Policy",
                            "default-src 'none'; script-src 'self'; style-src 'self'; img-src "
                            "'self'; connect-src 'self'; "
                            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                           {"Cache-Control", "no-store"},
                           {"Referrer-Policy", "no-referrer"},
                           {"X-Content-Type-Options", "nosniff"}});
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace

FrontDoor::FrontDoor(const config::Console& settings, const std::filesystem::path& data_dir,
                     const Service& service)
    : service_(service),
      has_tls_(settings.certificate.has_value()),
      accounts_(data_dir),
      server_(settings.address, site(), settings.certificate) {}

std::string FrontDoor::url() const {
  return text::join(has_tls_ ? "https://" : "http://", server_.address().to_string(), "/");
}

web::Site FrontDoor::site() {
  const auto safely = [this](const web::Request& request) {
    try {
      return answer(request);
    } catch (const std::invalid_argument& error) {
      return refusal(400, error.what());
    } catch (const std::exception&) {
      return refusal(500, "the accounts cannot be read; segue user list tells why");
    }
  };
  return {.body_limit = std::bind_front(&FrontDoor::body_limit, this),
          .answer = [safely](const web::Request& request) { return guarded(safely(request)); },
          .refuse = [](unsigned status,
                       const std::string& why) { return guarded(refusal(status, why)); }};
}

std::uint64_t FrontDoor::body_limit(const web::Request& request) {
  try {
    const std::optional<Visitor> visitor = identify(request);
    if (!visitor) return strangers_bytes;
    const bool may_edit = visitor->caller.rights.anywhere() == Right::operate;
    return may_edit && request.path.ends_with("/edit") ? editors_bytes : users_bytes;
  } catch (const std::exception&) {
    return strangers_bytes;
  }
}

web::Response FrontDoor::answer(const web::Request& request) {
  for (const auto& [path, content, type] : static_files) {
    if (request.method == "GET" && request.path == path) return {200, content, type};
  }
  if (request.method == "GET" && request.path == "/healthz") {
    return service_.engine.has_failed() ? web::Response{503, "failed\n", "text/plain"}
                                        : web::Response{200, "ok\n", "text/plain"};
  }
  if (asks_for(request, "POST", "login")) return log_in(request);

  const std::optional<Visitor> visitor = identify(request);
  if (!visitor) return refusal(401, "log in, or send a token as Authorization: Bearer");
  if (visitor->session && request.method != "GET" &&
      access::digest_of(request.header("X-CSRF-Token")) !=
          access::digest_of(visitor->session->csrf_token)) {
    return refusal(403, "the header X-CSRF-Token is missing, or is that of another session");
  }
  if (asks_for(request, "GET", "session")) return describe_visitor(*visitor);
  if (asks_for(request, "POST", "logout")) {
    sessions_.end(session_secret_in(request));
    service_.audit.record(Audit::look, visitor->caller, "logout");
    return with_cookie({.body = "{}\n"}, "");
  }
  return handle(service_, visitor->caller, request);
}

std::optional<FrontDoor::Visitor> FrontDoor::identify(const web::Request& request) {
  constexpr std::string_view scheme = "Bearer ";
  std::optional<access::User> user;
  std::optional<access::Session> session;
  if (const std::string_view shown = request.header("Authorization");
      text::equal_but_for_case(shown.substr(0, scheme.size()), scheme)) {
    user = accounts_.bearing(text::trim(shown.substr(scheme.size())));
  } else {
    session = sessions_.resume(session_secret_in(request), std::chrono::steady_clock::now());
    if (session) user = accounts_.named(session->user);
  }
  if (!user || (session && session->password_hash != user->password_hash)) return std::nullopt;
  return Visitor{{user->name, request.peer, user->rights}, session};
}

web::Response FrontDoor::log_in(const web::Request& request) {
  // No form on another site can send this type.
  if (!text::lower(request.header("Content-Type")).starts_with("application/json")) {
    return refusal(415, "a login must have the header Content-Type: application/json");
  }
  const Json given = parse_request(request.body, {"user", "password"}, {});
  const std::string name = access::user_name(given["user"].get<std::string>());
  const access::Attempts::Attempt attempt{name.substr(0, longest_name_recorded), request.peer,
                                          std::chrono::steady_clock::now()};
  // A name that nobody has may be a password, typed in the wrong box.
  Caller caller{accounts_.named(name) ? name : "(unknown)", request.peer};
  if (!attempts_.admit(attempt)) {
    // They cost a guesser nothing, and must not fill the disk.
    const auto second =
        std::chrono::floor<std::chrono::seconds>(attempt.time).time_since_epoch().count();
    if (last_lockout_second_.exchange(second) != second)
      service_.audit.record(Audit::look, caller, "login", {{"status", 429}});
    web::Response response = refusal(429, text::join("too many logins have failed; try again in ",
                                                     access::Attempts::memory.count(), " minutes"));
    response.headers.emplace_back(
        "Retry-After", std::to_string(std::chrono::seconds(access::Attempts::memory).count()));
    return response;
  }
  const std::optional<access::User> user =
      accounts_.verify(name, given["password"].get<std::string>());
  service_.audit.record(Audit::look, caller, "login", {{"status", user ? 200 : 401}});
  if (!user) return refusal(401, "the name or the password is wrong");
  attempts_.forgive(attempt);
  caller.rights = user->rights;
  const std::string secret = sessions_.begin(*user, attempt.time);
  return with_cookie(describe_visitor({caller, sessions_.resume(secret, attempt.time)}), secret);
}

web::Response FrontDoor::describe_visitor(const Visitor& visitor) const {
  const Json answer{{"user", visitor.caller.user},
                    {"rights", to_json(visitor.caller.rights)},
                    {"csrf_token", visitor.session ? Json(visitor.session->csrf_token) : Json()},
                    {"has_history", service_.index != nullptr}};
  return {.body = to_line(answer) + "\n"};
}

web::Response FrontDoor::with_cookie(web::Response response, std::string_view secret) const {
  response.headers.emplace_back(
      "Set-Cookie", text::join(cookie_name, secret, "; Path=/; HttpOnly; SameSite=Strict",
                               has_tls_ ? "; Secure" : "", secret.empty() ? "; Max-Age=0" : ""));
  return response;
}

}  // namespace segue::admin
