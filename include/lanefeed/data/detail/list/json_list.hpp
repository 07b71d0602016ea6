// Reads a list file in JSON Lines: an object on each line, whose keys are the columns.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/json_object.hpp"
#include "lanefeed/data/detail/list/list_rows.hpp"
#include "lanefeed/data/detail/list/row_sink.hpp"
#include "lanefeed/data/detail/list/text_lines.hpp"
#include "lanefeed/data/detail/option_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Passes over blank lines and comments.
inline std::optional<std::string_view> next_json_line(TextLines& lines) {
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::string_view text = trim(*line);
    if (!text.empty() && text[0] != '#') return text;
  }
  return std::nullopt;
}

class JsonListReader {
 public:
  JsonListReader(const ByteSource& source, const CatalogOptions& options, ListPaths& paths,
                 RowSink& samples)
      : source_(source), options_(options), paths_(paths), samples_(samples) {}

  void read() {
    visit_rows(
        rows_examined, [this](const JsonMember& member) { examine(member); }, [](auto...) {});
    if (is_chosen(options_.mask_column))
      mask_key_ = chosen_key(options_.mask_column, "mask_column");
    std::optional<std::string> other_key;
    if (const Column other = samples_.other_column(); is_chosen(other)) {
      other_key = chosen_key(other, "the column");
    }
    const std::string path_key = find_path_key();
    const std::optional<std::string> label_key = find_label_key(path_key);

    std::optional<std::string> path;
    std::optional<std::string> label;
    std::optional<std::string> mask;
    std::optional<std::string> other;
    bool any_label = false;
    bool any_mask = false;
    bool any_other = false;
    const auto take = [&](const JsonMember& member) {
      if (member.key == path_key) keep_once(member, member.text, path);
      if (label_key && member.key == *label_key) keep_once(member, label_text(member), label);
      if (mask_key_ && member.key == *mask_key_)
        keep_once(member, field_text(member).value_or(""), mask);
      if (other_key && member.key == *other_key) {
        any_other = true;
        if (const auto text = field_text(member)) keep_once(member, *text, other);
      }
    };
    visit_rows(static_cast<std::size_t>(-1), take, [&](std::string_view row, std::size_t number) {
      if (!path) refuse_key(number, "path_column", path_key);
      // A path ends at a zero byte, and so would name another file.
      if (path->find('\0') != std::string::npos) path->clear();
      if (mask && mask->find('\0') != std::string::npos) mask->clear();
      samples_.add({*path, label ? std::string_view{*label} : "",
                    mask ? std::string_view{*mask} : "", other, row, number});
      any_mask = any_mask || mask.has_value();
      any_label = any_label || label.has_value();
      path.reset();
      label.reset();
      mask.reset();
      other.reset();
    });
    if (label_key && !any_label) refuse_key(first_line_, "label_column", *label_key);
    if (mask_key_ && !any_mask) refuse_key(first_line_, "mask_column", *mask_key_);
    if (other_key && !any_other) refuse_key(first_line_, "the column", *other_key);
    samples_.finish(formatted("\"%s\"", excerpt(label_key.value_or("")).c_str()));
  }

 private:
  // A key of the outermost objects, and how much its values look like the paths of images.
  struct Key {
    std::string name;
    std::string first_value;
    int score = 0;
  };

  // Only this many of them can be guessed, or given by number.
  static constexpr std::size_t most_keys = 256;

  template <class EndRow>
  void visit_rows(std::size_t count, const JsonObjectReader::Visit& visit, const EndRow& end_row) {
    TextLines lines(source_, max_json_bytes);
    for (std::optional<std::string_view> row; count > 0 && (row = next_json_line(lines)); --count) {
      if (first_line_ == 0) first_line_ = lines.number();
      try {
        json_.read(*row, visit);
      } catch (const DataError& error) {
        fail<DataError>("line %zu: %s", lines.number(), error.what());
      }
      end_row(*row, lines.number());
    }
  }

