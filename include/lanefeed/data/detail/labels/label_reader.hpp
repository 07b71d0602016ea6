// Turns labels as they are written, in a list's column or a shard's members, into numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/labels/class_map.hpp"
#include "lanefeed/data/detail/labels/spellings.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/option_checks.hpp"
#include "lanefeed/data/detail/text.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The name of the folder that holds a file, or nothing if the path has none.
inline std::string_view leaf_folder(std::string_view path) {
  std::string_view name = ".";
  for (std::size_t slash = path.rfind('/'); name.empty() || name == ".";) {
    if (slash == std::string_view::npos) return {};
    path = path.substr(0, slash);
    slash = path.rfind('/');
    name = path.substr(slash + 1);
  }
  return name == ".." ? std::string_view() : name;
}

// Labels are all numbers, all class names, or all absent. A mixture is more likely a typing mistake
// or an "N/A" than a class. Only a column that the caller chose may have gaps.
class LabelReader {
 public:
  // What messages call the place that a label came from, such as "line 7".
  using NameOrigin = std::function<std::string(std::size_t origin)>;

  LabelReader(const CatalogOptions& options, NameOrigin name_origin)
      : name_origin_(std::move(name_origin)),
        classes_(from_public(options.classes)),
        classes_given_(!options.classes.empty()),
        allows_gaps_(is_chosen(options.label_column)) {
    for (const std::string& name : options.classes) {
      numbers_are_names_ = numbers_are_names_ || parse_whole_number(name).has_value();
    }
  }

  // Labels made from names are provisional until `finish`.
  std::int64_t read(std::string_view text, std::size_t origin) {
    if (text.empty()) {
      if (!allows_gaps_) expect(Kind::absent, text, origin);
      if (allows_gaps_ && gaps_++ == 0) first_gap_ = origin;
      return no_label;
    }
    const std::optional<std::int64_t> number = parse_whole_number(text);
    if (number && !numbers_are_names_) {
      expect(Kind::number, text, origin);
      return *number;
    }

    name_ = text;
    if (!is_utf8(text)) name_ = from_windows_1252(text);
    if (classes_given_) {
      expect(Kind::name, text, origin);
      if (const std::optional<std::int64_t> label = classes_.find(name_)) return *label;
      refuse(origin, text, "is not among the classes given: add it to classes");
    }
    if (resembles_numbers(text)) {
      refuse(origin, text, "is not plainly one whole number: give classes if it is a name");
    }
    expect(Kind::name, text, origin);
    if (const std::optional<std::int64_t> label = classes_.find(name_)) return *label;
    if (const std::string* other = spellings_.add(name_)) {
      refuse(origin, name_,
             formatted("looks like another spelling of \"%s\": correct one, give the classes",
                       excerpt(*other).c_str())
                 .c_str());
    }
    return classes_.add(name_);
  }

  // As in an ImageFolder, a folder's name is a name even if it is all digits.
  std::int64_t read_folder_of(std::string_view path, std::size_t origin) {
    const std::string_view leaf = leaf_folder(path);
    name_ = leaf;
    if (name_.empty()) {
      fail<DataError>(
          "%s: the image is in no class's folder: move it to one, or give label_column instead of "
          "folder_labels",
          name_origin_(origin).c_str());
    }
    kind_ = Kind::name;
    if (!classes_given_) {
      const std::int64_t label = classes_.add(name_);
      const auto folder_bytes = static_cast<std::size_t>(leaf.data() - path.data()) + leaf.size();
      note_folder(static_cast<std::size_t>(label), path.substr(0, folder_bytes));
      return label;
    }
    if (const std::optional<std::int64_t> label = classes_.find(name_)) return *label;
    fail<DataError>(
        "%s: the folder \"%s\" is not among the classes given: add it to classes, or give "
        "label_column as none",
        name_origin_(origin).c_str(), excerpt(name_).c_str());
  }

  bool found_numbers() const { return kind_ == Kind::number; }
  // That is, names that no class given vouches for.
  bool found_new_names() const { return kind_ == Kind::name && !classes_given_; }

