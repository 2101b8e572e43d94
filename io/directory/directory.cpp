#include <segue/directory.hpp>

#include <utility>

#include <segue/text.hpp>

#include "io/directory/directory_input.hpp"
#include "io/directory/directory_output.hpp"
#include "io/directory/naming.hpp"
#include "kernel/routing/requirements.hpp"

namespace segue::directory {
namespace {

std::vector<Problem> problems_of(const Options& options, Mode mode) {
  std::vector<Problem> problems = check(options.retry, "retry");
  const Requirements require(problems);
  std::error_code missing;
  require(mode == Mode::input || mode == Mode::output, "mode",
          "must be input or output for a directory");
  require(!options.path.empty(), "path", "is missing");
  require(!equivalent(options.path, options.move_to, missing) &&
              (options.path / "").lexically_normal() != (options.move_to / "").lexically_normal(),
          "move_to", "must be another directory than path");
  require(!options.pattern.empty() && !options.pattern.contains('/'), "pattern",
          R"(must be for names within the directory, such as "*.hl7")");
  require(!options.pattern.contains('{') || !options.pattern.contains(','), "pattern",
          "cannot list choices in braces; use a point for each");
  require(options.poll_interval.count() > 0, "poll_interval", "must be longer than zero");
  require(options.max_file > 0 && options.max_file <= max_message_bytes, "max_file",
          "must be from 1 byte to 1 GiB");
  require.readable("file_name", [&] { return Naming(options.name); });
  return problems;
}

std::string identity_of(const Options& options) {
  const auto& [path, retry, pattern, move_to, settle, poll_interval, max_file, name] = options;
  return text::join(path.string(), "\n", pattern, "\n", move_to.string(), "\n", name, "\n",
                    settle.count(), " ", poll_interval.count(), " ", max_file,
                    segue::identity_of(retry));
}

Drivers make_drivers(const Options& options, Mode mode) {
  return {.make_input =
              [options](Input& input) { return std::make_unique<DirectoryInput>(input, options); },
          .make_output = [options](Output& output,
                                   InputDriver* /*input*/) { return make_output(output, options); },
          .problems = problems_of(options, mode),
          .acknowledges = true,
          .identity = identity_of(options),
          .sources = {text::join("the files ", text::lower(options.pattern), " of ",
                                 (options.path / "").lexically_normal())}};
}

}  // namespace

PointType point(Options options) { return std::bind_front(make_drivers, std::move(options)); }

}  // namespace segue::directory
