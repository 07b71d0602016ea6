// A damaged index file never gives a wrong pixel. With its checksums repaired it may, but it never
// causes a stray read, a hang or an error.
//
// An input is a byte of flags, and then edits to a sound file: two bytes of place and one to XOR.
#include <string>
#include <vector>

#include "fuzz.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/jpeg.hpp"
#include "support/seeking.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

struct Fixture {
  TempFolder folder;
  std::vector<ByteVector> jpegs;
  std::vector<lf::Image> images;
  ByteVector index;

  Fixture() {
    for (const int kind : {0, 1, 2, 3}) {
      JpegOptions options;
      options.quality = 100;
      options.sampling = {kind % 3 == 0 ? 1 : 2, kind == 2 ? 2 : 1};
      options.restart_interval = kind == 1 ? 17 : 0;
      jpegs.push_back(encode_jpeg(make_picture({75, 67}, kind == 3 ? 1 : 3), options));
      images.push_back(decode_with_libjpeg(jpegs.back()));
    }
    write_index(folder / "sound", jpegs);
    index = read_file(folder / "sound");
  }
};

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Fixture fixture;
  if (size == 0) return 0;
  const bool repaired = data[0] % 2 == 1;
  lf::Rng rng(crc32({data, size}));
  ByteVector file = fixture.index;
  for (std::size_t i = 1; i + 3 <= size; i += 3) {
    file[(data[i] + 256 * data[i + 1]) % file.size()] ^= data[i + 2];
  }
  if (data[0] >= 240) file.resize(rng.below(file.size() + 64));
  if (repaired) repair_checksums(file, fixture.jpegs);

  lf::DecodeOptions options;
  try {
    options = with_index(fixture.folder.write("changed", file));
  } catch (const lf::DataError&) {
    return 0;
  }
  const std::size_t which = data[0] / 2 % fixture.jpegs.size();
  lf::Decoder decoder;
  const lf::Rect window = random_window(decoder.open(fixture.jpegs[which], options).size, rng);
  lf::Image part(window.size(), 3);
  decoder.decode(window, part);
  fuzz::require(repaired || same_pixels(part, part_of(fixture.images[which], window)),
                "a damaged index changes no pixel");
  return 0;
}
