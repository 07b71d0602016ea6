// Groups the members of one tar shard into samples, by WebDataset's rule.
#pragma once

#include <algorithm>
#include <cinttypes>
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
#include "lanefeed/data/detail/labels/label_member.hpp"
#include "lanefeed/data/detail/name_store.hpp"
#include "lanefeed/data/detail/shard_members.hpp"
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
  // For each sample, if masks were asked for.
  Vector<MemberPlace> masks;
  NameStore names;
  std::size_t left_out = 0;
  MemberExtensions extensions;
  // These are for ShardLabels. If the label's member was named: what it holds, for each sample.
  Vector<std::string> label_texts;
  // If not: which of the usual members gave labels, and one that could not.
  bool uses_choice[LabelMember::usual_count] = {};
  std::string unread_label;
};

// Errors are DataErrors that leave the shard's name to the caller.
class ShardIndexer {
 public:
  ShardIndexer(const ByteSource& source, const CatalogOptions& options)
      : tar_(source),
        images_(options.extensions),
        label_member_(options),
        each_image_is_a_sample_(options.folder_labels) {
    if (const std::optional<std::string> extension = mask_extension(options)) {
      masks_.emplace(*extension, each_image_is_a_sample_);
    }
  }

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
    for (const auto& [key, group] : groups_) {
      if (group.image.rank > 0 || is_lone_label(group.label)) groups.push_back(&group);
    }
    std::sort(groups.begin(), groups.end(), [&](const Group* a, const Group* b) {
      return main_part(a).order < main_part(b).order;
    });

