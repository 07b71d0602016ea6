// PNG, WebP, other formats, orientation and the decoder's own contract.
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "codec/decoding.hpp"
#include "lanefeed/codec/detail/arbiter.hpp"
#include "support/exif.hpp"
#include "support/jpeg.hpp"
#include "support/png.hpp"

#ifdef LANEFEED_WITH_WEBP
#include <webp/decode.h>

#include "support/webp.hpp"
#endif

namespace lf = lanefeed;
using namespace support;
using namespace std::string_view_literals;

namespace {

lf::DecodeOptions upright() {
  lf::DecodeOptions options;
  options.exif_orientation = true;
  return options;
}

// The EXIF standard names the sides on which the stored image's first row and column are shown.
lf::Image as_shown(ConstView stored, int orientation) {
  const int right = stored.width() - 1;
  const int bottom = stored.height() - 1;
  const lf::Size size = orientation >= 5 ? lf::Size{bottom + 1, right + 1} : stored.size();
  return draw(size, 3, [&](int x, int y, int c) {
    const std::pair<int, int> from[] = {
        {x, y}, {x, y},          {right - x, y},          {right - x, bottom - y}, {x, bottom - y},
        {y, x}, {y, bottom - x}, {right - y, bottom - x}, {right - y, x}};
    return sample_at(stored, from[orientation].first, from[orientation].second, c);
  });
}

// Takes BMPs and JPEGs for 5x4 images of a known pattern.
class PatternDecoder final : public lf::CustomDecoder {
 public:
  std::optional<lf::Size> read_size(lf::Bytes bytes) const override {
    if (bytes[0] != 'B' && bytes[0] != 0xFF) return std::nullopt;
    return lf::Size{5, 4};
  }

  void decode(lf::Bytes bytes, lf::ImageView<std::uint8_t> rgb) const override {
    if (bytes.size() < 4) throw lf::DataError("the BMP is too short");
    const lf::Image pattern = make_picture(rgb.size());
    for (int y = 0; y < 4; ++y) std::copy_n(pattern.view().row(y), 15, rgb.row(y));
  }
};

// Takes any file of 12 bytes or more for a white image of 10x10.
class WhiteArbiter final : public lf::detail::Arbiter {
 public:
  std::optional<lf::Size> read_size(lf::Bytes bytes) const override {
    if (bytes.size() < 12) throw lf::DataError("the arbiter agrees");
    return lf::Size{10, 10};
  }

  void decode(lf::Bytes /*bytes*/, lf::ImageView<std::uint8_t> rgb) const override {
    for (int y = 0; y < 10; ++y) std::fill_n(rgb.row(y), 30, 255);
  }
};

}  // namespace

