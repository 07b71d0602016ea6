// The orientation in EXIF and XMP metadata.
#include "fuzz.hpp"
#include "lanefeed/codec/detail/exif.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const int orientation = lanefeed::detail::orientation_of({{data, size}, {data, size}});
  fuzz::require(orientation >= 1 && orientation <= 8, "the orientation is from 1 to 8");
  return 0;
}
