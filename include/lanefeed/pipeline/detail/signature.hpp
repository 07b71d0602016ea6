// Names a step and its options twice: as text for people, and as a hash for saved states.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>

#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The hash (FNV-1a) takes numbers by their bits, so neither rounding nor the locale reaches it.
// Saved states hold it: a new option must stay out of the signature while it has its default.
class Signature {
 public:
  // Adds `key=word`.
  Signature& add(std::string_view key, std::string_view word) {
    begin(key);
    text_ += word;
    absorb(word);
    return *this;
  }

  // Adds `key=1` or `key=(1, 2)`.
  Signature& add(std::string_view key, std::initializer_list<double> numbers) {
    return add_list(key, {numbers.begin(), numbers.size()});
  }

  Signature& add_list(std::string_view key, Span<const double> numbers) {
    begin(key);
    const char* separator = numbers.size() > 1 ? "(" : "";
    for (const double number : numbers) {
      char digits[32];
      std::snprintf(digits, sizeof digits, "%s%g", separator, number);
      text_ += digits;
      separator = ", ";
      std::uint64_t bits = 0;
      std::memcpy(&bits, &number, sizeof bits);
      absorb(bits);
    }
    if (numbers.size() > 1) text_ += ')';
    return *this;
  }

  // Adds `name(options)`.
  Signature& add_call(std::string_view name, const Signature& options) {
    if (!text_.empty()) text_ += ", ";
    text_.append(name).append("(").append(options.text_).append(")");
    absorb(name);
    absorb(options.hash_);
    return *this;
  }

  const std::string& text() const { return text_; }
  std::uint64_t hash() const { return hash_; }

 private:
  void begin(std::string_view key) {
    if (!text_.empty()) text_ += ", ";
    text_.append(key).append("=");
    absorb(key);
  }

  void absorb_byte(std::uint8_t byte) { hash_ = (hash_ ^ byte) * 0x100000001b3; }
  void absorb(std::uint64_t number) {
    for (int shift = 0; shift < 64; shift += 8) {
      absorb_byte(static_cast<std::uint8_t>(number >> shift));
    }
  }
  void absorb(std::string_view word) {
    absorb(word.size());
    for (const char letter : word) absorb_byte(static_cast<std::uint8_t>(letter));
  }

  std::string text_;
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
