// What the codec's tests share.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "support/outcome.hpp"
#include "support/pictures.hpp"

namespace support {

inline std::string decode_error(lanefeed::Bytes bytes,
                                const lanefeed::DecodeOptions& options = {}) {
  return error_of([&] { lanefeed::decode(bytes, options); });
}

inline lanefeed::DecodeOptions accepting_truncated() {
  lanefeed::DecodeOptions options;
  options.accept_truncated = true;
  return options;
}

// As the pipeline reads it: in strips of any height.
inline bool streams_as(lanefeed::Decoder& decoder, lanefeed::Rect window, ConstView whole,
                       lanefeed::Rng& rng) {
  lanefeed::detail::RowReader& rows = lanefeed::detail::read_window(decoder, window);
  for (int y = 0; y < window.height;) {
    const int count = std::min(1 + static_cast<int>(rng.below(64)), window.height - y);
    const lanefeed::Rect strip{window.x, window.y + y, window.width, count};
    if (!same_pixels(rows.read(count), part_of(whole, strip))) return false;
    y += count;
  }
  return true;
}

// Random windows of the open image, streamed and copied in turn, against its `whole` decode.
inline void check_windows(lanefeed::Decoder& decoder, ConstView whole, int count) {
  lanefeed::Rng rng(whole.width(), whole.height(), whole.data()[0]);
  for (int i = 0; i < count; ++i) {
    const lanefeed::Rect window = random_window(whole.size(), rng);
    INFO("window ", window.width, "x", window.height, " at ", window.x, ",", window.y);
    if (i % 2 == 0) {
      REQUIRE(streams_as(decoder, window, whole, rng));
    } else {
      lanefeed::Image part(window.size(), whole.channels());
      decoder.decode(window, part);
      REQUIRE(same_pixels(part, part_of(whole, window)));
    }
  }
}

// The whole image, and some windows of it.
inline void check_decodes_to(lanefeed::Bytes bytes, ConstView expected,
                             const lanefeed::DecodeOptions& options = {}, int windows = 8) {
  REQUIRE(same_pixels(lanefeed::decode(bytes, options), expected));
  lanefeed::Decoder decoder;
  decoder.open(bytes, options);
  check_windows(decoder, expected, windows);
}

// An image whose sample (x, y, channel) is `value(x, y, channel)`.
template <class Value>
lanefeed::Image draw(lanefeed::Size size, int channels, const Value& value) {
  lanefeed::Image image(size, channels);
  for (int y = 0; y < size.height; ++y) {
    for (int i = 0; i < size.width * channels; ++i) {
      image.view().row(y)[i] = static_cast<std::uint8_t>(value(i / channels, y, i % channels));
    }
  }
  return image;
}

inline int sample_at(ConstView image, int x, int y, int channel) {
  return image.row(y)[x * image.channels() + channel];
}

}  // namespace support
