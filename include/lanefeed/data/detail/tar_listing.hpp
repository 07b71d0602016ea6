// Samples that are read in place from tar shards: 40 bytes and a name for each, and 24 for a mask.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/detail/column_cache.hpp"
#include "lanefeed/data/detail/labels/shard_labels.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/parallel_for.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/detail/shard_index.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The first shards stay open, and the rest are opened for each read, as a loose file is. Under a
// global shuffle no other choice of shards would be hit more often, and this one needs no lock.
class TarListing final : public Listing {
 public:
  TarListing(const std::vector<std::string>& paths, const CatalogOptions& options)
      : images_(options.extensions),
        label_member_(options),
        mask_extension_(mask_extension(options)),
        each_image_is_a_sample_(options.folder_labels) {
    if (paths.empty()) fail<ArgumentError>("TarShards needs at least one shard");
    if (options.max_open_files < 0) {
      fail<ArgumentError>("max_open_files is %d: it cannot be negative", options.max_open_files);
    }
    shards_.resize(paths.size());
    parallel_for(paths.size(), [&](std::size_t i) {
      shards_[i] = open_shard(paths[i], options);
      if (i >= static_cast<std::size_t>(options.max_open_files)) shards_[i].file = File();
    });

    set_classes(from_public(options.classes));
    bool has_image = false;
    bool has_mask = false;
    Vector<ShardIndex*> indices;
    for (Shard& shard : shards_) {
      indices.push_back(&shard.index);
      starts_.push_back(size_);
      size_ += shard.index.samples.size();
      left_out += shard.index.left_out;
      extensions_.add(std::exchange(shard.index.extensions, {}));
      for (const ShardSample& sample : shard.index.samples) has_image |= sample.offset != 0;
      for (const MemberPlace& mask : shard.index.masks) has_mask |= mask.exists;
    }
    if (!has_image) {
      fail<DataError>("there are no images in the shard %s%s", paths[0].c_str(),
                      paths.size() > 1 ? ", or in those after it" : "");
    }
    if (has_masks() && !has_mask) {
      fail<DataError>(
          "no sample has the mask_column %s: give all of a member's name after its first dot, such "
          "as \"mask.png\" for a.mask.png",
          column_text(options.mask_column).c_str());
    }
    labelled_ = ShardLabels(indices, options, *this).settle();
    warn_of_unused({"path_column", "suffix", "mask_root", "mask_suffix"}, "tar shards", options,
                   *this);
    pass_on_warnings(
        *this, "the shard " + paths[0] + (paths.size() > 1 ? " and those after it" : ""), options);
  }

  std::size_t size() const override { return size_; }

  void read(std::size_t index, Sample& sample) const override {
    const auto [shard, member] = locate(index);
    if (member.offset == 0) {
      fail<DataError>("%s", !images_.matches(member.name)
                                ? "the shard has this label, but no image for it"
                                : broken_link);
    }
    if (labelled_ && !member.has_label) {
      fail<DataError>(
          "the image has no %s, though others have: give it one, which may hold -1 for no label",
          label_member_.description().c_str());
    }
    read_member(shard, {member.offset, member.size, member.header_hash, true}, sample);
  }

  void read_ahead(std::size_t index) const noexcept override {
    const auto [shard, member] = locate(index);
    if (member.offset == 0) return;
    const File reopened =
        shard.file.is_open() ? File() : File::try_open(shard.absolute_path.c_str());
    const File& file = reopened.is_open() ? reopened : shard.file;
    if (!file.is_open()) return;
    file.read_ahead(member.offset - tar_block, tar_block + member.size);
    const MemberPlace mask =
        has_masks() ? shard.index.masks[place_in(shard, member)] : MemberPlace();
    if (mask.offset != 0) file.read_ahead(mask.offset - tar_block, tar_block + mask.size);
  }

  std::int64_t label(std::size_t index) const override { return locate(index).member.label; }

  std::string name(std::size_t index) const override {
    const auto [shard, member] = locate(index);
    return shard.path + ':' + member.name;
  }

  std::uint64_t fingerprint() const override {
    Fingerprint hash;
    for (const Shard& shard : shards_) {
      for (const ShardSample& sample : shard.index.samples) {
        hash.add(sample.name);
        hash.add(sample.size);
        hash.add(static_cast<std::uint64_t>(sample.label));
      }
      for (const MemberPlace& mask : shard.index.masks) hash.add(mask.size);
    }
    if (has_masks()) hash.add(*mask_extension_);
    return hash.value();
  }

  bool has_masks() const override { return mask_extension_.has_value(); }

  void read_mask(std::size_t index, Sample& mask) const override {
    const auto [shard, member] = locate(index);
    const MemberPlace& place = shard.index.masks[place_in(shard, member)];
    if (!place.exists) fail<DataError>("the image has no %s", excerpt(*mask_extension_).c_str());
    read_member(shard, place, mask);
  }

  std::optional<std::string> field(std::size_t index, const Column& column) const override {
    const MemberName wanted(column, "the column", R"("txt" or "json.caption")");
    try {
      std::optional<std::string> value = read_field(locate(index), wanted);
      if (!value && !wanted.key.empty()) check_any_has_key(wanted);
      return value;
    } catch (const DataError& error) {
      fail<DataError>("the %s of %s: %s", excerpt(wanted.extension).c_str(), name(index).c_str(),
                      error.what());
    }
  }

