#include "tools/admin/json.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <format>
#include <stdexcept>

#include <segue/charset.hpp>
#include <segue/text.hpp>

namespace segue::admin {

namespace conv = boost::locale::conv;

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_text(WallTime time) {
  return std::format("{:%FT%T}Z", floor<std::chrono::microseconds>(time));
}

WallTime time_of(const std::string& written) {
  using namespace std::chrono;
  std::tm parts{};
  const char* rest = strptime(written.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  double fraction = 0;
  if (rest != nullptr && *rest == '.') {
    rest =
        std::from_chars(rest, written.data() + written.size(), fraction, std::chars_format::fixed)
            .ptr;
  }
  if (rest != nullptr) rest = strptime(rest, "%z", &parts);
  const year_month_day date{year(parts.tm_year + 1900),
                            month(static_cast<unsigned>(parts.tm_mon) + 1),
                            day(static_cast<unsigned>(parts.tm_mday))};
  if (rest == nullptr || *rest != 0 || !date.ok() || date.year() < 1900y || date.year() > 2200y) {
    throw std::invalid_argument(
        text::quote(written) +
        " is not a time with its zone, such as 2027-01-31T08:00:00Z or 2027-01-31T09:00:00+01:00");
  }
  return sys_days(date) + hours(parts.tm_hour) + minutes(parts.tm_min) +
         seconds(parts.tm_sec - parts.tm_gmtoff) + round<nanoseconds>(duration<double>(fraction));
}

Json id_to_json(MessageId id) { return id != 0 ? Json(std::to_string(id)) : Json(); }

MessageId id_of(const Json& value) {
  const auto written = value.get<std::string>();
  MessageId id = 0;
  const auto [stop, error] = std::from_chars(written.data(), written.data() + written.size(), id);
  if (error == std::errc() && stop == written.data() + written.size()) return id;
  throw std::invalid_argument(text::quote(written) + " is not the id of a message");
}

std::string_view to_text(ComponentKind kind) noexcept {
  return kind == ComponentKind::route ? "route" : "point";
}

Json to_json(const access::Rights& rights) {
  Json object = Json::object();
  for (const auto& [locker, right] : rights.granted())
    object[locker] = right == access::Right::operate ? "operate" : "view";
  return object;
}

Json to_json(const history::Headline& headline) {
  return {{"type", headline.type},
          {"control_id", headline.control_id},
          {"patient_id", headline.patient_id},
          {"patient_name", headline.patient_name}};
}

Json to_json(const notify::Notification& notification) {
  const auto& [type, kind, component, text, raised, cleared] = notification;
  return {{"type", to_string(type)},
          {"severity", severity_of(type) == Severity::error ? "error" : "warning"},
          {"component", component},
          {"kind", component.empty() ? "engine" : to_text(kind)},
          {"text", text},
          {"raised", to_text(raised)},
          {"cleared", cleared ? Json(to_text(*cleared)) : Json()}};
}

Json to_json(const std::vector<Problem>& problems) {
  Json lines = Json::array();
  for (const Problem& problem : problems) lines.push_back(to_string(problem));
  return lines;
}

Json properties_of(const Message& message) {
  Json properties = Json::object();
  for (const auto& [key, value] : message.properties()) {
    properties[std::string(key.name())].push_back(value);
  }
  return properties;
}

Json properties_of(const history::Properties& properties) {
  Json lists = Json::object();
  for (const auto& [name, value] : properties) lists[name].push_back(value);
  return lists;
}

void put_body(Json& object, std::string_view bytes) {
  const bool is_utf8 = conv::utf_to_utf<char>(bytes.begin(), bytes.end()).size() == bytes.size();
  object["encoding"] = is_utf8 ? "utf-8" : "latin-1";
  if (is_utf8) {
    object["body"] = bytes;
  } else {
    const auto* first = reinterpret_cast<const unsigned char*>(bytes.begin());
    object["body"] = conv::utf_to_utf<char>(std::u32string(first, first + bytes.size()));
  }
}

void put_text(Json& object, std::string_view bytes, std::string_view assumed_charset) {
  try {
    object["body"] = charset::decode(bytes, charset::of_body(bytes, assumed_charset));
    object["encoding"] = "text";
  } catch (const std::runtime_error&) {
    put_body(object, bytes);
  }
}

std::string body_of(const Json& object) {
  auto text = object.at("body").get<std::string>();
  const std::string encoding = object.value("encoding", "utf-8");
  if (encoding == "utf-8") return text;
  const std::u32string characters = conv::utf_to_utf<char32_t>(text);
  if (encoding != "latin-1" ||
      std::ranges::any_of(characters, [](char32_t each) { return each > 0xFF; })) {
    throw std::invalid_argument("encoding must be utf-8, text, or latin-1 for a body that fits it");
  }
  return {characters.begin(), characters.end()};
}

}  // namespace segue::admin
