#include "io/script/run.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "kernel/fields/parses.hpp"
#include "kernel/routing/call.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::javascript {
namespace {

constexpr std::size_t kept_outputs = 64;
constexpr std::size_t kept_reply_bytes = std::size_t{64} << 10;
constexpr std::size_t kept_fields = 4096;

/// A parsed body is many times the size of its bytes.
constexpr std::size_t most_edited = 8;

/// Until it is saved, values that have been written over still count toward its size.
constexpr std::size_t most_unsaved = std::size_t{64} << 20;

/// The name of a property is kept for good.
constexpr std::size_t most_keys = 10'000;
constexpr std::size_t longest_key = 1024;

/// Of a cause, or a line of the log.
constexpr std::size_t longest_report = 4096;

std::string_view shortened(std::string_view text) noexcept {
  std::size_t size = std::min(text.size(), longest_report);
  while (size < text.size() && size > 0 &&
         (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) {
    --size;
  }
  return text.substr(0, size);
}

std::string_view take_part(std::string_view& rest) noexcept {
  const std::string_view part = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

}  // namespace

void Run::begin(Message& message, FilterContext& context) noexcept {
  input_ = &message;
  context_ = &context;
}

bool Run::gives_way() {
  return has_given_way_ = std::chrono::steady_clock::now() >=
                          Call::of(*context_).worker().commons().patience_ends.load();
}

void Run::finish() {
  if (std::exchange(has_given_way_, false)) {
    return void(Call::of(*context_).decide(Verdict::put_off));
  }
  if (errors_) return context_->fail(std::string(shortened(*errors_)));
  if (used_ == 0) return context_->drop();
  for (Output* each : edited_) save(*each);
  if (used_ > 1) {
    for (const auto& part : std::span(outputs_).first(used_)) {
      Parses::of_this_thread().mark(part->message);
      context_->split("").assign(part->message);
    }
  } else if (outputs_[0]->has_changed) {
    input_->assign(outputs_[0]->message);
  }
}

void Run::clear() noexcept {
  for (const auto& each : std::span(outputs_).first(std::exchange(used_, 0))) {
    each->edited.reset();
    each->message = Message();
    each->has_changed = false;
    each->bytes = 0;
  }
  bytes_ = 0;
  if (outputs_.size() > kept_outputs) outputs_ = decltype(outputs_)();
  if (reply_.capacity() > kept_reply_bytes) std::string().swap(reply_);
  edited_.clear();
  errors_.reset();
}

void Run::fail(std::string_view cause, std::string_view stack) {
  std::ignore =
      add_error({.first = program_.place_in(stack) + ": " + std::string(shortened(cause))});
}

// Messages.

Run::Output& Run::output(const Request& request) {
  if (request.number == 0 || request.number > used_) {
    throw std::runtime_error("input[0] is read-only; change what output.append(input[0]) returns");
  }
  return *outputs_[request.number - 1];
}

const Message& Run::message(const Request& request) {
  return request.number == 0 ? *input_ : output(request).message;
}

Message& Run::changed_message(const Request& request) {
  weigh(output(request), request.first.size() + request.second.size() + 1);
  output(request).has_changed = true;
  return output(request).message;
}

void Run::save(Output& output) {
  if (!output.edited) return;
  output.has_changed |= output.edited->save(output.message);
  output.edited.reset();
  weigh(output);
}

/// `more` is about to be added. A script that goes on after the exception gets it again at once.
void Run::weigh(Output& output, std::size_t more) {
  const Envelope& own = envelope_of(output.message);
  const std::size_t saved = footprint(own) - (own.body == envelope_of(*input_).body ? own.size : 0);
  const std::size_t bytes = std::max(saved, output.edited ? output.bytes : 0) + more;
  bytes_ += bytes - std::exchange(output.bytes, bytes);
  Call::of(*context_).require_room(bytes_);
}

void Run::save(const Request& request) {
  if (request.number == 0) return;
  save(output(request));
  std::erase(edited_, &output(request));
}

void Run::add_output(const Message& original) {
  if (used_ == outputs_.size()) outputs_.push_back(std::make_unique<Output>());
  outputs_[used_]->message = original.copy();
  ++used_;
}

void Run::reach(std::size_t outputs) {
  while (used_ < outputs) add_output(*input_);
}

Reply Run::append(const Request& request) {
  save(request);
  add_output(message(request));
  return used_;
}

Reply Run::get_text(const Request& request) {
  save(request);
  return reply_ = charset::text_of(message(request));
}

Reply Run::set_text(const Request& request) {
  save(request);
  Message& changed = changed_message(request);
  Parses::of_this_thread().mark(changed);
  if (request.second.empty()) {
    charset::set_text(changed, request.first);
  } else {
    changed.set_body(charset::encode(request.first, request.second));
    changed.set(assumed_charset, request.second);
  }
  rematch(changed);
  return {};
}

// Fields.

const Field& Run::field(std::string_view path) {
  if (const auto found = fields_.find(path); found != fields_.end()) return found->second;
  if (fields_.size() == kept_fields) fields_.clear();
  return fields_.emplace(path, program_.definitions().field(std::string(path))).first->second;
}

Parsed& Run::edit(const Request& request) {
  Output& wanted = output(request);
  if (wanted.bytes > most_unsaved + (2 * wanted.message.body().size())) save(request);
  weigh(wanted, request.first.size() + request.second.size() +
                    (wanted.edited ? 1 : wanted.message.body().size()));
  if (wanted.edited) return *wanted.edited;
  if (edited_.size() == most_edited) {
    save(*edited_.front());
    edited_.erase(edited_.begin());
  }
  wanted.edited.emplace(program_.definitions(), wanted.message);
  return *edited_.emplace_back(&wanted)->edited;
}

/// Messages that are not being changed share one parse.
template <class Read>
auto Run::read(const Request& request, Read reader) {
  const Field& wanted = field(request.first);
  if (request.number != 0 && output(request).edited) return reader(*output(request).edited, wanted);
  Parsed parsed(program_.definitions(), message(request));
  return reader(parsed, wanted);
}

template <Form form>
Reply Run::get_field(const Request& request) {
  return reply_ = read(
             request, [](Parsed& parsed, const Field& wanted) { return parsed.get(wanted, form); });
}
template Reply Run::get_field<Form::text>(const Request&);
template Reply Run::get_field<Form::raw>(const Request&);

template <Form form>
Reply Run::set_field(const Request& request) {
  edit(request).set(field(request.first), request.second, form);
  return {};
}
template Reply Run::set_field<Form::text>(const Request&);
template Reply Run::set_field<Form::raw>(const Request&);

Reply Run::count_repeats(const Request& request) {
  return read(request, [](Parsed& parsed, const Field& wanted) { return parsed.count(wanted); });
}

Reply Run::remove_field(const Request& request) {
  edit(request).remove(field(request.first));
  return {};
}

Reply Run::add_segment(const Request& request) {
  Parsed& parsed = edit(request);
  return reply_ = request.second.empty() ? parsed.add_segment(request.first)
                                         : parsed.add_segment(request.first, field(request.second));
}

// Properties.

std::optional<Key> Run::find_key(const Message& message, std::string_view name) {
  if (const auto found = keys_.find(name); found != keys_.end()) return found->second;
  for (const auto& [key, value] : message.properties()) {
    if (key.name() == name) return keys_.emplace(name, key).first->second;
  }
  return std::nullopt;
}

Key Run::make_key(std::string_view name) {
  if (const auto found = keys_.find(name); found != keys_.end()) return found->second;
  if (name.empty() || name.size() > longest_key) {
    throw std::runtime_error("the name of a property has from 1 to 1,024 bytes");
  }
  if (keys_.size() >= most_keys) {
    throw std::runtime_error(
        "a script may use 10,000 names of properties in all; put what varies in the value");
  }
  return keys_.emplace(name, Key(name)).first->second;
}

Reply Run::get_property(const Request& request) {
  const std::optional<Key> key = find_key(message(request), request.first);
  const std::optional<std::string_view> value = key ? message(request).get(*key) : std::nullopt;
  return value ? Reply(*value) : Reply();
}

Reply Run::list_property(const Request& request) {
  const std::optional<Key> key = find_key(message(request), request.first);
  return key ? message(request).get_all(*key) : std::vector<std::string_view>();
}

Reply Run::set_property(const Request& request) {
  changed_message(request).set(make_key(request.first), request.second);
  return {};
}

Reply Run::add_property(const Request& request) {
  changed_message(request).add(make_key(request.first), request.second);
  return {};
}

Reply Run::erase_property(const Request& request) {
  Message& changed = changed_message(request);
  if (const std::optional<Key> key = find_key(changed, request.first)) changed.erase(*key);
  return {};
}

// The rest.

Reply Run::add_error(const Request& request) {
  if (!errors_) {
    errors_.emplace(request.first);
  } else if (errors_->size() < longest_report) {
    (*errors_ += "; ") += request.first;
  }
  return {};
}

Reply Run::report_exception(const Request& request) {
  fail(request.first, request.second);
  return {};
}

Reply Run::log(const Request& request) {
  constexpr std::array severities{Severity::info, Severity::info, Severity::warning,
                                  Severity::error};
  Worker& worker = Call::of(*context_).worker();
  if (request.number == 0 && !worker.commons().options.trace) return {};  // For debugging.
  worker.report({.severity = severities.at(request.number),
                 .component = program_.route(),
                 .text = std::string(shortened(request.first)),
                 .is_scripted = true});
  return {};
}

/// Texts are joined by zeros, which no table has. The request has so many pairs of column and
/// value, or else the key's value. The reply has such pairs too.
Reply Run::look_up(const Request& request) {
  const LookupTable& table = program_.table(request.first);
  std::vector<LookupTable::Wanted> wanted;
  std::string_view rest = request.second;
  while (wanted.size() < request.number) {
    const std::size_t column = table.column(take_part(rest));
    wanted.push_back({column, std::string(take_part(rest))});
  }
  if (wanted.empty() && table.key().size() > 1) {
    throw std::runtime_error("the key of the table " + table.name() +
                             " has several columns, so look up an object with each");
  }
  if (wanted.empty()) wanted.push_back({table.key()[0], std::string(std::exchange(rest, {}))});
  const LookupTable::Row row = rest.empty() ? table.find(wanted) : LookupTable::Row();
  if (row.empty()) return {};
  reply_.clear();
  for (std::size_t column = 0; column < row.size(); ++column) {
    (((reply_ += table.columns()[column]) += '\0') += row[column]) += '\0';
  }
  return reply_;
}

}  // namespace segue::javascript
