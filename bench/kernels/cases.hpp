// Every kernel call that the microbenchmarks time and the Arm cost model traces.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lanefeed/kernels.hpp"

namespace bench {

namespace lf = lanefeed;

struct Case {
  std::string name;
  lf::Size size;  // of the source
  std::size_t in_bytes;
  std::size_t out_bytes;
  std::function<void(const std::uint8_t* in, std::uint8_t* out)> run;

  // The memcpy that this case is held against.
  std::size_t copy_bytes() const { return std::max(in_bytes, out_bytes); }
};

inline constexpr const char* filter_names[] = {"nearest", "box",     "bilinear",
                                               "hamming", "bicubic", "lanczos"};

inline std::size_t bytes_of(lf::Size size, int channels) {
  return static_cast<std::size_t>(size.width) * size.height * channels;
}

inline std::string name_of(lf::Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

inline std::string name_of(int channels) {
  return channels == 1 ? "grey" : channels == 3 ? "rgb" : "rgba";
}

inline Case resize_case(lf::Filter filter, int channels, lf::Size from, lf::Size to) {
  const auto resizer = std::make_shared<lf::Resizer>(filter);
  return {std::string("resize/") + filter_names[static_cast<int>(filter)] + "/" +
              name_of(channels) + "/" + name_of(from) + "_to_" + name_of(to),
          from, bytes_of(from, channels), bytes_of(to, channels),
          [=](const std::uint8_t* in, std::uint8_t* out) {
            (*resizer)({in, from, channels}, {out, to, channels});
          }};
}

inline constexpr lf::Size side224 = {224, 224};

inline Case flip_case(lf::Flip direction, int channels) {
  return {std::string("flip/") + (direction == lf::Flip::horizontal ? "horizontal/" : "vertical/") +
              name_of(channels),
          side224, bytes_of(side224, channels), bytes_of(side224, channels),
          [=](const std::uint8_t* in, std::uint8_t* out) {
            lf::flip({in, side224, channels}, {out, side224, channels}, direction);
          }};
}

inline Case collate_case(lf::Layout layout, lf::DType dtype, int channels, int out_channels,
                         lf::CollateOptions options) {
  constexpr const char* dtype_names[] = {"u8/", "f32/", "f16/", "bf16/"};
  std::string name = layout == lf::Layout::nchw ? "collate/nchw/" : "collate/nhwc/";
  name += dtype_names[static_cast<int>(dtype)] + name_of(channels);
  if (out_channels != channels) name += "_to_rgb";
  if (options.channel_order == lf::ChannelOrder::bgr) name += "_swapped";
  if (options.flip != lf::Flip::none) name += "_flipped";
  const lf::Normalize normalize =
      out_channels == 3 ? lf::Normalize::imagenet() : lf::Normalize({0.45F}, {0.23F});
  return {name, side224, bytes_of(side224, channels),
          bytes_of(side224, out_channels) * lf::element_bytes(dtype),
          [=](const std::uint8_t* in, std::uint8_t* out) {
            const lf::AnyTensorView slot(out, dtype, layout, side224, out_channels);
            if (dtype == lf::DType::uint8)
              return lf::collate({in, side224, channels}, slot, options);
            lf::collate({in, side224, channels}, slot, normalize, options);
          }};
}

inline Case memcpy_case(std::size_t bytes) {
  return {"memcpy/" + std::to_string(bytes), side224, bytes, bytes,
          [=](const std::uint8_t* in, std::uint8_t* out) { std::memcpy(out, in, bytes); }};
}

inline std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (int i = 0; i < 6; ++i) {
    const auto filter = static_cast<lf::Filter>(i);
    cases.push_back(resize_case(filter, 3, {500, 375}, side224));
    cases.push_back(resize_case(filter, 3, {180, 150}, side224));
    cases.push_back(resize_case(filter, 3, {260, 340}, side224));  // vertically first
    cases.push_back(resize_case(filter, 3, {1920, 1080}, {384, 216}));
    cases.push_back(resize_case(filter, 3, {4000, 3000}, {341, 256}));
  }
  for (const int channels : {1, 4})
    cases.push_back(resize_case(lf::Filter::bilinear, channels, {500, 375}, side224));
  for (const int channels : {1, 3, 4}) {
    cases.push_back(flip_case(lf::Flip::horizontal, channels));
    cases.push_back(flip_case(lf::Flip::vertical, channels));
  }
  for (const lf::Layout layout : {lf::Layout::nchw, lf::Layout::nhwc}) {
    for (const lf::DType dtype :
         {lf::DType::uint8, lf::DType::float32, lf::DType::float16, lf::DType::bfloat16}) {
      for (const lf::Flip flip : {lf::Flip::none, lf::Flip::horizontal}) {
        for (const int channels : {1, 3, 4})
          cases.push_back(collate_case(layout, dtype, channels, channels, {flip}));
        cases.push_back(collate_case(layout, dtype, 1, 3, {flip}));
        cases.push_back(collate_case(layout, dtype, 3, 3, {flip, lf::ChannelOrder::bgr}));
      }
    }
  }
  return cases;
}

// Memory for a case and for its memcpy, aligned to a cache line as a batch is.
class Buffers {
 public:
  explicit Buffers(std::size_t bytes)
      : in_({1024, static_cast<int>(bytes / 1024 + 1)}, 1), out_(in_.size(), 1) {
    lf::Rng rng(1);
    for (std::size_t i = 0; i < bytes; i += 8) {
      const std::uint64_t bits = rng.bits();
      std::memcpy(in_.view().data() + i, &bits, sizeof bits);
    }
  }

  void run(const Case& which) { which.run(in_.view().data(), out_.view().data()); }

 private:
  lf::Image in_;
  lf::Image out_;
};

}  // namespace bench
