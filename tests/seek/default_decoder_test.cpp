// With no index, which JPEGs Lanefeed's own decoder takes, and that it gives libjpeg-turbo's bytes.
#include <string>

#include "codec/decoding.hpp"
#include "lanefeed/pipeline/detail/pipeline_access.hpp"
#include "lanefeed/simd/isa.hpp"
#include "support/jpeg.hpp"
#include "support/seeking.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

// Bytes after the end marker make a file large enough, and cost no time under emulation.
ByteVector padded(ByteVector jpeg) {
  jpeg.resize(jpeg.size() + 12'000);
  return jpeg;
}

// Checks the pixels too. By default the window is the whole image.
bool is_ours(lf::Bytes jpeg, const lf::DecodeOptions& options = {}, lf::Rect window = {}) {
  const lf::Image expected = decode_with_libjpeg(jpeg);
  if (window.width == 0) window = {0, 0, expected.size().width, expected.size().height};
  lf::Decoder decoder;
  decoder.open(jpeg, options);
  lf::Rng rng(0);
  CHECK(streams_as(decoder, window, expected, rng));
  const bool ours = lf::detail::uses_own_decoder(decoder);
  check_windows(decoder, expected, 4);
  return ours;
}

bool has_vectors() { return lf::active_isa() != lf::Isa::portable; }

}  // namespace

TEST_CASE("our decoder is the default, on every instruction set that has vectors") {
  const lf::Isa before = lf::active_isa();
  for (const lf::Isa isa : lf::available_isas()) {
    lf::set_isa(isa);
    for (int turn = 0; turn < 12; ++turn) {
      INFO("on ", std::string(lf::isa_name(isa)), ", case ", turn);
      JpegOptions options;
      options.sampling = {turn % 4 == 1 || turn % 4 == 2 ? 2 : 1, turn % 4 == 2 ? 2 : 1};
      options.restart_interval = turn < 4 ? 0 : turn < 8 ? 3 : 25;
      options.optimized_tables = turn % 3 == 0;
      const lf::Image picture = make_picture({70 + turn, 60 - turn}, turn % 4 == 3 ? 1 : 3, turn);
      CHECK(is_ours(padded(encode_jpeg(picture, options))) == has_vectors());
    }
  }
  lf::set_isa(before);
}

TEST_CASE("libjpeg keeps the files and windows on which it is faster") {
  const ByteVector jpeg = make_jpeg({64, 64});
  CHECK_FALSE(is_ours(jpeg));
  CHECK_FALSE(is_ours(padded(jpeg), {}, {0, 0, 64, 16}));
  CHECK(is_ours(padded(jpeg), {}, {0, 0, 64, 48}) == has_vectors());
  const ByteVector blank = encode_jpeg(draw({1000, 800}, 1, [](int, int, int) { return 9; }));
  CHECK(is_ours(padded(blank)) == has_vectors());
  ByteVector long_file = jpeg;
  long_file.resize(100'000);
  CHECK_FALSE(is_ours(long_file, {}, {0, 0, 64, 7}));
  CHECK(is_ours(long_file, {}, {0, 0, 64, 9}) == has_vectors());
}

TEST_CASE("libjpeg_only leaves out our decoder and the index") {
  const ByteVector jpeg = padded(make_jpeg({64, 64}));
  CHECK_FALSE(is_ours(jpeg, libjpeg_alone()));
  lf::DecodeOptions options = with_index();
  options.libjpeg_only = true;
  CHECK_FALSE(is_ours(jpeg, options));
  CHECK(options.index->stats().misses == 0);
}

TEST_CASE("a loader whose index is off gives its pipeline libjpeg_only") {
  using lf::detail::PipelineAccess;
  const lf::Pipeline pipeline{lf::CenterCrop(8)};
  CHECK(PipelineAccess::with_index(pipeline, nullptr).options().decode.libjpeg_only);
  CHECK_FALSE(
      PipelineAccess::with_index(pipeline, with_index().index).options().decode.libjpeg_only);
}

TEST_CASE("with no index, damage gives libjpeg's pixels, its error and its complaint") {
  const auto outcome = [](lf::Bytes jpeg, const lf::DecodeOptions& options, lf::Image& image) {
    std::string damage;
    const std::string error = error_of([&] {
      lf::Decoder decoder;
      image.reshape(decoder.open(jpeg, options).size, 3);
      decoder.decode(image);
      damage = lf::detail::damage(decoder);
    });
    return error + damage;
  };
  int complaints = 0;
  for (int turn = 0; turn < 60; ++turn) {
    INFO("case ", turn);
    JpegOptions options;
    options.restart_interval = turn % 3 == 0 ? 4 : 0;
    ByteVector jpeg = make_jpeg({48, 32}, turn, options);
    lf::Rng rng(turn);
    jpeg[200 + rng.below(jpeg.size() - 200)] ^= static_cast<std::uint8_t>(1 << rng.below(8));
    if (turn % 2 == 0) jpeg.erase(jpeg.end() - 300, jpeg.end() - 2 - turn);
    jpeg = padded(jpeg);
    lf::Image expected;
    lf::Image image;
    const std::string said = outcome(jpeg, libjpeg_alone(), expected);
    REQUIRE(outcome(jpeg, {}, image) == said);
    if (said.rfind("(no error)", 0) == 0) CHECK(same_pixels(image, expected));
    complaints += said != "(no error)" ? 1 : 0;
  }
  CHECK(complaints > 5);
}

TEST_CASE("a decoder keeps our decoder's memory from its second window on") {
  if (!has_vectors()) return;
  const ByteVector jpeg = padded(make_jpeg({64, 64}));
  lf::Decoder decoder;
  lf::Image image(decoder.open(jpeg).size, 3);
  decoder.decode(image);
  const std::size_t rows = lf::detail::scratch_bytes(decoder);
  decoder.decode(image);
  CHECK(lf::detail::scratch_bytes(decoder) > rows + jpeg.size());
  lf::detail::release_scratch(decoder);
  CHECK(lf::detail::scratch_bytes(decoder) == 0);
}
