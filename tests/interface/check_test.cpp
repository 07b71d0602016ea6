// A program written against check_source and the choice of JPEG decoder. As with kernels_test.cpp,
// add to it and change nothing in it.
#include <doctest/doctest.h>

#include <cstddef>

#include <lanefeed/lanefeed.hpp>

namespace lf = lanefeed;

TEST_CASE("checking a source") {
  std::size_t last = 0;
  lf::CheckOptions options;
  CHECK((options.threads == 0 && !options.decode.libjpeg_only && !options.on_progress));
  options.threads = 2;
  options.decode.libjpeg_only = true;
  options.on_progress = [&](std::size_t done, std::size_t /*samples*/) { last = done; };
  const lf::ImageFolder photos(LANEFEED_TEST_SOURCE_DIR "/interface/stored/photos");
  const lf::CheckResult result = lf::check_source(photos, options);
  CHECK((last == 4 && result.good == 4 && result.bad.empty() && result.damaged.empty()));
  CHECK((result.unlabelled == 0 && result.bytes > 0));
  const lf::FormatCount& count = result.formats.at(0);
  CHECK((count.format == "JPEG" && count.samples == 4));
  const auto area = [](lf::Size size) { return size.width * size.height; };
  CHECK((0 < area(result.smallest) && area(result.smallest) <= area(result.median)));
  CHECK(area(result.median) <= area(result.largest));
  CHECK(lf::check_source(photos).bytes == result.bytes);
  const std::shared_ptr<const lf::Source> shared = std::make_shared<lf::ImageFolder>(photos);
  CHECK(lf::check_source(shared).bytes == result.bytes);
}
