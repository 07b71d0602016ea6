// The passes over a stream: the search for markers, the copy without stuffed zeros, and the survey.
#include <algorithm>
#include <memory>
#include <string>

#include "codec/decoding.hpp"
#include "lanefeed/codec/detail/jpeg/stream.hpp"
#include "support/guarded.hpp"
#include "support/jpeg.hpp"
#include "support/seeking.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

// An index that has turned a record down, and has room for none.
lf::DecodeOptions with_full_index() {
  lf::DecodeOptions options = with_index(0U);
  lf::decode(make_jpeg({8, 8}), options);
  REQUIRE(options.index->stats().full);
  return options;
}

}  // namespace

TEST_CASE("stuffed zeros are dropped and markers found, however dense and wherever they fall") {
  lf::detail::jpeg::Scan scan;
  scan.size = {8, 8};
  scan.components = 1;
  scan.sampling = {1, 1};
  lf::detail::jpeg::Stream stream;
  for (int turn = 0; turn < 600; ++turn) {
    INFO("case ", turn);
    lf::Rng rng(turn);
    ByteVector plain(turn);
    ByteVector coded = {0};  // the header's last byte
    for (std::uint8_t& byte : plain) {
      const bool rare = rng.below(1U << turn % 9) == 0;
      byte = static_cast<std::uint8_t>(rare ? 0xFF : rng.below(2) * rng.below(255));
      coded.push_back(byte);
      if (rare) coded.push_back(0);
    }
    const std::size_t marker = coded.size();
    coded.insert(coded.end(), {0xFF, 0xD9});
    coded.resize(coded.size() + turn % 2 * rng.below(200), 0x11);
    const GuardedRows rows(coded.size(), 1, turn % 5 == 0 ? Guard::before : Guard::after);
    std::uint8_t* const bytes = rows.row(0);
    std::copy(coded.begin(), coded.end(), bytes);

    const std::uint8_t* const passed = lf::detail::jpeg::pass_stuffed(bytes, bytes + coded.size());
    CHECK(static_cast<std::size_t>(bytes + marker - passed) < 64);
    REQUIRE(stream.assign(scan, {bytes + 1, coded.size() - 1}));
    REQUIRE(stream.bits() == 8 * plain.size());
    CHECK(std::equal(plain.begin(), plain.end(), stream.data()));
    bytes[marker + 1] = 0;
    CHECK_FALSE(stream.assign(scan, {bytes + 1, coded.size() - 1}));
  }
}

TEST_CASE("a full index skims down to the window, and damage shows where libjpeg shows it") {
  for (int turn = 0; turn < 6; ++turn) {
    INFO("case ", turn);
    JpegOptions options;
    options.sampling = {1 + turn % 2, 1 + turn % 2};
    options.restart_interval = turn < 2 ? 0 : turn < 4 ? 2 : 20;
    ByteVector jpeg = make_jpeg({48, 160}, turn, options);
    // No table has a code of 16 ones.
    auto place = jpeg.end() - 900;
    while (std::count(place - 1, place + 9, 0xFF) > 0) ++place;
    for (int i = 0; i < 8; ++i) place[i] = i % 2 == 0 ? 0xFF : 0;
    const lf::Image expected = decode_with_libjpeg(jpeg);

    const lf::DecodeOptions full = with_full_index();
    lf::Decoder ours;
    lf::Decoder theirs;
    lf::Rng rng(turn);
    int served = 0;
    for (int bottom = 8; bottom <= 160; bottom += 8) {
      const lf::Rect window{5, bottom - 7, 40, 7};
      ours.open(jpeg, full);
      theirs.open(jpeg, libjpeg_alone());
      REQUIRE(streams_as(ours, window, expected, rng));
      REQUIRE(streams_as(theirs, window, expected, rng));
      CHECK(std::string(lf::detail::damage(ours)) == lf::detail::damage(theirs));
      served += lf::detail::uses_own_decoder(ours) ? 1 : 0;
      // Neither the check of the whole file nor a later window trusts that survey.
      if (bottom % 16 == 0) CHECK_FALSE(lf::detail::consult_index(ours));
      REQUIRE(streams_as(ours, {0, 159, 48, 1}, expected, rng));
      CHECK_FALSE(lf::detail::uses_own_decoder(ours));
    }
    CHECK(served >= 6);
    CHECK(served < 20);
  }
}

TEST_CASE("a survey goes on where the top of an image has more than its share of the bits") {
  lf::Image image = make_picture({96, 400});
  std::memset(image.view().row(80), 255, 320 * image.view().row_bytes());
  for (const bool optimized : {false, true}) {
    JpegOptions options;
    options.optimized_tables = optimized;
    const ByteVector jpeg = encode_jpeg(image, options);
    const lf::Image expected = decode_with_libjpeg(jpeg);
    const lf::DecodeOptions full = with_full_index();
    lf::Decoder decoder;
    lf::Rng rng(0);
    for (const int top : {0, 30, 70, 200, 390}) {
      decoder.open(jpeg, full);
      REQUIRE(streams_as(decoder, {3, top, 90, 10}, expected, rng));
      CHECK(lf::detail::consult_index(decoder));
    }
  }
}

TEST_CASE("an index that has turned one record down still takes a smaller one") {
  const lf::DecodeOptions options = with_index(200U);
  lf::decode(make_jpeg({200, 200}), options);
  CHECK(options.index->stats().full);
  lf::decode(make_jpeg({8, 8}), options);
  CHECK(options.index->stats().images == 1);
}