    ShardIndex index;
    std::size_t name_bytes = 0;
    for (const Group* group : groups) name_bytes += main_part(group).name.size() + 1;
    index.names.reserve(name_bytes);
    index.samples.reserve(groups.size());
    index.left_out = members_;
    index.extensions = std::move(extensions_);
    for (const Group* group : groups) {
      check_unique(group->image, "images",
                   ", unless folder_labels is given. If one is a mask, give mask_column");
      const Data& data = group->image.data;
      index.samples.push_back({index.names.add(main_part(group).name), data.offset, data.size,
                               no_label, data.header_hash, false});
      take_label(group->label, index);
      index.left_out -= (group->image.rank > 0 ? 1 : 0) + (index.samples.back().has_label ? 1 : 0);
    }
    if (masks_) take_masks(index);
    return index;
  }

 private:
  struct Data {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint32_t header_hash = 0;
    // Of a label's member, as LabelMember reads it.
    std::optional<std::string> text;
  };

  // The best member so far for a sample's image or label. "a.jpg" outranks "a.mask.png",
  // and any .cls outranks a .cls2.
  struct Part {
    int rank = 0;
    // Of a label, as LabelMember gives it.
    int choice = 0;
    std::size_t order = 0;
    std::string name;
    std::string rival;
    Data data;
  };

  struct Group {
    Part image;
    Part label;
  };

  static bool has_clutter(std::string_view path) {
    const Vector<std::string_view> names = fields_of(path, '/');
    return std::any_of(names.begin(), names.end(), is_clutter);
  }

  void add(const TarMember& member) {
    const std::string name(without_dot_slash(member.name));
    const std::size_t order = members_++;
    const std::size_t dot = name.find('.', name.rfind('/') + 1);
    const std::string_view extension = std::string_view{name}.substr(std::min(dot, name.size()));
    if (!extension.empty() && extensions_.is_new(extension) && !has_clutter(name)) {
      extensions_.add(extension);
    }
    if (masks_ && masks_->add(member)) {
      stored_[name] = data_of(member, false);
      return;
    }
    if (extension.empty()) return;
    const std::optional<int> choice = label_member_.choice_of(extension);
    // A .cls2 or .class is an image if the caller's extensions say so.
    const bool is_label = choice && (*choice == 0 || !images_.matches(name));
    if (!is_label && !images_.matches(name)) return;
    const bool is_hidden = has_clutter(name);
    const Data data = data_of(member, is_label && !(is_hidden && label_member_.is_named()));
    stored_[name] = data;
    if (is_hidden || (is_label && label_member_.is_json() && !data.text)) return;

    has_cls_ |= is_label && *choice == 0;
    Group& group = groups_[each_image_is_a_sample_ ? name : name.substr(0, dot)];
    Part& part = is_label ? group.label : group.image;
    const int place = is_label ? *choice : 0;
    const int rank = 2 * (LabelMember::usual_count - place) + (dot == name.rfind('.') ? 1 : 0);
    if (rank > part.rank) {
      part = {rank, place, order, name, {}, data};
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
    const std::uint64_t limit = label_member_.max_bytes();
    if (!is_label || (member.size > limit && !label_member_.is_named())) return data;
    try {
      if (member.size > limit) fail<DataError>("it is over the limit of %" PRIu64 " bytes", limit);
      data.text = label_member_.text_of(tar_.peek(member.offset, member.size));
    } catch (const DataError& error) {
      fail<DataError>("%s: %s", excerpt(member.name).c_str(), error.what());
    }
    return data;
  }

  static void check_unique(const Part& part, const char* what, const char* remedy) {
    if (part.rival.empty()) return;
    fail<DataError>("one sample has two %s, %s and %s: its key ends at the first dot of the name%s",
                    what, excerpt(part.name).c_str(), excerpt(part.rival).c_str(), remedy);
  }

  static std::optional<std::int64_t> number_of(const Part& label) {
    return label.data.text ? parse_whole_number(*label.data.text) : std::nullopt;
  }

  // Files of other kinds end with .class too, so one shows a lost image only where it could be a
  // label.
  bool is_lone_label(const Part& label) const {
    return label.choice == 0 || (!has_cls_ && label.rival.empty() && number_of(label));
  }

  // For the last sample of `index`. Trouble with a .cls2 or .class that nobody named is no error.
  void take_label(const Part& label, ShardIndex& index) const {
    ShardSample& sample = index.samples.back();
    if (label.choice == 0) check_unique(label, "labels", "");
    if (label_member_.is_named()) {
      sample.has_label = label.data.text.has_value();
      index.label_texts.push_back(label.data.text.value_or(""));
      return;
    }
    if (label.rank == 0) return;
    const std::optional<std::int64_t> number = number_of(label);
    if (number && label.rival.empty()) {
      sample.label = *number;
      sample.has_label = index.uses_choice[label.choice] = true;
    } else if (label.choice == 0) {
      fail<DataError>(
          "%s does not hold one whole number: give label_column as \"cls\" if it holds a class's "
          "name, or as none",
          excerpt(label.name).c_str());
    } else if (index.unread_label.empty()) {
      index.unread_label = label.name;
    }
  }

  void take_masks(ShardIndex& index) const {
    index.masks.reserve(index.samples.size());
    for (const ShardSample& sample : index.samples) {
      index.masks.push_back(masks_->member_beside(sample.name));
      // Two images may share one mask where each is a sample.
      if (index.masks.back().exists && index.left_out > 0) --index.left_out;
    }
  }

  TarReader tar_;
  std::optional<MemberFinder> masks_;
  ImageNames images_;
  LabelMember label_member_;
  bool each_image_is_a_sample_;
  bool has_cls_ = false;
  std::size_t members_ = 0;
  MemberExtensions extensions_;
  // By key, and by name for the hard links.
  std::unordered_map<std::string, Group> groups_;
  std::unordered_map<std::string, Data> stored_;
};

// For each sample of `index`, which was made of the same shard: its member with `extension`.
inline Vector<MemberPlace> find_members(const ByteSource& source, const ShardIndex& index,
                                        const std::string& extension, bool each_image_is_a_sample) {
  MemberFinder finder(extension, each_image_is_a_sample);
  TarReader tar(source);
  while (const std::optional<TarMember> member = tar.next()) {
    if (member->kind != TarMember::Kind::folder) finder.add(*member);
  }
  Vector<MemberPlace> places;
  places.reserve(index.samples.size());
  for (const ShardSample& sample : index.samples) {
    const MemberPlace image = finder.place_of(sample.name);
    if (sample.offset != 0 &&
        (image.offset != sample.offset || image.header_hash != sample.header_hash)) {
      fail<DataError>("the shard has changed since it was listed");
    }
    places.push_back(finder.member_beside(sample.name));
  }
  return places;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
