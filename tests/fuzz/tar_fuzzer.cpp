// Tar headers and their grouping into samples. A short input is a pattern of shards instead.
#include <algorithm>
#include <cstdio>
#include <string_view>

#include "fuzz.hpp"
#include "lanefeed/data/detail/shard_index.hpp"
#include "lanefeed/data/detail/shard_pattern.hpp"

namespace lf = lanefeed;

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
  static const lf::detail::ImageNames images;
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
    const lf::detail::ShardIndex index = lf::detail::ShardIndexer(source, images).run();
    fuzz::require(index.left_out + index.samples.size() <= size / 512, "members have headers");
    for (const lf::detail::ShardSample& sample : index.samples) {
      if (sample.offset == 0) continue;
      fuzz::require(sample.offset <= size && sample.size <= size - sample.offset,
                    "a sample lies inside the file");
      fuzz::require(lf::detail::is_tar_header(text.substr(sample.offset - 512, 512)),
                    "a sample follows its header");
    }
  } catch (const lf::DataError&) {
  }
  return 0;
}
