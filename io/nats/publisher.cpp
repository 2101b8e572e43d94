#include "io/nats/publisher.hpp"

#include <charconv>
#include <optional>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include <segue/text.hpp>

#include "io/nats/broker.hpp"
#include "io/nats/papers.hpp"
#include "io/reactor/sideline_output.hpp"

namespace segue::nats {
namespace {

using Fate = io::Load::Fate;

/// No more rounds are begun after this, so that deliveries are recorded and a stop is not kept
/// waiting, however far away the broker is.
constexpr std::chrono::milliseconds load_time{100};

/// How often an idle output makes sure that the broker is still there.
constexpr std::chrono::seconds test_interval{5};

constexpr int header_too_large = 10097;  // The library has no name for it.

/// The broker may store a message after failing to store the one before. So a load goes in rounds,
/// each with one message of every key, and each only once the last is wholly stored.
class Publisher final : public io::Carrier {
 public:
  Publisher(Options options, std::string_view point)
      : options_(std::move(options)), writer_(point) {
    for (std::size_t partition = 0; partition < options_.partitions; ++partition)
      subjects_.push_back(subject_of(options_, partition));
  }

  void carry(io::Load& load) override try {
    if (!broker_) broker_.emplace(options_, Broker::Writes::gathered);
    if (load.items.empty())
      expect(natsConnection_FlushTimeout(broker_->connection(), broker_->timeout_ms()),
             "reach the broker");
    const auto end = std::chrono::steady_clock::now() + load_time;
    for (const Round& round : rounds_of(load)) {
      if (round.size() > 1) send_together(round);
      for (const Letter& letter : round) {
        if (letter.item->fate == Fate::unsent) send_alone(letter);
      }
      if (load.is_called_off || std::chrono::steady_clock::now() > end) break;
    }
    load.peer = broker_->address();
  } catch (const std::exception&) {
    rest();
    throw;
  }

  void rest() override { broker_.reset(); }

 private:
  struct Letter {
    io::Load::Item* item;
    const char* subject;
  };
  using Round = std::vector<Letter>;

  [[nodiscard]] std::vector<Round> rounds_of(io::Load& load) const {
    std::vector<Round> rounds;
    std::unordered_map<std::uint32_t, std::size_t> counts(load.items.size());
    for (io::Load::Item& item : load.items) {
      const std::uint32_t hash = hash_of(item.message.get(order_key_).value_or(""));
      const std::size_t round = counts[hash]++;
      if (round == rounds.size()) rounds.emplace_back();
      rounds[round].push_back({&item, subjects_[hash % subjects_.size()].c_str()});
    }
    return rounds;
  }

  Parcel wrap(const Letter& letter, const char* reply_to) {
    const Message& message = letter.item->message;
    natsMsg* made = nullptr;
    // One that is over the limit need not be copied whole to be refused.
    const auto size = std::min<std::int64_t>(std::ssize(message.body()), broker_->max_payload());
    expect(natsMsg_Create(&made, letter.subject, reply_to, message.body().begin(),
                          static_cast<int>(size)),
           "make a message");
    Parcel parcel(made);
    expect(natsMsgHeader_Set(made, id_header, writer_.id_of(message).c_str()), "set a header");
    expect(natsMsgHeader_Set(made, papers_header,
                             writer_.papers_of(message, letter.item->sends).c_str()),
           "set a header");
    return parcel;
  }

  /// Only notes those that are stored. The library is left to tell why any other was not.
  void send_together(const Round& round) {
    std::size_t awaited = 0;
    std::string reply_to;
    for (std::size_t index = 0; index < round.size(); ++index) {
      reply_to.assign(broker_->inbox()).append(std::to_string(index));
      const natsStatus status = natsConnection_PublishMsg(
          broker_->connection(), wrap(round[index], reply_to.c_str()).get());
      if (status == NATS_MAX_PAYLOAD) continue;
      expect(status, "publish");
      ++awaited;
    }
    expect(natsConnection_FlushTimeout(broker_->connection(), broker_->timeout_ms()), "publish");
    for (; awaited > 0; --awaited) {
      Parcel answer;
      expect_stream(broker_->next_answer(answer, broker_->timeout_ms()), round.front().subject);
      const std::string_view number =
          std::string_view(natsMsg_GetSubject(answer.get())).substr(broker_->inbox().size());
      std::size_t index = round.size();
      std::from_chars(number.begin(), number.end(), index);
      if (index < round.size() && body_of(*answer).starts_with(stored_))
        round[index].item->fate = Fate::delivered;
    }
  }

  void send_alone(const Letter& letter) {
    jsErrCode code = no_code;
    jsPubAck* answer = nullptr;
    const natsStatus status =
        js_PublishMsg(&answer, broker_->jetstream(), wrap(letter, nullptr).get(), nullptr, &code);
    const Owned<jsPubAck, jsPubAck_Destroy> owned(answer);
    if (const std::string limit = limit_passed(status, code); !limit.empty()) {
      letter.item->fate = Fate::refused;
      letter.item->cause =
          text::join("the message, of ", text::size(letter.item->message.body().size()),
                     " and its properties, is over ", limit);
      return;
    }
    expect_stream(status, letter.subject);
    if (answer->Stream != options_.stream) {
      throw std::runtime_error(text::join("the subject ", text::quote(letter.subject),
                                          " belongs to the stream ", text::quote(answer->Stream)));
    }
    letter.item->fate = Fate::delivered;
  }

  [[nodiscard]] std::string limit_passed(natsStatus status, jsErrCode code) const {
    if (status == NATS_MAX_PAYLOAD)
      return "the broker's max_payload of " +
             text::size(static_cast<std::uint64_t>(broker_->max_payload()));
    if (code == JSStreamMessageExceedsMaximumErr) return "the stream's max_msg_size";
    return static_cast<int>(code) == header_too_large
               ? "the broker's limit of 64 KiB for properties"
               : "";
  }

  static void expect_stream(natsStatus status, const char* to) {
    if (status == NATS_NO_RESPONDERS) {
      throw std::runtime_error(text::join("no stream takes the subject ", text::quote(to),
                                          ", or it has no leader just now"));
    }
    expect(status, "publish");
  }

  const Options options_;
  const Key order_key_{options_.order_key};
  const std::string stored_ =
      R"({"stream":")" + options_.stream + '"';  // A refusal has "error" first.
  std::vector<std::string> subjects_;
  PaperWriter writer_;
  std::optional<Broker> broker_;
};

}  // namespace

std::unique_ptr<OutputDriver> make_output(Output& output, const Options& options) {
  return std::make_unique<io::SidelineOutput>(
      output, std::make_shared<Publisher>(options, output.name()),
      io::SidelineOutput::Options{.most_in_a_load = options.window,
                                  .retry = options.retry,
                                  .test_interval = test_interval});
}

}  // namespace segue::nats
