#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "io/script/program.hpp"

namespace segue::javascript {

/// What `api.js` passes to each of its native functions.
struct Request {
  std::size_t number = 0;  ///< Mostly of a message: zero for the input, then the outputs.
  std::string_view first{};
  std::string_view second{};
};

/// Its views last until the next request.
using Reply =
    std::variant<std::monostate, std::size_t, std::string_view, std::vector<std::string_view>>;

/// All that a script does to one message. Nothing shows in that message before `finish`. A request
/// that cannot be met throws, and the script gets an exception.
class Run {
 public:
  explicit Run(const Program& program) noexcept : program_(program) {}

  void begin(Message& message, FilterContext& context) noexcept;
  void finish();

  /// Lets go of every message, however the run has ended.
  void clear() noexcept;

  /// Adds copies of the input until there are so many outputs.
  void reach(std::size_t outputs);

  /// Whether the engine wants the worker back. If so, the message waits for another try.
  bool gives_way();

  void fail(std::string_view cause, std::string_view stack);

  Reply append(const Request& request);
  Reply get_text(const Request& request);
  Reply set_text(const Request& request);
  template <Form form>
  Reply get_field(const Request& request);
  template <Form form>
  Reply set_field(const Request& request);
  Reply count_repeats(const Request& request);
  Reply remove_field(const Request& request);
  Reply add_segment(const Request& request);
  Reply get_property(const Request& request);
  Reply list_property(const Request& request);
  Reply set_property(const Request& request);
  Reply add_property(const Request& request);
  Reply erase_property(const Request& request);
  Reply add_error(const Request& request);
  Reply report_exception(const Request& request);
  Reply log(const Request& request);
  Reply look_up(const Request& request);

 private:
  struct Output {
    Message message;
    std::optional<Parsed> edited{};
    bool has_changed = false;
    std::size_t bytes = 0;  // That it does not share with the input.
  };

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  template <class Value>
  using ByName = std::unordered_map<std::string, Value, Hash, std::equal_to<>>;

  void add_output(const Message& original);
  [[nodiscard]] Output& output(const Request& request);
  [[nodiscard]] const Message& message(const Request& request);
  [[nodiscard]] Message& changed_message(const Request& request);
  [[nodiscard]] Parsed& edit(const Request& request);
  template <class Read>
  auto read(const Request& request, Read reader);
  void save(const Request& request);
  void save(Output& output);
  void weigh(Output& output, std::size_t more = 0);

  [[nodiscard]] const Field& field(std::string_view path);
  [[nodiscard]] std::optional<Key> find_key(const Message& message, std::string_view name);
  [[nodiscard]] Key make_key(std::string_view name);

  const Program& program_;
  Message* input_ = nullptr;
  FilterContext* context_ = nullptr;
  std::vector<std::unique_ptr<Output>> outputs_;  // Those from `used_` on are spare.
  std::size_t used_ = 0;
  std::size_t bytes_ = 0;  // Of them all.
  std::vector<Output*> edited_;
  std::optional<std::string> errors_;
  bool has_given_way_ = false;
  std::string reply_;
  ByName<Field> fields_;
  ByName<Key> keys_;
};

}  // namespace segue::javascript
