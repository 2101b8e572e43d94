#include <segue/nats.hpp>

#include "tools/config/readers.hpp"

namespace segue::config {

Declaration& read_nats(Table& table, Locker& locker, const PointBasics& basics) {
  nats::Options options;
  table.read("servers", options.servers);
  options.tls = read_tls(table, tcp::Side::client);
  read_secret(table, "token", options.token);
  read_secret(table, "username", options.username);
  read_secret(table, "password", options.password);
  table.read("credentials", options.credentials);
  table.read("timeout", options.timeout);
  read_retry(table, "retry", options.retry);
  table.read("stream", options.stream);
  table.read_table("create_stream", [&options](Table& inner) {
    nats::NewStream& stream = options.create_stream.emplace();
    inner.read("replicas", stream.replicas);
    inner.read("max_age", stream.max_age);
  });
  table.read("subject", options.subject);
  table.read("partitions", options.partitions);
  if (basics.mode == Mode::output) {
    table.read("order_key", options.order_key);
    table.read("window", options.window);
    for (const char* key : {"consumer", "take"}) table.forbid(key, "is for inputs");
  } else {
    table.read("consumer", options.consumer);
    if (table.read("take", options.take) && options.take.empty())
      table.complain("take", "take is empty; leave it out to read every partition");
    for (const char* key : {"order_key", "window"}) table.forbid(key, "is for outputs");
  }
  return declare(table, locker, basics, nats::point(std::move(options)));
}

}  // namespace segue::config
