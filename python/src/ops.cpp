// Runs the ops that a lazy image has noted. Each is a tuple of a name and values, in Pillow's
// order: x before y, and width before height.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <forward_list>
#include <string_view>
#include <utility>

#include "checked_jpeg.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"
#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/ops/grayscale.hpp"
#include "lanefeed/pipeline/detail/ops/normalize.hpp"
#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/detail/ops/stencil.hpp"
#include "lanefeed/pipeline/detail/ops/table.hpp"
#include "lanefeed/pipeline/detail/ops/warp.hpp"
#include "lanefeed/pipeline/detail/run_ops.hpp"
#include "module.hpp"
#include "output.hpp"
#include "scratch.hpp"
#include "values.hpp"

namespace binding {
namespace {

namespace ops = lf::detail;

// Pillow's resize with a box, whose filter also reads the pixels around the box.
struct BoxResizeOp {
  lf::Box box;
  lf::Filter filter;

  lf::ResizeGeometry geometry(const ops::OpFrame& frame) const {
    return {frame.input, box, frame.output, frame.wanted};
  }
  lf::Rect needs(const ops::OpFrame& frame) const {
    return ops::resize_source_window(geometry(frame), filter);
  }
  void apply(const ops::OpFrame& frame, ops::Canvas& canvas) const {
    canvas.resize(geometry(frame), filter);
  }
  lf::Point map(const ops::OpFrame& frame, lf::Point point) const {
    return {(point.x - box.left) * frame.output.width / (box.right - box.left),
            (point.y - box.top) * frame.output.height / (box.bottom - box.top)};
  }
  void report(lf::DrawnOp& op) const { op.name = "resize"; }
};

// The values of one op, which are read in their order.
class Values {
 public:
  Values(nb::handle op, const char* name) : op_(op), name_(name) {}

  nb::object next() { return op_[++place_]; }
  int whole() { return as<int>(next(), name_); }
  double real() { return as<double>(next(), name_); }

  int offset() {
    const int value = whole();
    if (value < -lf::max_side || value > lf::max_side) refuse(name_, nb::int_(value));
    return value;
  }

  lf::Size size() {
    const lf::Size size = {whole(), whole()};
    ops::check_size(size, name_);
    return size;
  }

  lf::Fill fill() {
    const auto levels = as<std::array<std::uint8_t, 3>>(next(), "fill");
    return {levels[0], levels[1], levels[2]};
  }

  template <std::size_t count>
  std::array<double, count> reals() {
    return as<std::array<double, count>>(next(), name_);
  }

 private:
  nb::handle op_;
  const char* name_;
  std::size_t place_ = 0;
};

// A list of ops, and the tables that it points to.
struct Work {
  explicit Work(lf::Size source) : list(source) {}

