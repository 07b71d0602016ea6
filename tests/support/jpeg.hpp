// Makes JPEGs, and decodes them the plain way, with libjpeg alone.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <jpeglib.h>

#include "lanefeed/core/span.hpp"
#include "support/pictures.hpp"

namespace support {

enum class JpegScans { single, progressive, one_per_component };

struct JpegOptions {
  int quality = 90;
  // The first component's sampling factors: {2, 2} is 4:2:0, and {2, 1} is 4:2:2.
  lanefeed::Size sampling = {1, 1};
  JpegScans scans = JpegScans::single;
  bool arithmetic = false;
  bool optimized_tables = false;
  // In MCUs.
  unsigned restart_interval = 0;
  // How the file stores colour. By default grey, YCbCr or CMYK, by the channels.
  J_COLOR_SPACE stored_as = JCS_UNKNOWN;
  bool jfif = true;
};

inline ByteVector encode_jpeg(ConstView image, const JpegOptions& options = {}) {
  jpeg_compress_struct state{};
  jpeg_error_mgr errors{};
  state.err = jpeg_std_error(&errors);
  jpeg_create_compress(&state);
  unsigned char* memory = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): libjpeg's type
  jpeg_mem_dest(&state, &memory, &size);

  state.image_width = image.width();
  state.image_height = image.height();
  state.input_components = image.channels();
  state.in_color_space = JCS_RGB;
  if (image.channels() == 1) state.in_color_space = JCS_GRAYSCALE;
  if (image.channels() == 4) state.in_color_space = JCS_CMYK;
  jpeg_set_defaults(&state);
  if (options.stored_as != JCS_UNKNOWN) jpeg_set_colorspace(&state, options.stored_as);
  jpeg_set_quality(&state, options.quality, TRUE);
  state.comp_info[0].h_samp_factor = options.sampling.width;
  state.comp_info[0].v_samp_factor = options.sampling.height;
  state.arith_code = options.arithmetic ? TRUE : FALSE;
  state.optimize_coding = options.optimized_tables ? TRUE : FALSE;
  state.restart_interval = options.restart_interval;
  if (!options.jfif) state.write_JFIF_header = FALSE;

  jpeg_scan_info scans[4] = {};
  if (options.scans == JpegScans::progressive) jpeg_simple_progression(&state);
  if (options.scans == JpegScans::one_per_component) {
    for (int c = 0; c < state.num_components; ++c) scans[c] = {1, {c}, 0, 63, 0, 0};
    state.scan_info = scans;
    state.num_scans = state.num_components;
  }

  jpeg_start_compress(&state, TRUE);
  for (int y = 0; y < image.height(); ++y) {
    auto* row = const_cast<std::uint8_t*>(image.row(y));
    jpeg_write_scanlines(&state, &row, 1);
  }
  jpeg_finish_compress(&state);
  jpeg_destroy_compress(&state);
  ByteVector bytes(memory, memory + size);
  std::free(memory);
  return bytes;
}

// An RGB picture that differs for each seed.
inline ByteVector make_jpeg(lanefeed::Size size, std::uint64_t seed = 0,
                            const JpegOptions& options = {}) {
  return encode_jpeg(make_picture(size, 3, seed), options);
}

// The whole image at 1/`divisor` of its size: RGB, or four channels as stored. An error exits.
inline lanefeed::Image decode_with_libjpeg(lanefeed::Bytes bytes, unsigned divisor = 1) {
  jpeg_decompress_struct state{};
  jpeg_error_mgr errors{};
  state.err = jpeg_std_error(&errors);
  errors.emit_message = [](j_common_ptr /*state*/, int /*level*/) {};
  jpeg_create_decompress(&state);
  jpeg_mem_src(&state, bytes.data(), bytes.size());
  jpeg_read_header(&state, TRUE);
  if (state.num_components == 1) state.out_color_space = JCS_RGB;
  state.scale_denom = divisor;
  jpeg_start_decompress(&state);
  lanefeed::Image image(
      {static_cast<int>(state.output_width), static_cast<int>(state.output_height)},
      state.output_components);
  for (int y = 0; y < image.size().height; ++y) {
    std::uint8_t* row = image.view().row(y);
    jpeg_read_scanlines(&state, &row, 1);
  }
  jpeg_destroy_decompress(&state);
  return image;
}

}  // namespace support
