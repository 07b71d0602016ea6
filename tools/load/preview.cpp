#include "preview.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>

#include "encode.hpp"
#include "flags.hpp"
#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/resize.hpp"

namespace load {
namespace {

namespace lf = lanefeed;

bool names_png(const std::string& path) {
  std::string extension = path.substr(std::min(path.rfind('.'), path.size()));
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension != ".png" && extension != ".jpg" && extension != ".jpeg") {
    throw UsageError("--preview writes a .png or a .jpg, not \"" + path + "\"");
  }
  return extension == ".png";
}

float float_at(const lf::Batch& batch, std::size_t i) {
  if (batch.dtype() == lf::DType::float32) return static_cast<const float*>(batch.data())[i];
  const std::uint32_t bits = static_cast<const std::uint16_t*>(batch.data())[i];
  // A half's fields, moved into a float's, are its value times 2^-112.
  const bool half = batch.dtype() == lf::DType::float16;
  const std::uint32_t wide = half ? (bits & 0x8000) << 16 | (bits & 0x7fff) << 13 : bits << 16;
  float value = 0;
  std::memcpy(&value, &wide, sizeof value);
  return half ? value * 0x1p112F : value;
}

void restore(const lf::Batch& batch, std::size_t slot, const lf::Normalize& normalize,
             lf::ImageView<std::uint8_t> rgb) {
  const std::size_t pixels = static_cast<std::size_t>(rgb.width()) * rgb.height();
  const int channels = batch.channels();
  for (std::size_t p = 0; p < pixels; ++p) {
    for (int out = 0; out < 3; ++out) {
      const int c = out % channels;
      const std::size_t i =
          slot * pixels * channels +
          (batch.layout() == lf::Layout::nchw ? c * pixels + p : p * channels + c);
      if (batch.dtype() == lf::DType::uint8) {
        rgb.data()[3 * p + out] = static_cast<const std::uint8_t*>(batch.data())[i];
      } else {
        const float level = float_at(batch, i) * normalize.std(c) + normalize.mean(c);
        rgb.data()[3 * p + out] =
            static_cast<std::uint8_t>(std::lround(std::clamp(level, 0.0F, 1.0F) * 255));
      }
    }
  }
}

// Each sample has a cell, with its views side by side. The cells of a large batch shrink, to keep
// the sheet within 4096 pixels.
lf::Image contact_sheet(const lf::Batch& batch, const lf::Normalize& normalize) {
  constexpr int gap = 4;
  constexpr int room = 4096 - gap;
  const auto count = static_cast<int>(batch.size());
  const auto views = static_cast<int>(batch.view_count());
  lf::Size full{0, 0};
  for (int v = 0; v < views; ++v) {
    const lf::Size size = batch.view(v).image_size();
    full = {full.width + size.width, std::max(full.height, size.height)};
  }
  const auto columns =
      static_cast<int>(std::ceil(std::sqrt(1.0 * count * full.height / full.width)));
  const int rows = (count + columns - 1) / columns;
  const int fitting = (room / columns - views * gap) * full.height / full.width;
  const int height = std::clamp(std::min(fitting, room / rows - gap), 1, full.height);
  const auto shrunk = [&](int length) { return std::max(length * height / full.height, 1); };
  lf::Size cell{0, height + gap};
  for (int v = 0; v < views; ++v) cell.width += shrunk(batch.view(v).image_size().width) + gap;
  lf::Image sheet({columns * cell.width + gap, rows * cell.height + gap}, 3);
  std::fill_n(sheet.view().data(), sheet.view().row_bytes() * sheet.size().height, 32);

  lf::Resizer resize;
  for (int v = 0, left = gap; v < views; ++v) {
    lf::Image image(batch.view(v).image_size(), 3);
    const lf::Size tile{shrunk(image.width()), shrunk(image.height())};
    for (int i = 0; i < count; ++i) {
      restore(batch.view(v), i, normalize, image);
      resize(image,
             lf::crop(sheet, lf::Rect{left + i % columns * cell.width,
                                      gap + i / columns * cell.height, tile.width, tile.height}));
    }
    left += tile.width + gap;
  }
  return sheet;
}

}  // namespace

Preview::Preview(const std::string& path) : png_(names_png(path)), file_(path) {}

void Preview::write(const lf::Batch& batch, const lf::Normalize& normalize) {
  const lf::Image sheet = contact_sheet(batch, normalize);
  const std::vector<std::uint8_t> bytes = png_ ? encode_png(sheet) : encode_jpeg(sheet);
  file_.write(bytes.data(), bytes.size());
  file_.close();
}

}  // namespace load
