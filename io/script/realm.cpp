#include "io/script/realm.hpp"

#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "io/formats/charset/names.hpp"
#include "io/script/preludes.hpp"
#include "kernel/routing/component.hpp"
#include "kernel/runtime/cpus.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue::javascript {
namespace {

constexpr unsigned frames_at_limit = 32;

/// The time limit is counted in slices, after each of which a script can give way to a stop. Its
/// route's turn is then over too.
constexpr auto longest_slice = 2 * tuning::longest_turn;

std::chrono::nanoseconds thread_cpu_time() noexcept {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Realm& Realm::of_this_thread(std::span<const int> helper_cpus) {
  thread_local std::unique_ptr<Realm> realm;
  if (realm) [[likely]] {
    return *realm;
  }
  const HeldSignals held;
  const std::vector<int> own_cpus = allowed_cpus();
  const auto return_to = [](const std::vector<int>* cpus) { run_on(*cpus); };
  const std::unique_ptr<const std::vector<int>, decltype(return_to)> pinned_again(&own_cpus);
  run_on(helper_cpus);
  realm.reset(new Realm);
  return *realm;
}

Realm::Realm() {
  JSContextRef context = context_.get();
  // This starts the thread that keeps the time.
  JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(context), 60, on_slice_end, this);
  JSObjectRef memory =
      JSObjectMakeTypedArray(context, kJSTypedArrayTypeUint8Array, sizeof(Wire), nullptr);
  JSValueProtect(context, memory);
  wire_ = static_cast<Wire*>(JSObjectGetTypedArrayBytesPtr(context, memory, nullptr));

  const std::array<JSValueRef, 2> arguments{make_natives(), memory};
  JSObjectRef install = JSValueToObject(context, evaluate(api_prelude, "api.js"), nullptr);
  JSValueRef error = nullptr;
  JSValueRef entry =
      JSObjectCallAsFunction(context, install, nullptr, arguments.size(), arguments.data(), &error);
  if (entry == nullptr) {
    throw std::runtime_error("cannot set up JavaScript: " + to_utf8(context, error));
  }
  JSValueProtect(context, entry);
  entry_ = JSValueToObject(context, entry, nullptr);
  evaluate(lockdown_prelude, "lockdown.js");
}

JSValueRef Realm::evaluate(std::string_view text, std::string_view url) {
  JSValueRef error = nullptr;
  JSValueRef value =
      JSEvaluateScript(context_.get(), to_js(text).get(), nullptr, to_js(url).get(), 1, &error);
  if (value == nullptr) {
    throw std::runtime_error(text::join(url, ": ", to_utf8(context_.get(), error)));
  }
  return value;
}

JSObjectRef Realm::make_natives() {
  const std::initializer_list<std::pair<const char*, JSObjectCallAsFunctionCallback>> all{
      {"append", serve<&Run::append>},
      {"getText", serve<&Run::get_text>},
      {"setText", serve<&Run::set_text>},
      {"getField", serve<&Run::get_field<Form::text>>},
      {"getRawField", serve<&Run::get_field<Form::raw>>},
      {"setField", serve<&Run::set_field<Form::text>>},
      {"setRawField", serve<&Run::set_field<Form::raw>>},
      {"countRepeats", serve<&Run::count_repeats>},
      {"removeField", serve<&Run::remove_field>},
      {"addSegment", serve<&Run::add_segment>},
      {"getProperty", serve<&Run::get_property>},
      {"listProperty", serve<&Run::list_property>},
      {"setProperty", serve<&Run::set_property>},
      {"addProperty", serve<&Run::add_property>},
      {"eraseProperty", serve<&Run::erase_property>},
      {"addError", serve<&Run::add_error>},
      {"reportException", serve<&Run::report_exception>},
      {"log", serve<&Run::log>},
      {"lookUp", serve<&Run::look_up>}};
  JSContextRef context = context_.get();
  JSObjectRef natives = JSObjectMake(context, nullptr, nullptr);
  for (const auto& [name, callback] : all) {
    JSObjectSetProperty(context, natives, to_js(name).get(),
                        JSObjectMakeFunctionWithCallback(context, nullptr, callback),
                        kJSPropertyAttributeNone, nullptr);
  }
  return natives;
}

/// Forgets the scripts that reloads have replaced.
void Realm::purge() {
  std::erase_if(compiled_, [this](const auto& each) {
    if (!each.second.program.expired()) return false;
    JSValueUnprotect(context_.get(), each.second.function);
    return true;
  });
  next_purge_ = 2 * compiled_.size();
}

JSValueRef Realm::function_of(const std::shared_ptr<const Program>& program) {
  const auto found = compiled_.find(program.get());
  if (found != compiled_.end() && !found->second.program.expired()) [[likely]] {
    return found->second.function;
  }
  if (found != compiled_.end() || compiled_.size() >= next_purge_) purge();
  JSValueRef function = evaluate(program->function(), Program::url);
  JSValueProtect(context_.get(), function);
  compiled_[program.get()] = {program, function};
  return function;
}

void Realm::execute(const std::shared_ptr<const Program>& program, Run& run) {
  JSContextRef context = context_.get();
  time_left_ = program->time_limit();
  last_slice_end_.reset();
  const auto slices = (time_left_ + longest_slice - std::chrono::nanoseconds(1)) / longest_slice;
  if (const auto slice = (time_left_ + std::chrono::nanoseconds(slices - 1)) / slices;
      std::exchange(slice_, slice) != slice) {
    begin_slice();
  }
  running = this;
  run_ = &run;
  JSValueRef function = function_of(program);
  wire_->outputs = 0;
  JSValueRef error = nullptr;
  const bool has_returned =
      JSObjectCallAsFunction(context, entry_, nullptr, 1, &function, &error) != nullptr;
  if (const String stack = std::move(stack_at_limit_)) {
    run.fail(
        "the script ran for longer than its time_limit of " + text::duration(program->time_limit()),
        to_utf8(stack));
  } else if (!has_returned) {
    run.fail("the script threw something that cannot be shown as text", "");
  } else {
    run.reach(wire_->outputs);
  }
}

void Realm::begin_slice() noexcept {
  JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(context_.get()),
                                      std::chrono::duration<double>(slice_).count(), on_slice_end,
                                      this);
}

