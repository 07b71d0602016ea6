// trace-sample epochs RECIPE PHOTO...: runs a recipe of lanefeed-load in float32, for the cost
// model. trace-sample draws RECIPE PHOTO...: prints what those epochs draw, for trace_recipe.py to
// replay.
//
// The draws are a line of JSON for each photo: a list of its views, each with its ops before
// Normalize and the mean of the bytes that they give.
#include <cstdio>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "load/recipes.hpp"
#include "sample_regions.hpp"

namespace {

namespace lf = lanefeed;

lf::Pipeline recipe(const std::string& name, lf::DType dtype, const lf::PipelineOptions& options) {
  const std::map<std::string, load::RecipeName> names = {{"train", load::RecipeName::train},
                                                         {"deit", load::RecipeName::deit},
                                                         {"dino", load::RecipeName::dino}};
  load::Flags flags;
  flags.recipe = names.at(name);
  flags.loader.dtype = dtype;
  flags.pipeline = options;
  return load::make_pipeline(flags);
}

// One sample's place in a batch.
template <class Value>
struct Slots {
  Slots(const lf::Pipeline& pipeline, lf::DType dtype) {
    for (std::size_t i = 0; i < pipeline.view_count(); ++i) {
      const lf::Size size = pipeline.view(i).output_size().value();
      values.emplace_back(std::size_t{3} * size.width * size.height);
      views.emplace_back(values.back().data(), dtype, lf::Layout::nchw, size, 3);
    }
  }

  std::vector<std::vector<Value>> values;
  std::vector<lf::AnyTensorView> views;
};

void trace_epochs(const std::string& name, const std::vector<bench::Photo>& photos) {
  const auto make = [&](const lf::PipelineOptions& options) {
    return recipe(name, lf::DType::float32, options);
  };
  const Slots<float> slots(make({}), lf::DType::float32);
  bench::trace_epochs(
      photos, make,
      [&](const lf::Pipeline& pipeline, const bench::Photo& photo, lf::Rng rng,
          lf::Workspace& workspace) { pipeline.run_views(photo, rng, workspace, slots.views); });
}

void print_op(const lf::DrawnOp& op) {
  std::printf(R"({"name": "%s", "size": [%d, %d], "filter": %d, "fill": [%d, %d, %d], "values": [)",
              std::string(op.name).c_str(), op.output.width, op.output.height,
              static_cast<int>(op.interpolation), op.fill.levels[0], op.fill.levels[1],
              op.fill.levels[2]);
  for (std::size_t i = 0; i < op.value_count; ++i)
    std::printf("%s%.17g", i == 0 ? "" : ", ", op.values[i]);
  std::printf("]}");
}

void print_draws(const std::string& name, const std::vector<bench::Photo>& photos) {
  const lf::Pipeline pipeline = recipe(name, lf::DType::uint8, {});
  const Slots<std::uint8_t> slots(pipeline, lf::DType::uint8);
  lf::Workspace workspace;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    const lf::Size size = pipeline.run_views(photos[i], bench::rng_of(i), workspace, slots.views);
    for (std::size_t view = 0; view < pipeline.view_count(); ++view) {
      const std::vector<std::uint8_t>& bytes = slots.values[view];
      std::printf(
          R"(%s{"mean": %.3f, "ops": [)", view == 0 ? "[" : ", ",
          std::accumulate(bytes.begin(), bytes.end(), 0) / static_cast<double>(bytes.size()));
      const char* comma = "";
      for (const lf::DrawnOp& op : pipeline.view(view).plan(size, bench::rng_of(i)).ops()) {
        std::printf("%s", std::exchange(comma, ", "));
        print_op(op);
      }
      std::printf("]}");
    }
    std::printf("]\n");
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::string command = count > 3 ? arguments[1] : "";
  if (command != "epochs" && command != "draws") {
    std::fputs("usage: trace-sample epochs|draws RECIPE PHOTO...\n", stderr);
    return 2;
  }
  const std::vector<bench::Photo> photos = bench::read_photos(arguments + 3, arguments + count);
  (command == "epochs" ? trace_epochs : print_draws)(arguments[2], photos);
}
