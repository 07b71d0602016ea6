// With a seek index, the bytes are those of the linked libjpeg-turbo, on every instruction set.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "codec/decoding.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/simd/isa.hpp"
#include "support/files.hpp"
#include "support/jpeg.hpp"
#include "support/seeking.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

// Emulated runs take a share of the cases, unless this asks for all.
int case_stride(int emulated) {
  const char* const isas = std::getenv("LANEFEED_TEST_EXPECT_ISAS");
  const bool on_arm = isas != nullptr && std::string(isas).find("neon") != std::string::npos;
  return on_arm && std::getenv("LANEFEED_TEST_ALL_CASES") == nullptr ? emulated : 1;
}

// Decodes the whole image with a cold index and windows with a warm one. Returns whether our code
// did all of it.
bool check_against(lf::Bytes jpeg, ConstView expected, int windows = 3) {
  static lf::Decoder decoder;  // so that anything left over from one image shows in the next
  const lf::Isa before = lf::active_isa();
  bool ours = true;
  for (const lf::Isa isa : lf::available_isas()) {
    INFO("on ", std::string(lf::isa_name(isa)));
    lf::set_isa(isa);
    const lf::DecodeOptions options = with_index();
    lf::Image whole(decoder.open(jpeg, options).size, 3);
    decoder.decode(whole);
    REQUIRE(same_pixels(whole, expected));
    ours = ours && lf::detail::consult_index(decoder);
    decoder.open(jpeg, options);
    check_windows(decoder, expected, windows);
    const lf::SeekIndexStats stats = options.index->stats();
    REQUIRE(stats.hits == stats.misses);
  }
  lf::set_isa(before);
  return ours;
}

bool check(lf::Bytes jpeg, int windows = 3) {
  return check_against(jpeg, decode_with_libjpeg(jpeg), windows);
}

// 4:4:4, 4:2:2, 4:2:0 and grey in turn.
JpegOptions sampled(int turn) {
  JpegOptions options;
  options.sampling = {turn % 4 == 1 || turn % 4 == 2 ? 2 : 1, turn % 4 == 2 ? 2 : 1};
  return options;
}
int channels_of(int turn) { return turn % 4 == 3 ? 1 : 3; }

// Patches of the RGB cube's corners, whose ringing goes far past 0 and 255.
lf::Image saturated(lf::Size size, int channels, int patch) {
  return draw(size, channels, [&](int x, int y, int c) {
    return (lf::Rng(x / patch, y / patch).bits() >> c & 1) * 255;
  });
}

std::size_t find_marker(const ByteVector& jpeg, std::uint8_t marker) {
  const std::uint8_t code[] = {0xFF, marker};
  const auto found = std::search(jpeg.begin(), jpeg.end(), code, code + 2);
  REQUIRE(found != jpeg.end());
  return static_cast<std::size_t>(found - jpeg.begin());
}

}  // namespace

TEST_CASE("every quality, with each sampling, both kinds of tables, restarts and odd sizes") {
  int ours = 0;
  int cases = 0;
  for (int turn = 0; turn < 400; turn += case_stride(9), ++cases) {
    lf::Rng rng(turn);
    const auto below = [&](int count) { return static_cast<int>(rng.below(count)); };
    JpegOptions options = sampled(turn);
    options.quality = 1 + turn / 4;
    options.optimized_tables = below(2) == 0;
    options.restart_interval = below(3) == 0 ? 1 + below(1 << below(7)) : 0;
    const lf::Size size{5 + below(110), 1 + below(90)};
    INFO("case ", turn);
    CHECK(check(encode_jpeg(make_picture(size, channels_of(turn), turn), options)));
    ours += check(encode_jpeg(saturated(size, channels_of(turn), 1 + below(9)), options)) ? 1 : 0;
  }
  // At the lowest qualities a few of these leave the range in which libjpeg's IDCTs agree.
  CHECK(ours >= cases * 9 / 10);
}

TEST_CASE("every small size") {
  for (int i = 0; i < 19 * 19 * 4; i += case_stride(23)) {
    const lf::Size size{1 + i / 4 % 19, 1 + i / 4 / 19};
    INFO("case ", i);
    const JpegOptions options = sampled(i);
    const bool ours = check(encode_jpeg(make_picture(size, channels_of(i), i), options), 1);
    CHECK(ours == (size.width > 4 || options.sampling.width == 1));
  }
}

