// Finds the members of a tar shard that have one extension, such as the masks or the captions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/option_checks.hpp"
#include "lanefeed/data/detail/tar_reader.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// "txt" names the members that end with .txt, and "json.label" a key in those with .json.
struct MemberName {
  // `column` is chosen, and messages call it `option`.
  MemberName(const Column& column, const char* option, const char* examples) {
    if (column.kind == Column::Kind::number) {
      fail<ArgumentError>(
          "%s is %d, but a shard's columns have no order: give its members' extension, such as %s",
          option, column.number, examples);
    }
    const std::string name = column.name[0] == '.' ? column.name : '.' + column.name;
    extension = to_lower(name);
    const std::size_t json = extension.find(".json.");
    if (json != std::string::npos) {
      key = name.substr(json + 6);
      extension.resize(json + 5);
    }
  }

  // With its dot, in lower case.
  std::string extension;
  std::string key;
};

// The extensions that members have, from the first dot of the base name. Names with dots of their
// own could bring any number, so past a limit nothing is known.
class MemberExtensions {
 public:
  bool is_new(std::string_view extension) const {
    for (const std::string& known : known_) {
      if (known.size() == extension.size() && has_suffix(extension, known)) return false;
    }
    return !too_many_;
  }

  void add(std::string_view extension) {
    if (!is_new(extension)) return;
    known_.push_back(to_lower(std::string(extension)));
    if (known_.size() > most) give_up();
  }

  void add(const MemberExtensions& others) {
    if (others.too_many_) give_up();
    for (const std::string& extension : others.known_) add(extension);
  }

  // Throws DataError if no member can have `wanted`, as a MemberFinder matches it.
  void check_has(const std::string& wanted, bool each_image_is_a_sample) const {
    if (too_many_) return;
    for (const std::string& known : known_) {
      if (each_image_is_a_sample ? ends_with(known, wanted) : known == wanted) return;
    }
    std::string names;
    for (const std::string& known : known_) names += (names.empty() ? "" : ", ") + known;
    fail<DataError>("no sample has such a member: theirs end with %s", excerpt(names).c_str());
  }

 private:
  static constexpr std::size_t most = 64;

  void give_up() {
    too_many_ = true;
    known_.clear();
  }

  // With their dots, in lower case.
  Vector<std::string> known_;
  bool too_many_ = false;
};

// Where a member's data is.
struct MemberPlace {
  // 0 for a link to a file that the shard does not hold.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t header_hash = 0;
  bool exists = false;
};

inline std::string_view without_dot_slash(std::string_view name) {
  while (starts_with(name, "./")) name.remove_prefix(2);
  return name;
}

class MemberFinder {
 public:
  // Where each image is a sample, only its last dot ends its key.
  MemberFinder(std::string extension, bool each_image_is_a_sample)
      : extension_(std::move(extension)), each_image_is_a_sample_(each_image_is_a_sample) {}

  // Takes each member in turn, since a hard link may lead to any. True if it has the extension.
  bool add(const TarMember& member) {
    const std::string name(without_dot_slash(member.name));
    MemberPlace place = {0, 0, 0, true};
    if (member.kind == TarMember::Kind::file) {
      place = {member.offset, member.size, member.header_hash, true};
    } else if (member.kind == TarMember::Kind::hard_link) {
      place = place_of(without_dot_slash(member.target));
      place.exists = true;
    }
    by_name_[name] = place;
    if (!has_suffix(name, extension_)) return false;
    const std::size_t key_bytes = name.size() - extension_.size();
    if (!each_image_is_a_sample_ && key_of(name).size() != key_bytes) return false;
    const auto [found, is_new] = by_key_.try_emplace(name.substr(0, key_bytes), Found{place});
    found->second.occurs_twice = !is_new;
    return true;
  }

  MemberPlace place_of(std::string_view name) const {
    const auto found = by_name_.find(std::string(name));
    return found != by_name_.end() ? found->second : MemberPlace();
  }

  // The member that goes with the image called `name`. Throws DataError if there are two.
  MemberPlace member_beside(std::string_view name) const {
    const auto found = by_key_.find(std::string(key_of(name)));
    if (found == by_key_.end()) return {};
    if (found->second.occurs_twice) {
      fail<DataError>("the sample of %s has two members that end with %s", excerpt(name).c_str(),
                      excerpt(extension_).c_str());
    }
    return found->second.place;
  }

 private:
  struct Found {
    MemberPlace place;
    bool occurs_twice = false;
  };

  std::string_view key_of(std::string_view name) const {
    return name.substr(
        0, each_image_is_a_sample_ ? name.rfind('.') : name.find('.', name.rfind('/') + 1));
  }

  std::string extension_;
  bool each_image_is_a_sample_;
  HashMap<std::string, MemberPlace> by_name_;
  HashMap<std::string, Found> by_key_;
};

// Nothing unless the options ask for masks.
inline std::optional<std::string> mask_extension(const CatalogOptions& options) {
  if (!is_chosen(options.mask_column)) return std::nullopt;
  const MemberName name(options.mask_column, "mask_column", "\"mask.png\"");
  if (!name.key.empty()) {
    fail<ArgumentError>("mask_column is %s, but a mask is a whole member, such as \"mask.png\"",
                        column_text(options.mask_column).c_str());
  }
  return name.extension;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
