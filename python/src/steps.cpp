// The library's steps, from the dataclasses of lanefeed/_steps.py.
#include <array>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "module.hpp"
#include "pixels.hpp"
#include "values.hpp"

namespace binding {
namespace {

lf::Size size_of(nb::handle step) { return as_size(step.attr("size"), "size"); }

lf::Range range_of(nb::handle step, const char* name) {
  const auto ends = as<std::array<double, 2>>(step.attr(name), name);
  return {ends[0], ends[1]};
}

template <class Step>
void read_border(nb::handle step, Step& result) {
  const nb::object fill = step.attr("fill");
  const auto levels = list_of<std::uint8_t>(fill, "fill");
  if (levels.size() == 1) {
    result.fill = levels[0];
  } else if (levels.size() == 3 || levels.size() == 4) {
    result.fill = {levels[0], levels[1], levels[2],
                   levels.size() == 4 ? levels[3] : std::uint8_t{0}};
  } else {
    refuse("fill", fill, "1, 3 or 4 levels");
  }
  result.padding_mode = pick<lf::PaddingMode>(step.attr("padding_mode"), "padding_mode",
                                              {"constant", "edge", "reflect", "symmetric"});
}

template <class Step>
void read_filters(nb::handle step, Step& result) {
  const nb::object value = step.attr("interpolation");
  if (!nb::isinstance<nb::tuple>(value) && !nb::isinstance<nb::list>(value)) {
    result.interpolation = as_filter(value);
    return;
  }
  for (const nb::handle name : value) result.interpolation_choices.push_back(as_filter(name));
  if (result.interpolation_choices.empty()) refuse("interpolation", value);
}

lf::Step resize(nb::handle step) {
  lf::Resize result(lf::Size(), as_filter(step.attr("interpolation")));
  const nb::object size = step.attr("size");
  result.size.reset();
  if (!nb::try_cast(size, result.shorter_side)) result.size = as_size(size, "size");
  read(step, "max_size", result.max_size);
  return result;
}

lf::Step center_crop(nb::handle step) {
  lf::CenterCrop result(size_of(step));
  read_border(step, result);
  return result;
}

lf::Step random_crop(nb::handle step) {
  lf::RandomCrop result(size_of(step));
  const nb::object padding = step.attr("padding");
  const std::vector<int> sides = list_of<int>(padding, "padding");
  const std::size_t count = sides.size();
  if (count != 1 && count != 2 && count != 4) refuse("padding", padding, "1, 2 or 4 integers");
  result.padding = {sides[0], sides[1 % count], sides[2 % count], sides[3 % count]};
  read(step, "pad_if_needed", result.pad_if_needed);
  read_border(step, result);
  return result;
}

lf::Step random_resized_crop(nb::handle step) {
  lf::RandomResizedCrop result(size_of(step), range_of(step, "scale"), range_of(step, "ratio"));
  read_filters(step, result);
  return result;
}

lf::Step resize_keep_ratio(nb::handle step) {
  lf::ResizeKeepRatio result(size_of(step));
  read(step, "longest", result.longest);
  read_filters(step, result);
  read(step, "random_scale_prob", result.random_scale_prob);
  result.random_scale_range = range_of(step, "random_scale_range");
  read(step, "random_scale_area", result.random_scale_area);
  read(step, "random_aspect_prob", result.random_aspect_prob);
  result.random_aspect_range = range_of(step, "random_aspect_range");
  return result;
}

// The function gets a copy, which it may change or keep.
lf::Step lambda(nb::handle step) {
  auto name = as<std::string>(step.attr("name"), "name");
  const auto transform = [name, function = share(step.attr("_callback")())](
                             lf::ImageView<const std::uint8_t> input,
                             lf::ImageView<std::uint8_t> output, lf::Rng rng) {
    lf::Image copy(input.size(), input.channels());
    lf::flip(input, copy, lf::Flip::none);
    const Locked locked;
    const nb::object result = call(function.get(), to_array(std::move(copy)), rng.bits());
    try {
      Pixels(as<ImageArray>(result, "the result")).copy_to(output);
    } catch (const lf::ArgumentError& error) {
      throw lf::ArgumentError("Lambda(name=" + name + "): " + error.what() +
                              ". It must keep the channels, and the size unless it has a `size`");
    }
  };
  if (!step.attr("size").is_none()) return lf::Lambda(std::move(name), size_of(step), transform);
  return lf::Lambda(std::move(name), [transform](lf::ImageView<std::uint8_t> image, lf::Rng rng) {
    transform(image, image, rng);
  });
}

}  // namespace

lf::Step as_step(nb::handle step) {
  const nb::module_ steps = nb::module_::import_("lanefeed._steps");
  const auto is = [&](const char* name) { return nb::isinstance(step, steps.attr(name)); };
  const auto probability = [&] { return as<double>(step.attr("p"), "p"); };
  if (is("Resize")) return resize(step);
  if (is("CenterCrop")) return center_crop(step);
  if (is("RandomCrop")) return random_crop(step);
  if (is("RandomResizedCrop")) return random_resized_crop(step);
  if (is("RandomHorizontalFlip")) return lf::RandomHorizontalFlip(probability());
  if (is("RandomVerticalFlip")) return lf::RandomVerticalFlip(probability());
  if (is("ResizeKeepRatio")) return resize_keep_ratio(step);
  if (is("TrimBorder")) return lf::TrimBorder(as<int>(step.attr("border_size"), "border_size"));
  if (is("Normalize")) return as_normalize(step);
  if (is("Lambda")) return lambda(step);
  refuse("a step", step, "one of lanefeed's own, or use lanefeed.torch for torchvision's");
}

}  // namespace binding