  ops::OpList list;
  std::forward_list<lf::Table> tables;
};

void read_crop(Work& work, Values& values) {
  const int left = values.offset();
  const int top = values.offset();
  const lf::Size size = values.size();
  ops::add_crop_or_pad(work.list, {left, top, size.width, size.height}, lf::PaddingMode::constant,
                       {});
}

void read_pad(Work& work, Values& values) {
  const lf::Padding padding = {values.offset(), values.offset(), values.offset(), values.offset()};
  const auto mode = pick<lf::PaddingMode>(values.next(), "padding_mode",
                                          {"constant", "edge", "reflect", "symmetric"});
  const lf::Rect rect = ops::padded(work.list.output_size(), padding);
  ops::check_size(rect.size(), "the padded image");
  ops::add_crop_or_pad(work.list, rect, mode, values.fill());
}

void read_resize(Work& work, Values& values) {
  const lf::Size size = values.size();
  const lf::Filter filter = as_filter(values.next());
  const nb::object box = values.next();
  if (box.is_none()) return ops::add_resize(work.list, size, filter);
  work.list.add(ops::OpRole::warp, BoxResizeOp{as_box(box), filter}, size);
}

void read_affine(Work& work, Values& values) {
  const lf::Size size = values.size();
  const auto [a, b, c, d, e, f] = values.reals<6>();
  ops::add_warp(work.list, {lf::Affine{a, b, c, d, e, f}, as_filter(values.next()), values.fill()},
                size);
}

void read_perspective(Work& work, Values& values) {
  const lf::Size size = values.size();
  const auto [a, b, c, d, e, f, g, h] = values.reals<8>();
  const lf::Perspective matrix = {a, b, c, d, e, f, g, h};
  ops::add_warp(work.list, {matrix, as_filter(values.next()), values.fill()}, size);
}

// 256 levels for all channels, or for each of three.
void read_table(Work& work, Values& values) {
  const auto levels = as<nb::bytes>(values.next(), "table");
  lf::Table& table = work.tables.emplace_front();
  if (levels.size() != 256 && levels.size() != sizeof table.levels) refuse("table", levels);
  for (std::size_t channel = 0; channel < 3; ++channel) {
    std::memcpy(table.levels[channel], levels.c_str() + 256 * channel % levels.size(), 256);
  }
  ops::add_table(work.list, table);
}

void read_grayscale(Work& work, Values& values) {
  const int channels = values.whole();
  if (channels != 1 && channels != 3) refuse("grayscale", nb::int_(channels), "1 or 3");
  ops::add_grayscale(work.list, channels);
}

void read_pillow_blur(Work& work, Values& values) {
  const double radius_x = values.real();
  ops::add_pillow_gaussian_blur(work.list, radius_x, values.real());
}

void read_torchvision_blur(Work& work, Values& values) {
  const lf::Size taps = values.size();
  const double sigma_x = values.real();
  ops::add_gaussian_blur(work.list, taps, sigma_x, values.real());
}

template <void (*add)(ops::OpList&, double)>
void read_real(Work& work, Values& values) {
  add(work.list, values.real());
}

template <void (*add)(ops::OpList&)>
void read_nothing(Work& work, Values& /*values*/) {
  add(work.list);
}

struct Reader {
  const char* name;
  void (*read)(Work&, Values&);
};

constexpr Reader readers[] = {
    {"crop", read_crop},
    {"resize", read_resize},
    {"flip", [](Work& work, Values& values) { ops::add_flip(work.list, as_flip(values.next())); }},
    {"affine", read_affine},
    {"perspective", read_perspective},
    {"pad", read_pad},
    {"table", read_table},
    {"grayscale", read_grayscale},
    {"brightness", read_real<ops::add_brightness>},
    {"contrast", read_real<ops::add_contrast>},
    {"saturation", read_real<ops::add_saturation>},
    {"hue", read_real<ops::add_hue>},
    {"sharpness", read_real<ops::add_sharpness>},
    {"solarize", read_real<ops::add_solarize>},
    {"posterize",
     [](Work& work, Values& values) { ops::add_posterize(work.list, values.whole()); }},
    {"invert", read_nothing<ops::add_invert>},
    {"autocontrast", read_nothing<ops::add_autocontrast>},
    {"equalize", read_nothing<ops::add_equalize>},
    {"blur", read_pillow_blur},
    {"gaussian_blur", read_torchvision_blur},
};

void read_op(Work& work, nb::handle op) {
  const auto name = as<nb::str>(op[0], "an op's name");
  const std::string_view text = name.c_str();
  for (const Reader& reader : readers) {
    if (reader.name != text) continue;
    work.list.begin_step(0, reader.name);
    Values values(op, reader.name);
    return reader.read(work, values);
  }
  refuse("an op's name", name);
}

std::size_t bytes_held(const lf::Workspace& workspace) { return workspace.capacity_bytes(); }
using ThreadsWorkspace = Scratch<lf::Workspace, bytes_held>;

// `source` gives the whole image with the window that it is asked for, without the GIL. False if
// it gives none.
template <class Source>
bool run(lf::Size size, const Source& source, const nb::list& noted, int channels,
         nb::handle pillow, const Output& output, nb::handle layout, nb::handle normalize) {
  Work work(size);
  for (const nb::handle op : noted) read_op(work, op);
  if (!normalize.is_none()) ops::add_normalize(work.list, as_normalize(normalize));
  lf::PipelineOptions options;
  options.pillow = as_pillow(pillow);
  const lf::AnyTensorView slot = output.slot(as_layout(layout));

  const Unlocked unlocked;
  ops::plan_windows(work.list, options.decode.max_pixels);
  const lf::ImageView<const std::uint8_t> image = source(work.list.source_window());
  if (image.empty()) return false;
  const ThreadsWorkspace workspace;
  ops::run_ops(work.list, image, channels, options, *workspace, slot);
  return true;
}

void run_on_pixels(const ImageArray& image, const nb::list& noted, int channels, nb::handle pillow,
                   nb::handle out, nb::handle layout, nb::handle normalize) {
  const Pixels pixels(image);
  const Output output(out);
  output.check_apart_from(image);
  lf::Image scratch;
  const auto source = [&](lf::Rect /*window*/) { return pixels.view(scratch); };
  run(pixels.size(), source, noted, channels, pillow, output, layout, normalize);
}

bool run_on_jpeg(const CheckedJpeg& jpeg, const nb::list& noted, int channels, nb::handle pillow,
                 nb::handle out, nb::handle layout, nb::handle normalize) {
  const auto source = [&](lf::Rect window) { return jpeg.decode(window); };
  return run(jpeg.size(), source, noted, channels, pillow, Output(out), layout, normalize);
}

nb::object checked_jpeg(nb::bytes data, int width, int height, int channels, nb::handle index) {
  const lf::Size size = {width, height};
  ops::check_shape(size, channels, "the JPEG");
  CheckedJpeg jpeg(std::move(data), size, channels, as_index(index));
  bool sound = false;
  {
    const Unlocked unlocked;
    sound = jpeg.check();
  }
  return sound ? nb::cast(std::move(jpeg)) : nb::none();
}

}  // namespace

void bind_ops(nb::module_& module) {
  const auto some = nb::arg();
  const auto any = nb::arg().none();
  nb::class_<CheckedJpeg>(module, "CheckedJpeg")
      .def("data", &CheckedJpeg::data)
      .def("run", run_on_jpeg, some, some, any, any, any, any);
  module.def("checked_jpeg", checked_jpeg, some, some, some, some, any);
  module.def("run_ops", run_on_pixels, some, some, some, any, any, any, any);
}

}  // namespace binding
