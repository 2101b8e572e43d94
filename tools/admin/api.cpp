#include "tools/admin/api.hpp"

#include <stdexcept>

#include <segue/text.hpp>

#include "tools/admin/metrics.hpp"
#include "tools/admin/openapi.hpp"

namespace segue::admin {
namespace {

struct Outcome {
  unsigned status = 200;
  Json answer{};
};

Outcome failure(unsigned status, const std::string& why) { return {status, {{"error", why}}}; }

/// The nearest name could be in any locker.
std::string without_hint(const std::string& why) {
  return why.substr(0, why.find("; did you mean"));
}

Outcome attempt(const Operation& operation, const Call& call) {
  try {
    if (operation.audit == Audit::change && call.caller.rights.anywhere() < Right::operate) {
      throw Forbidden("you may not operate any locker");
    }
    return {.answer = operation.run(call)};
  } catch (const Forbidden& error) {
    return failure(403, error.what());
  } catch (const SetupError& error) {
    return {422,
            {{"error", "the configuration has problems, so nothing was changed"},
             {"problems", to_json(error.problems())}}};
  } catch (const Json::exception& error) {
    return failure(400, error.what());
  } catch (const std::invalid_argument& error) {
    return failure(400, call.sees_all() ? error.what() : without_hint(error.what()));
  } catch (const std::logic_error& error) {
    return failure(409, error.what());
  } catch (const std::exception& error) {
    return failure(500, call.sees_all() ? error.what() : without_hint(error.what()));
  }
}

Json details_of(const Call& call, const Outcome& outcome) {
  Json request = call.request;
  if (request.contains("body")) {
    request["body"] = text::size(request["body"].get_ref<const std::string&>().size());
  }
  Json details{{"request", std::move(request)}, {"status", outcome.status}};
  details.update(call.findings);
  if (outcome.status == 500) details["error"] = outcome.answer["error"];  // It may be partly done.
  for (const char* field : {"count", "new_id"}) {
    if (outcome.answer.contains(field)) details[field] = outcome.answer[field];
  }
  return details;
}

web::Response perform(const Service& service, const Caller& caller, const web::Request& request) {
  const auto found = request.path.starts_with(api_root)
                         ? operations().find(request.path.substr(api_root.size()))
                         : operations().end();
  if (found == operations().end())
    return refusal(404, "there is nothing at " + text::quote(request.path));
  const auto& [action, operation] = *found;
  if (request.method != operation.method)
    return refusal(405, text::join("this takes ", operation.method));

  const Json fields = parse_request(request.body, operation.required, operation.optional);
  const Call call{service, caller, fields};
  const Outcome outcome = attempt(operation, call);
  if (operation.audit != Audit::none) {
    service.audit.record(operation.audit, caller, action, details_of(call, outcome));
  }
  return {outcome.status, to_line(outcome.answer) + "\n"};
}

}  // namespace

const Operations& operations() {
  static const Operations all = [] {
    Operations gathered;
    add_engine_operations(gathered);
    add_message_operations(gathered);
    add_queue_operations(gathered);
    add_view_operations(gathered);
    return gathered;
  }();
  return all;
}

web::Response refusal(unsigned status, const std::string& why) {
  return {status, to_line({{"error", why}}) + "\n"};
}

web::Response handle(const Service& service, const Caller& caller, const web::Request& request) {
  try {
    if (request.method == "GET" && request.path == "/metrics") {
      return {200, metrics({service, caller, Json()}), "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (request.method == "GET" && request.path == text::join(api_root, "openapi.json")) {
      return {200, openapi_document()};
    }
    return perform(service, caller, request);
  } catch (const std::invalid_argument& error) {
    return refusal(400, error.what());
  } catch (const Json::exception& error) {
    return refusal(400, error.what());
  } catch (const std::exception& error) {
    return refusal(500, error.what());
  }
}

}  // namespace segue::admin
