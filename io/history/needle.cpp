#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <cstring>
#include <locale>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/history/terms.hpp"

namespace segue::history {
namespace {

bool is_ascii(std::string_view bytes) noexcept {
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

void fold_ascii(std::string_view bytes, std::string& folded) {
  folded.resize(bytes.size());
  std::ranges::transform(bytes, folded.begin(), [](char letter) { return text::lower(letter); });
}

std::string decode_leniently(std::string_view body, std::string_view assumed_charset) {
  try {
    return charset::decode(body, charset::of_body(body, assumed_charset));
  } catch (const std::runtime_error&) {
    return charset::decode(body, likeliest_charset);
  }
}

}  // namespace

void fold(std::string_view text, std::string& folded) {
  if (is_ascii(text)) return fold_ascii(text, folded);
  using boost::locale::conv::utf_to_utf;
  static const std::locale unicode("C.UTF-8");
  std::wstring letters = utf_to_utf<wchar_t>(text.begin(), text.end());
  std::use_facet<std::ctype<wchar_t>>(unicode).tolower(letters.data(),
                                                       letters.data() + letters.size());
  folded = utf_to_utf<char>(letters);
}

Needle::Needle(std::string_view text) : is_ascii_(is_ascii(text)) { fold(text, folded_); }

bool Needle::is_in(std::string_view body, std::string_view assumed_charset) const {
  thread_local std::string hay;
  is_ascii_ ? fold_ascii(body, hay) : fold(decode_leniently(body, assumed_charset), hay);
  return memmem(hay.data(), hay.size(), folded_.data(), folded_.size()) != nullptr;
}

}  // namespace segue::history
