// Builds JSON text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "lanefeed/core/detail/format.hpp"

namespace load {

// A file's name may be any bytes. Those that are not UTF-8 become U+FFFD.
inline std::string json_string(std::string_view text) {
  const auto byte = [&](std::size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  std::string out = "\"";
  for (std::size_t i = 0; i < text.size();) {
    const int lead = byte(i);
    const std::size_t length = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    // The second byte's range rules out overlong forms, surrogates and what is past U+10FFFF.
    const int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const int high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    bool valid =
        lead < 0x80 || (lead >= 0xc2 && lead <= 0xf4 && byte(i + 1) >= low && byte(i + 1) <= high);
    for (std::size_t k = 2; k < length; ++k) valid = valid && (byte(i + k) & 0xc0) == 0x80;
    if (!valid) {
      out += "\\ufffd";
    } else if (lead < 0x20) {
      out += lanefeed::detail::formatted("\\u%04x", lead);
    } else {
      if (lead == '"' || lead == '\\') out += '\\';
      out += text.substr(i, length);
    }
    i += valid ? length : 1;
  }
  return out + "\"";
}

class JsonObject {
 public:
  // `value` is a finite number, a bool, text, a JsonObject, or a vector of those.
  template <class T>
  JsonObject& add(std::string_view key, const T& value) {
    members_ += (members_.empty() ? "" : ", ") + json_string(key) + ": " + encode(value);
    return *this;
  }

  std::string text() const { return "{" + members_ + "}"; }

 private:
  template <class T>
  static std::string encode(const T& value) {
    if constexpr (std::is_same_v<T, JsonObject>) {
      return value.text();
    } else if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      return std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return lanefeed::detail::formatted("%.9g", value);
    } else {
      return json_string(value);
    }
  }

  template <class T>
  static std::string encode(const std::vector<T>& values) {
    std::string out;
    for (const T& value : values) out += (out.empty() ? "" : ", ") + encode(value);
    return "[" + out + "]";
  }

  std::string members_;
};

}  // namespace load
