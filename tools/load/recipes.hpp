// The pipelines behind --recipe. The cycle model runs them too.
#pragma once

#include <vector>

#include "flags.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

namespace load {

namespace lf = lanefeed;

// For grey images, ImageNet's three means and deviations under the weights of luma.
inline lf::Normalize normalization(const Flags& flags) {
  return flags.pipeline.decode.color == lf::Color::gray ? lf::Normalize({0.459F}, {0.226F})
                                                        : lf::Normalize::imagenet();
}

inline lf::Pipeline make_pipeline(const Flags& flags) {
  std::vector<lf::Step> steps;
  if (flags.recipe == RecipeName::train) {
    steps = {lf::RandomResizedCrop(224), lf::RandomHorizontalFlip()};
  } else if (flags.recipe == RecipeName::eval) {
    steps = {lf::Resize(256), lf::CenterCrop(224)};
  } else {
    lf::RandomResizedCrop crop(224);
    crop.interpolation = lf::Filter::bicubic;
    lf::TimmAugment augment("rand-m9-mstd0.5-inc1", lf::Filter::bicubic);
    if (flags.pipeline.decode.color == lf::Color::gray) augment.fill = 117;  // the mean's luma
    steps = {crop, lf::RandomHorizontalFlip(), augment};
  }
  if (flags.loader.dtype != lf::DType::uint8) {
    steps.emplace_back(normalization(flags));
    if (flags.recipe == RecipeName::deit) {
      steps.emplace_back(lf::TimmRandomErasing(0.25, lf::ErasingMode::pixel));
    }
  }
  return lf::Pipeline(steps, flags.pipeline);
}

}  // namespace load
