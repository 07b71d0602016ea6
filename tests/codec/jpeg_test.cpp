// JPEG, against a plain decode of the whole image by the linked libjpeg-turbo.
#include "support/jpeg.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "codec/decoding.hpp"
#include "support/bytes.hpp"
#include "support/exif.hpp"
#include "support/seeking.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

const lf::Size samplings[] = {{1, 1}, {2, 1}, {2, 2}, {1, 2}, {4, 1}, {4, 2}, {3, 1}, {1, 4}};

JpegOptions with_scans(JpegScans scans, lf::Size sampling = {2, 2}) {
  JpegOptions options;
  options.scans = scans;
  options.sampling = sampling;
  return options;
}

// Where each marker of this kind starts.
std::vector<std::size_t> find_markers(const ByteVector& jpeg, std::uint8_t marker) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i + 1 < jpeg.size(); ++i) {
    if (jpeg[i] == 0xFF && jpeg[i + 1] == marker) places.push_back(i);
  }
  return places;
}

ByteVector front_of(ByteVector bytes, std::size_t count) {
  bytes.resize(count);
  return bytes;
}

ByteVector with_inserted(const ByteVector& bytes, std::size_t at, const ByteVector& more) {
  ByteVector result = front_of(bytes, at);
  append(result, more);
  append(result, ByteVector(bytes.begin() + static_cast<std::ptrdiff_t>(at), bytes.end()));
  return result;
}

// Sets bytes of the frame header, counted from its marker.
ByteVector with_frame_bytes(std::size_t at, const ByteVector& values) {
  ByteVector jpeg = make_jpeg({16, 16});
  std::copy(values.begin(), values.end(), &jpeg[find_markers(jpeg, 0xC0)[0] + at]);
  return jpeg;
}

ByteVector joined(ByteVector front, const ByteVector& back) {
  append(front, back);
  return front;
}

// What stands in place of lost bytes.
std::vector<ByteVector> paddings(std::size_t size) {
  ByteVector text;
  while (text.size() < size) append(text, bytes_of("<p>Hosted for free</p>\r\n"));
  return {ByteVector(size, 0), ByteVector(size, ' '), ByteVector(size, 0xFF), text};
}

template <class Call>
off_t bytes_printed_by(const Call& call) {
  std::FILE* capture = std::tmpfile();
  REQUIRE(capture != nullptr);
  const int original = dup(STDERR_FILENO);
  dup2(fileno(capture), STDERR_FILENO);
  call();
  dup2(original, STDERR_FILENO);
  close(original);
  const off_t bytes = lseek(fileno(capture), 0, SEEK_END);
  std::fclose(capture);
  return bytes;
}

}  // namespace

TEST_CASE("any window of any kind of JPEG has the bytes of a whole decode") {
  for (const lf::Size sampling : samplings) {
    for (int kind = 0; kind < 7; ++kind) {
      for (const lf::Size size : {lf::Size{83, 70}, {17, 33}, {3, 2}}) {
        INFO("sampling ", sampling.width, "x", sampling.height, ", kind ", kind, ", ", size.width);
        JpegOptions options = with_scans(static_cast<JpegScans>(kind % 3), sampling);
        options.arithmetic = kind == 3 || kind == 4;
        options.restart_interval = kind >= 5 ? 3 : 0;
        const ByteVector jpeg = make_jpeg(size, kind, options);
        check_decodes_to(jpeg, decode_with_libjpeg(jpeg), {}, size.width / 6 + 2);
      }
    }
  }
}

TEST_CASE("a subsampled JPEG is exact from every first and last column, and every first row") {
  for (const lf::Size sampling : {lf::Size{2, 2}, {2, 1}, {1, 2}}) {
    const ByteVector jpeg = make_jpeg({67, 51}, 1, with_scans(JpegScans::single, sampling));
    const lf::Image whole = decode_with_libjpeg(jpeg);
    lf::Decoder decoder;
    decoder.open(jpeg);
    lf::Rng rng(1);
    for (int x = 0; x < 67; ++x) {
      CAPTURE(x);
      CHECK(streams_as(decoder, {x, 0, 67 - x, 3}, whole, rng));
      CHECK(streams_as(decoder, {0, 0, x + 1, 3}, whole, rng));
      CHECK(streams_as(decoder, {x, x % 51, 1, 51 - x % 51}, whole, rng));
    }
  }
}

