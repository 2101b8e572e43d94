#include "io/nats/subscriber.hpp"

#include <algorithm>
#include <array>
#include <charconv>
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
constexpr std::chrono::milliseconds longest_silence = longest_wait + 200ms;

}  // namespace

Subscriber::Subscriber(Options options, std::size_t partition)
    : options_(std::move(options)),
      subject_(subject_of(options_, partition)),
      consumer_(consumer_of(options_, partition)) {}

Haul Subscriber::fetch(Patience patience) try {
  Haul haul;
  if (!broker_) haul.warning = connect();
  if (next_turn_) {
    follow(haul, patience);
  } else {
    catch_up(haul);
  }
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
  const char* to = natsMsg_GetReply(delivery.parcel.get());
  // An answer would come behind what has been asked for, and a later one covers this.
  const natsStatus status = asked_ > 0
                                ? natsConnection_PublishString(broker_->connection(), to, "+ACK")
                                : natsConnection_RequestString(&answer, broker_->connection(), to,
                                                               "+ACK", broker_->timeout_ms());
  natsMsg_Destroy(answer);
  if (status != NATS_OK) disconnect();
  expect(status, "acknowledge");
}

void Subscriber::disconnect() noexcept {
  asked_ = 0;
  held_.clear();
  broker_.reset();
}

std::string Subscriber::connect() {
  broker_.emplace(options_, Broker::Writes::at_once);
  Info info = look_up();
  if (!info) info = create();
  const jsConsumerConfig& config = *info->Config;
  const std::string name = "the consumer " + text::quote(consumer_);
  if (config.AckPolicy != js_AckAll || config.MaxDeliver > 0 || config.HeadersOnly ||
      config.DeliverSubject != nullptr) {
    throw std::runtime_error(name +
                             " exists, but is not a pull consumer of whole messages, with the ack "
                             "policy all and no max_deliver");
  }
  if (config.FilterSubject == nullptr || config.FilterSubject != subject_) {
    throw std::runtime_error(name + " exists for another subject than " + text::quote(subject_));
  }
  ack_wait_ = std::chrono::nanoseconds(config.AckWait);
  lose_track();
  return inspect_stream(info->Delivered.Stream);
}

std::string Subscriber::inspect_stream(std::uint64_t delivered) const {
  const std::string all = options_.subject + ".*";
  jsOptions settings;
  jsOptions_Init(&settings);
  if (options_.partitions > 1) settings.Stream.Info.SubjectsFilter = all.c_str();
  jsStreamInfo* info = nullptr;
  expect(js_GetStreamInfo(&info, broker_->jetstream(), options_.stream.c_str(), &settings, nullptr),
         "look up the stream");
  const Owned<jsStreamInfo, jsStreamInfo_Destroy> owned(info);
  if (delivered > 0 && info->State.FirstSeq > delivered + 1) {
    return text::join("the stream has dropped its messages ", delivered + 1, " to ",
                      info->State.FirstSeq - 1, " before the consumer ", text::quote(consumer_),
                      " came to them, so any for ", text::quote(subject_), " are lost");
  }
  const jsStreamStateSubjects* used = info->State.Subjects;
  for (int index = 0; used != nullptr && index < used->Count; ++index) {
    const std::string_view word =
        std::string_view(used->List[index].Subject).substr(all.size() - 1);
    std::size_t partition = 0;
    std::from_chars(word.begin(), word.end(), partition);
    if (partition >= options_.partitions)
      return text::join("the stream has messages for partition ", partition, ", but partitions is ",
                        options_.partitions, " here");
  }
  return "";
}

/// Null if there is none.
Subscriber::Info Subscriber::look_up() const {
  jsConsumerInfo* info = nullptr;
  jsErrCode code = no_code;
  const natsStatus status = js_GetConsumerInfo(&info, broker_->jetstream(), options_.stream.c_str(),
                                               consumer_.c_str(), nullptr, &code);
  if (code != JSConsumerNotFoundErr)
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
         "create the consumer " + text::quote(consumer_) + " for " + text::quote(subject_));
  return Info(info);
}

// The library's own fetch either does not wait or waits until it is full, and hands over nothing
// before the last has come, which leaves the broker idle while they are unwrapped.
void Subscriber::ask(std::int64_t most, Patience patience) {
  if (asked_ > 0) return;
  asked_ = most;
  const std::chrono::nanoseconds wait = patience == Patience::some ? longest_wait : 0ms;
  const std::string reply_to = broker_->inbox() + std::to_string(++requests_);
  const std::string request =
      R"({"no_wait":true,"batch":)" + std::to_string(most) + R"(,"expires":)" +
      std::to_string(wait.count()) + R"(,"max_bytes":)" +
      std::to_string(std::max(enough_in_a_haul, 2 * broker_->max_payload())) + "}";
  const std::string next = "$JS.API.CONSUMER.MSG.NEXT." + options_.stream + "." + consumer_;
  expect(natsConnection_PublishRequestString(broker_->connection(), next.c_str(), reply_to.c_str(),
                                             request.c_str()),
         "fetch");
}

