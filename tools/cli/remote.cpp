#include "tools/cli/remote.hpp"

#include <cctype>
#include <iostream>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/admin/control_socket.hpp"
#include "tools/cli/message_file.hpp"
#include "tools/config/configuration.hpp"
#include "tools/figures.hpp"

namespace segue::cli {

std::filesystem::path data_dir_of(const Target& target) {
  if (!target.data_dir.empty()) return target.data_dir;
  const config::Configuration configuration = config::load(target.config, config::Extent::settings);
  if (!configuration.data_dir.empty()) return configuration.data_dir;
  throw std::runtime_error(to_string(configuration.problems.front()) +
                           " (name the engine with --config or --data-dir)");
}

Json Remote::post(const std::string& path, const Json& request) const {
  std::string body;
  try {
    body = request.dump();
  } catch (const Json::type_error&) {
    throw std::runtime_error(
        "an argument is not UTF-8, as names, searches and properties must be here");
  }
  return call("POST", path, std::move(body));
}

Json Remote::call(const char* method, const std::string& path, std::string body) const {
  const web::Response response =
      admin::call(data_dir_, {method, std::string(admin::api_root) + path, std::move(body)});
  Json answer = Json::parse(response.body);
  if (response.status == 200) return answer;
  for (const Json& problem : answer.value("problems", Json::array())) {
    std::cerr << shown(problem) << '\n';
  }
  throw std::runtime_error(answer.at("error").get<std::string>());
}

void audit(const Target& target, admin::Audit kind, std::string_view action, const Json& details) {
  const auto complain = [](const std::string& why) {
    std::cerr << "segue: " << text::printable(why) << '\n';
  };
  admin::AuditLog(data_dir_of(target), complain)
      .record(kind, admin::Caller::owner("command line"), action, details);
}

void add_assignments(Json& lists, const std::vector<std::string>& assignments) {
  for (const std::string& written : assignments) {
    const std::size_t equals = written.find('=');
    lists[written.substr(0, equals)].push_back(written.substr(equals + 1));
  }
}

void print_content(const Json& message) {
  for (const auto& [name, values] : message["properties"].items()) {
    for (const Json& value : values) {
      std::cout << "property " << text::printable(name) << ": " << shown(value) << '\n';
    }
  }
  print_message(std::cout << '\n', admin::body_of(message));
}

std::string shown(const Json& value) {
  return text::printable(value.is_string() ? value.get<std::string>() : admin::to_line(value));
}

void print_table(const Json& rows, const std::vector<std::string>& fields) {
  if (rows.empty()) return;
  std::vector<std::vector<std::string>> lines{fields};
  for (std::string& title : lines[0]) {
    for (char& letter : title) letter = static_cast<char>(std::toupper(letter));
  }
  for (const Json& row : rows) {
    std::vector<std::string>& line = lines.emplace_back();
    for (const std::string& field : fields) line.push_back(shown(row.at(field)));
  }
  for (const std::string& line : figures::tabulate(lines, fields.size())) std::cout << line << '\n';
}

}  // namespace segue::cli
