#include "encode.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <cstdlib>

// After <cstdio>, which it needs.
#include <jpeglib.h>

namespace load {
namespace {

using ByteVector = std::vector<std::uint8_t>;

void append_big_endian(ByteVector& out, std::size_t value) {
  for (const int shift : {24, 16, 8, 0}) out.push_back(static_cast<std::uint8_t>(value >> shift));
}

void append_chunk(ByteVector& png, const char* type, const ByteVector& data) {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t n = 0; n < table.size(); ++n) {
    table[n] = n;
    for (int bit = 0; bit < 8; ++bit) table[n] = table[n] >> 1 ^ (table[n] & 1) * 0xedb88320;
  }
  append_big_endian(png, data.size());
  const std::size_t start = png.size();
  for (int i = 0; i < 4; ++i) png.push_back(static_cast<std::uint8_t>(type[i]));
  png.insert(png.end(), data.begin(), data.end());
  std::uint32_t crc = 0xffffffff;
  for (std::size_t i = start; i < png.size(); ++i) crc = table[(crc ^ png[i]) & 0xff] ^ crc >> 8;
  append_big_endian(png, ~crc);
}

// A zlib stream of stored blocks.
ByteVector zlib_stream(const ByteVector& data) {
  ByteVector stream = {0x78, 0x01};
  for (std::size_t done = 0; done < data.size();) {
    const std::size_t count = std::min<std::size_t>(data.size() - done, 0xffff);
    stream.push_back(done + count == data.size() ? 1 : 0);
    for (const std::size_t byte : {count, count >> 8, ~count, ~count >> 8}) {
      stream.push_back(static_cast<std::uint8_t>(byte));
    }
    stream.insert(stream.end(), data.data() + done, data.data() + done + count);
    done += count;
  }
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  for (const std::uint8_t byte : data) {
    sum = (sum + byte) % 65521;
    sum_of_sums = (sum_of_sums + sum) % 65521;
  }
  append_big_endian(stream, sum_of_sums << 16 | sum);
  return stream;
}

}  // namespace

ByteVector encode_jpeg(lanefeed::ImageView<const std::uint8_t> rgb) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &memory, &size);
  jpeg.image_width = rgb.width();
  jpeg.image_height = rgb.height();
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 92, TRUE);
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < rgb.height(); ++y) {
    auto* row = const_cast<std::uint8_t*>(rgb.row(y));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  ByteVector bytes(memory, memory + size);
  std::free(memory);
  return bytes;
}

ByteVector encode_png(lanefeed::ImageView<const std::uint8_t> rgb) {
  ByteVector header;
  append_big_endian(header, rgb.width());
  append_big_endian(header, rgb.height());
  for (const std::uint8_t byte : ByteVector{8, 2, 0, 0, 0}) header.push_back(byte);  // 8-bit RGB
  ByteVector rows;
  for (int y = 0; y < rgb.height(); ++y) {
    rows.push_back(0);  // no filter
    rows.insert(rows.end(), rgb.row(y), rgb.row(y) + 3 * rgb.width());
  }
  ByteVector png = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  append_chunk(png, "IHDR", header);
  append_chunk(png, "IDAT", zlib_stream(rows));
  append_chunk(png, "IEND", {});
  return png;
}

}  // namespace load
