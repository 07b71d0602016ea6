// The options that say where a data set's paths and labels are, a catalog's warnings, and masks.
#include <doctest/doctest.h>

#include <lanefeed/lanefeed.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace lf = lanefeed;

TEST_CASE("columns") {
  CHECK((lf::Column().kind == lf::Column::Kind::automatic));
  CHECK((lf::Column::none().kind == lf::Column::Kind::none));
  CHECK((lf::Column("id").kind == lf::Column::Kind::name));
  CHECK((lf::Column(std::string("id")).name == "id"));
  CHECK((lf::Column(0).kind == lf::Column::Kind::number && lf::Column(2).number == 2));

  const support::TempFolder work;
  work.write("cat/a.jpg", "a");
  const std::string list = work.write("list.csv", "age,id,weight\n3,cat/a,4\n,cat/a,5\n");
  std::vector<std::string> told;
  lf::CatalogOptions options;
  options.path_column = "id";
  options.label_column = 0;
  options.suffix = ".jpg";
  options.on_warning = [&](const std::string& message) { told.push_back(message); };
  const lf::ImageList by_age(list, options);
  CHECK((by_age.label(0) == 3 && by_age.name(0) == work / "cat/a.jpg"));
  CHECK((told.size() == 1 && by_age.warnings() == told));

  options.label_column = {};
  options.folder_labels = true;
  CHECK((lf::ImageList(list, options).classes() == std::vector<std::string>{"cat"}));
}

TEST_CASE("masks and other columns") {
  const support::TempFolder work;
  work.write("a.jpg", "a");
  work.write("ids/a.png", "ids");
  lf::CatalogOptions options;
  options.label_column = lf::Column::none();
  options.mask_column = "mask";
  options.mask_root = work / "ids";
  options.mask_suffix = ".png";
  const lf::ImageList list(work.write("list.csv", "path,mask,text\na.jpg,a,A cat\n"), options);
  lf::Sample mask;
  list.read_mask(0, mask);
  CHECK((list.has_masks() && mask.bytes().size() == 3 && list.field(0, "text") == "A cat"));

  lf::ImageList::Entry entry{work / "a.jpg"};
  entry.mask = work / "ids/a.png";
  const lf::ImageList entries({entry});
  const lf::Source& source = entries;
  source.read_mask(0, mask);
  CHECK((source.has_masks() && mask.bytes().size() == 3));

  const lf::FunctionSource::Read five = [](std::size_t, lf::Sample& to) { to.allocate_bytes(5); };
  const lf::FunctionSource function(1, five, {}, five);
  function.read_mask(0, mask);
  CHECK((function.has_masks() && mask.bytes().size() == 5));
  CHECK((!lf::FunctionSource(1, five).has_masks()));
}

TEST_CASE("masks and boxes follow their image") {
  const lf::FunctionSource::Read sevens = [](std::size_t, lf::Sample& to) {
    const lf::ImageView<std::uint8_t> pixels = to.allocate_pixels({2, 1}, 1);
    pixels.data()[0] = pixels.data()[1] = 7;
  };
  lf::PadIfSmaller pad(3, 1);
  CHECK((pad.size.height == 3 && pad.fill.levels[0] == 1));
  pad = lf::PadIfSmaller(lf::Size{3, 1});
  const lf::Lambda nothing("nothing", [](lf::ImageView<std::uint8_t>, lf::Rng) {});
  CHECK((lf::OnMask::refuse != lf::OnMask::apply));
  lf::PipelineOptions options;
  CHECK((options.mask_fill == 0 && options.mask_nearest == lf::Nearest::torch));
  options.mask_fill = 255;
  options.mask_nearest = lf::Nearest::pillow;
  const lf::Pipeline pipeline({pad, nothing.on_mask(lf::OnMask::skip)}, options);

  lf::LoaderOptions settings;
  settings.threads = 1;
  settings.image_size = lf::Size{3, 1};
  lf::Loader loader(lf::FunctionSource(1, sevens, {}, sevens), pipeline, settings);
  const lf::Batch batch = *loader.epoch(0).next();
  CHECK((batch.has_masks() && batch.masks()[0](0, 0, 1) == 7 && batch.masks()[0](0, 0, 2) == 255));

  const lf::Plan plan = batch.plan(0);
  lf::Workspace workspace;
  const std::uint8_t ids[] = {4, 5};
  lf::Image mask({3, 1}, 1);
  plan.run_mask(lf::ImageView<const std::uint8_t>(ids, {2, 1}, 1), workspace, mask);
  CHECK((mask.row(0)[1] == 5 && mask.row(0)[2] == 255));
  const auto run_encoded = [&] { plan.run_mask(lf::Bytes(ids, 2), workspace, mask); };
  CHECK_THROWS_AS(run_encoded(), lf::DataError);

  std::vector<lf::Box> boxes = {{1, 0, 9, 1}};
  plan.map_boxes(boxes, lf::Clamping::none);
  CHECK((boxes[0].right == 9 && lf::Clamping::none != lf::Clamping::each_step));
  plan.map_boxes(boxes);
  CHECK((boxes[0].right == 3));
}
