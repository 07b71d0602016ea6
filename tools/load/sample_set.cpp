#include "sample_set.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "encode.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/rng.hpp"

namespace load {
namespace {

namespace lf = lanefeed;

constexpr std::size_t sample_count = 128;

// The class picks the shape's colour, and whether it is round.
std::vector<std::uint8_t> make_sample(std::size_t index) {
  constexpr lf::Size sizes[] = {{500, 375}, {375, 500}, {500, 333}, {640, 480}, {400, 400}};
  constexpr int colours[][3] = {{225, 55, 45}, {250, 200, 40}, {45, 175, 85}, {245, 245, 245}};
  const std::size_t label = index % sample_set_classes;
  lf::Rng rng(index);
  const auto below = [&](int count) { return static_cast<int>(rng.below(count)); };
  const lf::Size size = sizes[below(5)];
  const int radius = 60 + below(70);
  const int centre_x = radius + below(size.width - 2 * radius);
  const int centre_y = radius + below(size.height - 2 * radius);
  const int tint = below(90);

  lf::Image image(size, 3);
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* pixel = image.view().row(y);
    for (int x = 0; x < size.width; ++x, pixel += 3) {
      const int dx = std::abs(x - centre_x);
      const int dy = std::abs(y - centre_y);
      const bool inside = label < 4 ? dx * dx + dy * dy < radius * radius : dx + dy < radius;
      const int ground[] = {20 + x / 6, 30 + tint, 190 - y / 4};
      const int noise = static_cast<int>(rng.bits() & 31) - 16;
      for (int c = 0; c < 3; ++c) {
        const int level = (inside ? colours[label % 4][c] : ground[c]) + noise;
        pixel[c] = static_cast<std::uint8_t>(std::clamp(level, 0, 255));
      }
    }
  }
  return encode_jpeg(image);
}

}  // namespace

lf::FunctionSource make_sample_set() {
  const auto files = std::make_shared<std::vector<std::vector<std::uint8_t>>>();
  for (std::size_t i = 0; i < sample_count; ++i) files->push_back(make_sample(i));
  return {sample_count,
          [files](std::size_t index, lf::Sample& sample) { sample.borrow_bytes((*files)[index]); },
          [](std::size_t index) { return static_cast<std::int64_t>(index % sample_set_classes); }};
}

}  // namespace load
