#include <segue/filters.hpp>

#include <utility>

namespace segue {

std::unique_ptr<Filter> set_properties(std::vector<Assignment> assignments) {
  return parallel([assignments = std::move(assignments)](Message& message) {
    for (const auto& [key, values, source] : assignments) {
      std::vector<std::string> copied;  // The source may be this very property.
      if (source) {
        source(message, [&copied](std::string_view value) {
          if (!value.empty()) copied.emplace_back(value);
        });
      }
      message.erase(key);
      for (const std::string& value : values) message.add(key, value);
      for (const std::string& value : copied) message.add(key, value);
    }
  });
}

}  // namespace segue
