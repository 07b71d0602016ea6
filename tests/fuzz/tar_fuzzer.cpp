// Tar headers, their grouping into samples, and their labels, masks and other members. A short
// input is a pattern of shards instead.
#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>

#include "fuzz.hpp"
#include "lanefeed/data/detail/labels/shard_labels.hpp"
#include "lanefeed/data/detail/shard_index.hpp"
#include "lanefeed/data/detail/shard_pattern.hpp"

namespace lf = lanefeed;

namespace {

// All of the input is the shard, so its length picks the options.
lf::CatalogOptions options_for(std::size_t size) {
  lf::CatalogOptions options;
  const std::size_t choice = size % 8;
  if (choice == 1 || choice == 7) options.classes = {"cat", "dog"};
  if (choice == 2) options.label_column = "json.label";
  if (choice == 3) options.label_column = "json.meta.id";
  if (choice == 4 || choice == 7) options.label_column = "txt";
  if (choice == 5) options.label_column = lf::Column::none();
  options.folder_labels = choice == 6;
  if (size / 8 % 2 == 1) options.mask_column = choice < 4 ? "mask.png" : "png";
  return options;
}

// One shard's samples, which are never read.
struct OneShard final : lf::detail::Listing {
  std::size_t size() const override { return index.samples.size(); }
  void read(std::size_t /*i*/, lf::Sample& /*sample*/) const override {}
  void read_ahead(std::size_t /*i*/) const noexcept override {}
  std::int64_t label(std::size_t i) const override { return index.samples.at(i).label; }
  std::string name(std::size_t i) const override { return index.samples.at(i).name; }
  std::uint64_t fingerprint() const override { return 0; }

  lf::detail::ShardIndex index;
};

void check_places(const lf::detail::Vector<lf::detail::MemberPlace>& places, std::string_view tar) {
  for (const lf::detail::MemberPlace& place : places) {
    if (place.offset == 0) continue;
    fuzz::require(
        place.exists && place.offset <= tar.size() && place.size <= tar.size() - place.offset,
        "a member lies inside the file");
    fuzz::require(
        lf::detail::hash_tar_header(tar.substr(place.offset - 512, 512)) == place.header_hash,
        "a member follows its header");
  }
}

// A second pass over the same bytes finds the same images, and so never calls them changed.
void check_other_members(const lf::detail::ByteSource& source, const lf::detail::ShardIndex& index,
                         bool folder_labels, std::string_view tar) {
  try {
    check_places(lf::detail::find_members(source, index, tar.size() % 3 == 0 ? ".txt" : ".json",
                                          folder_labels),
                 tar);
  } catch (const lf::DataError& error) {
    fuzz::require(lf::detail::starts_with(error.what(), "the sample of"), "only a twin is refused");
  }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// Mostly repairs the headers' checksums, or few mutations would get past them.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  size = LLVMFuzzerMutate(data, size, capacity);
  for (std::size_t at = 0; seed % 8 != 0 && at + 512 <= size; at += 512) {
    char* block = reinterpret_cast<char*>(data + at);
    if (block[155] != ' ') continue;
    std::fill_n(block + 148, 8, ' ');
    unsigned sum = 0;
    for (std::size_t i = 0; i < 512; ++i) sum += data[at + i];
    std::snprintf(block + 148, 7, "%06o", sum);
  }
  return size;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    // Long patterns would only spend the time on their million paths.
    if (size <= 24 && std::count_if(text.begin(), text.end(), lf::detail::is_digit) <= 5) {
      fuzz::require(!lf::detail::expand_braces(text).empty(), "a pattern names a shard");
    }
  } catch (const lf::ArgumentError&) {
  }

  lf::detail::ByteSource source(lf::Bytes(data, size));
  source.read = [size, read = source.read](std::uint64_t offset, lf::Span<std::uint8_t> room) {
    fuzz::require(offset <= size && room.size() <= size - offset, "reads stay inside the file");
    read(offset, room);
  };
  try {
    const lf::CatalogOptions options = options_for(size);
    OneShard shard;
    shard.index = lf::detail::ShardIndexer(source, options).run();
    const lf::detail::ShardIndex& index = shard.index;
    fuzz::require(index.left_out + index.samples.size() <= size / 512, "members have headers");
    for (const lf::detail::ShardSample& sample : index.samples) {
      if (sample.offset == 0) continue;
      fuzz::require(sample.offset <= size && sample.size <= size - sample.offset,
                    "a sample lies inside the file");
      fuzz::require(lf::detail::is_tar_header(text.substr(sample.offset - 512, 512)),
                    "a sample follows its header");
    }
    fuzz::require(index.masks.size() ==
                      (lf::detail::is_chosen(options.mask_column) ? index.samples.size() : 0),
                  "every sample has a place for its mask, if masks are wanted");
    check_places(index.masks, text);
    check_other_members(source, index, options.folder_labels, text);
    lf::detail::ShardLabels({&shard.index}, options, shard).settle();
    for (const lf::detail::ShardSample& sample : index.samples) {
      fuzz::require(sample.has_label || sample.label == lf::no_label, "a label has a source");
      if (sample.label == lf::no_label || shard.classes.empty() || !options.classes.empty())
        continue;
      fuzz::require(static_cast<std::size_t>(sample.label) < shard.classes.size(),
                    "a label made from a name is one of the classes");
    }
  } catch (const lf::DataError&) {
  }
  return 0;
}
