// The kernels for colour, blurs and warps. Each writes into an `out` of the right shape.
#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "module.hpp"
#include "output.hpp"
#include "values.hpp"

namespace binding {
namespace {

using Source = lf::ImageView<const std::uint8_t>;
using Destination = lf::ImageView<std::uint8_t>;
// The package makes these, with a row for each of three channels.
using TableArray =
    nb::ndarray<const std::uint8_t, nb::shape<3, 256>, nb::c_contig, nb::device::cpu>;
using CountArray = nb::ndarray<std::int64_t, nb::shape<3, 256>, nb::c_contig, nb::device::cpu>;

enum class InPlace { allowed, refused };

// Calls kernel(source, destination, arguments...) without the GIL.
template <class Kernel, class... Arguments>
void run(Kernel kernel, InPlace in_place, const ImageArray& image, nb::handle out,
         const Arguments&... arguments) {
  const Pixels source(image);
  const Output output(out);
  const Destination destination = output.image();
  if (!output.is_same_view_as(image)) {
    output.check_apart_from(image);
  } else if (in_place == InPlace::refused) {
    throw lf::ArgumentError("out is the image itself, but this kernel cannot work in place");
  }

  const Unlocked unlocked;
  lf::Image gathered;
  kernel(source.view(gathered), destination, arguments...);
}

void count_levels(const ImageArray& image, const CountArray& counts) {
  const Pixels source(image);

  const Unlocked unlocked;
  lf::Image gathered;
  const lf::Histogram result = lf::histogram(source.view(gathered));
  std::memcpy(counts.data(), result.counts, sizeof result.counts);
}

void apply_table(const ImageArray& image, nb::handle out, const TableArray& levels) {
  lf::Table table = {};
  std::memcpy(table.levels, levels.data(), sizeof table.levels);
  run(lf::apply_table, InPlace::allowed, image, out, table);
}

template <void (*kernel)(Source, Destination)>
void recolor(const ImageArray& image, nb::handle out) {
  run(kernel, InPlace::allowed, image, out);
}

void posterize(const ImageArray& image, nb::handle out, nb::handle bits) {
  run(lf::posterize, InPlace::allowed, image, out, as<int>(bits, "bits"));
}

// The binding of a kernel with one number, which the caller knows as `name`.
auto with_number(void (*kernel)(Source, Destination, double), InPlace in_place, const char* name) {
  return [=](const ImageArray& image, nb::handle out, nb::handle number) {
    run(kernel, in_place, image, out, as<double>(number, name));
  };
}

void blend(const ImageArray& first, const ImageArray& second, nb::handle out, nb::handle alpha) {
  const Pixels from(first);
  const Pixels to(second);
  const Output output(out);
  const Destination destination = output.image();
  if (!output.is_same_view_as(first)) output.check_apart_from(first);
  if (!output.is_same_view_as(second)) output.check_apart_from(second);
  const auto share = as<double>(alpha, "alpha");

  const Unlocked unlocked;
  lf::Image gathered[2];
  lf::blend(from.view(gathered[0]), to.view(gathered[1]), destination, share);
}

// From (x, y), or from one value for both axes.
template <class T>
std::array<T, 2> for_each_axis(nb::handle value, const char* name) {
  std::array<T, 2> both{};
  if (nb::try_cast(value, both)) return both;
  if (!nb::try_cast(value, both[0])) {
    refuse(name, value, std::string(wanted_for<T>()) + ", or two as (x, y)");
  }
  return {both[0], both[0]};
}

void pillow_gaussian_blur(const ImageArray& image, nb::handle out, nb::handle radius) {
  void (*const kernel)(Source, Destination, double, double) = lf::pillow_gaussian_blur;
  const auto [x, y] = for_each_axis<double>(radius, "radius");
  run(kernel, InPlace::refused, image, out, x, y);
}

void gaussian_blur(const ImageArray& image, nb::handle out, nb::handle kernel_size,
                   nb::handle sigma) {
  const auto [width, height] = for_each_axis<int>(kernel_size, "kernel_size");
  const auto torchvisions_sigma = [](int taps) { return taps * 0.15 + 0.35; };
  const auto [x, y] = sigma.is_none()
                          ? std::array{torchvisions_sigma(width), torchvisions_sigma(height)}
                          : for_each_axis<double>(sigma, "sigma");
  run(lf::gaussian_blur, InPlace::refused, image, out, lf::Size{width, height}, x, y);
}

template <std::size_t count>
std::array<double, count> as_coefficients(nb::handle matrix) {
  std::array<double, count> coefficients{};
  if (!nb::try_cast(matrix, coefficients)) {
    refuse("matrix", matrix,
           "the " + std::to_string(count) + " numbers that Pillow's Image.transform takes");
  }
  return coefficients;
}

lf::Filter as_warp_filter(nb::handle value) {
  constexpr lf::Filter filters[] = {lf::Filter::nearest, lf::Filter::bilinear, lf::Filter::bicubic};
  return filters[place_among(value, "interpolation", {"nearest", "bilinear", "bicubic"})];
}

lf::Fill as_fill_for(const ImageArray& image, nb::handle fill) {
  const auto levels = list_of<std::uint8_t>(fill, "fill");
  if (levels.size() == 1) return {levels[0]};
  if (levels.size() != 3 || image.shape(2) == 1) {
    refuse("fill", fill, "one level, or three for a colour image");
  }
  return {levels[0], levels[1], levels[2]};
}

void warp_affine(const ImageArray& image, nb::handle out, nb::handle matrix,
                 nb::handle interpolation, nb::handle fill) {
  const auto [a, b, c, d, e, f] = as_coefficients<6>(matrix);
  run(lf::warp_affine, InPlace::refused, image, out, lf::Affine{a, b, c, d, e, f},
      as_warp_filter(interpolation), as_fill_for(image, fill));
}

void warp_perspective(const ImageArray& image, nb::handle out, nb::handle matrix,
                      nb::handle interpolation, nb::handle fill) {
  const auto [a, b, c, d, e, f, g, h] = as_coefficients<8>(matrix);
  run(lf::warp_perspective, InPlace::refused, image, out, lf::Perspective{a, b, c, d, e, f, g, h},
      as_warp_filter(interpolation), as_fill_for(image, fill));
}

}  // namespace

void bind_augment_kernels(nb::module_& module) {
  const auto any = nb::arg().none();
  const auto add = [&](const char* name, const auto& function) {
    module.def(name, function, nb::arg(), any, any);
  };
  module.def("count_levels", count_levels);
  module.def("invert", recolor<lf::invert>, nb::arg(), any);
  module.def("autocontrast", recolor<lf::autocontrast>, nb::arg(), any);
  module.def("equalize", recolor<lf::equalize>, nb::arg(), any);
  module.def("to_grayscale", recolor<lf::to_grayscale>, nb::arg(), any);
  module.def("blend", blend, nb::arg(), nb::arg(), any, any);
  add("apply_table", &apply_table);
  add("posterize", &posterize);
  add("solarize", with_number(lf::solarize, InPlace::allowed, "threshold"));
  add("adjust_brightness", with_number(lf::adjust_brightness, InPlace::allowed, "factor"));
  add("adjust_contrast", with_number(lf::adjust_contrast, InPlace::allowed, "factor"));
  add("adjust_saturation", with_number(lf::adjust_saturation, InPlace::allowed, "factor"));
  add("adjust_hue", with_number(lf::adjust_hue, InPlace::allowed, "hue_factor"));
  add("adjust_sharpness", with_number(lf::adjust_sharpness, InPlace::refused, "factor"));
  add("pillow_gaussian_blur", &pillow_gaussian_blur);
  module.def("gaussian_blur", gaussian_blur, nb::arg(), any, any, any);
  module.def("warp_affine", warp_affine, nb::arg(), any, any, any, any);
  module.def("warp_perspective", warp_perspective, nb::arg(), any, any, any, any);
}

}  // namespace binding
