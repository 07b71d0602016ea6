// The library's steps, from the dataclasses of the same names.
#include "lanefeed/pipeline/steps.hpp"

#include <string>
#include <utility>
#include <vector>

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
  const auto on_mask =
      pick<lf::OnMask>(step.attr("on_mask"), "on_mask", {"refuse", "skip", "apply"});
  if (!step.attr("size").is_none()) {
    return lf::Lambda(std::move(name), as_size(step.attr("size"), "size"), transform)
        .on_mask(on_mask);
  }
  const auto change = [transform](lf::ImageView<std::uint8_t> image, lf::Rng rng) {
    transform(image, image, rng);
  };
  return lf::Lambda(std::move(name), change).on_mask(on_mask);
}

// Each view is a list of steps, or one step.
lf::Step views(nb::handle step) {
  const auto is_list = [](nb::handle value) {
    return nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value);
  };
  const nb::object given = step.attr("transforms");
  if (!is_list(given)) refuse("transforms", given, "a list with a list of steps for each view");
  std::vector<std::vector<lf::Step>> lists;
  for (const nb::handle view : given) {
    convert(is_list(view) ? nb::borrow(view) : nb::make_tuple(view), "a view",
            lists.emplace_back());
  }
  return lf::Views(std::move(lists));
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
  const std::vector<lf::Step> none;
  if (is("AutoAugment")) return read_into(lf::AutoAugment());
  if (is("CenterCrop")) return read_into(lf::CenterCrop(0));
  if (is("ColorJitter")) return read_into(lf::ColorJitter());
  if (is("Compose")) return read_into(lf::Compose(none));
  if (is("GaussianBlur")) return read_into(lf::GaussianBlur(1));
  if (is("Grayscale")) return read_into(lf::Grayscale());
  if (is("Lambda")) return lambda(step);
  if (is("Normalize")) return as_normalize(step);
  if (is("Pad")) return read_into(lf::Pad(0));
  if (is("PadIfSmaller")) return read_into(lf::PadIfSmaller(0));
  if (is("PillowGaussianBlur")) return read_into(lf::PillowGaussianBlur());
  if (is("RandAugment")) return read_into(lf::RandAugment());
  if (is("RandomAdjustSharpness")) return read_into(lf::RandomAdjustSharpness(0));
  if (is("RandomAffine")) return read_into(lf::RandomAffine(0.0));
  if (is("RandomApply")) return read_into(lf::RandomApply(none));
  if (is("RandomAutocontrast")) return read_into(lf::RandomAutocontrast());
  if (is("RandomChoice")) return read_into(lf::RandomChoice(none));
  if (is("RandomCrop")) return read_into(lf::RandomCrop(0));
  if (is("RandomEqualize")) return read_into(lf::RandomEqualize());
  if (is("RandomErasing")) return read_into(lf::RandomErasing());
  if (is("RandomGrayscale")) return read_into(lf::RandomGrayscale());
  if (is("RandomHorizontalFlip")) return read_into(lf::RandomHorizontalFlip());
  if (is("RandomInvert")) return read_into(lf::RandomInvert());
  if (is("RandomOrder")) return read_into(lf::RandomOrder(none));
  if (is("RandomPerspective")) return read_into(lf::RandomPerspective());
  if (is("RandomPosterize")) return read_into(lf::RandomPosterize(0));
  if (is("RandomResize")) return read_into(lf::RandomResize(0, 0));
  if (is("RandomResizedCrop")) return read_into(lf::RandomResizedCrop(0));
  if (is("RandomRotation")) return read_into(lf::RandomRotation(0.0));
  if (is("RandomShortestSize")) return read_into(lf::RandomShortestSize(1));
  if (is("RandomSolarize")) return read_into(lf::RandomSolarize(0));
  if (is("RandomVerticalFlip")) return read_into(lf::RandomVerticalFlip());
  if (is("Resize")) return resize(step);
  if (is("ResizeKeepRatio")) return read_into(lf::ResizeKeepRatio(0));
  if (is("TimmAugment")) return read_into(lf::TimmAugment(""));
  if (is("TimmAugmentOp")) return read_into(lf::TimmAugmentOp(""));
  if (is("TimmRandAugment")) return read_into(lf::TimmRandAugment(none));
  if (is("TimmRandomErasing")) return read_into(lf::TimmRandomErasing());
  if (is("TrimBorder")) return read_into(lf::TrimBorder(0));
  if (is("TrivialAugmentWide")) return read_into(lf::TrivialAugmentWide());
  if (is("Views")) return views(step);
  refuse("a step", step, "one of lanefeed's own, or use lanefeed.torch for torchvision's");
}

}  // namespace binding
