// The library's steps, from the dataclasses of the same names.
#include "lanefeed/pipeline/steps.hpp"

#include <string>
#include <utility>

#include "arrays.hpp"
#include "module.hpp"
#include "pixels.hpp"
#include "step_options.hpp"
#include "values.hpp"

namespace binding {
namespace {

// Python's `size` stands for two members.
lf::Step resize(nb::handle step) {
  lf::Resize result(lf::Size(), as_filter(step.attr("interpolation")));
  const nb::object size = step.attr("size");
  result.size.reset();
  if (!nb::try_cast(size, result.shorter_side)) result.size = as_size(size, "size");
  read(step, "max_size", result.max_size);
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
  if (!step.attr("size").is_none())
    return lf::Lambda(std::move(name), as_size(step.attr("size"), "size"), transform);
  return lf::Lambda(std::move(name), [transform](lf::ImageView<std::uint8_t> image, lf::Rng rng) {
    transform(image, image, rng);
  });
}

}  // namespace

lf::Step as_step(nb::handle step) {
  const nb::module_ package = nb::module_::import_("lanefeed");
  const auto is = [&](const char* name) { return nb::isinstance(step, package.attr(name)); };
  // Overwrites every option of a step from the attribute of the same name.
  const auto read_into = [&](auto result) -> lf::Step {
    OptionReader reader(step);
    lf::detail::visit_options(result, reader);
    return result;
  };
  if (is("CenterCrop")) return read_into(lf::CenterCrop(0));
  if (is("Lambda")) return lambda(step);
  if (is("Normalize")) return as_normalize(step);
  if (is("RandomCrop")) return read_into(lf::RandomCrop(0));
  if (is("RandomHorizontalFlip")) return read_into(lf::RandomHorizontalFlip());
  if (is("RandomResizedCrop")) return read_into(lf::RandomResizedCrop(0));
  if (is("RandomVerticalFlip")) return read_into(lf::RandomVerticalFlip());
  if (is("Resize")) return resize(step);
  if (is("ResizeKeepRatio")) return read_into(lf::ResizeKeepRatio(0));
  if (is("TrimBorder")) return read_into(lf::TrimBorder(0));
  refuse("a step", step, "one of lanefeed's own, or use lanefeed.torch for torchvision's");
}

}  // namespace binding
