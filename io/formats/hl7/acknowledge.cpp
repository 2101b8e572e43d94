#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/hl7_document.hpp>
#include <segue/hl7_filters.hpp>

#include "io/formats/hl7/acknowledgement.hpp"
#include "io/formats/hl7/escapes.hpp"
#include "io/formats/hl7/segments.hpp"
#include "kernel/routing/call.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::hl7 {
namespace {

/// The message that most needs an answer may be one whose header is of no help.
std::string spelt_for(const Message& message, std::string reason) try {
  Document request(message.body(), message.get(assumed_charset).value_or(""));
  return encode_safely(escape(reason, request.delimiters()), request.charset(),
                       request.delimiters());
} catch (const std::runtime_error&) {
  std::ranges::replace_if(
      reason, [](char each) { return each < ' ' || each > 'z' || can_delimit(each); }, ' ');
  return reason;
}

}  // namespace

std::unique_ptr<Filter> acknowledge(AckOptions options) {
  return parallel([options = std::move(options), writer = AckWriter()](
                      Message& message, FilterContext& context) mutable {
    const std::int64_t now_ns = Call::of(context).worker().arrival_ns();
    const std::optional<Header> header = read_header(message.body());
    if (!header) {
      return message.set_body(writer.write({}, AckCode::ar, message.id(), now_ns, no_header));
    }

    std::string reason;
    if (options.text) {
      options.text(message,
                   [&reason](std::string_view value) { reason = reason.empty() ? value : reason; });
    }
    if (!reason.empty()) reason = spelt_for(message, std::move(reason));
    const AckCode code =
        options.code.value_or(message.get(error_cause) ? AckCode::ae : AckCode::aa);
    message.set_body(writer.write(*header, code, message.id(), now_ns, reason));
  });
}

}  // namespace segue::hl7