  // Sets the listing's classes. Names that were found get their labels in sorted order, as class
  // folders do, so `for_each_label(f)` must call `f` on each label that was returned, to change it.
  template <class ForEachLabel>
  void finish(Listing& listing, const ForEachLabel& for_each_label) const {
    if (gaps_ > 0) {
      listing.warnings.push_back(formatted(
          "label_column is empty for %s, first at %s, so their label is -1: write -1 there if that "
          "is meant",
          counted(gaps_, "sample").c_str(), name_origin_(first_gap_).c_str()));
    }
    if (!merged_folders_.empty()) listing.warnings.push_back(merged_folders_);
    if (kind_ == Kind::absent) return;
    const Vector<std::string> names = classes_.names();
    listing.set_classes(names);
    if (!found_new_names()) return;
    Vector<std::string> classes = names;
    std::sort(classes.begin(), classes.end());
    listing.set_classes(classes);
    const ClassMap sorted(classes);
    Vector<std::int64_t> labels;
    labels.reserve(names.size());
    for (const std::string& name : names) labels.push_back(*sorted.find(name));
    for_each_label([&](std::int64_t& label) {
      if (label != no_label) label = labels[static_cast<std::size_t>(label)];
    });
  }

 private:
  enum class Kind { absent, number, name };

  // "a/b", "./a/b" and "/a//b" give the same.
  static Vector<std::string_view> steps_of(std::string_view folder) {
    Vector<std::string_view> steps;
    for (const std::string_view step : fields_of(folder, '/')) {
      if (!step.empty() && step != ".") steps.push_back(step);
    }
    return steps;
  }

  void note_folder(std::size_t label, std::string_view folder) {
    if (label == folders_.size()) folders_.emplace_back(folder);
    const std::string& first = folders_[label];
    if (folder == first || !merged_folders_.empty() || steps_of(folder) == steps_of(first)) return;
    merged_folders_ = formatted(
        "the folders \"%s\" and \"%s\" are both the class \"%s\", since only a folder's last name "
        "counts: give classes if that is meant, or else give each sample a label and use "
        "label_column",
        excerpt(first).c_str(), excerpt(folder).c_str(), excerpt(name_).c_str());
  }

  // "1.5", "1,000", "3 7", "2.5e-1", or too many digits. But "0-9" is a name.
  static bool resembles_numbers(std::string_view text) {
    if (text[0] == '-' || text[0] == '+') text.remove_prefix(1);
    const bool has_point = text.find('.') != std::string_view::npos;
    return std::any_of(text.begin(), text.end(), is_digit) &&
           text.find_first_not_of(has_point ? "0123456789.,; \teE+-" : "0123456789,; \t") ==
               std::string_view::npos;
  }

  [[noreturn]] void refuse(std::size_t origin, std::string_view text, const char* cause) const {
    fail<DataError>("%s: the label \"%s\" %s, or give label_column as another column or as none",
                    name_origin_(origin).c_str(), excerpt(text).c_str(), cause);
  }

  void expect(Kind kind, std::string_view text, std::size_t origin) {
    if (!first_origin_) {
      kind_ = kind;
      first_origin_ = origin;
      first_text_ = text;
    } else if (kind != kind_) {
      fail<DataError>("%s has %s, but %s has %s: %s", name_origin_(origin).c_str(),
                      describe(kind, text).c_str(), name_origin_(*first_origin_).c_str(),
                      describe(kind_, first_text_).c_str(), remedy_for_mixture(kind));
    }
  }

  const char* remedy_for_mixture(Kind kind) const {
    if (kind == Kind::absent || kind_ == Kind::absent) {
      return "add the label, or give label_column, whose gaps are unlabelled";
    }
    return allows_gaps_ ? "if one stands for no label, leave it empty; if both are classes, give "
                          "the classes"
                        : "correct the one that is wrong; if both are classes, give "
                          "the classes; if this is the wrong column, give label_column";
  }

  static std::string describe(Kind kind, std::string_view text) {
    if (kind == Kind::absent) return "no label";
    return (kind == Kind::number ? "the number \"" : "the name \"") + excerpt(text) +
           "\" for a label";
  }

  NameOrigin name_origin_;
  ClassMap classes_;
  Spellings spellings_;
  bool classes_given_;
  bool allows_gaps_;
  // With class folders "1", "10" and "2", the label "2" means the third.
  bool numbers_are_names_ = false;
  Kind kind_ = Kind::absent;
  std::optional<std::size_t> first_origin_;
  std::string first_text_;
  std::size_t gaps_ = 0;
  std::size_t first_gap_ = 0;
  std::string name_;
  // The first folder of each class, and a warning about the first class that has a second.
  Vector<std::string> folders_;
  std::string merged_folders_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
