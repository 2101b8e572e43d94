#include <concurrentqueue.h>
#include <mimalloc.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include <segue/spsc_ring.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/payload.hpp"
#include "bench/support/routed_path.hpp"
#include "bench/support/zeromq.hpp"

namespace segue::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t batch = 64;

/// An unbounded peer is held to this many messages under way, so that they stay in the cache.
constexpr std::size_t most_under_way = 4096;

/// One contestant's turn.
struct Run {
  Run(std::size_t bytes, std::size_t messages, bool is_main = false)
      : size(bytes), count(messages), shows_counters(is_main), payloads(bytes), checker(bytes) {}

  [[nodiscard]] double finish(Time start) const {
    const double rate = millions_a_second(count, start);
    require(checker.got_exactly(count), "messages were lost, reordered or damaged");
    return rate;
  }

  char* copy_next() {
    auto* block = static_cast<char*>(mi_malloc(size));
    payloads.next().copy(block, size);
    return block;
  }

  void consume(char* block) {
    checker.check({block, size});
    mi_free(block);
    if (checker.count() % batch == 0) consumed.store(checker.count(), std::memory_order_relaxed);
  }

  void wait_for_room(std::size_t sent) const {
    while (sent - consumed.load(std::memory_order_relaxed) > most_under_way) detail::spin_hint();
  }

  const std::size_t size;
  const std::size_t count;  // A multiple of `batch`.
  const bool shows_counters;
  alignas(detail::thread_gap) Payloads payloads;
  Checker checker;
  alignas(detail::thread_gap) std::atomic<std::size_t> consumed{0};
};

template <class Argument = const Message&, class Send>
double through_segue(Run& run, Send send) {
  Engine engine =
      routed_path(Idle::adaptive, [&run](Argument message) { run.checker.check(message.body()); });
  Producer producer = engine.producer("In");
  const Time start = now();
  for (std::size_t sent = 0; sent < run.count; sent += batch) send(producer);
  engine.drain(60s);
  const double rate = run.finish(start);
  if (run.shows_counters) show_counters("Segue", engine);
  return rate;
}

template <class Argument>
double segue_single(Run run) {
  return through_segue<Argument>(run, [&run](Producer& producer) {
    for (std::size_t sent = 0; sent < batch; ++sent) producer.send(run.payloads.next());
  });
}

double segue_batched(Run run) {
  return through_segue(run, [&run](Producer& producer) {
    std::array<std::string_view, batch> bodies;
    for (std::string_view& body : bodies) body = run.payloads.next();
    producer.send(bodies);
  });
}

double segue_claimed(Run run) {
  return through_segue(run, [&run](Producer& producer) {
    for (std::size_t sent = 0; sent < batch; ++sent) {
      Claim claim = producer.claim(run.size);
      run.payloads.next().copy(claim.bytes().data(), run.size);
      producer.commit(claim);
    }
  });
}

double moodycamel_bulk(Run run) {
  moodycamel::ConcurrentQueue<char*> queue(2 * most_under_way);
  moodycamel::ProducerToken token(queue);
  std::jthread consumer = on_far_core([&] {
    std::array<char*, 4 * batch> blocks{};
    while (run.checker.count() < run.count) {
      const std::size_t taken =
          queue.try_dequeue_bulk_from_producer(token, blocks.begin(), blocks.size());
      for (char* block : std::span(blocks).first(taken)) run.consume(block);
    }
  });
  const Time start = now();
  for (std::size_t sent = 0; sent < run.count; sent += batch) {
    run.wait_for_room(sent);
    std::array<char*, batch> blocks{};
    for (char*& block : blocks) block = run.copy_next();
    queue.enqueue_bulk(token, blocks.begin(), blocks.size());
  }
  consumer.join();
  return run.finish(start);
}

double zeromq_inproc(Run run) {
  const ZeroMqPair pair;
  std::jthread consumer = on_far_core([&] {
    while (run.checker.count() < run.count) {
      ZeroMqPair::receive(pair.far(), 0,
                          [&run](std::string_view body) { run.checker.check(body); });
    }
  });
  const Time start = now();
  for (std::size_t sent = 0; sent < run.count; ++sent) {
    ZeroMqPair::send(pair.near(), run.payloads.next());
  }
  consumer.join();
  return run.finish(start);
}

class PinTbbWorker final : public tbb::task_scheduler_observer {
 public:
  PinTbbWorker() { observe(); }
  PinTbbWorker(const PinTbbWorker&) = delete;
  PinTbbWorker& operator=(const PinTbbWorker&) = delete;
  ~PinTbbWorker() override { observe(false); }
  void on_scheduler_entry(bool is_worker) override { pin_to(is_worker ? far_core() : near_core()); }
};

double tbb_flow_graph(Run run) {
  const PinTbbWorker pin;
  tbb::flow::graph graph;
  tbb::flow::function_node<char*> node(graph, tbb::flow::serial,
                                       [&run](char* block) { run.consume(block); });
  const Time start = now();
  for (std::size_t sent = 0; sent < run.count; ++sent) {
    if (sent % batch == 0) run.wait_for_room(sent);
    node.try_put(run.copy_next());
  }
  graph.wait_for_all();
  return run.finish(start);
}

/// The least that could do: copy into recycled memory, and pass a pointer.
double bare_ring(Run run) {
  SpscRing<const char*> ring(most_under_way);
  std::vector<char> memory((most_under_way * run.size) + detail::cache_line);
  char* first =
      memory.data() + (-reinterpret_cast<std::uintptr_t>(memory.data()) % detail::cache_line);
  std::jthread consumer = on_far_core([&] {
    while (run.checker.count() < run.count) {
      for (std::size_t left = std::min(ring.available(), 4 * batch); left > 0; --left) {
        run.checker.check({ring.pop(), run.size});
      }
      ring.release();
    }
  });
  const Time start = now();
  for (std::size_t sent = 0; sent < run.count; ++sent) {
    while (!ring.has_room()) detail::spin_hint();
    char* slot = first + (sent % most_under_way * run.size);
    run.payloads.next().copy(slot, run.size);
    ring.stage(slot);
    if ((sent + 1) % batch == 0) ring.publish();
  }
  consumer.join();
  return run.finish(start);
}

}  // namespace

void enter_throughput() {
  for (const std::size_t size : {64UL, 1024UL}) {
    const std::size_t count = size == 64 ? 1U << 22U : 1U << 20U;
    const auto round = [=]() -> Figures {
      return {{"Segue", segue_single<const Message&>({size, count, true})},
              {"moodycamel", moodycamel_bulk({size, count / 2})},
              {"ZeroMQ", zeromq_inproc({size, count / 8})},
              {"oneTBB", tbb_flow_graph({size, count / 16})},
              {"floor", bare_ring({size, count})},
              {"Segue, callback takes ownership", segue_single<Message>({size, count})},
              {"Segue, in batches", segue_batched({size, count})},
              {"Segue, claim and commit", segue_claimed({size, count})}};
    };
    enter(
        {.name = text::join("throughput/", size),
         .title = "millions of messages a second, from a host thread to a callback on another core",
         .rounds = 15,
         .prepare = [round] { return round; },
         .targets = {at_least(2, "Segue", "moodycamel"),
                     at_least(size == 64 ? 5 : 2, "Segue", "ZeroMQ"),
                     at_least(2, "Segue", "oneTBB"), shown("Segue", "floor")}});
  }
}

}  // namespace segue::bench
