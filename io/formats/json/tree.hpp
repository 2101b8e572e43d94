#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

/// JSON as a tree that remembers how each value was spelt, so that a change moves no other byte.
namespace segue::json {

enum class Type : std::uint8_t { null, boolean, number, string, array, object };

struct Node {  // NOLINT(misc-no-recursion): see max_nesting
  [[nodiscard]] bool is_container() const noexcept { return type >= Type::array; }

  Type type = Type::null;
  bool has_changed = false;  ///< Of a container, whose `raw` is then out of date.
  std::string_view key{};
  std::string_view text{};  ///< Of a string.
  std::string_view lead{};  ///< From after the comma or bracket before it, with any key.
  std::string_view raw = "null";
  std::string_view trail{};  ///< Up to the comma or bracket after it.
  std::pmr::vector<Node> children{};
};

/// Makes nodes, and owns all that they refer to.
class Forest {
 public:
  Forest();
  Forest(const Forest&) = delete;
  Forest& operator=(const Forest&) = delete;
  ~Forest();

  /// No node may be left.
  void clear() noexcept;

  /// Of an object or an array, with any white space around it. Throws `std::runtime_error`.
  Node parse(std::string_view text);

  Node blank() { return {.children = std::pmr::vector<Node>(&memory_)}; }
  std::string_view keep(std::string_view text);

 private:
  class Reader;

  std::pmr::unsynchronized_pool_resource pool_;
  std::pmr::monotonic_buffer_resource memory_{&pool_};
  std::unique_ptr<Reader> reader_;
};

/// Adds the value alone, without what leads and trails it.
void spell(const Node& node, std::string& out);

/// As a JSON string.
std::string quote(std::string_view text);

}  // namespace segue::json
