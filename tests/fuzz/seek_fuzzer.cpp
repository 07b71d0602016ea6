// Lanefeed's own JPEG decoder against libjpeg-turbo, on an instruction set that the input picks.
#include "lanefeed/simd/isa.hpp"
#include "seek_check.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2 || data[0] != 0xFF) return 0;
  const std::uint32_t seed = support::crc32({data, size});
  const lanefeed::Span<const lanefeed::Isa> isas = lanefeed::available_isas();
  lanefeed::set_isa(isas[seed / 2 % isas.size()]);
  fuzz::check_against_libjpeg({data, size}, seed);
  return 0;
}