TEST_CASE("grey and RGB-coded JPEGs decode to RGB") {
  JpegOptions options;
  options.stored_as = JCS_RGB;
  for (const ByteVector& jpeg :
       {make_jpeg({40, 30}, 0, options), encode_jpeg(make_picture({40, 30}, 1)),
        encode_jpeg(make_picture({40, 30}, 1), with_scans(JpegScans::single))}) {
    check_decodes_to(jpeg, decode_with_libjpeg(jpeg));
  }
}

TEST_CASE("CMYK and YCCK are taken as inverted, and converted without a profile") {
  for (const J_COLOR_SPACE space : {JCS_CMYK, JCS_YCCK}) {
    JpegOptions options;
    options.stored_as = space;
    const ByteVector jpeg = encode_jpeg(make_picture({70, 40}, 4), options);
    const lf::Image stored = decode_with_libjpeg(jpeg);
    const lf::Image expected = draw(stored.size(), 3, [&](int x, int y, int c) {
      const double ink = 255 - sample_at(stored, x, y, c);
      const double paper = sample_at(stored, x, y, 3);
      return paper - std::round(ink * paper / 255);
    });
    check_decodes_to(jpeg, expected);
  }
}

TEST_CASE("grey output is made from the RGB pixels, not taken from the luma channel") {
  const ByteVector jpeg = make_jpeg({70, 40}, 0, with_scans(JpegScans::single));
  const lf::Image rgb = decode_with_libjpeg(jpeg);
  const lf::Image expected = draw(rgb.size(), 1, [&](int x, int y, int /*c*/) {
    return (sample_at(rgb, x, y, 0) * 19595 + sample_at(rgb, x, y, 1) * 38470 +
            sample_at(rgb, x, y, 2) * 7471 + 32768) /
           65536;
  });
  lf::DecodeOptions options;
  options.color = lf::Color::gray;
  check_decodes_to(jpeg, expected, options);
}

TEST_CASE("a progressive JPEG whose scans are incomplete decodes as libjpeg's whole image") {
  const ByteVector full = make_jpeg({100, 60}, 0, with_scans(JpegScans::progressive));
  const std::vector<std::size_t> scans = find_markers(full, 0xDA);
  // Of the pixels that Pillow 12.3 and 13 give. Older libraries estimate the rest in another way.
  const std::uint32_t pillows[] = {0x13043D4F, 0xF175AD20, 0x9579B505, 0x608D14DD, 0x9B5FFBA1,
                                   0x0E6924D4, 0xA66BE062, 0x73D5819C, 0x66519FE6};
  REQUIRE(scans.size() == 10);
  for (std::size_t kept = 1; kept < scans.size(); ++kept) {
    CAPTURE(kept);
    ByteVector jpeg = front_of(full, scans[kept]);
    append(jpeg, {0xFF, 0xD9});
    check_decodes_to(jpeg, decode_with_libjpeg(jpeg));
    if (LIBJPEG_TURBO_VERSION_NUMBER >= 3000001) {
      const lf::Image image = lf::decode(jpeg);
      CHECK(crc32({image.data(), std::size_t{100} * 60 * 3}) == pillows[kept - 1]);
    }
  }
}

TEST_CASE(
    "stray bytes, no JFIF segment and bytes after the end change nothing, and print nothing") {
  const ByteVector clean = make_jpeg({40, 30});
  const lf::Image expected = decode_with_libjpeg(clean);
  JpegOptions bare;
  bare.jfif = false;
  const std::size_t tables = find_markers(clean, 0xDB)[0];
  for (const ByteVector& jpeg :
       {make_jpeg({40, 30}, 0, bare), with_inserted(clean, tables, {1, 2, 0xFF, 0, 3}),
        with_inserted(clean, tables, {0xFF, 0xFF, 0xFF}),
        with_inserted(clean, clean.size() - 2, ByteVector(20, 7)),
        with_inserted(clean, clean.size(), ByteVector(999, 0)),
        with_inserted(clean, clean.size(), front_of(clean, 700)),
        with_inserted(clean, 0, {0xFF, 0xD8, 0xFF, 0xD9})}) {
    CHECK(bytes_printed_by([&] { decode_error(jpeg); }) == 0);
    check_decodes_to(jpeg, expected);
  }
}