TEST_CASE("every window of a 4:2:0 image's corner, since chroma reaches across MCUs") {
  const ByteVector jpeg = make_jpeg({34, 33}, 0, sampled(2));
  const lf::Image expected = decode_with_libjpeg(jpeg);
  lf::Decoder decoder;
  decoder.open(jpeg, with_index());
  lf::Rng rng(0);
  for (int first = 0; first < 33; ++first) {
    for (int count = 1; first + count <= 33; count += case_stride(3)) {
      REQUIRE(streams_as(decoder, {first + 1, first, count, count}, expected, rng));
      REQUIRE(streams_as(decoder, {first, first, count, count}, expected, rng));
    }
  }
  CHECK(lf::detail::consult_index(decoder));
}

TEST_CASE("wide, tall, blank and half-blank images, whose checkpoints are rows apart") {
  int turn = 0;
  for (const lf::Size size : {lf::Size{1100, 20}, {9, 900}, {300, 200}}) {
    for (const int blank_rows : {0, size.height / 2, size.height}) {
      JpegOptions options = sampled(++turn);
      options.optimized_tables = true;
      options.restart_interval = turn % 5 == 0 ? 100 : 0;
      lf::Image image = make_picture(size, channels_of(turn));
      std::memset(image.view().data(), 200, blank_rows * image.view().row_bytes());
      INFO("case ", turn);
      CHECK(check(encode_jpeg(image, options)));
    }
  }
}

TEST_CASE("components that share their tables, so that a lane cannot find its place in the MCU") {
  JpegOptions options;
  options.stored_as = JCS_RGB;
  ByteVector jpeg = make_jpeg({150, 90}, 0, options);
  CHECK_FALSE(check(jpeg));
  // Adobe's segment now says YCbCr.
  jpeg[find_marker(jpeg, 0xEE) + 15] = 1;
  CHECK(check(jpeg));
}

TEST_CASE("other kinds of JPEG are left to libjpeg") {
  std::vector<JpegOptions> kinds(5);
  kinds[0].scans = JpegScans::progressive;
  kinds[1].scans = JpegScans::one_per_component;
  kinds[2].arithmetic = true;
  kinds[3].sampling = {1, 2};
  kinds[4].sampling = {4, 1};
  for (const JpegOptions& options : kinds) CHECK_FALSE(check(make_jpeg({50, 40}, 0, options)));
}

TEST_CASE("coefficients past the range in which libjpeg's IDCTs agree are left to libjpeg") {
  // One patch in a calm image, so that the hand-over comes in the middle of a window.
  const lf::Image noise = saturated({64, 96}, 3, 1);
  const lf::Image image = draw(noise.size(), 3, [&](int x, int y, int c) {
    return y >= 72 && x >= 40 ? sample_at(noise, x, y, c) : 128;
  });
  for (int turn = 0; turn < 3; ++turn) {
    JpegOptions options = sampled(turn);
    options.quality = 100;
    for (const int quantizer : {1, 2, 3, 5, 8, 40, 128, 255}) {
      INFO("case ", turn, ", quantizer ", quantizer);
      ByteVector jpeg = encode_jpeg(image, options);
      std::memset(&jpeg[find_marker(jpeg, 0xDB) + 5], quantizer, 64);
      CHECK(check(jpeg) == (quantizer < 5));
    }
  }
}

TEST_CASE("a product that wraps round to a small one is left to libjpeg") {
  JpegOptions options;
  options.quality = 100;
  // Its one coefficient is 512, and 512 * 128 is 0 in 16 bits.
  ByteVector jpeg = encode_jpeg(draw({8, 8}, 1, [](int, int, int) { return 192; }), options);
  jpeg[find_marker(jpeg, 0xDB) + 5] = 128;
  CHECK_FALSE(check(jpeg));

  // Likewise for the cosine that is fifth across, and 15th in coded order.
  jpeg = encode_jpeg(draw({8, 8}, 1, [](int x, int, int) { return (x + 1) % 4 < 2 ? 192 : 64; }),
                     options);
  CHECK(check(jpeg));
  jpeg[find_marker(jpeg, 0xDB) + 5 + 14] = 128;
  CHECK_FALSE(check(jpeg));
}

