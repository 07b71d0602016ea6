// The pipelines behind --recipe. The cycle model runs them too.
#pragma once

#include <vector>

#include "flags.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

namespace load {

namespace lf = lanefeed;
using Steps = std::vector<lf::Step>;

inline bool is_grey(const Flags& flags) { return flags.pipeline.decode.color == lf::Color::gray; }

// For grey images, ImageNet's three means and deviations under the weights of luma.
inline lf::Normalize normalization(const Flags& flags) {
  return is_grey(flags) ? lf::Normalize({0.459F}, {0.226F}) : lf::Normalize::imagenet();
}

inline Steps normalized(Steps steps, const Flags& flags) {
  if (flags.loader.dtype != lf::DType::uint8) steps.emplace_back(normalization(flags));
  return steps;
}

inline lf::RandomResizedCrop bicubic_crop(int side) {
  lf::RandomResizedCrop crop(side);
  crop.interpolation = lf::Filter::bicubic;
  return crop;
}

inline Steps deit(const Flags& flags) {
  lf::TimmAugment augment("rand-m9-mstd0.5-inc1", lf::Filter::bicubic);
  if (is_grey(flags)) augment.fill = 117;  // the mean's luma
  Steps steps = normalized({bicubic_crop(224), lf::RandomHorizontalFlip(), augment}, flags);
  if (flags.loader.dtype != lf::DType::uint8) {
    steps.emplace_back(lf::TimmRandomErasing(0.25, lf::ErasingMode::pixel));
  }
  return steps;
}

inline Steps dino_view(int side, lf::Range scale, double blur_chance) {
  lf::RandomResizedCrop crop = bicubic_crop(side);
  crop.scale = scale;
  return {crop, lf::RandomHorizontalFlip(),
          lf::RandomApply({lf::ColorJitter(0.4, 0.4, 0.2, 0.1)}, 0.8), lf::RandomGrayscale(0.2),
          lf::RandomApply({lf::GaussianBlur(9)}, blur_chance)};
}

// DINOv2's code names chances of 1, 0.1 and 0.5 for the blur, but blurs in the other cases. This
// follows what it does.
inline lf::Views dino(const Flags& flags) {
  Steps second = dino_view(224, {0.32, 1}, 0.9);
  second.emplace_back(lf::RandomSolarize(128, 0.2));
  std::vector<Steps> views = {normalized(dino_view(224, {0.32, 1}, 0), flags),
                              normalized(second, flags)};
  views.resize(2 + 8, normalized(dino_view(96, {0.05, 0.32}, 0.5), flags));
  return lf::Views(views);
}

inline Steps steps_of(const Flags& flags) {
  if (flags.recipe == RecipeName::dino) return {dino(flags)};
  if (flags.recipe == RecipeName::deit) return deit(flags);
  if (flags.recipe == RecipeName::eval) {
    return normalized({lf::Resize(256), lf::CenterCrop(224)}, flags);
  }
  return normalized({lf::RandomResizedCrop(224), lf::RandomHorizontalFlip()}, flags);
}

inline lf::Pipeline make_pipeline(const Flags& flags) {
  return lf::Pipeline(steps_of(flags), flags.pipeline);
}

}  // namespace load
