#include <optional>
#include <string>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/simd/isa.hpp"
#include "module.hpp"
#include "output.hpp"
#include "scratch.hpp"
#include "values.hpp"

namespace binding {
namespace {

std::size_t bytes_held(const lf::detail::ResizeScratch& scratch) { return scratch.bytes(); }

void resize(const ImageArray& image, nb::handle out, nb::handle interpolation, nb::handle version,
            nb::handle region) {
  const Pixels source(image);
  const Output output(out);
  const lf::ImageView<std::uint8_t> destination = output.image();
  output.check_apart_from(image);
  if (source.channels() != destination.channels()) {
    lf::detail::fail<lf::ArgumentError>("cannot resize %d channels into %d", source.channels(),
                                        destination.channels());
  }
  const lf::Filter filter = as_filter(interpolation);
  const lf::Pillow pillow = as_pillow(version);
  const lf::Size size = source.size();
  const lf::Box whole = {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
  const lf::ResizeGeometry geometry = {size,
                                       region.is_none() ? whole : as_box(region),
                                       destination.size(),
                                       {0, 0, destination.width(), destination.height()}};

  const Unlocked unlocked;
  const Scratch<lf::detail::ResizeScratch, bytes_held> scratch;
  StripReader rows(source, lf::detail::resize_source_window(geometry, filter));
  lf::detail::resize(geometry, filter, pillow, rows, *scratch, destination);
}

void flip(const ImageArray& image, nb::handle out, nb::handle direction) {
  const Pixels source(image);
  const Output output(out);
  const lf::ImageView<std::uint8_t> destination = output.image();
  if (!output.is_same_view_as(image)) output.check_apart_from(image);
  const lf::Flip how = as_flip(direction);

  const Unlocked unlocked;
  lf::Image unused;
  if (!source.packed()) source.copy_to(destination);
  lf::flip(source.packed() ? source.view(unused) : destination, destination, how);
}

void collate(const std::vector<ImageArray>& images, nb::handle out, nb::handle layout,
             nb::handle step, nb::handle direction, nb::handle order) {
  const Output output(out);
  const lf::Layout dimensions = as_layout(layout);
  const lf::CollateOptions options = {as_flip(direction), as_channel_order(order)};
  std::optional<lf::Normalize> normalize;
  if (!step.is_none()) normalize = as_normalize(step);

  const Unlocked unlocked;
  lf::Image scratch;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const lf::AnyTensorView slot = output.slot(dimensions, i);
    const lf::ImageView<const std::uint8_t> image = Pixels(images[i]).view(scratch);
    output.check_apart_from(images[i]);
    normalize ? lf::collate(image, slot, *normalize, options) : lf::collate(image, slot, options);
  }
}

std::vector<std::string> available_isas() {
  std::vector<std::string> names;
  for (const lf::Isa isa : lf::available_isas()) names.emplace_back(lf::isa_name(isa));
  return names;
}

void set_isa(nb::handle name) {
  for (const lf::Isa isa : lf::available_isas()) {
    if (name.equal(nb::cast(lf::isa_name(isa)))) return lf::set_isa(isa);
  }
  refuse("the instruction set", name,
         std::string("one of ") + nb::repr(nb::cast(available_isas())).c_str());
}

}  // namespace

void bind_kernels(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("resize", resize, nb::arg(), any, any, any, any);
  module.def("flip", flip, nb::arg(), any, any);
  module.def("collate", collate, nb::arg(), any, any, any, any, any);
  module.def("available_isas", available_isas);
  module.def("active_isa", [] { return lf::isa_name(lf::active_isa()); });
  module.def("set_isa", set_isa, any);
}

}  // namespace binding
