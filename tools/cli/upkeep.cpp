#include <iostream>
#include <map>
#include <variant>

#include <segue/journal.hpp>
#include <segue/text.hpp>

#include "tools/access/accounts.hpp"
#include "tools/admin/control_socket.hpp"
#include "tools/cli/remote.hpp"

namespace segue::cli {
namespace {

Json to_json(const journal::Record& record, bool with_body) {
  Json line{{"file", record.file}, {"offset", record.offset}, {"kind", record.kind}};
  if (record.message != 0) line["id"] = std::to_string(record.message);
  for (const auto& [name, value] : record.fields) {
    if (const auto* time = std::get_if<WallTime>(&value)) {
      line[name] = admin::to_text(*time);
    } else if (const auto* number = std::get_if<std::uint64_t>(&value)) {
      line[name] = *number;
    } else {
      line[name] = std::get<std::string>(value);
    }
  }
  for (const auto& [name, value] : record.properties) line["properties"][name].push_back(value);
  if (with_body && record.body) admin::put_body(line, *record.body);
  return line;
}

void print_record(const Json& line) {
  std::cout << shown(line["file"]) << ':' << line["offset"] << ' ' << shown(line["kind"]);
  for (auto field = std::next(line.begin(), 3); field != line.end(); ++field) {
    std::cout << ' ' << field.key() << '=' << text::printable(admin::to_line(*field));
  }
  std::cout << '\n';
}

void print_damage(std::ostream& out, const std::vector<journal::Damage>& all, bool json) {
  for (const journal::Damage& damage : all) {
    const Json line{{"kind", "damage"},
                    {"file", damage.file},
                    {"offset", damage.offset},
                    {"cause", damage.cause}};
    out << (json ? admin::to_line(line) : "damaged: " + text::printable(to_string(damage))) << '\n';
  }
}

Json to_json(const journal::Loss& loss) {
  Json line{{"kind", "lost"}, {"queue", loss.queue}};
  if (loss.id != 0) line["id"] = std::to_string(loss.id);
  if (loss.arrival_time) {
    line.update({{"input", loss.input}, {"arrival_time", admin::to_text(*loss.arrival_time)}});
  }
  if (loss.stand_in != 0) line["stand_in"] = std::to_string(loss.stand_in);
  return line;
}

void print_losses(const std::vector<journal::Loss>& losses) {
  std::map<std::string, std::size_t> nameless;
  for (const journal::Loss& loss : losses) {
    if (loss.id == 0) {
      ++nameless[loss.queue];
      continue;
    }
    std::cout << "lost: message " << loss.id << ", from " << loss.queue;
    if (loss.arrival_time) {
      std::cout << "; it came in at " << loss.input << " at " << admin::to_text(*loss.arrival_time);
    }
    if (loss.stand_in != 0) {
      std::cout << ", and is in the error queue in that form, as " << loss.stand_in;
    }
    std::cout << '\n';
  }
  for (const auto& [queue, count] : nameless) {
    std::cout << "lost: " << count << " messages whose ids cannot be read, from " << queue << '\n';
  }
}

}  // namespace

int verify_journal(const Target& target) {
  const journal::Survey survey = journal::verify(data_dir_of(target));
  print_damage(std::cout, survey.damage, target.json);
  if (target.json) {
    std::cout << Json{{"kind", "summary"},           {"segments", survey.segments},
                      {"bytes", survey.bytes},       {"records", survey.records},
                      {"messages", survey.messages}, {"torn", survey.torn.has_value()}}
              << '\n';
  } else {
    if (survey.torn) {
      std::cout << text::printable(to_string(*survey.torn)) << "; it was never acknowledged\n";
    }
    std::cout << (survey.damage.empty() ? "no damage" : "`segue journal salvage` recovers the rest")
              << " (segments: " << survey.segments << ", size: " << text::size(survey.bytes)
              << ", records: " << survey.records
              << ", messages queued, failed or held: " << survey.messages << ")\n";
  }
  return survey.damage.empty() ? exit_success : exit_failure;
}

int dump_journal(const Target& target, const DumpOptions& options) {
  if (options.bodies)
    audit(target, admin::Audit::look, "journal/dump",
          {{"request", {{"id", admin::id_to_json(options.message)}}}});
  const journal::Survey survey =
      journal::dump(data_dir_of(target), [&](const journal::Record& record) {
        if (options.message != 0 && record.message != options.message) return;
        const Json line = to_json(record, options.bodies);
        target.json ? void(std::cout << admin::to_line(line) << '\n') : print_record(line);
        if (!std::cout) throw std::runtime_error("cannot write to standard output");
      });
  print_damage(std::cerr, survey.damage, false);
  return survey.damage.empty() ? exit_success : exit_failure;
}

int salvage_journal(const Target& target) {
  const journal::Salvage salvage = journal::salvage(data_dir_of(target));
  audit(target, admin::Audit::change, "journal/salvage", {{"lost", salvage.lost.size()}});
  print_damage(std::cout, salvage.damage, target.json);
  if (target.json) {
    for (const journal::Loss& loss : salvage.lost) {
      std::cout << admin::to_line(to_json(loss)) << '\n';
    }
    std::cout << admin::to_line({{"kind", "summary"},
                                 {"kept", salvage.kept},
                                 {"lost", salvage.lost.size()},
                                 {"may_have_lost_more", salvage.may_have_lost_more},
                                 {"set_aside", salvage.set_aside}})
              << '\n';
    return exit_success;
  }
  print_losses(salvage.lost);
  if (salvage.may_have_lost_more) {
    std::cout << "part of the journal's end is gone, so more of the latest messages may be lost "
                 "than are listed\n";
  }
  for (const std::string& file : salvage.set_aside) {
    std::cout << "set aside: " << text::printable(file) << '\n';
  }
  std::cout << (salvage.damage.empty() ? "no damage" : "the journal can be used again")
            << " (messages kept: " << salvage.kept << ", lost: " << salvage.lost.size() << ")\n";
  return exit_success;
}

int backup(const Target& target, const std::string& directory) {
  const std::filesystem::path destination = std::filesystem::absolute(directory);
  try {
    std::ignore = Remote(target).post("backup", {{"directory", destination.string()}});
  } catch (const admin::NotRunning&) {
    journal::backup(data_dir_of(target), destination);
  }
  if (const std::filesystem::path data_dir = data_dir_of(target);
      exists(data_dir / access::Accounts::file_name)) {
    access::Accounts(data_dir).copy_to(destination);
  }
  std::cout << "copied to " << text::printable(destination.string()) << '\n';
  return verify_journal({.data_dir = destination});
}

}  // namespace segue::cli
