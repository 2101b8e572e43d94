#include "io/journal/reviver.hpp"

#include <utility>

#include "io/journal/tuning.hpp"
#include "kernel/routing/loop_guard.hpp"

namespace segue::journal {

using std::chrono::nanoseconds;

Reviver::Reviver(Archive& archive, const StoreContext& context, Clock& clock)
    : archive_(archive),
      clock_(clock),
      input_(context.input),
      pool_(Pool::open(context.options.memory)) {}

Message Reviver::revive(const Archive::Reading& reading, std::string_view body) {
  const Entry& entry = reading.entry;
  Message message = new_message(pool_.get(), body);
  Envelope& envelope = envelope_of(message);
  envelope.id = entry.id;
  envelope.input = input_;
  envelope.arrival_ns = entry.arrival_ns;
  envelope.lineage =
      LoopGuard::pack({entry.sends, nanoseconds(clock_.wall_ns() - entry.last_send_ns)}, clock_);
  if ((entry.flags & Entry::shares_sends) != 0) {
    Lineage::record(envelope, pool_.get());
    Lineage::of(envelope)->origin_id = entry.origin_id;
  }
  Fields(reading.rest).take_properties([&](std::string_view name, std::string_view value) {
    properties::add(envelope.properties, Key(name), value, pool_.get());
  });
  return message;
}

QueuedMessage Reviver::describe(const Archive::Reading& reading, std::string_view body) {
  const Entry& entry = reading.entry;
  Fields fields(reading.rest);
  fields.skip_properties();
  Reason reason = fields.take_reason().value_or(Reason{entry.queue, "", "", ""});
  return {.message = revive(reading, body),
          .component = archive_.catalog().name(reason.component),
          .filter = std::move(reason.filter),
          .cause = std::move(reason.cause),
          .reply = std::move(reason.reply),
          .input = archive_.catalog().name(entry.input),
          .time = WallTime(nanoseconds(entry.time_ns)),
          .position = entry.position};
}

void Reviver::reunite(const Message& message) {
  Envelope& envelope = envelope_of(message);
  Lineage* own = Lineage::of(envelope);
  if (own == nullptr) return;
  if (recent_.size() == tuning::remembered_families) older_ = std::exchange(recent_, {});
  recent_.insert(older_.extract(own->origin_id));
  auto& family = recent_[own->origin_id];
  if (!family) {
    retain(own);
    return family.reset(own);
  }
  const auto count = [this](const Lineage& lineage) {
    return LoopGuard::unpack(lineage.sends, clock_).count;
  };
  if (count(*own) > count(*family)) family->sends = own->sends.load();
  Lineage::join(envelope, *family);
}

}  // namespace segue::journal