TEST_CASE("a file that is not a supported image gets an error that says what it is") {
  const std::pair<std::string_view, const char*> cases[] = {
      {"", "empty"},
      {"\n <!DOCTYPE html><html>Not found", "HTML"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
      {"404: Not Found", "text"},
      {"\0\0\0\0\0\0\0\0\0\0\0\0\0"sv, "zeros"},
      {"\x01\x02\x03 no idea at all", "no format"},
      {"BM\x36\0\0\0"sv, "BMP"},
      {"II*\0\x08\0\0\0"sv, "TIFF"},
      {"MM\0*\0\0\0\x08"sv, "TIFF"},
      {"GIF89a\x01", "GIF"},
      {"P6\n1 1\n255\nabc", "Netpbm"},
      {"\0\0\0\x14"
       "ftypavif\0\0\0\0mif1"sv,
       "AVIF"},
      {"\0\0\0\x14"
       "ftypmif1\0\0\0\0avif"sv,
       "AVIF"},
      {"\0\0\0\x14"
       "ftypheic\0\0\0\0mif1"sv,
       "HEIC"},
      {"\0\0\0\x14"
       "ftypisom\0\0\0\0mp41"sv,
       "video"},
  };
  for (const auto& [content, cause] : cases) check_has(decode_error(bytes_of(content)), cause);
}

TEST_CASE("a custom decoder gets what the built-in ones do not support, within the limits") {
  lf::DecodeOptions options;
  options.custom_decoders = {std::make_shared<PatternDecoder>()};
  const ByteVector bmp = bytes_of("BM123456");
  check_decodes_to(bmp, make_picture({5, 4}), options);
  CHECK(lf::Decoder().open(bmp, options).format == "BMP"sv);
  check_has(decode_error(bytes_of("BM"), options), "the BMP is too short");
  check_has(decode_error(bytes_of("GIF89a"), options), "GIF");

  const ByteVector jpeg = make_jpeg({9, 9});
  CHECK(lf::decode(jpeg, options).size() == lf::Size{9, 9});
  const ByteVector jpeg_ls = {0xFF, 0xD8, 0xFF, 0xF7, 0, 2};
  CHECK(lf::decode(jpeg_ls, options).size() == lf::Size{5, 4});

  options.max_pixels = 19;
  check_has(decode_error(bmp, options), "max_pixels");
}

TEST_CASE("an arbiter gets what is refused, even with accept_truncated, and what is estimated") {
  lf::DecodeOptions options = accepting_truncated();
  options.custom_decoders = {std::make_shared<WhiteArbiter>()};
  const lf::Image white = draw({10, 10}, 3, [](int, int, int) { return 255; });
  JpegOptions progressive;
  progressive.scans = JpegScans::progressive;
  ByteVector jpeg = make_jpeg({10, 10}, 0, progressive);
  check_decodes_to(jpeg, decode_with_libjpeg(jpeg), options);
  const ByteVector scan = {0xFF, 0xDA};
  jpeg.erase(std::find_end(jpeg.begin(), jpeg.end(), scan.begin(), scan.end()), jpeg.end());
  check_decodes_to(jpeg, white, options);
  append(jpeg, {0xFF, 0xD9});
  check_decodes_to(jpeg, white, options);
  jpeg.resize(9);
  check_has(decode_error(jpeg, options), "cut short inside its header; the arbiter agrees");

  // The error comes at the sixth row.
  ByteVector png = encode_png(make_picture({10, 10}));
  png[48 + 31 * 5] = 9;
  CHECK(same_pixels(lf::decode(png, options), white));
  options.max_pixels = 99;
  check_has(decode_error(png, options), "max_pixels");
}

TEST_CASE("the decoder refuses a wrong call, and writes only inside the destination") {
  const ByteVector jpeg = make_jpeg({20, 10});
  lf::Decoder decoder;
  lf::Image image({20, 10}, 3);
  CHECK_THROWS_AS(decoder.decode(image), lf::ArgumentError);
  const lf::ImageInfo info = decoder.open(jpeg);
  CHECK((info.size == lf::Size{20, 10} && info.channels == 3 && info.format == "JPEG"sv));
  check_has(error_of<lf::ArgumentError>([&] { decoder.decode({1, 0, 20, 10}, image); }), "outside");
  check_has(error_of<lf::ArgumentError>([&] { decoder.decode({0, 0, 5, 5}, image); }), "20x10x3");
  CHECK_THROWS_AS(lf::detail::read_window(decoder, {0, 0, 5, 5}).read(6), lf::ArgumentError);

  // Bottom-up, with a byte between the rows.
  ByteVector memory(61 * 10, 0xAB);
  const lf::ImageView<std::uint8_t> padded(&memory[61 * 9], {20, 10}, 3, -61);
  lf::Decoder moved = std::move(decoder);
  moved.decode(padded);
  CHECK(same_pixels(padded, decode_with_libjpeg(jpeg)));
  for (int y = 0; y < 10; ++y) CHECK(padded.row(y)[60] == 0xAB);

  CHECK_THROWS_AS(moved.open({}), lf::DataError);
  CHECK_THROWS_AS(moved.decode(image), lf::ArgumentError);
}

TEST_CASE("the EXIF orientation is ignored unless asked for") {
  JpegOptions subsampled;
  subsampled.sampling = {2, 2};
  const ByteVector plain = make_jpeg({45, 37}, 0, subsampled);
  const lf::Image stored = decode_with_libjpeg(plain);
  for (int orientation = 0; orientation <= 8; ++orientation) {
    CAPTURE(orientation);
    const ByteVector jpeg = with_exif(plain, make_exif(orientation, orientation % 2 == 0));
    CHECK(same_pixels(lf::decode(jpeg), stored));
    check_decodes_to(jpeg, as_shown(stored, orientation), upright());
  }

  const auto with_xmp = [](const ByteVector& jpeg) {
    return with_segment(jpeg, 0xE1, "http://ns.adobe.com/xap/1.0/\0"sv,
                        bytes_of("<a tiff:Orientation=\"8\"/>"));
  };
  check_decodes_to(with_xmp(plain), as_shown(stored, 8), upright());
  check_decodes_to(with_xmp(with_exif(plain, make_exif(3))), as_shown(stored, 3), upright());
  check_decodes_to(with_exif(plain, make_exif(9)), stored, upright());

  // The orientation's entry ends at byte 34.
  for (ByteVector cut = make_exif(6); !cut.empty(); cut.pop_back()) {
    const lf::Size size = lf::Decoder().open(with_exif(plain, cut), upright()).size;
    CHECK(size.width == (cut.size() >= 34 ? 37 : 45));
  }
}

#ifdef LANEFEED_WITH_PNG

TEST_CASE("every kind of PNG gives its samples, without alpha, and the high byte of 16 bits") {
  const std::pair<PngType, int> kinds[] = {
      {PngType::gray, 1},       {PngType::gray, 2},        {PngType::gray, 4},
      {PngType::gray, 8},       {PngType::gray, 16},       {PngType::palette, 1},
      {PngType::palette, 2},    {PngType::palette, 4},     {PngType::palette, 8},
      {PngType::gray_alpha, 8}, {PngType::gray_alpha, 16}, {PngType::rgb, 8},
      {PngType::rgb, 16},       {PngType::rgba, 8},        {PngType::rgba, 16}};
  const lf::Image picture = make_picture({37, 70}, 4);
  for (const auto& kind : kinds) {
    PngOptions options;
    options.type = kind.first;
    options.bits = kind.second;
    // Neither gamma nor transparency changes a sample.
    options.chunks = png_chunk("gAMA", {0, 1, 0x86, 0xA0});
    if (samples_in(options.type) == 1) append(options.chunks, png_chunk("tRNS", {0, 1}));
    const lf::Image expected = draw(picture.size(), 3, [&](int x, int y, int c) -> int {
      if (samples_in(options.type) >= 3) return sample_at(picture, x, y, c);
      const int bits = std::min(options.bits, 8);
      const int level = sample_at(picture, x, y, 0) >> (8 - bits);
      if (options.type == PngType::palette) return palette_color(level)[c];
      return level * 255 / ((1 << bits) - 1);
    });
    for (const bool interlaced : {false, true}) {
      INFO("type ", static_cast<int>(options.type), ", ", options.bits, " bits, ", interlaced);
      options.interlaced = interlaced;
      check_decodes_to(encode_png(picture, options), expected);
    }
  }
}

TEST_CASE("a palette or grey PNG of any depth gives its ids, and nothing else does") {
  lf::DecodeOptions ids;
  ids.color = lf::Color::index;
  const lf::Image picture = make_picture({37, 70}, 4);
  for (const PngType type : {PngType::gray, PngType::palette, PngType::gray_alpha}) {
    for (const int bits : {1, 2, 4, 8, 16}) {
      if (type == PngType::palette ? bits == 16 : type == PngType::gray_alpha && bits < 8) continue;
      PngOptions options;
      options.type = type;
      options.bits = bits;
      options.small_samples = bits == 16;
      if (samples_in(type) == 1) options.chunks = png_chunk("tRNS", {0, 1});
      const lf::Image expected = draw(picture.size(), 1, [&](int x, int y, int) {
        return sample_at(picture, x, y, 0) >> (8 - std::min(bits, 8));
      });
      for (const bool interlaced : {false, true}) {
        INFO("type ", static_cast<int>(type), ", ", bits, " bits, ", interlaced);
        options.interlaced = interlaced;
        check_decodes_to(encode_png(picture, options), expected, ids);
      }
    }
  }

  PngOptions wide;
  wide.type = PngType::gray;
  wide.bits = 16;
  const lf::Image one = draw({3, 2}, 1, [](int, int, int) { return 1; });
  check_has(decode_error(encode_png(one, wide), ids), "the id 510");
  check_has(decode_error(encode_png(picture), ids), "RGB colours, and no ids");
  check_has(decode_error(make_jpeg({9, 9}), ids), "the image is JPEG, but ids");

  // The choice does not outlast its image.
  lf::Decoder decoder;
  const ByteVector png = encode_png(one, wide);
  decoder.open(png, ids);
  lf::Image rgb(decoder.open(png).size, 3);
  decoder.decode(rgb);
  CHECK(sample_at(rgb, 2, 1, 2) == 1);
}

TEST_CASE("a PNG's EXIF orientation applies") {
  const lf::Image picture = make_picture({9, 20});
  PngOptions options;
  options.chunks = png_chunk("eXIf", make_exif(7));
  check_decodes_to(encode_png(picture, options), as_shown(picture, 7), upright());
}

TEST_CASE("a cut-short PNG is refused, or with the option is black where it stops") {
  const lf::Image picture = make_picture({10, 10});
  const ByteVector png = encode_png(picture);
  // Two checksums and the end chunk follow the last row.
  const std::size_t needed = png.size() - 20;
  for (std::size_t size = 1; size < png.size(); ++size) {
    CAPTURE(size);
    ByteVector cut(png.data(), png.data() + size);
    if (size >= needed) {
      CHECK(same_pixels(lf::decode(cut), picture));
      continue;
    }
    check_has(error_of([&] { lf::Decoder().open(cut); }), "cut short");
    // In a stored block, zeros would pass for the lost rows.
    cut.resize(png.size());
    if (size > 48) check_has(error_of([&] { lf::Decoder().open(cut); }), "cut short");
  }
  // The rows start at byte 48, and take 31 bytes each.
  const ByteVector cut(png.data(), png.data() + 48 + 31 * 6 + 9);
  const lf::Image expected = draw(picture.size(), 3, [&](int x, int y, int c) {
    return y < 6 ? sample_at(picture, x, y, c) : 0;
  });
  check_decodes_to(cut, expected, accepting_truncated());
}

TEST_CASE("a damaged PNG gets libpng's cause, but its pixel chunks' checksums are ignored") {
  const lf::Image picture = make_picture({10, 10});
  ByteVector png = encode_png(picture);
  png[png.size() - 13] ^= 1;
  check_decodes_to(png, picture);
  png[48] = 9;
  check_has(decode_error(png), "the PNG is damaged: bad adaptive filter");
}

TEST_CASE("a PNG is never inflated far past its size") {
  check_has(decode_error(png_header({60000, 60000})), "max_pixels");
  check_has(decode_error(png_header({lf::max_side + 1, 1})), "each side");

  const lf::Image picture = make_picture({8, 8});
  PngOptions options;
  options.surplus = 100;
  // Inflating this text would be an error.
  options.chunks = png_chunk("zTXt", bytes_of("note\0\0not zlib"sv));
  check_decodes_to(encode_png(picture, options), picture);
  // Reading this surplus would be an error too: its second block has a wrong length.
  options.surplus = 100'000;
  options.chunks = {};
  ByteVector png = encode_png(picture, options);
  png[48 + 65535 + 1] ^= 1;
  check_decodes_to(png, picture);
}

#else

TEST_CASE("without libpng, a PNG gets an error that says so") {
  check_has(decode_error(encode_png(make_picture({4, 4}))), "LANEFEED_WITH_PNG");
}

#endif

#ifdef LANEFEED_WITH_WEBP

TEST_CASE("WebP decodes, lossless and lossy, without alpha") {
  const lf::Image picture = make_picture({45, 37});
  check_decodes_to(encode_webp(picture, true), picture);
  const lf::Image translucent = draw(picture.size(), 4, [&](int x, int y, int c) {
    return c < 3 ? sample_at(picture, x, y, c) : 1 + x + y;
  });
  check_decodes_to(encode_webp(translucent, true), picture);

  ByteVector lossy = encode_webp(picture, false);
  lf::Image expected(picture.size(), 3);
  REQUIRE(
      WebPDecodeRGBInto(lossy.data(), lossy.size(), expected.view().data(), 45 * 37 * 3, 45 * 3));
  check_decodes_to(lossy, expected);
  lossy.resize(lossy.size() - 10);
  check_has(decode_error(lossy, accepting_truncated()), "the WebP is cut short");
}

TEST_CASE("an animated WebP gives its first frame, on a black canvas") {
  const lf::Image first = make_picture({10, 8}, 3, 1);
  const lf::Image second = make_picture({10, 8}, 3, 2);
  const lf::Image expected = draw({14, 12}, 3, [&](int x, int y, int c) {
    return x >= 2 && x < 12 && y >= 4 ? sample_at(first, x - 2, y - 4, c) : 0;
  });
  const ByteVector webp = encode_animated_webp({14, 12}, 2, 4, {first, second}, make_exif(6));
  check_decodes_to(webp, expected);
  check_decodes_to(webp, as_shown(expected, 6), upright());
  check_has(decode_error(encode_animated_webp({60000, 60000}, 0, 0, {first})), "max_pixels");
}

#else

TEST_CASE("without libwebp, a WebP gets an error that says so") {
  check_has(decode_error(bytes_of("RIFF....WEBPVP8 ")), "LANEFEED_WITH_WEBP");
}

#endif
