#pragma once

#include <segue/filters.hpp>
#include <segue/tls.hpp>
#include <segue/topology.hpp>

#include "io/tcp/security.hpp"
#include "tools/config/profile.hpp"
#include "tools/config/scope.hpp"
#include "tools/config/services.hpp"
#include "tools/config/table.hpp"

/// Each declares what one table of a file describes, with whatever problems it has.
namespace segue::config {

void read_point(const toml::table& source, Locker& locker, Profiles& profiles);
void read_route(const toml::table& source, Locker& locker, const Resources& resources,
                Profiles& profiles);

// Of `[admin]` and `[notifications]`.
std::optional<Console> read_console(Table& table);
Webhook read_webhook(Table& table);
void read_thresholds(Table& table, Thresholds& thresholds);

/// These two have no component to make unusable, so they return their problems.
std::vector<Problem> read_lookup_table(const toml::table& source, Resources& resources);
std::vector<Problem> read_definition(const toml::table& source, Resources& resources);

/// Those that a route names, or else the plain formats.
std::vector<Definition> read_definition_list(Table& table, const Resources& resources);

void read_filter(Table& table, RouteBuilder& route, const Scope& scope);

/// These two leave a table's other keys to the caller, and never give an empty function.
Condition read_condition(Table& table, const Scope& scope);
Subject require_subject(Table& table, const Scope& scope);

/// Each is null after a problem, or throws `std::invalid_argument`.
std::unique_ptr<Filter> read_set_fields(Table& table, const Scope& scope);
std::unique_ptr<Filter> read_require_fields(Table& table, const Scope& scope);
std::unique_ptr<Filter> read_convert_charset(Table& table);
std::unique_ptr<Filter> read_hl7_batch(Table& table);
std::unique_ptr<Filter> read_hl7_ack(Table& table, const Scope& scope);
std::unique_ptr<Filter> read_javascript(Table& table, const Scope& scope, RouteBuilder& route);

BatchLimits read_batch_limits(Table& table);
void read_charset(Table& table, std::string_view key, std::string& name);

/// Reads what routes and points have in common, and finishes the table.
void read_declaration(Table& table, Declaration& declared, Thresholds& thresholds);

/// What all types of point have.
struct PointBasics {
  std::string name;
  Mode mode = Mode::unknown;
};

Declaration& read_tcp_server(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_tcp_client(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_http_server(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_http_client(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_directory(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_nats(Table& table, Locker& locker, const PointBasics& basics);
Declaration& read_router(Table& table, Locker& locker, const PointBasics& basics);

/// Reads the settings of any point in its mode, and declares one of this type.
Declaration& declare(Table& table, Locker& locker, const PointBasics& basics,
                     const PointType& type);
void read_throttle(Table& table, std::string_view key, ThrottleOptions& throttle);
void read_retry(Table& table, std::string_view key, RetryOptions& retry);

// For the points that have connections.
std::optional<tls::Options> read_tls(Table& table, tcp::Side side);
void read_allow(Table& table, std::vector<std::string>& allow);
void read_refusals(Table& table, RetryOptions& send_retry, tcp::Exhausted& on_exhausted);

/// An empty one, as from a variable that is not filled in, must not turn the check off.
void read_secret(Table& table, std::string_view key, std::string& secret);

}  // namespace segue::config