  void examine(const JsonMember& member) {
    if (member.depth > 1) return;
    std::size_t i = 0;
    while (i < keys_.size() && keys_[i].name != member.key) ++i;
    if (i == most_keys) return;
    if (i == keys_.size()) keys_.push_back({std::string(member.key), excerpt(member.text)});
    const bool is_label = options_.label_column.kind == Column::Kind::name
                              ? member.key == options_.label_column.name
                              : member.key == "label";
    if (is_automatic(options_.path_column) && !is_label && files_tried_++ < most_files_tried) {
      keys_[i].score += paths_.score(member.text);
    }
  }

  // The names in quotes, for a message.
  std::string key_names() const {
    std::string names;
    for (const Key& key : keys_) {
      names += formatted("%s\"%s\"", names.empty() ? "" : ", ", excerpt(key.name).c_str());
    }
    return names.empty() ? "none" : excerpt(names);
  }

  [[noreturn]] void refuse_key(std::size_t line, const char* option, const std::string& key) const {
    fail<DataError>(
        "line %zu has no key \"%s\": give %s as one of its keys (the first rows have %s)", line,
        excerpt(key).c_str(), option, key_names().c_str());
  }

  const std::string& chosen_key(const Column& column, const char* option) const {
    if (column.kind == Column::Kind::name) return column.name;
    const auto number = static_cast<std::size_t>(column.number);
    if (number < keys_.size()) return keys_[number].name;
    fail<DataError>("%s is %zu, but columns count from 0, and the keys are %s", option, number,
                    key_names().c_str());
  }

  // With a suffix, the masks' key may be the images' too.
  bool names_masks(const Key& key) const {
    return key.name == mask_key_ && options_.mask_suffix.empty() && keys_.size() > 1;
  }

  std::string find_path_key() const {
    if (is_chosen(options_.path_column)) return chosen_key(options_.path_column, "path_column");
    const Key* best = nullptr;
    for (const Key& key : keys_) {
      if (!names_masks(key) && key.score > (best != nullptr ? best->score : 0)) best = &key;
    }
    if (best == nullptr && paths_.adds_suffix()) {
      Vector<std::string> tried;
      for (std::size_t i = 0; i < keys_.size() && i < 4; ++i) tried.push_back(keys_[i].first_value);
      paths_.refuse_missing(first_line_, tried);
    }
    if (best == nullptr) {
      fail<DataError>("line %zu: none of the keys (%s) names an image file: %s", first_line_,
                      key_names().c_str(), path_remedies);
    }
    for (const Key& key : keys_) {
      if (&key == best || names_masks(key) || 4 * key.score < 3 * best->score) continue;
      fail<DataError>(
          "line %zu: both \"%s\" and \"%s\" name images: give path_column as one, or mask_column",
          first_line_, excerpt(best->name).c_str(), excerpt(key.name).c_str());
    }
    return best->name;
  }

  // No key but "label" is taken for the label unasked.
  std::optional<std::string> find_label_key(const std::string& path_key) {
    if (is_chosen(options_.label_column)) return chosen_key(options_.label_column, "label_column");
    if (!guesses_labels(options_)) return std::nullopt;
    bool has_others = false;
    for (const Key& key : keys_) {
      if (key.name == path_key || key.name == mask_key_) continue;
      if (key.name == "label") return key.name;
      has_others = true;
    }
    if (has_others) {
      samples_.warn(formatted(
          "no key is called \"label\", so the samples are unlabelled: give label_column as one of "
          "%s, or as none",
          key_names().c_str()));
    }
    return std::nullopt;
  }

  static constexpr std::size_t most_files_tried = 2000;

  const ByteSource& source_;
  const CatalogOptions& options_;
  ListPaths& paths_;
  RowSink& samples_;
  JsonObjectReader json_;
  // In the order in which the first rows bring them.
  Vector<Key> keys_;
  std::optional<std::string> mask_key_;
  std::size_t files_tried_ = 0;
  std::size_t first_line_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
