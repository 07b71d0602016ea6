// Which member of a tar shard's sample holds its label, and what it holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/json_object.hpp"
#include "lanefeed/data/detail/option_checks.hpp"
#include "lanefeed/data/detail/shard_members.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class LabelMember {
 public:
  // WebDataset's extensions for a label, the best first.
  static constexpr const char* usual[] = {".cls", ".cls2", ".class"};
  static constexpr int usual_count = 3;

  explicit LabelMember(const CatalogOptions& options) : reads_usual_(guesses_labels(options)) {
    check_column_options(options);
    const Column& column = options.label_column;
    if (!is_chosen(column)) return;
    const MemberName name(column, "label_column", R"("cls" or "json.label")");
    extension_ = name.extension;
    key_ = name.key;
    if (key_.empty() && ends_with(extension_, ".json")) {
      fail<ArgumentError>("label_column is \"%s\": add the label's key, as in \"json.label\"",
                          column.name.c_str());
    }
  }

  bool is_named() const { return !extension_.empty(); }
  bool is_json() const { return !key_.empty(); }

  // Nothing if a member with this whole extension is no label. Otherwise its place in `usual`, or 0
  // if it was named.
  std::optional<int> choice_of(std::string_view extension) const {
    if (is_named() && extension.size() == extension_.size() && has_suffix(extension, extension_)) {
      return 0;
    }
    for (int i = 0; reads_usual_ && i < usual_count; ++i) {
      if (has_suffix(extension, usual[i])) return i;
    }
    return std::nullopt;
  }

  std::uint64_t max_bytes() const { return is_json() ? max_json_bytes : is_named() ? 4096 : 64; }

  // For LabelReader. Nothing if the JSON lacks the key. Throws DataError.
  std::optional<std::string> text_of(std::string_view content) const {
    if (!is_json()) return std::string(trim(content));
    std::optional<std::string> text;
    JsonObjectReader().read(trim(content), [&](const JsonMember& member) {
      if (member.key == key_) keep_once(member, label_text(member), text);
    });
    return text;
  }

  // As in "the image has no .cls".
  std::string description() const {
    if (!is_named()) return usual[0];
    return is_json() ? formatted("%s with the key \"%s\"", extension_.c_str(), key_.c_str())
                     : extension_;
  }

 private:
  bool reads_usual_;
  // With its dot, in lower case.
  std::string extension_;
  std::string key_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
