// Pipelines and images from a line of text, so that C++ and Python can run the same case.
// tests/torchvision/replay.py holds the other half, and describes the syntax.
#pragma once

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "lanefeed/core/image.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

namespace cases {

namespace lf = lanefeed;
using Pixels = lf::ImageView<std::uint8_t>;
using ConstPixels = lf::ImageView<const std::uint8_t>;

inline lf::Image noise(lf::Size size, int channels, std::uint32_t seed = 0) {
  lf::Image image(size, channels);
  std::uint8_t* bytes = image.view().data();
  for (int i = 0; i < size.width * size.height * channels; ++i) {
    std::uint32_t hash = (static_cast<std::uint32_t>(i) + seed) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    bytes[i] = static_cast<std::uint8_t>(hash >> 24);
  }
  return image;
}

// Depends on each byte's place and channel, and so notices a flip or a widening that is still owed.
inline lf::Lambda stamp() {
  return {"stamp", [](Pixels image, lf::Rng /*rng*/) {
            for (int y = 0; y < image.height(); ++y) {
              for (int i = 0; i < image.width() * image.channels(); ++i) {
                image.row(y)[i] ^= static_cast<std::uint8_t>(i + 7 * y);
              }
            }
          }};
}

inline lf::Lambda transpose() {
  const auto turned = [](lf::Size size, lf::Rng /*rng*/) {
    return lf::Size{size.height, size.width};
  };
  return {"transpose", turned, [](ConstPixels in, Pixels out, lf::Rng /*rng*/) {
            const int channels = in.channels();
            for (int y = 0; y < out.height(); ++y) {
              for (int x = 0; x < out.width(); ++x) {
                std::copy_n(in.row(x) + y * channels, channels, out.row(y) + x * channels);
              }
            }
          }};
}

inline lf::Step parse_step(std::string text) {
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream fields(text);
  std::string name;
  fields >> name;
  std::vector<double> numbers;
  for (double number = 0; fields >> number;) numbers.push_back(number);
  const auto whole = [&](std::size_t i) { return static_cast<int>(numbers.at(i)); };
  const auto level = [&](std::size_t i) { return static_cast<std::uint8_t>(whole(i)); };
  const auto filter = [&](std::size_t i) { return static_cast<lf::Filter>(whole(i)); };
  const auto size = [&] { return lf::Size{whole(0), whole(1)}; };

  if (name == "resize") return lf::Resize(size(), filter(2));
  if (name == "fit") {
    lf::Resize resize(whole(0), filter(2));
    if (whole(0) == 0) resize.shorter_side.reset();
    if (whole(1) != 0) resize.max_size = whole(1);
    return resize;
  }
  if (name == "center") return lf::CenterCrop(size());
  if (name == "crop") {
    return lf::RandomCrop(size(), {whole(2), whole(3), whole(4), whole(5)}, whole(6) != 0,
                          {level(8), level(9), level(10), level(11)},
                          static_cast<lf::PaddingMode>(whole(7)));
  }
  if (name == "zoom") {
    return lf::RandomResizedCrop(size(), {numbers.at(3), numbers.at(4)},
                                 {numbers.at(5), numbers.at(6)}, filter(2));
  }
  if (name == "hflip") return lf::RandomHorizontalFlip(numbers.at(0));
  if (name == "vflip") return lf::RandomVerticalFlip(numbers.at(0));
  if (name == "normalize") return lf::Normalize::imagenet(static_cast<lf::Scaling>(whole(0)));
  if (name == "stamp") return stamp();
  if (name == "transpose") return transpose();
  throw std::runtime_error("unknown step: " + text);
}

inline std::vector<lf::Step> parse_steps(const std::string& text) {
  std::istringstream words(text);
  std::vector<lf::Step> steps;
  for (std::string word; words >> word;) steps.push_back(parse_step(word));
  return steps;
}

// CHW: float32 if the pipeline normalizes, else uint8.
struct Output {
  Output(const lf::Pipeline& pipeline, lf::Size size, int channels)
      : Output(pipeline.normalizes() ? lf::DType::float32 : lf::DType::uint8, size, channels) {}
  Output(lf::DType dtype, lf::Size size, int channels)
      : bytes(lf::element_bytes(dtype) * size.width * size.height * channels),
        slot(bytes.data(), dtype, lf::Layout::nchw, size, channels) {}

  std::vector<std::uint8_t> bytes;
  lf::AnyTensorView slot;
};

// "PILLOW SEED POSITION WIDTH HEIGHT CHANNELS OUTPUT_CHANNELS STEP..."
struct Case {
  explicit Case(const std::string& line) {
    std::istringstream fields(line);
    int pillow = 0;
    std::uint64_t position = 0;
    fields >> pillow >> seed >> position >> size.width >> size.height >> channels >>
        output_channels;
    std::string steps;
    std::getline(fields, steps);
    lf::PipelineOptions options;
    options.pillow = static_cast<lf::Pillow>(pillow);
    pipeline = lf::Pipeline(parse_steps(steps), options);
    rng = lf::Rng(seed, 0, position);
  }

  lf::Image image() const { return noise(size, channels, seed); }

  std::uint32_t seed = 0;
  lf::Size size;
  int channels = 0;
  int output_channels = 0;
  lf::Pipeline pipeline;
  lf::Rng rng{0};
};

}  // namespace cases
