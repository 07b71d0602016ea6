// The options that say where a data set's paths and labels are, and a catalog's warnings.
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
