// A JPEG that is known to be sound before any of it is decoded.
//
// The check is the skim that Lanefeed's own decoder starts with, which reads every symbol. Each
// thread leaves its last file open, with the pixels that it has made of it. So neither the skim nor
// a pixel is done twice, however many windows are asked for.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "interpreter.hpp"
#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/kernels/crop.hpp"

namespace binding {

// Only making and destroying one needs the GIL. Thread-safe.
class CheckedJpeg {
 public:
  // `index` may be null.
  CheckedJpeg(nb::bytes data, lf::Size size, int channels, std::shared_ptr<lf::SeekIndex> index)
      : data_(std::move(data)),
        bytes_(static_cast<const std::uint8_t*>(data_.data()), data_.size()),
        size_(size),
        channels_(channels),
        index_(std::move(index)) {}

  const nb::bytes& data() const { return data_; }
  lf::Size size() const { return size_; }

  // False unless the file is whole, regular, of the size given, and for Lanefeed's own decoder.
  bool check() const {
    Open& open = on_this_thread();
    if (open.serial == serial_) return true;
    open.serial = 0;
    const std::size_t needed = std::size_t{1} * size_.width * size_.height * channels_;
    if (open.pixels.capacity_bytes() > std::max(4 * needed, always_kept_bytes)) open = Open();

    // Without an index, the decoder would skim only as far as a window, or not at all.
    if (!open.no_room) open.no_room = std::make_shared<lf::SeekIndex>(0);
    lf::DecodeOptions options;
    options.color = channels_ == 1 ? lf::Color::gray : lf::Color::rgb;
    options.index = index_ ? index_ : open.no_room;
    try {
      if (open.decoder.open(bytes_, options).size != size_) return false;
      if (!lf::detail::consult_index(open.decoder)) return false;
    } catch (const lf::DataError&) {
      return false;
    }
    open.decoded = {};
    open.serial = serial_;
    return true;
  }

  // The whole image, of which only `window` is sure to be written. It lasts until this thread
  // turns to another file. Empty if the file has values that only libjpeg can vouch for.
  lf::ImageView<const std::uint8_t> decode(lf::Rect window) const {
    if (!check()) return {};
    Open& open = on_this_thread();
    open.serial = 0;
    try {
      if (open.decoded.width == 0) open.pixels.reshape(size_, channels_);
      open.extend_to(window);
      if (!lf::detail::consult_index(open.decoder)) return {};
    } catch (const lf::DataError&) {
      return {};
    }
    open.serial = serial_;
    return open.pixels.view();
  }

 private:
  static constexpr std::size_t always_kept_bytes = std::size_t{16} << 20;

  struct Open {
    // Makes `decoded` the least rectangle that also holds `window`.
    void extend_to(lf::Rect window) {
      const lf::Rect old = decoded;
      if (old.width == 0) {
        decoded = window;
        return decode(window.x, window.y, window.x + window.width, window.y + window.height);
      }
      const int old_right = old.x + old.width;
      const int old_bottom = old.y + old.height;
      const int left = std::min(old.x, window.x);
      const int top = std::min(old.y, window.y);
      const int right = std::max(old_right, window.x + window.width);
      const int bottom = std::max(old_bottom, window.y + window.height);
      decoded = {left, top, right - left, bottom - top};
      decode(left, top, right, old.y);
      decode(left, old.y, old.x, old_bottom);
      decode(old_right, old.y, right, old_bottom);
      decode(left, old_bottom, right, bottom);
    }

    void decode(int left, int top, int right, int bottom) {
      if (left == right || top == bottom) return;
      const lf::Rect part = {left, top, right - left, bottom - top};
      decoder.decode(part, lf::crop(pixels.view(), part));
    }

    // Whose file is open, or 0. The decoder's bytes are read only through their owner.
    std::uint64_t serial = 0;
    lf::Decoder decoder;
    std::shared_ptr<lf::SeekIndex> no_room;
    lf::Image pixels;
    lf::Rect decoded;
  };

  static Open& on_this_thread() {
    thread_local Open open;
    return open;
  }

  static std::uint64_t next_serial() {
    static std::atomic<std::uint64_t> last{0};
    return ++last;
  }

  nb::bytes data_;
  lf::Bytes bytes_;
  lf::Size size_;
  int channels_;
  std::shared_ptr<lf::SeekIndex> index_;
  std::uint64_t serial_ = next_serial();
};

}  // namespace binding
