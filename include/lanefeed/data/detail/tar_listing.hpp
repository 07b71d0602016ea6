// Samples that are read in place from tar shards: 40 bytes and a name for each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/catalog_options.hpp"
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
      : images_(options.extensions), label_member_(options) {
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
    Vector<ShardIndex*> indices;
    for (Shard& shard : shards_) {
      indices.push_back(&shard.index);
      starts_.push_back(size_);
      size_ += shard.index.samples.size();
      left_out += shard.index.left_out;
      for (const ShardSample& sample : shard.index.samples) has_image |= sample.offset != 0;
    }
    if (!has_image) {
      fail<DataError>("there are no images in the shard %s%s", paths[0].c_str(),
                      paths.size() > 1 ? ", or in those after it" : "");
    }
    labelled_ = ShardLabels(indices, options, *this).settle();
    warn_of_unused({"path_column", "suffix"}, "tar shards", options, *this);
    pass_on_warnings(
        *this, "the shard " + paths[0] + (paths.size() > 1 ? " and those after it" : ""), options);
  }

  std::size_t size() const override { return size_; }

  void read(std::size_t index, Sample& sample) const override {
    const auto [shard, member] = locate(index);
    if (member.offset == 0) {
      fail<DataError>("%s", !images_.matches(member.name)
                                ? "the shard has this label, but no image for it"
                                : "the member is a link to a file that the shard does not hold");
    }
    if (labelled_ && !member.has_label) {
      fail<DataError>(
          "the image has no %s, though others have: give it one, which may hold -1 for no label",
          label_member_.description().c_str());
    }
    const File reopened = shard.file.is_open() ? File() : File::open(shard.absolute_path.c_str());
    // The header comes in the same call, and shows whether the member is still where it was.
    std::uint8_t header[tar_block];
    (reopened.is_open() ? reopened : shard.file)
        .read(member.offset - tar_block, {header, tar_block}, sample.allocate_bytes(member.size));
    if (hash_tar_header({reinterpret_cast<const char*>(header), tar_block}) != member.header_hash) {
      fail<DataError>("the shard has changed since it was listed");
    }
  }

  void read_ahead(std::size_t index) const noexcept override {
    const auto [shard, member] = locate(index);
    if (member.offset == 0) return;
    const File reopened =
        shard.file.is_open() ? File() : File::try_open(shard.absolute_path.c_str());
    const File& file = reopened.is_open() ? reopened : shard.file;
    if (file.is_open()) file.read_ahead(member.offset - tar_block, tar_block + member.size);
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
    }
    return hash.value();
  }

 private:
  struct Shard {
    std::string path;
    std::string absolute_path;
    File file;
    ShardIndex index;
  };

  struct ShardAndMember {
    const Shard& shard;
    const ShardSample& member;
  };

  static Shard open_shard(const std::string& path, const CatalogOptions& options) {
    check_no_nul(path);
    try {
      Shard shard{path, absolute_path(path), File::open(path.c_str()), {}};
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
  std::vector<Shard> shards_;
  // The number of each shard's first sample.
  Vector<std::size_t> starts_;
  std::size_t size_ = 0;
  // Whether any sample has a label.
  bool labelled_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
