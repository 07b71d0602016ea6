// The one rule for an index file that a loader of any kind is given.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "lanefeed/codec/seek_index.hpp"
#include "lanefeed/loader/build_seek_index.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct OpenedIndex {
  std::shared_ptr<SeekIndex> index;
  bool has_file = false;
};

// Builds the file if it is missing or spoiled. Another data set's index is kept and used, with a
// warning. The index is only a cache, so other trouble is a warning too, and `max_bytes` of memory
// take the file's place.
OpenedIndex open_index_file(const std::shared_ptr<const Source>& source, const std::string& path,
                            std::uint64_t max_bytes, const IndexBuildOptions& build,
                            const std::function<void(const std::string&)>& warn);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/loader/impl/open_index_file.hpp"
#endif