TEST_CASE("a JPEG cut anywhere in its coded data is refused when it is opened, whatever the crop") {
  for (const JpegScans scans : {JpegScans::single, JpegScans::progressive}) {
    // The thumbnail's own end marker must not pass for the image's.
    const ByteVector jpeg = with_exif(make_jpeg({16, 16}, 0, with_scans(scans)), make_jpeg({1, 1}));
    lf::Decoder decoder;
    // Only a single scan shows that it is whole without the end marker.
    const std::size_t needed = jpeg.size() - (scans == JpegScans::single ? 2 : 0);
    for (std::size_t size = 1; size < needed; ++size) {
      check_has(error_of([&] { decoder.open(front_of(jpeg, size)); }), "cut short");
    }
    CHECK(decoder.open(jpeg).size == lf::Size{16, 16});
  }
}

TEST_CASE("a single scan needs no end marker, but padding does not make up for lost data") {
  // A flat area's codes are all zeros if the tables are made for it.
  const lf::Image photo = make_picture({64, 48});
  for (int turn = 0; turn < 48; ++turn) {
    CAPTURE(turn);
    JpegOptions options = with_scans(JpegScans::single, samplings[turn % 3]);
    options.optimized_tables = turn % 2 == 0;
    options.restart_interval = turn % 5 == 0 ? 5 : 0;
    const lf::Image picture =
        draw({17 + turn, 48}, turn % 7 == 0 ? 1 : 3, [&](int x, int y, int c) {
          return turn % 4 < 2 && y >= 16 ? 255 : sample_at(photo, x, y, c);
        });
    const ByteVector full = encode_jpeg(picture, options);
    const lf::Image expected = decode_with_libjpeg(full);
    const std::size_t coded = full.size() - find_markers(full, 0xDA)[0];
    for (const std::size_t size : {0, 2, 3000}) {
      for (const ByteVector& padding : paddings(size)) {
        REQUIRE(
            same_pixels(lf::decode(joined(front_of(full, full.size() - 2), padding)), expected));
        check_has(decode_error(joined(front_of(full, full.size() - coded / 2), padding)),
                  "cut short");
      }
    }
  }

  lf::Decoder decoder;
  const ByteVector full = make_jpeg({16, 16});
  const ByteVector unmarked = front_of(full, full.size() - 2);
  decoder.open(unmarked);
  check_has(lf::detail::damage(decoder), "no end marker");
}

TEST_CASE(
    "a trailer in place of the end marker is refused where Pillow reads it, unless accepted") {
  const ByteVector trailer = {'S', 'E', 'F', 'T', 0xFF, 0xC4, 0, 3, 99, 0xFF, 0x3F, 1, 2};
  for (const JpegScans scans :
       {JpegScans::single, JpegScans::progressive, JpegScans::one_per_component}) {
    const ByteVector full = make_jpeg({40, 30}, 0, with_scans(scans));
    const ByteVector unmarked = front_of(full, full.size() - 2);
    check_has(decode_error(joined(unmarked, trailer)), "bad marker (FF 3F)");
    check_decodes_to(joined(unmarked, trailer), decode_with_libjpeg(full), accepting_truncated());
    if (scans != JpegScans::single) continue;
    check_has(decode_error(joined(front_of(unmarked, 65536 - 11), trailer)),
              "after its pixel data");
    check_decodes_to(joined(front_of(unmarked, 65536 - 10), trailer), decode_with_libjpeg(full));
  }
}

