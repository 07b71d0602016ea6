// Groups the members of one tar shard into samples, by WebDataset's rule.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/data/detail/image_names.hpp"
#include "lanefeed/data/detail/name_store.hpp"
#include "lanefeed/data/detail/tar_reader.hpp"
#include "lanefeed/data/detail/text.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct ShardSample {
  // Of the image's member.
  const char* name;
  // 0 if the shard does not hold the image's data, which makes this a bad sample.
  std::uint64_t offset;
  std::uint64_t size;
  std::int64_t label;
  std::uint32_t header_hash;
  // A .cls may also hold no_label.
  bool has_label;
};

struct ShardIndex {
  // In the order of their images.
  std::vector<ShardSample> samples;
  NameStore names;
  std::size_t left_out = 0;
};

// Errors are DataErrors that leave the shard's name to the caller.
class ShardIndexer {
 public:
  ShardIndexer(const ByteSource& source, const ImageNames& images)
      : tar_(source), images_(images) {}

  ShardIndex run() {
    while (const std::optional<TarMember> member = tar_.next()) {
      if (member->kind != TarMember::Kind::folder) add(*member);
    }

    // A label without an image is kept, as a bad sample, so that the loss is seen.
    const auto main_part = [](const Group* group) -> const Part& {
      return group->image.rank > 0 ? group->image : group->label;
    };
    std::vector<const Group*> groups;
    groups.reserve(groups_.size());
    for (const auto& entry : groups_) groups.push_back(&entry.second);
    std::sort(groups.begin(), groups.end(), [&](const Group* a, const Group* b) {
      return main_part(a).order < main_part(b).order;
    });

    ShardIndex index;
    std::size_t name_bytes = 0;
    for (const Group* group : groups) name_bytes += main_part(group).name.size() + 1;
    index.names.reserve(name_bytes);
    index.samples.reserve(groups.size());
    index.left_out = members_;
    for (const Group* group : groups) {
      check_unique(group->image, "images");
      check_unique(group->label, "labels");
      const Data& data = group->image.data;
      index.samples.push_back({index.names.add(main_part(group).name), data.offset, data.size,
                               label_of(group->label), data.header_hash, group->label.rank > 0});
      index.left_out -= (group->image.rank > 0 ? 1 : 0) + (group->label.rank > 0 ? 1 : 0);
    }
    return index;
  }

 private:
  struct Data {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint32_t header_hash = 0;
    std::optional<std::int64_t> number;
  };

  // The best member so far for a sample's image or label. "a.jpg" outranks "a.mask.png".
  struct Part {
    int rank = 0;
    std::size_t order = 0;
    std::string name;
    std::string rival;
    Data data;
  };

  struct Group {
    Part image;
    Part label;
  };

  static std::string_view without_dot_slash(std::string_view name) {
    while (starts_with(name, "./")) name.remove_prefix(2);
    return name;
  }

  static bool has_clutter(std::string_view path) {
    const Vector<std::string_view> names = fields_of(path, '/');
    return std::any_of(names.begin(), names.end(), is_clutter);
  }

  void add(const TarMember& member) {
    const std::string name(without_dot_slash(member.name));
    const bool is_label = has_suffix(name, ".cls");
    const std::size_t order = members_++;
    const std::size_t dot = name.find('.', name.rfind('/') + 1);
    if ((!is_label && !images_.matches(name)) || dot == std::string::npos) return;
    const Data data = data_of(member, is_label);
    stored_[name] = data;
    if (has_clutter(name)) return;

    Group& group = groups_[name.substr(0, dot)];
    Part& part = is_label ? group.label : group.image;
    const int rank = dot == name.rfind('.') ? 2 : 1;
    if (rank > part.rank) {
      part = {rank, order, name, {}, data};
    } else if (rank == part.rank) {
      part.rival = name;
    }
  }

  Data data_of(const TarMember& member, bool is_label) {
    if (member.kind == TarMember::Kind::hard_link) {
      const auto found = stored_.find(std::string(without_dot_slash(member.target)));
      return found != stored_.end() ? found->second : Data();
    }
    if (member.kind != TarMember::Kind::file) return {};
    Data data{member.offset, member.size, member.header_hash, std::nullopt};
    constexpr std::uint64_t longest_label = 64;
    if (is_label && member.size <= longest_label) {
      data.number = parse_whole_number(trim(tar_.peek(member.offset, member.size)));
    }
    return data;
  }

  static void check_unique(const Part& part, const char* what) {
    if (part.rival.empty()) return;
    fail<DataError>("one sample has two %s, %s and %s: its key ends at the first dot of the name",
                    what, excerpt(part.name).c_str(), excerpt(part.rival).c_str());
  }

  static std::int64_t label_of(const Part& part) {
    if (part.rank == 0) return no_label;
    if (!part.data.number) {
      fail<DataError>("%s does not hold one whole number", excerpt(part.name).c_str());
    }
    return *part.data.number;
  }

  TarReader tar_;
  const ImageNames& images_;
  std::size_t members_ = 0;
  // By key, and by name for the hard links.
  std::unordered_map<std::string, Group> groups_;
  std::unordered_map<std::string, Data> stored_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
