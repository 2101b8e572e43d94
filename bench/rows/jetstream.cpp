#include <span>
#include <string>
#include <thread>

#include <segue/nats.hpp>
#include <segue/segue.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/sockets.hpp"
#include "io/nats/broker.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t many = 50'000;
constexpr std::size_t few = 3'000;
constexpr std::size_t keys = 10'000;
constexpr int at_a_time = 1024;

template <class Work>
double thousands_a_second(std::size_t messages, Work work) {
  const Time start = now();
  work();
  return static_cast<double>(messages) / ns_between(start, now()) * 1e6;
}

/// The library alone, with ids against duplicates. Only when it waits for each does it keep order.
void publish_bare(const nats::Broker& broker, const std::string& body, std::size_t messages,
                  bool waits) {
  for (std::size_t number = 0; number < messages; ++number) {
    const std::string id = std::to_string(number) + (waits ? "w" : "");
    jsPubOptions options{};
    options.MsgId = id.c_str();
    const int size = static_cast<int>(body.size());
    nats::expect(waits ? js_Publish(nullptr, broker.jetstream(), "bare", body.data(), size,
                                    &options, nullptr)
                       : js_PublishAsync(broker.jetstream(), "bare", body.data(), size, &options),
                 "publish");
  }
  nats::expect(js_PublishAsyncComplete(broker.jetstream(), nullptr), "publish");
}

void fetch_bare(const nats::Broker& broker) {
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Config.AckPolicy = js_AckAll;
  options.Config.MaxAckPending = std::int64_t{4} * at_a_time;
  natsSubscription* made = nullptr;
  nats::expect(
      js_PullSubscribe(&made, broker.jetstream(), "bare", "reader", nullptr, &options, nullptr),
      "subscribe");
  const nats::Subscription subscription(made);
  for (std::size_t taken = 0; taken < many + few;) {
    natsMsgList list{};
    nats::expect(natsSubscription_Fetch(&list, made, at_a_time, 5000, nullptr), "fetch");
    const std::span parcels(list.Msgs, static_cast<std::size_t>(list.Count));
    nats::expect(natsMsg_Ack(parcels.back(), nullptr), "acknowledge");
    taken += parcels.size();
    natsMsgList_Destroy(&list);
  }
}

/// Each round has a broker of its own, as a stream slows with the ids that it remembers.
class Field {
 public:
  Figures round() {
    Figures figures;
    const nats::Broker gathering(on("bare"), nats::Broker::Writes::gathered);
    const nats::Broker prompt(on("bare"), nats::Broker::Writes::at_once);
    figures["libnats, out"] =
        thousands_a_second(many, [&] { publish_bare(gathering, body_, many, false); });
    figures["libnats, out in one order"] =
        thousands_a_second(few, [&] { publish_bare(prompt, body_, few, true); });
    figures["libnats, in"] = thousands_a_second(many + few, [&] { fetch_bare(prompt); });
    measure_points(figures);
    return figures;
  }

 private:
  [[nodiscard]] nats::Options on(const std::string& name, const std::string& order_key = "") const {
    return {.servers = {text::join("127.0.0.1:", port_)},
            .stream = name,
            .create_stream = nats::NewStream{1, std::chrono::hours(1)},
            .subject = name,
            .order_key = order_key,
            .consumer = "reader"};
  }

  void measure_points(Figures& figures) const {
    Topology topology;
    std::size_t whole = 0;
    topology.point("In", Mode::input, nats::point(on("segue"))).startup = Startup::manual;
    topology.outlet("Done", [&](Message message) { whole += message.body() == body_ ? 1 : 0; });
    topology.route("Take").from("In").to("Done");
    for (const std::string name : {"out", "out in one order"}) {
      topology.inlet("To " + name, {.memory_budget = std::size_t{1} << 30});
      topology.point(name, Mode::output, nats::point(on("segue", name == "out" ? "Key" : "")))
          .startup = Startup::manual;
      topology.route("Send " + name)
          .from("To " + name)
          .filter([key = Key("Key")](Message& message) {
            message.set(key, std::to_string(message.id() * 7919 % keys));
          })
          .to(name);
    }
    Engine engine(std::move(topology), {.store = in_memory, .cpus = {near_core()}});
    const auto pass = [&engine](const std::string& started, const std::string& end,
                                std::size_t messages) {
      return thousands_a_second(messages, [&] {
        const Time start = now();
        engine.start(started);
        while (engine.status(end).traffic.messages < messages) {
          require(ns_between(start, now()) < 60e9, "the messages did not all pass");
          std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
      });
    };
    for (const auto& [name, messages] :
         {std::pair<std::string, std::size_t>{"out", many}, {"out in one order", few}}) {
      Producer producer = engine.producer("To " + name);
      for (std::size_t left = messages; left > 0; --left) producer.send(body_);
      while (engine.status(name).queued < messages) std::this_thread::yield();
      figures["Segue, " + name] = pass(name, name, messages);
    }
    figures["Segue, in"] = pass("In", "Done", many + few);
    engine.stop();
    require(whole == many + few, "messages were lost, repeated or damaged");
  }

  const std::string body_ = std::string(1024, 'x');
  Scratch scratch_{scratch_place};
  std::uint16_t port_ = free_port();
  Server server_ = nats_server(port_, text::join("jetstream { store_dir: ", scratch_.path(), " }"));
  Descriptor once_it_listens_ = connect_to(port_);
};

}  // namespace

void enter_jetstream() {
  enter({.name = "jetstream",
         .title = "thousands of 1 KiB messages a second to and from a stream on disk; clients on "
                  "one core, the broker on the other",
         .rounds = 7,
         .prepare = []() -> Round { return [] { return Field().round(); }; },
         .targets = {at_least(0.8, "Segue, out", "libnats, out"),
                     at_least(0.8, "Segue, out in one order", "libnats, out in one order"),
                     at_least(0.8, "Segue, in", "libnats, in")}});
}

}  // namespace segue::bench
