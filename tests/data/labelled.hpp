// A fixture for the tests of where labels come from, and of the warnings about them.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <vector>

#include "data/catalogs.hpp"
#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/data/image_list.hpp"

namespace support {

struct Labelled {
  Labelled() {
    root.write("x/a.jpg", "a");
    root.write("x/b.jpg", "b");
    root.write("y/é c.png", "c");
    options.on_warning = [this](const std::string& message) { warnings += message + '\n'; };
  }

  // `content` is a list or a tar file.
  lanefeed::Catalog open(std::string_view content) {
    warnings.clear();
    return lanefeed::open_catalog(root.write("data", content), options);
  }

  // The samples, or the error. A warning is expected only of `read_warned`.
  std::string read(std::string_view content) {
    const std::string result = read_warned(content);
    return result + warnings;
  }

  std::string read_warned(std::string_view content) {
    std::string summary;
    const std::string error = error_of([&] { summary = summary_of(open(content)); });
    return summary.empty() ? error : summary;
  }

  void check_refused(std::string_view content, const std::string& cause, const char* option) {
    const std::string error = error_of([&] { open(content); });
    check_has(error, cause);
    check_has(error, option);
  }

  TempFolder root;
  lanefeed::CatalogOptions options;
  std::string warnings;
};

}  // namespace support
