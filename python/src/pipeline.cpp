#include "lanefeed/pipeline/pipeline.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "lanefeed/pipeline/detail/pipeline_access.hpp"
#include "module.hpp"
#include "output.hpp"
#include "scratch.hpp"
#include "values.hpp"

namespace binding {
namespace {

std::size_t bytes_held(const lf::Workspace& workspace) { return workspace.capacity_bytes(); }
using ThreadsWorkspace = Scratch<lf::Workspace, bytes_held>;

lf::Rng as_rng(nb::handle seed, nb::handle epoch, nb::handle position) {
  return lf::Rng(as<std::uint64_t>(seed, "seed"), as<std::uint64_t>(epoch, "epoch"),
                 as<std::uint64_t>(position, "position"));
}

lf::Pipeline make_pipeline(const nb::tuple& steps, nb::handle pillow, nb::handle order,
                           nb::handle decode, nb::handle mask_fill, nb::handle mask_nearest) {
  std::vector<lf::Step> list;
  for (const nb::handle step : steps) list.push_back(as_step(step));
  lf::PipelineOptions options;
  options.pillow = as_pillow(pillow);
  options.channel_order = as_channel_order(order);
  options.decode = as_decode_options(decode);
  if (!nb::try_cast(mask_fill, options.mask_fill))
    refuse("mask_fill", mask_fill, "an id from 0 to 255");
  options.mask_nearest = pick<lf::Nearest>(mask_nearest, "mask_nearest", {"torch", "pillow"});
  return lf::Pipeline(list, options);
}

void run_encoded(const lf::Pipeline& pipeline, const ByteArray& data, nb::handle seed,
                 nb::handle epoch, nb::handle position, nb::handle out, nb::handle layout) {
  const lf::Rng rng = as_rng(seed, epoch, position);
  const Output output(out);
  const lf::AnyTensorView slot = output.slot(as_layout(layout));
  const Unlocked unlocked;
  const ThreadsWorkspace workspace;
  pipeline.run(bytes_of(data), rng, *workspace, slot);
}

void run_pixels(const lf::Plan& plan, const ImageArray& image, nb::handle out, nb::handle layout) {
  const Pixels source(image);
  const Output output(out);
  const lf::AnyTensorView slot = output.slot(as_layout(layout));
  output.check_apart_from(image);
  const Unlocked unlocked;
  const ThreadsWorkspace workspace;
  lf::Image scratch;
  plan.run(source.view(plan.source_window(), scratch), *workspace, slot);
}

// `image` is a file's bytes, or pixels. `outs` has an array for each view.
template <class Array>
void run_views(const lf::Pipeline& pipeline, const Array& image, nb::handle seed, nb::handle epoch,
               nb::handle position, const nb::list& outs, nb::handle layout) {
  const lf::Rng rng = as_rng(seed, epoch, position);
  std::vector<Output> outputs;
  std::vector<lf::AnyTensorView> slots;
  for (const nb::handle out : outs)
    slots.push_back(outputs.emplace_back(out).slot(as_layout(layout)));
  if constexpr (std::is_same_v<Array, ImageArray>) {
    const Pixels source(image);
    for (const Output& output : outputs) output.check_apart_from(image);
    const Unlocked unlocked;
    const ThreadsWorkspace workspace;
    lf::Image scratch;
    pipeline.run_views(source.view(scratch), rng, *workspace, slots);
  } else {
    const Unlocked unlocked;
    const ThreadsWorkspace workspace;
    pipeline.run_views(bytes_of(image), rng, *workspace, slots);
  }
}

// `mask` is a file's bytes, or ids.
template <class Array>
void run_mask(const lf::Plan& plan, const Array& mask, nb::handle out) {
  const Output output(out);
  const lf::ImageView<std::uint8_t> slot = output.image();
  if constexpr (std::is_same_v<Array, ImageArray>) {
    const Pixels ids(mask);
    output.check_apart_from(mask);
    const Unlocked unlocked;
    const ThreadsWorkspace workspace;
    lf::Image scratch;
    plan.run_mask(ids.view(scratch), *workspace, slot);
  } else {
    const Unlocked unlocked;
    const ThreadsWorkspace workspace;
    plan.run_mask(bytes_of(mask), *workspace, slot);
  }
}

using BoxArray = nb::ndarray<float, nb::shape<-1, 4>, nb::c_contig, nb::device::cpu>;

void map_boxes(const lf::Plan& plan, const BoxArray& edges, nb::handle clamp) {
  const bool clamps = as<bool>(clamp, "clamp");
  std::vector<lf::Box> boxes(edges.shape(0));
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    boxes[i] = {edges(i, 0), edges(i, 1), edges(i, 2), edges(i, 3)};
  }
  plan.map_boxes(boxes, clamps ? lf::Clamping::each_step : lf::Clamping::none);
  float* edge = edges.data();
  for (const lf::Box& box : boxes) {
    for (const float value : {box.left, box.top, box.right, box.bottom}) *edge++ = value;
  }
}

nb::list draws(const lf::Plan& plan) {
  nb::list list;
  for (const lf::Draw& draw : plan.draws()) {
    list.append(nb::make_tuple(to_python(draw.input), to_python(draw.crop), to_python(draw.output),
                               to_python(draw.flip), to_python(draw.interpolation)));
  }
  return list;
}

nb::list ops(const lf::Plan& plan) {
  nb::list list;
  for (const lf::DrawnOp& op : plan.ops()) {
    const std::uint8_t* levels = op.fill.levels;
    nb::dict fields;
    fields["step"] = op.step;
    fields["name"] = nb::str(op.name.data(), op.name.size());
    fields["input"] = to_python(op.input);
    fields["output"] = to_python(op.output);
    fields["values"] =
        nb::tuple(nb::cast(std::vector<double>(op.values, op.values + op.value_count)));
    fields["interpolation"] = to_python(op.interpolation);
    fields["fill"] = nb::make_tuple(levels[0], levels[1], levels[2], levels[3]);
    fields["padding_mode"] = to_python(op.padding_mode);
    list.append(fields);
  }
  return list;
}

// The name of the first step to which the seed may matter.
std::optional<std::string> random_step(const lf::Pipeline& pipeline) {
  for (std::size_t place = 0; place < pipeline.view_count(); ++place) {
    const lf::Pipeline view = pipeline.view(place);
    const lf::detail::StepSequence& steps = lf::detail::PipelineAccess::steps(view);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].is_random) return steps[i].name;
    }
  }
  return std::nullopt;
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<lf::Plan>(module, "Plan")
      .def("source_size", [](const lf::Plan& plan) { return to_python(plan.source_size()); })
      .def("output_size", [](const lf::Plan& plan) { return to_python(plan.output_size()); })
      .def("source_window", [](const lf::Plan& plan) { return to_python(plan.source_window()); })
      .def("draws", draws)
      .def("ops", ops)
      .def("map_point",
           [](const lf::Plan& plan, double x, double y) {
             const lf::Point point = plan.map(lf::Point{x, y});
             return nb::make_tuple(point.x, point.y);
           })
      .def("map_box",
           [](const lf::Plan& plan, nb::handle edges) {
             const lf::Box box = plan.map(as_box(edges));
             return nb::make_tuple(box.left, box.top, box.right, box.bottom);
           })
      .def("map_boxes", map_boxes, nb::arg().noconvert(), any)
      .def("run_mask", run_mask<ByteArray>, nb::arg(), any)
      .def("run_mask_on_ids", run_mask<ImageArray>, nb::arg(), any)
      .def("run", run_pixels, nb::arg(), any, any);

  nb::class_<lf::Pipeline>(module, "Pipeline")
      .def(
          "plan",
          [](const lf::Pipeline& pipeline, nb::handle size, nb::handle seed, nb::handle epoch,
             nb::handle position) {
            return pipeline.plan(as_size(size, "size"), as_rng(seed, epoch, position));
          },
          any, any, any, any)
      .def("run", run_encoded, nb::arg(), any, any, any, any, any)
      .def("view", &lf::Pipeline::view)
      .def("run_views", run_views<ByteArray>, nb::arg(), any, any, any, nb::arg(), any)
      .def("run_views_on_pixels", run_views<ImageArray>, nb::arg(), any, any, any, nb::arg(), any)
      .def("output_size",
           [](const lf::Pipeline& pipeline) -> nb::object {
             const std::optional<lf::Size> size = pipeline.output_size();
             if (!size) return nb::none();
             return to_python(*size);
           })
      .def("output_channels", &lf::Pipeline::output_channels)
      .def("channels_from", &lf::detail::PipelineAccess::output_channels)
      .def("random_step", random_step)
      .def("normalizes", &lf::Pipeline::normalizes)
      .def("describe", &lf::Pipeline::describe)
      .def("fingerprint", &lf::Pipeline::fingerprint);
  module.def("make_pipeline", make_pipeline, nb::arg(), any, any, any, any, any);
}

}  // namespace binding
