#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/charset/names.hpp"

namespace segue::charset {
namespace {

/// Senders choose the names, and one set has many.
constexpr std::size_t kept_converters = 64;

constexpr auto failure = static_cast<std::size_t>(-1);

/// Null if there is none. Each thread has its own, since they have state.
iconv_t find_converter(const std::string& from, const std::string& to) {
  struct Close {
    void operator()(iconv_t converter) const noexcept { iconv_close(converter); }
  };
  thread_local std::map<std::pair<std::string, std::string>, std::unique_ptr<void, Close>>
      converters;
  std::pair key(from, to);
  if (const auto found = converters.find(key); found != converters.end()) {
    return found->second.get();
  }
  // After a slash, a name could ask iconv to leave characters out.
  if ((from + to).find_first_of(std::string_view("/,\0", 3)) != std::string::npos) return nullptr;
  iconv_t opened = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::uintptr_t>(opened) == failure) return nullptr;
  if (converters.size() == kept_converters) converters.clear();
  converters[std::move(key)].reset(opened);
  return opened;
}

enum class Way : std::uint8_t { decoding, encoding };

std::string transcode(std::string_view input, std::string_view charset, Way way) {
  const std::string name = standard_name(charset);
  if (name == utf8 && is_plain(input)) return std::string(input);
  iconv_t converter = way == Way::decoding ? find_converter(name, std::string(utf8))
                                           : find_converter(std::string(utf8), name);
  if (converter == nullptr) {
    throw std::runtime_error("unknown character set " + text::quote(charset));
  }
  iconv(converter, nullptr, nullptr, nullptr, nullptr);

  std::string output(input.size() + (input.size() / 8) + 16, '\0');
  std::size_t used = 0;
  char* next = const_cast<char*>(input.begin());  // NOLINT(*-const-cast): iconv only reads
  std::size_t left = input.size();
  // Null input ends the text, which takes bytes in a set with shifts.
  for (char** source : {&next, static_cast<char**>(nullptr)}) {
    for (std::size_t result = failure; result == failure;) {
      char* end = output.data() + used;
      std::size_t room = output.size() - used;
      result = iconv(converter, source, &left, &end, &room);
      used = output.size() - room;
      if (result == failure && errno == E2BIG) {
        output.resize(2 * output.size());
      } else if (result != 0 && way == Way::encoding && name != utf8) {
        throw std::runtime_error("the text has a character that " + name + " lacks");
      } else if (result != 0) {
        throw std::runtime_error("the bytes are not " + name +
                                 (charset.empty() ? ", and no other charset is given" : ""));
      }
    }
  }
  output.resize(used);
  return output;
}

}  // namespace

bool is_known(std::string_view charset) {
  return find_converter(standard_name(charset), std::string(utf8)) != nullptr;
}

std::string decode(std::string_view bytes, std::string_view charset) {
  return transcode(bytes, charset, Way::decoding);
}

std::string encode(std::string_view text, std::string_view charset) {
  return transcode(text, charset, Way::encoding);
}

}  // namespace segue::charset
