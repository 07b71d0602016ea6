// Notices two spellings of one class name, which would split the class and shift later labels.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Names clash if they differ only in the case or width of ASCII letters, in a closing period, or
// in whether Latin accents are characters of their own, as macOS writes them.
class Spellings {
 public:
  // `name` is new, and in UTF-8. Returns an earlier name that it clashes with, or null.
  const std::string* add(const std::string& name) {
    // Data sets of characters do have "A" and "a".
    if (name.size() == 1) return nullptr;
    const std::string folded = fold(name);
    const auto [same, is_new] = by_folded_.emplace(folded, name);
    if (!is_new) return &same->second;

    bool decomposed = false;
    const std::string outline = hide_accents(folded, decomposed);
    by_outline_[decomposed ? 1 : 0].emplace(outline, name);
    const Names& other_form = by_outline_[decomposed ? 0 : 1];
    const auto found = other_form.find(outline);
    return found != other_form.end() ? &found->second : nullptr;
  }

 private:
  using Names = HashMap<std::string, std::string>;

  static int byte_at(std::string_view text, std::size_t at) {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  }

  static std::string fold(std::string_view name) {
    std::string folded;
    for (std::size_t i = 0; i < name.size(); ++i) {
      char c = name[i];
      // U+FF00 to U+FF7F start with the full-width forms of ASCII, from the space on.
      if (byte_at(name, i) == 0xEF && (byte_at(name, i + 1) & ~1) == 0xBC) {
        c = static_cast<char>(' ' + (byte_at(name, i + 1) & 1) * 64 + (byte_at(name, i + 2) & 63));
        i += 2;
      }
      folded += to_lower(c);
    }
    if (!folded.empty() && folded.back() == '.') folded.pop_back();
    return folded;
  }

  // Puts a '?' for each letter from U+00C0 to U+023F, or with a mark from U+0300 to U+033F.
  static std::string hide_accents(std::string_view name, bool& decomposed) {
    std::string outline;
    for (std::size_t i = 0; i < name.size(); ++i) {
      const int lead = byte_at(name, i);
      if (lead == 0xCC && !outline.empty()) {
        outline.back() = '?';
        decomposed = true;
        ++i;
      } else if (lead >= 0xC3 && lead <= 0xC8) {
        outline += '?';
        ++i;
      } else {
        outline += name[i];
      }
    }
    return outline;
  }

  Names by_folded_;
  // Those with composed accents or none, and those with decomposed ones.
  Names by_outline_[2];
};

}  // namespace detail
LANEFEED_END_NAMESPACE
