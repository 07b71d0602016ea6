// What users stored with a release must open, whole, in every later one. The files in stored/ were
// written by the release that introduced their version: add new ones, and never rewrite these.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <lanefeed/lanefeed.hpp>

#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/jpeg.hpp"
#include "support/loading.hpp"
#include "support/png.hpp"
#include "support/tar.hpp"

namespace lf = lanefeed;

namespace {

const std::string stored = LANEFEED_TEST_SOURCE_DIR "/interface/stored";

std::uint32_t digest(lf::Epoch epoch) {
  support::Loaded rest;
  for (const lf::Batch& batch : epoch) {
    for (std::size_t v = 0; v < batch.view_count(); ++v) {
      const lf::Batch view = batch.view(v);
      rest.add(view);
      if (!view.has_masks()) continue;
      const lf::Size size = view.image_size();
      rest.bytes.append(reinterpret_cast<const char*>(view.masks().data()),
                        view.size() * size.width * size.height);
    }
  }
  REQUIRE(!rest.bytes.empty());
  std::string text = rest.bytes;
  for (const std::size_t index : rest.indices) text += std::to_string(index) + ' ';
  return support::crc32(lf::as_bytes(text));
}

// Each line of states.txt is a name, the CRC-32 of the rest of the epoch, and a state. One of them
// must be the state that this release writes, so a new format cannot go without its specimen.
void check_resumes(const std::string& name, lf::Loader loader,
                   const std::optional<lf::Order>& order = std::nullopt) {
  lf::Epoch epoch = loader.epoch(3, order);
  epoch.next();
  const std::string written = loader.state();
  const std::uint32_t rest = digest(std::move(epoch));

  std::ifstream file(stored + "/states.txt");
  bool has_written = false;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string its_name;
    std::string state;
    std::uint32_t expected = 0;
    std::getline(fields >> its_name >> expected >> std::ws, state);
    if (its_name != name) continue;
    CHECK_MESSAGE(digest(loader.resume(state, order)) == expected, line);
    has_written = has_written || state == written;
  }
  CHECK_MESSAGE(has_written, "states.txt lacks: ", name, " ", rest, " ", written);
}

lf::LoaderOptions shuffled(std::size_t batch_size) {
  lf::LoaderOptions options = support::options_for(batch_size, 2);
  options.shuffle = true;
  options.seed = 11;
  return options;
}

}  // namespace

TEST_CASE("stored states resume with each kind of catalog") {
  const lf::ImageFolder folder(stored + "/photos");
  check_resumes("folder", {folder, support::small_crops(), shuffled(1)});
  check_resumes("order", {folder, support::small_crops(), shuffled(2)}, lf::Order{{3, 3, 0, 1, 3}});

  const support::TempFolder work;
  lf::CatalogOptions options;
  options.root = stored + "/photos";
  const lf::ImageList list(work.write("list", "dog/3.jpg 1\ncat/0.jpg 0\ndog/2.jpg 1\n"), options);
  check_resumes("list", {list, support::small_crops(), shuffled(1)});

  support::TarWriter tar;
  for (std::size_t i = 0; i < folder.size(); ++i) {
    const support::ByteVector jpeg = support::read_file(folder.name(i));
    tar.add(std::to_string(i) + ".jpg", std::string(jpeg.begin(), jpeg.end()));
    tar.add(std::to_string(i) + ".cls", std::to_string(folder.label(i)));
  }
  check_resumes("tar", {lf::TarShards(work.write("0.tar", tar.finish())), support::small_crops(),
                        shuffled(1)});
}

TEST_CASE("a stored state resumes with every step and option") {
  lf::ResizeKeepRatio keep(48);
  keep.random_scale_prob = keep.random_aspect_prob = 0.7;
  keep.interpolation_choices = {lf::Filter::box, lf::Filter::lanczos};
  const auto stamp = [](lf::ImageView<std::uint8_t> image, lf::Rng rng) {
    *image.data() = static_cast<std::uint8_t>(rng.bits());
  };
  lf::PipelineOptions options;
  options.pillow = lf::Pillow::v12;
  options.channel_order = lf::ChannelOrder::bgr;
  options.decode.color = lf::Color::gray;
  options.decode.exif_orientation = options.decode.accept_truncated = true;
  options.decode.scaled_jpeg = true;
  const lf::Pipeline pipeline(
      {lf::TrimBorder(1), lf::Resize(70, lf::Filter::bicubic, 90), keep, lf::CenterCrop(44),
       lf::RandomCrop(40, 3, true, 9, lf::PaddingMode::reflect), lf::RandomResizedCrop(12),
       lf::RandomVerticalFlip(), lf::Lambda("stamp", stamp), lf::Normalize({0.4F}, {0.2F}),
       lf::RandomHorizontalFlip()},
      options);
  check_resumes("steps", {lf::ImageFolder(stored + "/photos"), pipeline, shuffled(1)});
}

// With the steps and options that pipeline/augment_digests.txt lacks.
TEST_CASE("a stored state resumes with views and augmentations") {
  lf::RandAugment second(2, 12, 31, lf::Filter::bilinear, 7);
  second.version = lf::Torchvision::v2;
  const lf::Normalize normalize = lf::Normalize::imagenet();
  const std::vector<lf::Step> small = {lf::RandomCrop(9), lf::ColorJitter(0.4, 0.4, 0.2, 0.1)};
  const lf::Pipeline pipeline{
      lf::RandomResizedCrop(20), lf::RandomHorizontalFlip(),
      lf::Views({small,
                 small,
                 {lf::GaussianBlur(5), lf::PadIfSmaller(24, 9), second},
                 {lf::TimmAugment("v0"), normalize, lf::RandomErasing(1, {0.1, 0.3}, {1, 2}, {}),
                  lf::TimmRandomErasing(1, lf::ErasingMode::rand)}})};
  check_resumes("views", {lf::ImageFolder(stored + "/photos"), pipeline, shuffled(1)});
}

