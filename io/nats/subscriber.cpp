#include "io/nats/subscriber.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <thread>
#include <utility>

#include <segue/text.hpp>

namespace segue::nats {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// Of one haul, which shares a flush of the journal and an acknowledgement.
constexpr std::int64_t most_in_a_haul = 1024;
constexpr std::int64_t enough_in_a_haul = std::int64_t{4} << 20;

/// It holds up a partition after a crash. Repeats of what is only slow to be admitted do no harm.
constexpr std::chrono::nanoseconds usual_ack_wait = 2s;

/// Of a wait for the next message, which a stop must sit out.
constexpr std::chrono::milliseconds longest_wait = 500ms;

}  // namespace

Subscriber::Subscriber(Options options, std::size_t partition)
    : options_(std::move(options)),
      subject_(subject_of(options_, partition)),
      consumer_(options_.partitions > 1 ? text::join(options_.consumer, "-", partition)
                                        : options_.consumer) {}

Haul Subscriber::fetch(Patience patience) try {
  if (!broker_) connect();
  Haul haul;
  next_turn_ ? follow(haul, patience) : catch_up(haul);
  haul.peer = broker_->address();
  return haul;
} catch (const std::exception&) {
  disconnect();
  throw;
}

// Without a connection it is left: the broker repeats the message, and that is acknowledged.
void Subscriber::acknowledge(const Delivery& delivery) {
  if (!broker_) return;
  natsMsg* answer = nullptr;
  const natsStatus status = natsConnection_RequestString(&answer, broker_->connection(),
                                                         natsMsg_GetReply(delivery.parcel.get()),
                                                         "+ACK", broker_->timeout_ms());
  natsMsg_Destroy(answer);
  if (status != NATS_OK) disconnect();
  expect(status, "acknowledge");
}

void Subscriber::disconnect() noexcept {
  held_.clear();
  subscription_.reset();
  broker_.reset();
}

// The library would delete a consumer that it had created itself.
void Subscriber::connect() {
  broker_.emplace(options_, Broker::Writes::at_once);
  Info info = look_up();
  if (!info) info = create();
  const jsConsumerConfig& config = *info->Config;
  const std::string name = "the consumer " + text::quote(consumer_);
  if (config.AckPolicy != js_AckAll || config.MaxDeliver > 0 || config.DeliverSubject != nullptr) {
    throw std::runtime_error(
        name + " exists, but is not a pull consumer with the ack policy all and no max_deliver");
  }
  if (config.FilterSubject == nullptr || config.FilterSubject != subject_) {
    throw std::runtime_error(name + " exists for another subject than " + text::quote(subject_));
  }
  ack_wait_ = std::chrono::nanoseconds(config.AckWait);

  jsSubOptions binding;
  jsSubOptions_Init(&binding);
  binding.Stream = options_.stream.c_str();
  binding.Consumer = consumer_.c_str();
  natsSubscription* made = nullptr;
  expect(js_PullSubscribe(&made, broker_->jetstream(), subject_.c_str(), consumer_.c_str(), nullptr,
                          &binding, nullptr),
         "bind to " + name);
  subscription_.reset(made);
  natsSubscription_SetPendingLimits(made, -1, -1);  // Each pull has its own.
  lose_track();
}

/// Null if there is none.
Subscriber::Info Subscriber::look_up() const {
  jsConsumerInfo* info = nullptr;
  jsErrCode code{};
  const natsStatus status = js_GetConsumerInfo(&info, broker_->jetstream(), options_.stream.c_str(),
                                               consumer_.c_str(), nullptr, &code);
  if (code != JSConsumerNotFoundErr || subscription_)
    expect(status, "look up the consumer " + text::quote(consumer_));
  return Info(info);
}

Subscriber::Info Subscriber::create() const {
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.Durable = consumer_.c_str();
  config.FilterSubject = subject_.c_str();
  config.DeliverPolicy = js_DeliverAll;
  config.AckPolicy = js_AckAll;
  config.AckWait = usual_ack_wait.count();
  config.MaxAckPending = 4 * most_in_a_haul;
  jsConsumerInfo* info = nullptr;
  expect(js_AddConsumer(&info, broker_->jetstream(), options_.stream.c_str(), &config, nullptr,
                        nullptr),
         "create the consumer " + text::quote(consumer_));
  return Info(info);
}