TEST_CASE("a block with only its DC value is left to libjpeg if that is out of range") {
  JpegOptions options;
  options.quality = 100;
  // Its samples are 64 times the quantizer, either way.
  for (const int level : {64, 192}) {
    ByteVector jpeg = encode_jpeg(draw({8, 8}, 1, [&](int, int, int) { return level; }), options);
    for (const int quantizer : {7, 8, 9}) {
      jpeg[find_marker(jpeg, 0xDB) + 5] = static_cast<std::uint8_t>(quantizer);
      CHECK(check(jpeg) == (quantizer < (level == 64 ? 9 : 8)));
    }
  }
}

TEST_CASE("damaged streams give libjpeg's pixels or its error") {
  int ours = 0;
  int theirs = 0;
  for (int turn = 0; turn < 600; turn += case_stride(7)) {
    INFO("case ", turn);
    JpegOptions options = sampled(turn);
    options.restart_interval = turn % 3 == 0 ? 1 + turn % 11 : 0;
    options.optimized_tables = true;
    ByteVector jpeg = encode_jpeg(make_picture({56, 40}, channels_of(turn)), options);
    lf::Rng rng(turn);
    const std::size_t first = find_marker(jpeg, turn % 5 == 0 ? 0xC4 : 0xDA);
    const auto place = jpeg.begin() + first + rng.below(jpeg.size() - first);
    if (turn % 8 == 0) {
      jpeg.erase(place);
    } else {
      *place ^= static_cast<std::uint8_t>(1 << rng.below(8));
    }
    const std::string error = decode_error(jpeg, libjpeg_alone());
    REQUIRE(decode_error(jpeg, with_index()) == error);
    if (error != "(no error)") continue;
    ++(check_against(jpeg, lf::decode(jpeg, libjpeg_alone()), 2) ? ours : theirs);
  }
  CHECK(ours > 5);
  CHECK(theirs > 5);
}

TEST_CASE("the decode options hold with an index") {
  const ByteVector jpeg = make_jpeg({120, 90}, 0, sampled(2));
  lf::DecodeOptions plain = libjpeg_alone();
  lf::DecodeOptions indexed = with_index();
  plain.color = indexed.color = lf::Color::gray;
  check_decodes_to(jpeg, lf::decode(jpeg, plain), indexed);

  const lf::Bytes cut(jpeg.data(), jpeg.size() / 2);
  check_has(decode_error(cut, indexed), "cut short");
  plain.accept_truncated = indexed.accept_truncated = true;
  check_decodes_to(cut, lf::decode(cut, plain), indexed);

  indexed.color = lf::Color::rgb;
  indexed.scaled_jpeg = true;
  lf::Decoder decoder;
  decoder.open(jpeg, indexed);
  REQUIRE(lf::detail::scale_down(decoder, {60, 45}) == 2);
  check_windows(decoder, decode_with_libjpeg(jpeg, 2), 2);
}

TEST_CASE("every JPEG of the public test data") {
  const char* const root = std::getenv("LANEFEED_TEST_DATA");
  if (root == nullptr || *root == '\0') {
    std::puts("skipped the seek index's conformance test: LANEFEED_TEST_DATA is not set");
    return;
  }
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() == ".jpg") paths.push_back(entry.path().string());
  }
  std::sort(paths.begin(), paths.end());
  int decoded = 0;
  int ours = 0;
  for (std::size_t i = 0; i < paths.size(); i += case_stride(31)) {
    INFO(paths[i]);
    const ByteVector jpeg = read_file(paths[i]);
    if (jpeg.size() > 200'000 && case_stride(2) > 1) continue;
    lf::Image expected;
    const std::string error = error_of([&] { expected = lf::decode(jpeg, libjpeg_alone()); });
    if (error != "(no error)") {
      CHECK(decode_error(jpeg, with_index()) == error);
      CHECK(decode_error(jpeg) == error);
      continue;
    }
    ++decoded;
    CHECK(same_pixels(lf::decode(jpeg), expected));
    ours += check_against(jpeg, expected, 4) ? 1 : 0;
  }
  std::printf("seek index: %d JPEGs decoded, %d of them by our code\n", decoded, ours);
  CHECK(ours > decoded / 3);
}