#ifdef LANEFEED_WITH_PNG
TEST_CASE("stored states resume with masks, from named columns of a list and of a shard") {
  const lf::ImageFolder folder(stored + "/photos");
  const support::TempFolder work;
  support::TarWriter tar;
  support::PngOptions grey;
  grey.type = support::PngType::gray;
  std::string rows;
  for (std::size_t i = 0; i < folder.size(); ++i) {
    const std::string id = std::to_string(i);
    const support::ByteVector jpeg = support::read_file(folder.name(i));
    lf::Image ids(lf::Decoder().open(jpeg).size, 1);
    for (int y = 0; y < ids.height(); ++y) {
      for (int x = 0; x < ids.width(); ++x) ids.row(y)[x] = static_cast<std::uint8_t>(x + 3 * y);
    }
    const support::ByteVector png = support::encode_png(ids, grey);
    const std::string row = R"({"id": ")" + id + R"(", "kind": )" + std::to_string(i % 2) + "}\n";
    work.write(id + ".jpg", jpeg);
    work.write(id + ".png", png);
    rows += row;
    tar.add(id + ".jpg", std::string(jpeg.begin(), jpeg.end())).add(id + ".json", row);
    tar.add(id + ".mask.png", std::string(png.begin(), png.end()));
  }
  const std::vector<lf::Step> steps = {lf::RandomResize(20, 30), lf::RandomHorizontalFlip(),
                                       lf::RandomRotation(30), lf::PadIfSmaller(26),
                                       lf::RandomCrop(26)};
  lf::CatalogOptions columns;
  columns.path_column = columns.mask_column = "id";
  columns.label_column = "kind";
  columns.suffix = ".jpg";
  columns.mask_suffix = ".png";
  const lf::ImageList list(work.write("list.jsonl", rows), columns);
  check_resumes("masks", {list, lf::Pipeline(steps), shuffled(1)});

  lf::CatalogOptions members;
  members.label_column = "json.kind";
  members.mask_column = "mask.png";
  lf::PipelineOptions options;
  options.mask_fill = 255;
  options.mask_nearest = lf::Nearest::pillow;
  check_resumes("tar-masks", {lf::TarShards(work.write("0.tar", tar.finish()), members),
                              lf::Pipeline(steps, options), shuffled(1)});
}
#endif

// Above 4,096 samples, a shuffle is computed in another way.
TEST_CASE("stored states resume on ranks, with a large shuffle and with substitutes") {
  const auto source = support::noise_source(5003, [](std::size_t index) {
    if (index % 10 == 0) throw lf::DataError("it is lost");
  });
  const std::map<std::string, lf::Sharding> ways = {
      {"pad", lf::Sharding::pad}, {"drop", lf::Sharding::drop}, {"exact", lf::Sharding::exact}};
  for (const auto& [name, sharding] : ways) {
    lf::LoaderOptions options = shuffled(8);
    options.rank = 40;
    options.world_size = 64;
    options.sharding = sharding;
    options.drop_last = sharding == lf::Sharding::drop;
    options.on_error = lf::OnError::skip;
    options.max_bad_share = 1;
    check_resumes(name, {source, support::small_crops(), options});
  }
}

TEST_CASE("a stored seek index serves all its images, with libjpeg's bytes") {
  const lf::ImageFolder folder(stored + "/photos");
  lf::DecodeOptions options;
  options.index = std::make_shared<lf::SeekIndex>(stored + "/version-1.index", 0);
  lf::Decoder decoder;
  for (std::size_t i = 0; i < folder.size(); ++i) {
    const support::ByteVector jpeg = support::read_file(folder.name(i));
    const lf::Image whole = support::decode_with_libjpeg(jpeg);
    const lf::Rect window = {70, 40, 40, 39};
    lf::Image part(window.size(), 3);
    decoder.open(jpeg, options);
    decoder.decode(window, part);
    CHECK(support::same_pixels(part, lf::crop(whole, window)));
  }
  const lf::SeekIndexStats stats = options.index->stats();
  CHECK((stats.hits == folder.size() && stats.misses == 0 && stats.damaged == 0));

  const support::TempFolder work;
  const std::string copy = work.write("index", support::read_file(stored + "/version-1.index"));
  CHECK_MESSAGE(!lf::build_seek_index(folder, copy), "it was rebuilt");
}

// The order of the records depends on the threads, so only the header is the same each time.
TEST_CASE("the seek index that this release writes has a specimen") {
  const support::TempFolder work;
  lf::IndexBuildOptions quiet;
  quiet.on_progress = [](std::size_t /*done*/, std::size_t /*samples*/) {};
  REQUIRE(lf::build_seek_index(lf::ImageFolder(stored + "/photos"), work / "index", quiet));
  const support::ByteVector written = support::read_file(work / "index");
  const support::ByteVector specimen = support::read_file(stored + "/version-1.index");
  constexpr std::ptrdiff_t header_bytes = 48;
  REQUIRE(written.size() == specimen.size());
  CHECK(std::equal(written.begin(), written.begin() + header_bytes, specimen.begin()));
}
