// Lists of ops that no pipeline drew, and margins that go straight into the slot.
#include <doctest/doctest.h>

#include "lanefeed/kernels.hpp"
#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/detail/run_ops.hpp"
#include "pipeline/cases.hpp"
#include "support/bytes.hpp"
#include "support/jpeg.hpp"
#include "support/outcome.hpp"
#include "support/reference_resize.hpp"

namespace {

namespace lf = lanefeed;
using support::ByteVector;

TEST_CASE("a list that was drawn elsewhere runs on files and on pixels") {
  const ByteVector jpeg = support::make_jpeg({90, 70});
  const lf::Image photo = support::decode_with_libjpeg(jpeg);
  lf::Image expected = reference::resize(lf::crop(photo, {11, 5, 60, 50}), {24, 20},
                                         lf::Filter::bicubic, lf::Pillow::v13);
  lf::flip(expected, expected, lf::Flip::both);

  lf::detail::OpList ops(photo.size());
  add_crop(ops, {11, 5, 60, 50});
  add_resize(ops, {24, 20}, lf::Filter::bicubic);
  add_flip(ops, lf::Flip::both);
  lf::Workspace workspace;
  lf::Image from_file({24, 20}, 3);
  lf::Image from_pixels({24, 20}, 3);
  run_ops(ops, jpeg, 3, {}, workspace, from_file);
  run_ops(ops, photo.view(), 3, {}, workspace, from_pixels);
  CHECK(support::same_pixels(from_file, expected));
  CHECK(support::same_pixels(from_pixels, expected));

  CHECK_REFUSED(run_ops(ops, expected.view(), 3, {}, workspace, from_pixels),
                "is for a 90x70 image");
  const auto overfill = [&] {
    for (;;) add_flip(ops, lf::Flip::both);
  };
  CHECK_REFUSED(overfill(), "more than 64 ops");
}

TEST_CASE("a wide margin goes straight into a slot of any kind") {
  const lf::Size size = {101, 90};
  const lf::Fill fill = {114, 7, 250};
  const lf::Normalize normalize = lf::Normalize::imagenet();
  lf::PipelineOptions options;
  options.channel_order = lf::ChannelOrder::bgr;
  const lf::Pipeline pipeline({lf::RandomHorizontalFlip(), lf::RandomCrop(size, 120, false, fill),
                               normalize, lf::RandomHorizontalFlip(), lf::RandomVerticalFlip()},
                              options);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const lf::Image image = cases::noise({40, 31}, seed % 5 == 0 ? 1 : 3);
    const auto dtype = static_cast<lf::DType>(1 + seed % 3);
    const auto layout = static_cast<lf::Layout>(seed / 3 % 2);
    ByteVector got(std::size_t{101} * 90 * 3 * lf::element_bytes(dtype));
    ByteVector expected = got;
    lf::Workspace workspace;
    const lf::Plan plan =
        pipeline.run(image, lf::Rng(seed), workspace, {got.data(), dtype, layout, size, 3});
    CHECK(workspace.capacity_bytes() < 101 * 90);

    const lf::Span<const lf::Draw> draws = plan.draws();
    lf::Image padded(size, 3);
    for (int i = 0; i < 101 * 90 * 3; ++i) {
      int x = i / 3 % 101 + draws[1].crop.x;
      const int y = i / 3 / 101 + draws[1].crop.y;
      if (draws[0].flip != lf::Flip::none) x = 39 - x;
      const bool inside = x >= 0 && x < 40 && y >= 0 && y < 31;
      padded.data()[i] =
          inside ? image.row(y)[x * image.channels() + i % image.channels()] : fill.levels[i % 3];
    }
    lf::flip(padded, padded, draws[3].flip);
    lf::collate(padded, {expected.data(), dtype, layout, size, 3}, normalize,
                {draws[4].flip, lf::ChannelOrder::bgr});
    CHECK((got == expected));
  }
}

}  // namespace
