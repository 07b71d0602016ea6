// The options that say where a data set's paths and labels are, and a catalog's warnings.
#include <doctest/doctest.h>

#include <lanefeed/lanefeed.hpp>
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
