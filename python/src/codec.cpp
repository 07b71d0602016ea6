#include <memory>
#include <optional>

#include "arrays.hpp"
#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/arbiter.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "module.hpp"
#include "pixels.hpp"
#include "scratch.hpp"
#include "values.hpp"

namespace binding {
namespace {

nb::handle pillow_read_size;
nb::handle pillow_decode;
nb::handle data_error;
nb::handle describe_error;

// Holds no Python object of its own, since a thread's cached Decoder may outlive the interpreter.
class PillowDecoder final : public lf::CustomDecoder {
 public:
  explicit PillowDecoder(bool exif_orientation) : exif_orientation_(exif_orientation) {}

  std::optional<lf::Size> read_size(lf::Bytes bytes) const override {
    const Locked locked;
    const nb::object size = call(pillow_read_size, copy_of(bytes), exif_orientation_);
    if (size.is_none()) return std::nullopt;
    return as_size(size, "the image's size");
  }

  void decode(lf::Bytes bytes, lf::ImageView<std::uint8_t> rgb) const override {
    const Locked locked;
    const nb::object image = call(pillow_decode, copy_of(bytes), exif_orientation_);
    Pixels(as<ImageArray>(image, "Pillow's image")).copy_to(rgb);
  }

 private:
  // A traceback could keep a view alive past the bytes.
  static nb::bytes copy_of(lf::Bytes bytes) { return nb::bytes(bytes.data(), bytes.size()); }

  bool exif_orientation_;
};

class PillowArbiter final : public lf::detail::Arbiter {
 public:
  explicit PillowArbiter(bool exif_orientation) : pillow_(exif_orientation) {}

  std::optional<lf::Size> read_size(lf::Bytes bytes) const override {
    return with_native_errors([&] { return pillow_.read_size(bytes); });
  }

  void decode(lf::Bytes bytes, lf::ImageView<std::uint8_t> rgb) const override {
    with_native_errors([&] { pillow_.decode(bytes, rgb); });
  }

 private:
  // So that the library can add its own words, on any thread.
  template <class Call>
  static auto with_native_errors(const Call& ask) -> decltype(ask()) {
    const Locked locked;
    try {
      return ask();
    } catch (const nb::python_error& error) {
      if (!error.matches(data_error)) throw;
      throw lf::DataError(nb::borrow<nb::bytes>(call(describe_error, error.value())).c_str());
    }
  }

  PillowDecoder pillow_;
};

std::size_t bytes_held(const lf::Decoder& decoder) { return lf::detail::scratch_bytes(decoder); }
using ThreadsDecoder = Scratch<lf::Decoder, bytes_held>;

nb::tuple read_info(const ByteArray& data, nb::handle settings) {
  const lf::DecodeOptions options = as_decode_options(settings);
  lf::ImageInfo info;
  {
    const Unlocked unlocked;
    const ThreadsDecoder decoder;
    info = (*decoder).open(bytes_of(data), options);
  }
  return nb::make_tuple(to_python(info.size), info.channels, info.format);
}

nb::object decode(const ByteArray& data, nb::handle settings, nb::handle window) {
  const lf::DecodeOptions options = as_decode_options(settings);
  const bool whole = window.is_none();
  lf::Rect rect = whole ? lf::Rect() : as_rect(window, "window");
  lf::Image image;
  {
    const Unlocked unlocked;
    const ThreadsDecoder decoder;
    const lf::ImageInfo info = (*decoder).open(bytes_of(data), options);
    if (whole) rect = {0, 0, info.size.width, info.size.height};
    lf::detail::check_inside(rect, info.size, "the window");
    image.reshape(rect.size(), info.channels);
    (*decoder).decode(rect, image);
  }
  return to_array(std::move(image));
}

}  // namespace

lf::DecodeOptions as_decode_options(nb::handle options) {
  lf::DecodeOptions result;
  const lf::Color colors[] = {lf::Color::rgb, lf::Color::gray, lf::Color::index};
  result.color = colors[place_among(options.attr("color"), "color", {"rgb", "gray", "index"})];
  read(options, "exif_orientation", result.exif_orientation);
  read(options, "accept_truncated", result.accept_truncated);
  read(options, "scaled_jpeg", result.scaled_jpeg);
  read(options, "max_pixels", result.max_pixels);
  read(options, "max_file_bytes", result.max_file_bytes);
  read(options, "max_scans", result.max_scans);
  read(options, "libjpeg_only", result.libjpeg_only);
  result.index = as_index(options.attr("index"));
  if (nb::hasattr(options, "_pillow_decides")) {
    result.custom_decoders.push_back(std::make_shared<PillowArbiter>(result.exif_orientation));
  } else if (as<bool>(options.attr("pillow_fallback"), "pillow_fallback")) {
    result.custom_decoders.push_back(std::make_shared<PillowDecoder>(result.exif_orientation));
  }
  return result;
}

void bind_codec(nb::module_& module) {
  pillow_read_size = import_for_good("lanefeed._fallback", "read_size");
  pillow_decode = import_for_good("lanefeed._fallback", "decode");
  data_error = import_for_good("lanefeed._errors", "DataError");
  describe_error = import_for_good("lanefeed._errors", "describe");
  module.def("read_info", read_info);
  module.def("decode", decode, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace binding
