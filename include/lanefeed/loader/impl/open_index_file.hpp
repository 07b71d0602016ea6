#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "lanefeed/codec/detail/seek/file_records.hpp"
#include "lanefeed/loader/detail/open_index_file.hpp"
#include "lanefeed/loader/impl/build_seek_index.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE OpenedIndex open_index_file(const std::shared_ptr<const Source>& source,
                                            const std::string& path, std::uint64_t max_bytes,
                                            const IndexBuildOptions& build,
                                            const std::function<void(const std::string&)>& warn) {
  using seek::OpenedFile;
  const OpenedFile before(path);
  if (before.state == OpenedFile::spoiled) {
    warn("rebuilding the seek index " + path + ": " + before.trouble);
  }
  std::shared_ptr<SeekIndex> index;
  try {
    if (before.state == OpenedFile::missing || before.state == OpenedFile::spoiled) {
      build_index_file(source, path, build, OtherIndex::keep);
    }
    index = std::make_shared<SeekIndex>(path, max_bytes);
  } catch (const Error& error) {
    warn(std::string(error.what()) + "; keeping an index in memory instead");
    return {std::make_shared<SeekIndex>(max_bytes), false};
  }
  // A loader of another data set may have been the one to build it just now.
  const OpenedFile after(path);
  if (after.state == OpenedFile::sound && after.header.source != source->fingerprint()) {
    warn("the seek index " + path +
         " is of another data set, and serves only the images that both have: delete it "
         "to have it rebuilt");
  }
  return {index, true};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