bool Realm::on_slice_end(JSContextRef context, void* self) noexcept {
  Realm& realm = *static_cast<Realm*>(self);
  if (realm.run_ == nullptr) return false;
  // A built-in function runs on past a slice's end. Only a script that gets here pays for the
  // clock.
  const std::chrono::nanoseconds now = thread_cpu_time();
  realm.time_left_ -= now - std::exchange(realm.last_slice_end_, now).value_or(now - realm.slice_);
  if (realm.time_left_.count() > 0) {
    realm.begin_slice();  // Otherwise there is no next one, though the engine's comments say so.
    return realm.run_->gives_way();
  }
  realm.stack_at_limit_.reset(JSContextCreateBacktrace(context, frames_at_limit));
  return true;
}

template <Reply (Run::*answer)(const Request&)>
JSValueRef Realm::serve(JSContextRef context, JSObjectRef /*function*/, JSObjectRef /*self*/,
                        std::size_t count, const JSValueRef* arguments,
                        JSValueRef* exception) noexcept {
  Realm& realm = *running;
  const auto& [number, sizes, outputs, bytes] = *realm.wire_;
  try {
    realm.run_->reach(outputs);
    if (count == 0) [[likely]] {
      const std::string_view both(bytes.data(), bytes.size());
      return realm.to_value((realm.run_->*answer)(
          {number, both.substr(0, sizes[0]), both.substr(sizes[0], sizes[1])}));
    }
    return realm.to_value((realm.run_->*answer)(
        {number, to_utf8(context, arguments[0]), to_utf8(context, arguments[1])}));
  } catch (...) {
    *exception = make_error(context, current_exception_text());
    return nullptr;
  }
}

/// `undefined` stands for the text on the wire.
JSValueRef Realm::to_value(const Reply& reply) {
  JSContextRef context = context_.get();
  if (const auto* text = std::get_if<std::string_view>(&reply)) {
    if (text->size() > wire_->bytes.size() || !charset::is_plain(*text)) {
      return JSValueMakeString(context, to_js(*text).get());
    }
    wire_->sizes[0] = static_cast<std::uint32_t>(text->copy(wire_->bytes.data(), text->size()));
    return JSValueMakeUndefined(context);
  }
  if (const auto* number = std::get_if<std::size_t>(&reply)) {
    return JSValueMakeNumber(context, static_cast<double>(*number));
  }
  if (std::holds_alternative<std::monostate>(reply)) return JSValueMakeNull(context);
  JSObjectRef list = JSObjectMakeArray(context, 0, nullptr, nullptr);
  for (unsigned index = 0;
       const std::string_view each : std::get<std::vector<std::string_view>>(reply)) {
    JSObjectSetPropertyAtIndex(context, list, index++,
                               JSValueMakeString(context, to_js(each).get()), nullptr);
  }
  return list;
}

}  // namespace segue::javascript
