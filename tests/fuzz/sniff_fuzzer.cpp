// Format sniffing, and the walks over a JPEG's markers and a PNG's chunks that follow it.
#include "fuzz.hpp"
#include "lanefeed/codec/detail/jpeg_markers.hpp"
#include "lanefeed/codec/detail/png_chunks.hpp"
#include "lanefeed/codec/detail/sniff.hpp"

namespace lf = lanefeed;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const lf::Bytes bytes(data, size);
  const lf::detail::Sniffed sniffed = lf::detail::sniff(bytes);
  fuzz::require(sniffed.name[0] != '\0', "all content has a name");

  lf::detail::Metadata metadata;
  try {
    if (sniffed.content == lf::detail::Content::jpeg) {
      metadata = lf::detail::JpegWalker::walk(bytes).metadata;
    } else if (sniffed.content == lf::detail::Content::png) {
      metadata = lf::detail::walk_png(bytes).image.metadata;
    }
  } catch (const lf::DataError&) {
    return 0;
  }
  for (const lf::Bytes part : {metadata.exif, metadata.xmp}) {
    fuzz::require(part.empty() || (part.begin() >= bytes.begin() && part.end() <= bytes.end()),
                  "metadata lies inside the file");
  }
  return 0;
}
