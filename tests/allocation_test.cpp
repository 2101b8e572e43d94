// A program of its own, since it replaces operator new to count every call on every thread.

#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/support/peer.hpp"

namespace {

std::atomic<std::size_t> allocations{0};  // NOLINT(*-avoid-non-const-global-variables)
thread_local bool is_peer = false;        // NOLINT(*-avoid-non-const-global-variables)

void* allocate(std::size_t size, std::size_t alignment) {
  if (!is_peer) ++allocations;
  void* block = nullptr;
  if (posix_memalign(&block, alignment, size) != 0) throw std::bad_alloc();
  return block;
}

}  // namespace

// NOLINTBEGIN(*-no-malloc,readability-named-parameter,readability-inconsistent-*)
void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t)));
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  std::free(block);
}
// NOLINTEND(*-no-malloc,readability-named-parameter,readability-inconsistent-*)

namespace segue::test {
namespace {

// Unoptimised, the built-in filters are slow enough to share with other workers, which allocates.
#ifdef NDEBUG
constexpr FifoMode light_filters = FifoMode::input_order;
#else
constexpr FifoMode light_filters = FifoMode::single_threaded;
#endif

template <class Round>
std::size_t allocations_once_warm(Round round) {
  for (int warm_up = 0; warm_up < 200; ++warm_up) round();
  const std::size_t before = allocations;
  for (int measured = 0; measured < 1000; ++measured) round();
  return allocations - before;
}

TEST(SteadyState, FiltersFanOutRoutersAndCrossingsAllocateNothing) {
  const Key tag("tag");
  Topology topology;
  topology.inlet("In");
  topology.router_output("Dispatch");
  topology.outlet("Out",
                  {.throttle = {.messages = 1'000'000'000, .behavior = ThrottleBehavior::linear}});
  topology.route("First", {.fifo = light_filters, .worker = 0})
      .from("In")
      .to("Dispatch")
      .filter([](Message& message, FilterContext& context) {
        context.split(message.body().substr(0, 10));
        context.split(message.body());
      })
      .filter(set_properties({{destination, {"a", "@b"}}, {tag, {"value"}}}));
  topology.router_input("A");
  topology.router_input("B", {.target = "b"});
  topology.route("Second", {.worker = 1})
      .from("A")
      .from("B")
      .to("Out")
      .filter([](Message& message) { message.set_body("rewritten"); });
  Engine engine(std::move(topology), {.reserve = {.messages = 2000, .body_bytes = 1000}});
  Producer producer = engine.producer("In");
  Consumer consumer = engine.consumer("Out");
  const std::string body(1000, 'x');
  std::size_t received = 0;
  EXPECT_EQ(allocations_once_warm([&] {
              for (int sent = 0; sent < 20; ++sent) producer.send(body);
              for (int part = 0; part < 80; ++part) received += consumer.receive(20s) ? 1U : 0U;
            }),
            0);
  EXPECT_EQ(received, 1200 * 80);
}

using SteadyRelay = Wired;

TEST_P(SteadyRelay, AllocatesNothing) {
  is_peer = true;
  topology.input("Server", tcp::server({.address = "127.0.0.1:0"}));
  topology.route("Relay").from("Server").to("Wire");
  dial();
  Peer sender = Peer::connect(engine().status("Server").port);
  Peer peer = receiver.accept();
  EXPECT_EQ(allocations_once_warm([&] {
              sender.send(mllp(hl7_message("1")));
              sender.frame();
              peer.frame();
              peer.send(hl7_ack("AA", "1"));
            }),
            0);
  EXPECT_TRUE(engine().drain(20s));
  is_peer = false;
}

INSTANTIATE_TEST_SUITE_P(, SteadyRelay, both_reactors(), reactor_name);

}  // namespace
}  // namespace segue::test