TEST_CASE("neither the window, the decoder nor the index changes whether a JPEG fails") {
  int failures = 0;
  constexpr int turns = 240;
  for (int turn = 0; turn < turns; ++turn) {
    CAPTURE(turn);
    lf::Rng rng(turn);
    JpegOptions kind =
        with_scans(static_cast<JpegScans>(std::max(turn % 6 - 3, 0)), samplings[rng.below(4)]);
    kind.restart_interval = rng.below(3) == 0 ? 2 : 0;
    kind.arithmetic = rng.below(12) == 0;
    ByteVector jpeg = make_jpeg({48, 40}, turn, kind);
    const std::size_t at = rng.below(jpeg.size() - 1);
    const auto byte = static_cast<std::uint8_t>(rng.below(256));
    switch (rng.below(5)) {
      case 0:
        jpeg[at] = byte;
        break;
      case 1:
        jpeg = with_inserted(jpeg, at, {0xFF, byte});
        break;
      case 2:
        jpeg.resize(at);
        break;
      case 3:
        jpeg = joined(front_of(jpeg, at), {0xFF, 0xD9});
        break;
      default:
        jpeg = joined(front_of(jpeg, jpeg.size() - 2 - rng.below(3)), {byte, 0xFF, byte});
    }
    // With no index, our own decoder takes only larger files.
    jpeg.resize(jpeg.size() + 12'000 * rng.below(2));

    std::vector<std::string> errors;
    const lf::DecodeOptions indexed = with_index();
    for (lf::DecodeOptions options : {libjpeg_alone(), lf::DecodeOptions(), indexed, indexed}) {
      options.accept_truncated = turn % 5 == 0;
      options.max_pixels = 1 << 14;
      for (int which = 0; which < 3; ++which) {
        errors.push_back(error_of([&] {
          lf::Decoder decoder;
          const lf::Size size = decoder.open(jpeg, options).size;
          const lf::Rect windows[] = {
              random_window(size, rng), {0, 0, 1, 1}, {0, 0, size.width, size.height}};
          lf::Image image(windows[which].size(), 3);
          decoder.decode(windows[which], image);
        }));
      }
    }
    REQUIRE(errors == std::vector<std::string>(errors.size(), errors[0]));
    failures += errors[0] != "(no error)" ? 1 : 0;
  }
  CHECK((failures > turns / 4 && failures < turns * 3 / 4));
}

TEST_CASE("with the option, a cut-short JPEG decodes as far as it goes") {
  for (const JpegScans scans :
       {JpegScans::single, JpegScans::progressive, JpegScans::one_per_component}) {
    const ByteVector full = make_jpeg({90, 90}, 0, with_scans(scans));
    for (const std::size_t size : {full.size() / 3, full.size() / 2, full.size() - 1}) {
      const ByteVector jpeg = front_of(full, size);
      check_decodes_to(jpeg, decode_with_libjpeg(jpeg), accepting_truncated());
    }
    check_has(decode_error(front_of(full, 100), accepting_truncated()), "inside its header");
  }
}

TEST_CASE("damage below the crop is refused if it leaves a bad marker, and else worked around") {
  const ByteVector clean = make_jpeg({64, 64});
  lf::Decoder decoder;
  check_has(error_of([&] {
              decoder.open(with_inserted(clean, clean.size() - 50, {0, 0xFF, 0x23}));
            }),
            "bad marker (FF 23)");

  ByteVector holed = front_of(clean, clean.size() / 2);
  append(holed, {0xFF, 0xD9});
  lf::Image image(decoder.open(holed).size, 3);
  decoder.decode(image);
  CHECK(same_pixels(image, decode_with_libjpeg(holed)));
  check_has(lf::detail::damage(decoder), "premature end");

  decoder.open(clean);
  decoder.decode(image);
  CHECK(std::string(lf::detail::damage(decoder)).empty());
}

TEST_CASE("an unsupported feature is named") {
  check_has(decode_error(with_frame_bytes(4, {12})), "12-bit JPEG");
  check_has(decode_error(with_frame_bytes(5, {0, 0})), "height is given after its scan");
  check_has(decode_error(with_frame_bytes(1, {0xC5})), "hierarchical");
  check_has(decode_error(with_frame_bytes(1, {0xCB})), "lossless");
  check_has(decode_error(with_frame_bytes(1, {0xF7})), "JPEG-LS");
  check_has(decode_error(with_frame_bytes(9, {2})), "2 components");
  check_has(decode_error(with_frame_bytes(7, {0, 0})), "0x16 pixels");
}

TEST_CASE("a JPEG past a limit is refused when it is opened") {
  lf::Decoder decoder;
  check_has(error_of([&] {
              decoder.open(with_frame_bytes(5, {0xEA, 0x60, 0xEA, 0x60}));
            }),
            "60000x60000 pixels, over the limit of 178956970 (max_pixels)");

  const ByteVector jpeg = make_jpeg({20, 10}, 0, with_scans(JpegScans::progressive));
  const auto error_with = [&](std::uint64_t pixels, std::uint64_t file_bytes, int scans) {
    lf::DecodeOptions options;
    options.max_pixels = pixels;
    options.max_file_bytes = file_bytes;
    options.max_scans = scans;
    return error_of([&] { decoder.open(jpeg, options); });
  };
  CHECK(error_with(200, jpeg.size(), 10) == "(no error)");
  check_has(error_with(199, jpeg.size(), 10), "max_pixels");
  check_has(error_with(200, jpeg.size() - 1, 10), "max_file_bytes");
  check_has(error_with(200, jpeg.size(), 9), "10 scans, over the limit of 9 (max_scans)");
}

TEST_CASE("a JPEG without its tables does not get those of the image before it") {
  const ByteVector complete = make_jpeg({16, 16});
  ByteVector lacking = complete;
  for (const std::size_t at : find_markers(lacking, 0xDB)) lacking[at + 1] = 0xFE;
  lf::Decoder decoder;
  lf::Image image(decoder.open(complete).size, 3);
  decoder.decode(image);
  decoder.open(lacking);
  check_has(error_of([&] { decoder.decode(image); }), "Quantization table");

  decoder.open(complete);
  check_windows(decoder, decode_with_libjpeg(complete), 2);
}

TEST_CASE("the scaled decode is opt-in, and never goes below the size needed") {
  const ByteVector jpeg = make_jpeg({163, 83});
  lf::DecodeOptions options;
  lf::Decoder decoder;
  const auto divisor_for = [&](lf::Bytes bytes, lf::Size least) {
    decoder.open(bytes, options);
    return lf::detail::scale_down(decoder, least);
  };
  CHECK(divisor_for(jpeg, {1, 1}) == 1);
  options.scaled_jpeg = true;
  CHECK(divisor_for(jpeg, {500, 500}) == 1);
  CHECK(divisor_for(jpeg, {82, 1}) == 1);
  CHECK(divisor_for(jpeg, {81, 41}) == 2);
  CHECK(divisor_for(jpeg, {20, 11}) == 4);
  CHECK(divisor_for(jpeg, {20, 10}) == 8);
  CHECK(decoder.info().size == lf::Size{21, 11});
  options.exif_orientation = true;
  CHECK(divisor_for(with_exif(jpeg, make_exif(6)), {10, 20}) == 8);
  CHECK(decoder.info().size == lf::Size{11, 21});

  for (const lf::Size sampling : samplings) {
    const ByteVector large = make_jpeg({331, 83}, 0, with_scans(JpegScans::single, sampling));
    for (const int divisor : {2, 4, 8}) {
      INFO("sampling ", sampling.width, "x", sampling.height, ", divisor ", divisor);
      REQUIRE(divisor_for(large, {331 / divisor, 1}) == divisor);
      check_windows(decoder, decode_with_libjpeg(large, divisor), 12);
    }
  }
}

TEST_CASE("a large JPEG streams through a little scratch, which can be given back") {
  const ByteVector jpeg = make_jpeg({300, 1200});
  lf::Decoder decoder;
  decoder.open(jpeg);
  lf::Rng rng(1);
  CHECK(streams_as(decoder, {0, 0, 300, 1200}, decode_with_libjpeg(jpeg), rng));
  CHECK(lf::detail::scratch_bytes(decoder) > 0);
  CHECK(lf::detail::scratch_bytes(decoder) < 300 * 3 * 100);
  lf::detail::release_scratch(decoder);
  CHECK(lf::detail::scratch_bytes(decoder) == 0);
  CHECK_THROWS_AS(decoder.info(), lf::ArgumentError);
}
