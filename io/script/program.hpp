#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <segue/javascript.hpp>

namespace segue::javascript {

/// A script with its libraries, checked and joined. All instances of its filter share it.
class Program {
 public:
  /// What the joined text is called in a stack.
  static constexpr std::string_view url = "segue-script";

  /// Declares the fields that the script names to the route. Throws `SetupError`.
  Program(RouteBuilder& route, Source script, Options options);

  [[nodiscard]] const std::string& function() const noexcept { return function_; }
  [[nodiscard]] const std::string& route() const noexcept { return route_; }
  [[nodiscard]] const Definitions& definitions() const noexcept { return definitions_; }
  [[nodiscard]] std::chrono::nanoseconds time_limit() const noexcept { return time_limit_; }

  /// Throws `std::invalid_argument`.
  [[nodiscard]] const LookupTable& table(std::string_view name) const;

  /// As `file:line`, for the innermost of the script's frames in a stack.
  [[nodiscard]] std::string place_in(std::string_view stack) const;

 private:
  struct Piece {
    std::size_t first_joined_line;
    std::string file;
    std::size_t first_line;
  };

  void add(Source& source, std::vector<Problem>& problems);
  void check_names(RouteBuilder& route, const Source& script, std::vector<Problem>& problems) const;
  [[nodiscard]] Origin origin_of(std::size_t joined_line) const;

  std::string route_;
  Definitions definitions_;
  std::vector<std::shared_ptr<const LookupTable>> tables_;
  std::chrono::nanoseconds time_limit_;
  std::string function_;
  std::size_t next_line_ = 1;
  std::vector<Piece> pieces_;
};

}  // namespace segue::javascript
