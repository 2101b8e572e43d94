#include <segue/nats.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <list>
#include <utility>

#include <segue/text.hpp>

#include "io/nats/publisher.hpp"
#include "io/nats/tap.hpp"
#include "io/tcp/resolver.hpp"
#include "io/tcp/security.hpp"
#include "kernel/routing/requirements.hpp"

namespace segue::nats {
namespace {

/// An input has a connection and a few threads for each.
constexpr std::size_t most_partitions = 64;

std::vector<std::size_t> partitions_taken(const Options& options) {
  std::vector<std::size_t> taken;
  for (std::size_t partition = 0; partition < std::min(options.partitions, most_partitions);
       ++partition) {
    if (options.take.empty() || std::ranges::contains(options.take, static_cast<int>(partition)))
      taken.push_back(partition);
  }
  return taken;
}

class Taps final : public InputDriver {
 public:
  Taps(Input& input, const Options& options) {
    for (const std::size_t partition : partitions_taken(options))
      taps_.emplace_back(input, options, partition);
  }

  void start() override { std::ranges::for_each(taps_, &Tap::start); }
  void stop() override { std::ranges::for_each(taps_, &Tap::stop); }
  void close() override { std::ranges::for_each(taps_, &Tap::close); }
  [[nodiscard]] bool is_closing() const override {
    return std::ranges::any_of(taps_, &Tap::is_closing);
  }
  [[nodiscard]] bool is_starting() const override {
    return std::ranges::any_of(taps_, &io::Line::is_untried, &Tap::line);
  }
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override {
    std::vector<ConnectionStatus> all;
    for (const Tap& tap : taps_) tap.line().add_to(all);
    return all;
  }

 private:
  std::list<Tap> taps_;
};

bool is_plain(std::string_view name, std::string_view forbidden) noexcept {
  return !name.empty() && name.size() <= 200 &&
         name.find_first_of(forbidden) == std::string_view::npos &&
         std::ranges::all_of(name, [](char letter) { return letter > ' ' && letter < '\x7F'; });
}

void check_connection(const Options& options, const Requirements& require) {
  require(!options.servers.empty(), "servers", "is missing");
  for (const std::string& server : options.servers) {
    const auto name = tcp::HostAndPort::parse(server);
    require(name && name->port != 0 && is_plain(server, "/@,"), "servers",
            R"(must each be host:port, such as "127.0.0.1:4222")");
  }
  const std::array ways{!options.token.empty(), !options.username.empty(),
                        !options.credentials.empty()};
  require(std::ranges::count(ways, true) <= 1, ways[0] ? "token" : "username",
          "cannot go with another way to log in");
  require.both_or_neither("username", options.username, "password", options.password);
  std::error_code missing;
  require(options.credentials.empty() || is_regular_file(options.credentials, missing),
          "credentials", "is not a file");
  require(options.timeout.count() > 0, "timeout", "must be longer than zero");
}

void check_stream(const Options& options, Mode mode, const Requirements& require) {
  constexpr const char* name_rule = "must be a name without blanks or any of . * > / \\ \"";
  const std::string dotted = "." + options.subject + ".";
  const bool may_be_wild = mode == Mode::input && options.partitions == 1;
  require(mode == Mode::input || mode == Mode::output, "mode", "must be input or output for nats");
  require(is_plain(options.stream, ".*>/\\\""), "stream", name_rule);
  require(
      is_plain(options.subject, may_be_wild ? "" : "*>") && !dotted.contains(".."), "subject",
      R"(must be words between dots, such as "lab.results"; only an input without partitions may have * or >)");
  require(options.partitions > 0 && options.partitions <= most_partitions, "partitions",
          "must be from 1 to 64");
  if (const auto& wanted = options.create_stream) {
    require(wanted->replicas >= 1 && wanted->replicas <= 5, "create_stream",
            "needs replicas, from 1 to 5");
    require(wanted->max_age >= std::chrono::minutes(2), "create_stream",
            "needs a max_age of 2m or more");
  }
  if (mode == Mode::input) {
    require(is_plain(options.consumer, ".*>/\\\""), "consumer", name_rule);
    const auto exists = [&options](int partition) {
      return partition >= 0 && std::cmp_less(partition, options.partitions);
    };
    require(std::ranges::all_of(options.take, exists), "take",
            "must be numbers from 0 to one less than partitions");
  } else {
    require(options.partitions == 1 || !options.order_key.empty(), "partitions",
            "needs order_key: the property, such as a patient's id, that chooses one");
    require(options.window > 0 && options.window <= 16384, "window", "must be from 1 to 16,384");
  }
}

std::string identity_of(const Options& options) {
  const auto& [servers, tls, token, username, password, credentials, timeout, retry, stream,
               create_stream, its_subject, partitions, order_key, window, consumer, take] = options;
  const NewStream wanted = create_stream.value_or(NewStream());
  std::string identity = text::join(
      "nats\n", token, "\n", username, "\n", password, "\n", credentials, stream, " ", its_subject,
      " ", consumer, " ", order_key, "\n", timeout.count(), " ", partitions, " ", window, " ",
      wanted.replicas, " ", wanted.max_age.count(), segue::identity_of(retry));
  for (const std::string& server : servers) identity += " " + server;
  for (const int partition : take) identity += " " + std::to_string(partition);
  return identity;
}

Drivers make_drivers(const Options& options, Mode mode) {
  Drivers drivers{
      .make_input = [options](Input& input) { return std::make_unique<Taps>(input, options); },
      .make_output = [options](Output& output,
                               InputDriver* /*input*/) { return make_output(output, options); },
      .address = options.servers.empty() ? "" : options.servers.front(),
      .problems = check(options.retry, "retry"),
      .acknowledges = true,
      .identity = identity_of(options)};
  check_connection(options, Requirements(drivers.problems));
  check_stream(options, mode, Requirements(drivers.problems));
  for (const std::size_t partition : partitions_taken(options)) {
    drivers.sources.push_back(text::join("the consumer ", consumer_of(options, partition), " of ",
                                         options.stream, " at ", drivers.address));
  }
  if (options.tls) {
    const auto security = tls::client(*options.tls);
    std::ranges::copy(security->problems, std::back_inserter(drivers.problems));
    drivers.certificate_expiry = security->expiry;
    drivers.identity += security->identity;
  }
  return drivers;
}

}  // namespace

PointType point(Options options) { return std::bind_front(make_drivers, std::move(options)); }

}  // namespace segue::nats