// A request that waits is answered only once it is full, so that one asks for a single message.
std::deque<Delivery> Subscriber::pull(std::int64_t most, Patience patience) {
  const bool waits = patience == Patience::some;
  jsFetchRequest request;
  jsFetchRequest_Init(&request);
  request.Batch = waits ? 1 : static_cast<int>(std::min(most, most_in_a_haul));
  request.MaxBytes = std::max(enough_in_a_haul, 2 * broker_->max_payload());
  request.NoWait = !waits;
  request.Expires = waits ? std::chrono::nanoseconds(longest_wait).count() : 0;
  natsMsgList list{};
  const natsStatus status = natsSubscription_FetchRequest(&list, subscription_.get(), &request);
  if (status != NATS_TIMEOUT && status != NATS_NOT_FOUND) expect(status, "fetch");
  const Owned<natsMsgList, natsMsgList_Destroy> owned(&list);
  std::deque<Delivery> deliveries;
  for (natsMsg*& parcel : std::span(list.Msgs, static_cast<std::size_t>(list.Count))) {
    deliveries.push_back(unwrap(Parcel(std::exchange(parcel, nullptr))));
  }
  return deliveries;
}

Delivery Subscriber::unwrap(Parcel parcel) {
  jsMsgMetaData* facts = nullptr;
  expect(natsMsg_GetMetaData(&facts, parcel.get()), "read a delivery");
  Delivery delivery{std::move(parcel), facts->Sequence.Consumer, facts->Sequence.Stream,
                    facts->Timestamp, facts->NumPending};
  jsMsgMetaData_Destroy(facts);
  try {
    const char* header = nullptr;
    if (natsMsgHeader_Get(delivery.parcel.get(), papers_header, &header) == NATS_OK)
      delivery.papers = reader_.read(header);
    if (natsMsgHeader_Get(delivery.parcel.get(), id_header, &header) == NATS_OK)
      delivery.papers.properties.emplace_back(id_key_, header);
  } catch (const std::runtime_error& error) {
    delivery.flaw = text::join("the header ", papers_header, " ", error.what());
  }
  delivery.papers.properties.emplace_back(subject_key_, natsMsg_GetSubject(delivery.parcel.get()));
  return delivery;
}

void Subscriber::follow(Haul& haul, Patience patience) {
  std::deque<Delivery> fresh;
  if (has_backlog_ || patience == Patience::none) fresh = pull(most_in_a_haul, Patience::none);
  if (fresh.empty() && patience == Patience::some) fresh = pull(1, patience);
  haul.has_more = has_backlog_ = !fresh.empty() && fresh.back().left > 0;
  if (!fresh.empty()) test_due_ = steady_clock::now() + test_interval;
  // A pull at a broker that has gone, or a consumer that has, looks like one that found nothing.
  if (steady_clock::now() > test_due_) return lose_track();

  for (Delivery& delivery : fresh) {
    if (next_turn_ == delivery.turn) {
      next_turn_ = delivery.turn + 1;
      haul.deliveries.push_back(std::move(delivery));
      continue;
    }
    if (!std::exchange(haul.has_seen_gap, true)) lose_track();
    const std::uint64_t sequence = delivery.sequence;
    held_.insert_or_assign(sequence, std::move(delivery));
  }
}

void Subscriber::lose_track() {
  next_turn_.reset();
  repeats_due_ = steady_clock::now() + ack_wait_;
}

// Repeats go before new messages once they are due, so waiting for that keeps `held_` small.
void Subscriber::catch_up(Haul& haul) {
  const Info info = look_up();
  held_.erase(held_.begin(), held_.upper_bound(info->AckFloor.Stream));
  held_.erase(held_.upper_bound(info->Delivered.Stream), held_.end());
  const std::int64_t missing = info->NumAckPending - std::ssize(held_);
  if (missing <= 0) {
    for (auto& [sequence, delivery] : std::exchange(held_, {}))
      haul.deliveries.push_back(std::move(delivery));
    next_turn_ = info->Delivered.Consumer + 1;
    test_due_ = steady_clock::now() + test_interval;
    return;
  }
  std::deque<Delivery> repeats;
  if (steady_clock::now() > repeats_due_) repeats = pull(missing, Patience::none);
  if (repeats.empty()) std::this_thread::sleep_for(100ms);
  for (Delivery& delivery : repeats) {
    const std::uint64_t sequence = delivery.sequence;
    held_.insert_or_assign(sequence, std::move(delivery));
  }
}

}  // namespace segue::nats
