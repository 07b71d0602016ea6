// The released overloads, copies, moves and members that the other programs here use only through
// a template, or not at all. As with kernels_test.cpp, add to it and change nothing in it.
#include <doctest/doctest.h>

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefeed/lanefeed.hpp>

namespace lf = lanefeed;

namespace {

const std::string photos = LANEFEED_TEST_SOURCE_DIR "/interface/stored/photos";

// It overrides only what it must, and spells out how it is made and copied.
class TwoBytes : public lf::Source {
 public:
  // NOLINTBEGIN(modernize-use-equals-default, readability-redundant-member-init)
  TwoBytes() : lf::Source() {}
  TwoBytes(const TwoBytes& other) : lf::Source(other) {}
  TwoBytes& operator=(const TwoBytes& other) {
    lf::Source::operator=(other);
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, readability-redundant-member-init)

  std::size_t size() const override { return 2; }
  void read(std::size_t index, lf::Sample& sample) const override {
    sample.allocate_bytes(1)[0] = static_cast<std::uint8_t>(index);
  }
};

class Sevens : public lf::CustomDecoder {
  std::optional<lf::Size> read_size(lf::Bytes /*bytes*/) const override { return lf::Size{1, 1}; }
  void decode(lf::Bytes /*bytes*/, lf::ImageView<std::uint8_t> rgb) const override {
    for (int c = 0; c < 3; ++c) rgb.data()[c] = 7;
  }
};

lf::Image grey_row(const std::vector<std::uint8_t>& levels) {
  lf::Image image({static_cast<int>(levels.size()), 1}, 1);
  for (std::size_t x = 0; x < levels.size(); ++x) image.row(0)[x] = levels[x];
  return image;
}

}  // namespace

using Iterator = lf::Epoch::Iterator;
static_assert(std::is_same_v<Iterator::iterator_category, std::input_iterator_tag>);
static_assert(std::is_same_v<Iterator::value_type, lf::Batch>);
static_assert(std::is_same_v<Iterator::difference_type, std::ptrdiff_t>);
static_assert(std::is_same_v<Iterator::pointer, const lf::Batch*>);
static_assert(std::is_same_v<Iterator::reference, const lf::Batch&>);

TEST_CASE("the other members of geometry and views") {
  const lf::Rect rect{1, 2, 3, 4};
  CHECK((rect.width == 3 && rect.height == 4));
  CHECK(lf::Span<const float>().empty());

  lf::Image image = grey_row({5, 6});
  const lf::ImageView<const std::uint8_t> view = std::as_const(image).view();
  CHECK((view.size() == lf::Size{2, 1} && view.data() == image.data() && image.data()[1] == 6));

  float floats[8] = {};
  const lf::AnyTensorView dense(floats, lf::DType::float32, lf::Layout::nchw, {2, 1}, 3);
  CHECK((dense.strides().row_bytes == 8 && dense.strides().plane_bytes == 8));
  const lf::TensorView<float> padded(floats, {2, 1}, 3, lf::Strides{8, 12});
  CHECK((padded.data() == floats && &padded(2, 0, 1) == floats + 7));

  const std::vector<float> mean = {1, 2, 3};
  const std::vector<float> deviation = {4};
  const lf::Normalize normalize(mean, deviation);
  CHECK((normalize.mean(2) == 3 && normalize.std(2) == 4));
}

TEST_CASE("a resizer's copies and moves keep its filter") {
  const lf::Resizer nearest(lf::Filter::nearest);
  lf::Resizer copied(nearest);
  lf::Resizer assigned;
  assigned = copied;
  lf::Resizer moved(std::move(assigned));
  lf::Resizer last;
  last = std::move(moved);
  for (lf::Resizer* resizer : {&copied, &last}) {
    lf::Image half({2, 1}, 1);
    (*resizer)(grey_row({0, 40, 200, 255}), half);
    CHECK((half.data()[0] == 40 && half.data()[1] == 255));
  }
}

TEST_CASE("a source's defaults, and its copies") {
  const TwoBytes first;
  TwoBytes copy(first);
  copy = first;
  const lf::Source& source = copy;
  lf::Sample sample;
  source.read_ahead(1);
  source.read(1, sample);
  CHECK((source.size() == 2 && sample.bytes()[0] == 1 && source.label(1) == lf::no_label));
  CHECK((source.name(1) == "sample 1" && source.fingerprint() == 2));
}

TEST_CASE("catalogs are copied, and decoders moved") {
  const lf::Catalog opened = lf::open_catalog(photos);
  lf::Catalog catalog(opened);
  catalog = opened;
  CHECK(catalog.fingerprint() == lf::ImageFolder(photos).fingerprint());
  lf::Sample sample;
  catalog.read(0, sample);

  lf::Decoder first;
  const lf::Size size = first.open(sample.bytes()).size;
  lf::Decoder second(std::move(first));
  lf::Decoder third;
  third = std::move(second);
  CHECK((third.info().size == size));

  const Sevens sevens;
  lf::Image pixel({1, 1}, 3);
  static_cast<const lf::CustomDecoder&>(sevens).decode(sample.bytes(), pixel);
  CHECK(pixel.data()[2] == 7);
  CHECK(lf::SeekIndex(std::uint64_t{1} << 20).stats().images == 0);
}

TEST_CASE("the other options of the steps") {
  const lf::RandomCrop crop(3);
  CHECK((crop.size == lf::Size{3, 3} && crop.padding_mode == lf::PaddingMode::constant));
  const lf::RandomResizedCrop resized(4);
  CHECK((resized.size == lf::Size{4, 4} && resized.interpolation == lf::Filter::bilinear));
  const lf::ResizeKeepRatio fit(lf::Size{4, 2}, 1, lf::Filter::box);
  CHECK((fit.size == lf::Size{4, 2} && fit.interpolation == lf::Filter::box));
}

TEST_CASE("flips and Normalize are steps, and a workspace moves") {
  const lf::Step across = lf::RandomHorizontalFlip(1);
  const lf::Step down = lf::RandomVerticalFlip(1);
  const lf::Step normalize = lf::Normalize(lf::Scaling::none);
  lf::Workspace first;
  lf::Workspace second(std::move(first));
  lf::Workspace third;
  third = std::move(second);
  float floats[2] = {};
  lf::Pipeline({across, down, normalize})
      .run(grey_row({5, 6}).view(), lf::Rng(0), third, lf::TensorView<float>(floats, {2, 1}, 1));
  CHECK((floats[0] == 6 && floats[1] == 5));
}

TEST_CASE("a loader moves, and its epoch's iterator compares") {
  lf::LoaderOptions options;
  options.threads = 1;
  options.batch_size = 2;
  lf::Loader first(lf::ImageFolder(photos), {lf::CenterCrop(1)}, options);
  lf::Loader second(std::move(first));
  lf::Loader third(lf::ImageFolder(photos), {lf::CenterCrop(2)}, options);
  third = std::move(second);
  lf::Epoch epoch = third.epoch(0);
  Iterator place = epoch.begin();
  place++;
  CHECK((place != Iterator() && place->indices()[0] == 2 && place->image_size().width == 1));
  place++;
  CHECK((place == Iterator()));
}
