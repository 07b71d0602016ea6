// Turns the label column of a list file into numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/class_map.hpp"
#include "lanefeed/data/detail/file_listing.hpp"
#include "lanefeed/data/detail/list/spellings.hpp"
#include "lanefeed/data/detail/text.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A list's labels are all numbers, all class names, or all absent. A mixture is more likely a
// typing mistake or an "N/A" than a class.
class ListLabels {
 public:
  explicit ListLabels(const std::vector<std::string>& classes)
      : classes_(from_public(classes)), classes_given_(!classes.empty()) {
    numbers_are_names_ = std::any_of(classes.begin(), classes.end(), [](const std::string& name) {
      return parse_whole_number(name).has_value();
    });
  }

  // Labels made from names are provisional until `finish`.
  std::int64_t read(std::string_view text, std::size_t line) {
    if (text.empty()) {
      expect(Kind::absent, text, line);
      return no_label;
    }
    const std::optional<std::int64_t> number = parse_whole_number(text);
    if (number && !numbers_are_names_) {
      expect(Kind::number, text, line);
      return *number;
    }

    name_ = text;
    if (!is_utf8(text)) name_ = from_windows_1252(text);
    if (classes_given_) {
      expect(Kind::name, text, line);
      if (const std::optional<std::int64_t> label = classes_.find(name_)) return *label;
      fail<DataError>("line %zu: the label \"%s\" is not among the classes given", line,
                      excerpt(text).c_str());
    }
    if (resembles_numbers(text)) {
      fail<DataError>("line %zu: the label \"%s\" is not plainly one whole number", line,
                      excerpt(text).c_str());
    }
    expect(Kind::name, text, line);
    if (const std::optional<std::int64_t> label = classes_.find(name_)) return *label;
    if (const std::string* other = spellings_.add(name_)) {
      fail<DataError>(
          "line %zu: the label \"%s\" looks like another spelling of \"%s\": correct one, or give "
          "the classes",
          line, excerpt(name_).c_str(), excerpt(*other).c_str());
    }
    return classes_.add(name_);
  }

  // Names that were found get their labels in sorted order, as class folders do.
  void finish(FileListing& listing) const {
    if (kind_ == Kind::absent) return;
    const Vector<std::string> names = classes_.names();
    listing.classes = to_public(names);
    if (classes_given_ || kind_ == Kind::number) return;
    Vector<std::string> classes = names;
    std::sort(classes.begin(), classes.end());
    listing.classes = to_public(classes);
    const ClassMap sorted(classes);
    Vector<std::int64_t> labels;
    labels.reserve(names.size());
    for (const std::string& name : names) labels.push_back(*sorted.find(name));
    for (FileListing::Entry& entry : listing.entries) {
      entry.label = labels[static_cast<std::size_t>(entry.label)];
    }
  }

 private:
  enum class Kind { absent, number, name };

  // "1.5", "1,000", "3 7", "2.5e-1", or too many digits. But "0-9" is a name.
  static bool resembles_numbers(std::string_view text) {
    if (text[0] == '-' || text[0] == '+') text.remove_prefix(1);
    const bool has_point = text.find('.') != std::string_view::npos;
    return std::any_of(text.begin(), text.end(), is_digit) &&
           text.find_first_not_of(has_point ? "0123456789.,; \teE+-" : "0123456789,; \t") ==
               std::string_view::npos;
  }

  void expect(Kind kind, std::string_view text, std::size_t line) {
    if (first_line_ == 0) {
      kind_ = kind;
      first_line_ = line;
      first_text_ = text;
    } else if (kind != kind_) {
      fail<DataError>("line %zu has %s, but line %zu has %s%s", line, describe(kind, text).c_str(),
                      first_line_, describe(kind_, first_text_).c_str(),
                      kind == Kind::absent || kind_ == Kind::absent
                          ? ""
                          : ": if both are classes, give the classes");
    }
  }

  static std::string describe(Kind kind, std::string_view text) {
    if (kind == Kind::absent) return "no label";
    return (kind == Kind::number ? "the number \"" : "the name \"") + excerpt(text) +
           "\" for a label";
  }

  ClassMap classes_;
  Spellings spellings_;
  bool classes_given_;
  // With class folders "1", "10" and "2", the label "2" means the third.
  bool numbers_are_names_;
  Kind kind_ = Kind::absent;
  std::size_t first_line_ = 0;
  std::string first_text_;
  std::string name_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
