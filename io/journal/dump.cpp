#include <array>
#include <filesystem>

#include <segue/text.hpp>

#include "io/journal/survey.hpp"
#include "kernel/store/stored_name.hpp"

namespace segue::journal {
namespace {

constexpr std::array kind_names{"",       "checkpoint", "name",     "enqueued", "dequeued",
                                "body",   "index",      "admitted", "derived",  "changed",
                                "passed", "finished",   "standing", "sightings"};
constexpr std::array ending_names{"delivered", "dropped", "split", "deleted", "batched"};
constexpr std::array state_names{"stopped", "running", "failed"};

class Describer {
 public:
  Describer(const RawRecord& raw, const RawRecord* previous, const Catalog& catalog)
      : raw_(raw), previous_(previous), catalog_(catalog), fields_(raw.payload) {}

  Record run() && {
    record_.file = file_name(raw_.place.segment);
    record_.offset = raw_.place.offset;
    record_.kind = kind_names.at(static_cast<std::size_t>(raw_.kind));
    switch (raw_.kind) {
      case Kind::name:
        add("label", fields_.take<Label>());
        add("name", StoredName::readable(fields_.rest()));
        break;
      case Kind::enqueued:
        add_entry();
        break;
      case Kind::dequeued:
        add_departure();
        break;
      case Kind::admitted:
      case Kind::derived:
      case Kind::changed:
        add_version();
        break;
      case Kind::passed:
      case Kind::finished:
        add_step(fields_.take<Step>());
        if (!fields_.rest().empty()) add_properties();
        break;
      case Kind::standing:
        add_standing();
        break;
      default:
        add("bytes", raw_.payload.size());
    }
    return std::move(record_);
  }

 private:
  void add(const char* name, Record::Value value) {
    record_.fields.emplace_back(name, std::move(value));
  }
  void add_name(const char* name, Label label) {
    if (label != 0) add(name, StoredName::readable(catalog_.name(label)));
  }
  void add_time(const char* name, std::int64_t ns) {
    add(name, WallTime(std::chrono::nanoseconds(ns)));
  }

  void add_content(const Place& body) {
    add("body_at", text::join(file_name(body.segment), ":", body.offset));
    add("body_bytes", body.size);
    add_properties();
  }

  void add_properties() {
    fields_.take_properties([this](std::string_view name, std::string_view value) {
      record_.properties.emplace_back(name, value);
    });
  }

  void add_step(const Step& step) {
    record_.message = step.id;
    add_time("time", step.time_ns);
    add_name("at", step.where);
    if (raw_.kind == Kind::finished) add("ending", ending_names.at(step.ending));
  }

  void add_version() {
    const auto version = fields_.take<Version>();
    add_step(version.step);
    if (version.parent_id != 0) add("parent", std::to_string(version.parent_id));
    add_content(version.body);
    if (previous_ != nullptr && previous_->kind == Kind::body) record_.body = previous_->payload;
  }

  void add_entry() {
    const auto entry = fields_.take<Entry>();
    record_.message = entry.id;
    add_time("time", entry.time_ns);
    add_name("queue", entry.queue);
    add("position", entry.position);
    add("origin", std::to_string(entry.origin_id));
    add_name("input", entry.input);
    add("router_sends", entry.sends);
    add_content(entry.body);
    if (const std::optional<Reason> reason = fields_.take_reason()) {
      add_name("component", reason->component);
      add("filter", reason->filter);
      add("cause", reason->cause);
    }
  }

  void add_standing() {
    const auto standing = fields_.take<StoredStanding>();
    record_.message = standing.blocker;
    add_name("component", standing.component);
    add("state", state_names.at(standing.state));
  }

  void add_departure() {
    const auto departure = fields_.take<Departure>();
    add_name("queue", departure.queue);
    add("position", departure.position);
    add("count", departure.count);
  }

  const RawRecord& raw_;
  const RawRecord* previous_;
  const Catalog& catalog_;
  Fields fields_;
  Record record_;
};

}  // namespace

Survey dump(const std::filesystem::path& directory,
            const std::function<void(const Record&)>& visit) {
  const auto describe = [&visit](const Scanner::Batch& batch, const Catalog& catalog) {
    const RawRecord* previous = nullptr;
    for (const RawRecord& raw : batch.records) {
      visit(Describer(raw, std::exchange(previous, &raw), catalog).run());
    }
  };
  return inspect(*open_folder(directory / folder_name, Claim::look), describe).survey;
}

}  // namespace segue::journal
