#include <utility>

#include <segue/charset.hpp>
#include <segue/hl7_document.hpp>
#include <segue/hl7_filters.hpp>

#include "io/formats/hl7/acknowledgement.hpp"
#include "io/formats/hl7/escapes.hpp"
#include "kernel/routing/call.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::hl7 {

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
    if (!reason.empty()) {
      Document request(message.body(), message.get(assumed_charset).value_or(""));
      reason = charset::encode(escape(reason, request.delimiters()), request.charset());
    }
    const AckCode code =
        options.code.value_or(message.get(error_cause) ? AckCode::ae : AckCode::aa);
    message.set_body(writer.write(*header, code, message.id(), now_ns, reason));
  });
}

}  // namespace segue::hl7
