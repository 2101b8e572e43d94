#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <stdexcept>

#include <segue/text.hpp>

#include "kernel/routing/names.hpp"
#include "tools/access/accounts.hpp"
#include "tools/access/secrets.hpp"
#include "tools/cli/remote.hpp"
#include "tools/config/configuration.hpp"
#include "tools/files.hpp"

namespace segue::cli {
namespace {

constexpr std::size_t largest_password_file = 4096;
constexpr std::size_t generated_password_letters = 24;

std::string ask_unseen(const char* prompt) {
  const char* typed = getpass(prompt);  // NOLINT(concurrency-mt-unsafe)
  return typed != nullptr ? typed : "";
}

std::string obtain_password(const UserOptions& options) {
  if (options.generate) return access::new_secret().substr(0, generated_password_letters);
  if (isatty(STDIN_FILENO) != 0) {
    std::string password = ask_unseen("Password: ");
    if (password != ask_unseen("Once more: ")) throw std::runtime_error("the two passwords differ");
    return password;
  }
  std::string line = read_text_file("/dev/stdin", largest_password_file);
  line.erase(line.find_last_not_of("\r\n") + 1);
  line.erase(0, line.find_first_not_of("\r\n"));
  if (text::printable(line) != line)
    throw std::runtime_error("standard input must be one line: the password");
  return line;
}

access::Rights rights_in(const UserOptions& options) {
  access::Rights rights;
  for (const auto& [lockers, right] : {std::pair(&options.view, access::Right::view),
                                       std::pair(&options.operate, access::Right::operate)}) {
    for (const std::string& locker : *lockers) {
      if (const auto flaw = names::flaw_in_word(locker)) {
        throw std::runtime_error(text::join("the locker ", text::quote(locker), " ", *flaw));
      }
      rights.grant(locker, right);
    }
  }
  return rights;
}

/// It may be yet to come, so this is only a warning.
void mention_unknown_lockers(const Target& target, const access::Rights& rights) {
  if (!target.data_dir.empty()) return;
  const config::Configuration configuration = config::load(target.config, config::Extent::settings);
  const std::vector<std::string_view> known(configuration.lockers.begin(),
                                            configuration.lockers.end());
  for (const auto& [locker, right] : rights.granted()) {
    const auto is_same = std::bind_front(text::equal_but_for_case, locker);
    if (locker == access::Rights::everything || std::ranges::any_of(known, is_same)) continue;
    std::cerr << "segue: the configuration has no locker " << text::quote(locker)
              << suggest(locker, known) << '\n';
  }
}

int list_users(access::Accounts& accounts, bool as_json) {
  Json rows = Json::array();
  for (const access::User& user : accounts.all()) {
    Json row{{"name", user.name}, {"rights", admin::to_json(user.rights)}, {"tokens", user.tokens}};
    if (as_json) {
      std::cout << admin::to_line(row) << '\n';
      continue;
    }
    std::map<std::string, std::string> cells{
        {"name", user.name}, {"view", ""}, {"operate", ""}, {"tokens", ""}};
    const auto append = [](std::string& list, const std::string& word) {
      list += (list.empty() ? "" : ", ") + word;
    };
    for (const auto& [locker, right] : row["rights"].items()) append(cells[right], locker);
    for (const std::string& label : user.tokens) append(cells["tokens"], label);
    rows.push_back(cells);
  }
  print_table(rows, {"name", "view", "operate", "tokens"});
  return exit_success;
}

}  // namespace

int manage_users(const Target& target, const UserOptions& options) {
  const auto& [action, name, label, view, operate, generate] = options;
  access::Accounts accounts(data_dir_of(target));
  if (action == "list") return list_users(accounts, target.json);

  const access::Rights rights = rights_in(options);
  std::string secret = action == "add" || action == "passwd" ? obtain_password(options) : "";
  if (action == "add") accounts.add(name, secret, rights);
  if (action == "passwd") accounts.set_password(name, secret);
  if (action == "rights") accounts.set_rights(name, rights);
  if (action == "remove") accounts.remove(name);
  if (action == "token") secret = accounts.issue_token(name, label);
  if (action == "revoke") accounts.revoke_token(name, label);

  Json details{{"name", access::user_name(name)}};
  if (action == "add" || action == "rights") details["rights"] = admin::to_json(rights);
  if (!label.empty()) details["label"] = label;
  audit(target, admin::Audit::change, "user/" + action, {{"request", details}});
  mention_unknown_lockers(target, rights);
  if (generate || action == "token") std::cout << secret << '\n';
  return exit_success;
}

}  // namespace segue::cli