 private:
  struct Shard {
    std::string path;
    std::string absolute_path;
    File file;
    ShardIndex index;
    // By extension.
    std::unique_ptr<ColumnCache<Vector<MemberPlace>>> members;
  };

  struct ShardAndMember {
    const Shard& shard;
    const ShardSample& member;
  };

  static constexpr const char* broken_link =
      "the member is a link to a file that the shard does not hold";
  static constexpr std::uint64_t max_field_bytes = std::uint64_t{1} << 29;

  static std::size_t place_in(const Shard& shard, const ShardSample& member) {
    return static_cast<std::size_t>(&member - shard.index.samples.data());
  }

  static void read_member(const Shard& shard, const MemberPlace& place, Sample& sample) {
    if (place.offset == 0) fail<DataError>("%s", broken_link);
    const File reopened = shard.file.is_open() ? File() : File::open(shard.absolute_path.c_str());
    // The header comes in the same call, and shows whether the member is still where it was.
    std::uint8_t header[tar_block];
    (reopened.is_open() ? reopened : shard.file)
        .read(place.offset - tar_block, {header, tar_block}, sample.allocate_bytes(place.size));
    if (hash_tar_header({reinterpret_cast<const char*>(header), tar_block}) != place.header_hash) {
      fail<DataError>("the shard has changed since it was listed");
    }
  }

  // All of the sample's member with that extension, if it has one.
  std::optional<std::string> read_content(ShardAndMember at, const MemberName& wanted) const {
    const Shard& shard = at.shard;
    const MemberPlace& place = shard.members->get(wanted.extension, [&] {
      const File reopened = shard.file.is_open() ? File() : File::open(shard.absolute_path.c_str());
      return find_members(ByteSource(reopened.is_open() ? reopened : shard.file), shard.index,
                          wanted.extension, each_image_is_a_sample_);
    })[place_in(shard, at.member)];
    if (!place.exists) return std::nullopt;
    const std::uint64_t limit = wanted.key.empty() ? max_field_bytes : max_json_bytes;
    if (place.size > limit) fail<DataError>("it is over the limit of %" PRIu64 " bytes", limit);
    Sample sample;
    read_member(shard, place, sample);
    return std::string(reinterpret_cast<const char*>(sample.bytes().data()), sample.bytes().size());
  }

  std::optional<std::string> read_field(ShardAndMember at, const MemberName& wanted) const {
    extensions_.check_has(wanted.extension, each_image_is_a_sample_);
    std::optional<std::string> content = read_content(at, wanted);
    if (!content || wanted.key.empty()) return content;
    std::optional<std::string> value;
    JsonObjectReader().read(trim(*content), [&](const JsonMember& member) {
      if (member.key != wanted.key) return;
      if (const auto text = field_text(member)) keep_once(member, *text, value);
    });
    return value;
  }

  // A key that no sample has is a typing mistake. Only then are all the JSON members read, once.
  void check_any_has_key(const MemberName& wanted) const {
    const std::string& refusal = refusals_of_keys_.get(wanted.extension + '.' + wanted.key,
                                                       [&] { return refusal_of(wanted); });
    if (!refusal.empty()) fail<DataError>("%s", refusal.c_str());
  }

  // Empty if some sample has the key, or may have it in a member that cannot be read.
  std::string refusal_of(const MemberName& wanted) const {
    std::string first_keys;
    bool found = false;
    try {
      for (std::size_t i = 0; i < size_ && !found; ++i) {
        const std::optional<std::string> content = read_content(locate(i), wanted);
        if (!content) continue;
        const bool is_first = first_keys.empty();
        JsonObjectReader().read(trim(*content), [&](const JsonMember& member) {
          found = found || member.key == wanted.key;
          if (is_first) first_keys.append(first_keys.empty() ? "" : ", ").append(member.key);
        });
      }
    } catch (const DataError&) {
      return {};
    }
    if (found) return {};
    return formatted("no sample has the key \"%s\": the first has %s", excerpt(wanted.key).c_str(),
                     first_keys.empty() ? "none" : excerpt(first_keys).c_str());
  }

  static Shard open_shard(const std::string& path, const CatalogOptions& options) {
    check_no_nul(path);
    try {
      Shard shard{path,
                  absolute_path(path),
                  File::open(path.c_str()),
                  {},
                  std::make_unique<ColumnCache<Vector<MemberPlace>>>()};
      const ByteSource source(shard.file);
      shard.index = ShardIndexer(source, options).run();
      return shard;
    } catch (const DataError& error) {
      fail<DataError>("the shard %s: %s", path.c_str(), error.what());
    }
  }

  ShardAndMember locate(std::size_t index) const {
    const auto start = std::upper_bound(starts_.begin(), starts_.end(), index) - 1;
    const Shard& shard = shards_[static_cast<std::size_t>(start - starts_.begin())];
    return {shard, shard.index.samples[index - *start]};
  }

  ImageNames images_;
  LabelMember label_member_;
  std::optional<std::string> mask_extension_;
  bool each_image_is_a_sample_;
  std::vector<Shard> shards_;
  MemberExtensions extensions_;
  // By extension and key.
  ColumnCache<std::string> refusals_of_keys_;
  // The number of each shard's first sample.
  Vector<std::size_t> starts_;
  std::size_t size_ = 0;
  // Whether any sample has a label.
  bool labelled_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
