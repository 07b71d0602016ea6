// Reads one JSON object (RFC 8259): a line of a list, or a member of a shard.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t max_json_bytes = 1 << 20;
inline constexpr int max_json_depth = 64;

struct JsonMember {
  enum class Type { null, boolean, number, string, array, object };

  // With the keys of the objects around it, as in "meta.label".
  std::string_view key;
  // 1 in the outermost object.
  int depth;
  Type type;
  // A string's is decoded. An array or an object has none.
  std::string_view text;
  // The value as it is written.
  std::string_view json;
};

// It also takes NaN and Infinity, which Python writes. Errors are DataErrors that leave the text's
// name to the caller, who also keeps it within max_json_bytes.
class JsonObjectReader {
 public:
  // Its argument is valid only during the call.
  using Visit = std::function<void(const JsonMember&)>;

  // Visits the members of the object and of the objects within it, but nothing inside an array.
  void read(std::string_view text, const Visit& visit) {
    text_ = text;
    at_ = 0;
    key_.clear();
    if (peek() != '{') refuse("an object");
    read_object(1, &visit);
    peek();
    if (at_ < text_.size()) refuse("the end");
  }

 private:
  using Type = JsonMember::Type;

  [[noreturn]] void refuse(const char* expected) const {
    fail<DataError>("the JSON %s at byte %zu, where %s should come",
                    at_ < text_.size() ? "is malformed" : "is cut short", at_ + 1, expected);
  }

  char current() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  // Passes over white space.
  char peek() {
    while (current() == ' ' || current() == '\t' || current() == '\n' || current() == '\r') ++at_;
    return current();
  }

  bool take(char c) {
    const bool found = current() == c;
    if (found) ++at_;
    return found;
  }

  bool take_word(std::string_view word) {
    const bool found = starts_with(text_.substr(at_), word);
    if (found) at_ += word.size();
    return found;
  }

  bool take_token(char c) { return peek() == c && take(c); }

  void enter(int depth) {
    if (depth > max_json_depth) {
      fail<DataError>("the JSON is nested deeper than the limit of %d levels", max_json_depth);
    }
    ++at_;
  }

  // NOLINTBEGIN(misc-no-recursion): `enter` bounds it.
  void read_object(int depth, const Visit* visit) {
    enter(depth);
    if (take_token('}')) return;
    const std::size_t outer_length = key_.size();
    do {
      if (peek() != '"') refuse("a key in double quotes");
      if (depth > 1) key_ += '.';
      read_string(key_);
      if (!take_token(':')) refuse("a colon");
      peek();
      const std::size_t start = at_;
      const Type type = read_value(depth, visit);
      if (type == Type::array || type == Type::object) value_.clear();
      if (visit != nullptr) (*visit)({key_, depth, type, value_, text_.substr(start, at_ - start)});
      key_.resize(outer_length);
    } while (take_token(','));
    if (!take_token('}')) refuse("a comma or }");
  }

  void read_array(int depth) {
    enter(depth);
    if (take_token(']')) return;
    do {
      read_value(depth, nullptr);
    } while (take_token(','));
    if (!take_token(']')) refuse("a comma or ]");
  }

  Type read_value(int depth, const Visit* visit) {
    value_.clear();
    switch (peek()) {
      case '{':
        read_object(depth + 1, visit);
        return Type::object;
      case '[':
        read_array(depth + 1);
        return Type::array;
      case '"':
        read_string(value_);
        return Type::string;
      default:
        break;
    }
    if (take_word("null")) return Type::null;
    const std::size_t start = at_;
    const bool is_boolean = take_word("true") || take_word("false");
    if (!is_boolean) pass_number();
    value_ = text_.substr(start, at_ - start);
    return is_boolean ? Type::boolean : Type::number;
  }
  // NOLINTEND(misc-no-recursion)

  void pass_number() {
    const auto pass_digits = [this](const char* expected) {
      if (!is_digit(current())) refuse(expected);
      while (is_digit(current())) ++at_;
    };
    take('-');
    if (take_word("NaN") || take_word("Infinity")) return;
    if (!take('0')) pass_digits("a value");
    if (take('.')) pass_digits("a digit");
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      pass_digits("a digit");
    }
  }

  // Appends it to `result`.
  void read_string(std::string& result) {
    for (++at_;;) {
      const std::size_t start = at_;
      while (static_cast<unsigned char>(current()) >= ' ' && current() != '"' &&
             current() != '\\') {
        ++at_;
      }
      result += text_.substr(start, at_ - start);
      if (take('"')) return;
      if (!take('\\')) refuse("a closing quote");
      if (take('u')) {
        append_utf8(result, read_code_point());
        continue;
      }
      const std::size_t escape = std::string_view("\"\\/bfnrt").find(current());
      if (escape == std::string_view::npos) refuse("an escape such as \\\\ or \\n");
      result += "\"\\/\b\f\n\r\t"[escape];
      ++at_;
    }
  }

  // A surrogate without its partner is kept as it is.
  std::uint32_t read_code_point() {
    const std::uint32_t lead = read_code_unit();
    const std::size_t after_lead = at_;
    if (lead >> 10 == 0x36 && take_word("\\u")) {
      const std::uint32_t trail = read_code_unit();
      if (trail >> 10 == 0x37) return 0x10000 + ((lead & 0x3FF) << 10 | (trail & 0x3FF));
    }
    at_ = after_lead;
    return lead;
  }

  std::uint32_t read_code_unit() {
    std::uint32_t unit = 0;
    for (int i = 0; i < 4; ++i, ++at_) {
      const std::size_t digit = std::string_view("0123456789abcdef").find(to_lower(current()));
      if (digit == std::string_view::npos) refuse("a hexadecimal digit");
      unit = unit << 4 | static_cast<std::uint32_t>(digit);
    }
    return unit;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string key_;
  std::string value_;
};

// A member's value as LabelReader reads it. null is no label, false is 0, and true is 1.
inline std::string_view label_text(const JsonMember& member) {
  using Type = JsonMember::Type;
  if (member.type == Type::boolean) return member.text == "true" ? "1" : "0";
  if (member.text == "NaN" && member.type == Type::number) return {};
  if (member.type == Type::array || member.type == Type::object ||
      (member.type == Type::number && !parse_whole_number(member.text))) {
    fail<DataError>(
        "\"%s\" holds %s, not plainly one whole number or name: give label_column as another key "
        "or as none",
        excerpt(member.key).c_str(),
        member.type == Type::array    ? "an array"
        : member.type == Type::object ? "an object"
                                      : excerpt(member.text).c_str());
  }
  return trim(member.text);
}

// A member's value as Catalog::field gives it.
inline std::optional<std::string_view> field_text(const JsonMember& member) {
  if (member.type == JsonMember::Type::null) return std::nullopt;
  return member.type == JsonMember::Type::string ? member.text : member.json;
}

// Keeps the text of a member that may occur only once in its object.
inline void keep_once(const JsonMember& member, std::string_view text,
                      std::optional<std::string>& kept) {
  if (kept) fail<DataError>("the key \"%s\" occurs twice", excerpt(member.key).c_str());
  kept.emplace(text);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