std::deque<Delivery> Subscriber::collect() {
  const std::int64_t most = std::exchange(asked_, 0);
  std::deque<Delivery> deliveries;
  for (Parcel parcel; std::ssize(deliveries) < most;) {
    const natsStatus status = broker_->next_answer(parcel, longest_silence.count());
    // A broker ends some requests without a word. Asking for the consumer shows whether it is
    // there.
    if (status == NATS_TIMEOUT) {
      if (deliveries.empty() && next_turn_) lose_track();
      break;
    }
    if (status == NATS_NO_RESPONDERS) {
      throw std::runtime_error(
          "cannot fetch: the consumer is gone or has no leader, or its next message is an empty "
          "one with the header Status: 503");
    }
    expect(status, "fetch");
    if (natsMsg_GetReply(parcel.get()) != nullptr) {
      const Delivery& delivery = deliveries.emplace_back(unwrap(std::move(parcel)));
      if (delivery.left == 0 && delivery.is_first) break;
    } else if (natsMsg_GetSubject(parcel.get()) == broker_->inbox() + std::to_string(requests_)) {
      expect_plain_end(*parcel);
      break;
    }
  }
  return deliveries;
}

void Subscriber::expect_plain_end(natsMsg& status) {
  const char* description = header_of(status, "Description");
  const std::string_view why = description != nullptr ? description : "";
  constexpr std::array plain{"No Messages", "Request Timeout", "Requests Pending",
                             "Message Size Exceeds MaxBytes", "Batch Completed"};
  if (!std::ranges::contains(plain, why))
    throw std::runtime_error("cannot fetch: " + text::printable(why));
}

Delivery Subscriber::unwrap(Parcel parcel) {
  jsMsgMetaData* facts = nullptr;
  expect(natsMsg_GetMetaData(&facts, parcel.get()), "read a delivery");
  Delivery delivery{std::move(parcel), facts->Sequence.Consumer, facts->Sequence.Stream,
                    facts->Timestamp,  facts->NumPending,        facts->NumDelivered == 1};
  jsMsgMetaData_Destroy(facts);
  try {
    if (const char* papers = header_of(*delivery.parcel, papers_header))
      delivery.papers = reader_.read(papers);
    if (const char* id = header_of(*delivery.parcel, id_header))
      delivery.papers.properties.emplace_back(id_key_, id);
  } catch (const std::runtime_error& error) {
    delivery.flaw = text::join("the header ", papers_header, " ", error.what());
  }
  delivery.papers.properties.emplace_back(subject_key_, natsMsg_GetSubject(delivery.parcel.get()));
  return delivery;
}

void Subscriber::follow(Haul& haul, Patience patience) {
  ask(most_in_a_haul, patience);
  for (Delivery& delivery : collect()) {
    haul.has_more = delivery.left > 0;
    const bool is_late_repeat = next_turn_ > delivery.turn && delivery.sequence <= reached_;
    if (next_turn_ == delivery.turn || is_late_repeat) {
      next_turn_ = delivery.turn + 1;
      reached_ = std::max(reached_, delivery.sequence);
      haul.deliveries.push_back(std::move(delivery));
    } else {
      lose_track();
      haul.warning = "some deliveries of the consumer " + text::quote(consumer_) +
                     " did not come here. Unless a broker has just failed, another input is "
                     "reading it too, and order is not kept between the two";
      hold(std::move(delivery));
    }
  }
  // So that the broker is never idle.
  if (haul.has_more && next_turn_) ask(most_in_a_haul, Patience::none);
}

void Subscriber::hold(Delivery&& delivery) {
  const std::uint64_t sequence = delivery.sequence;
  held_.insert_or_assign(sequence, std::move(delivery));
}

void Subscriber::lose_track() {
  next_turn_.reset();
  repeats_due_ = steady_clock::now() + ack_wait_;
}

// Repeats go before new messages once they are due, so waiting for that keeps `held_` small.
void Subscriber::catch_up(Haul& haul) {
  const Info info = look_up();
  if (!info)
    throw std::runtime_error("the consumer " + text::quote(consumer_) + " has been deleted");
  held_.erase(held_.begin(), held_.upper_bound(info->AckFloor.Stream));
  held_.erase(held_.upper_bound(info->Delivered.Stream), held_.end());
  const std::int64_t missing = info->NumAckPending - std::ssize(held_);
  if (missing <= 0) {
    for (auto& [sequence, delivery] : std::exchange(held_, {}))
      haul.deliveries.push_back(std::move(delivery));
    next_turn_ = info->Delivered.Consumer + 1;
    reached_ = info->Delivered.Stream;
    return;
  }
  std::deque<Delivery> repeats;
  if (steady_clock::now() > repeats_due_) {
    ask(std::min(missing, most_in_a_haul), Patience::none);
    repeats = collect();
  }
  if (repeats.empty()) std::this_thread::sleep_for(100ms);
  for (Delivery& delivery : repeats) hold(std::move(delivery));
}

}  // namespace segue::nats
