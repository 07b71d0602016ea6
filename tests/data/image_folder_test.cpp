// Folders of images, and what all sources share.
#include "lanefeed/data/image_folder.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <string>
#include <vector>

#include "data/catalogs.hpp"
#include "lanefeed/codec/decoder.hpp"
#include "support/png.hpp"

namespace lf = lanefeed;
namespace fs = std::filesystem;
using namespace support;
using Names = std::vector<std::string>;

namespace {

// Each file holds its own name.
void fill(const TempFolder& folder, const Names& names) {
  for (const std::string& name : names) folder.write(name, name);
}

}  // namespace

TEST_CASE("a folder has torchvision's order and labels") {
  const TempFolder root;
  fill(root,
       {"2/b.jpg", "2/B.JPG", "2/10.jpeg", "2/9.png", "10/z.jpg", "10/a/b/y.jpg", "10/a/x.jpg",
        "10/a-b/w.jpg", "1/é t.webp", "1/z z.jpg", "Été/a.jpg", "b/a.jpg", "Z/a.jpg"});
  fs::create_directory_symlink(root / "b", root / "linked");
  fs::create_symlink(root / "b/a.jpg", root / "Z/link.jpg");
  const lf::ImageFolder folder(root.path());
  // As torchvision 0.28 lists it.
  CHECK(folder.classes() == Names{"1", "10", "2", "Z", "b", "linked", "Été"});
  CHECK(summary_of(folder) ==
        "1/z z.jpg=0 1/é t.webp=0 10/z.jpg=1 10/a/x.jpg=1 10/a-b/w.jpg=1 10/a/b/y.jpg=1 "
        "2/10.jpeg=2 2/9.png=2 2/B.JPG=2 2/b.jpg=2 Z/a.jpg=3 b/a.jpg=3 b/a.jpg=4 b/a.jpg=5 "
        "Été/a.jpg=6 ");
  CHECK(folder.name(0) == root / "1/z z.jpg");
  CHECK(folder.left_out() == 0);
  CHECK(summary_of(lf::open_catalog(root.path() + '/')) == summary_of(folder));
}

TEST_CASE("a cycle of links ends") {
  const TempFolder top;
  fill(top, {"train/a/1.jpg", "train/b/2.jpg", "val/a/3.jpg"});
  fs::create_directory_symlink(".", top / "train/a/self");
  fs::create_directory_symlink("..", top / "train/a/root");
  fs::create_directory_symlink("../..", top / "train/b/above");
  fs::create_directory_symlink(".", top / "train/again");
  fs::create_symlink("loop", top / "train/b/loop");
  const lf::ImageFolder folder(top / "train");
  CHECK(summary_of(folder) == "train/a/1.jpg=0 train/b/2.jpg=1 ");
  CHECK(folder.left_out() == 5);
}

TEST_CASE("clutter is left out and counted, and shifts no label") {
  const TempFolder root;
  fill(root, {".ipynb_checkpoints/a.jpg", "__MACOSX/cat/._a.jpg", "cat/._a.jpg", "cat/a.jpg",
              "cat/.ipynb_checkpoints/a-checkpoint.jpg", "dog/Thumbs.db", "dog/b.jpg", "README",
              "cover.jpg"});
  const lf::ImageFolder folder(root.path());
  CHECK(summary_of(folder) == "cat/a.jpg=0 dog/b.jpg=1 ");
  CHECK(folder.left_out() == 7);
}

TEST_CASE("images that we cannot decode are listed, and other extensions can be added") {
  const TempFolder root;
  fill(root, {"a/1.bmp", "a/2.tiff", "a/3.gif", "a/4.avif", "a/5.HEIC", "a/6.jxr"});
  CHECK(lf::ImageFolder(root.path()).size() == 5);
  lf::CatalogOptions options;
  options.extensions = {"JXR"};
  CHECK(lf::ImageFolder(root.path(), options).size() == 6);
}

#ifdef LANEFEED_WITH_PNG
TEST_CASE("a PNG named .JPEG loads") {
  const TempFolder root;
  const lf::Image picture = make_picture({6, 5});
  root.write("a/1.JPEG", encode_png(picture));
  lf::Sample sample;
  lf::ImageFolder(root.path()).read(0, sample);
  CHECK(same_pixels(lf::decode(sample.bytes()), picture));
}
#endif

TEST_CASE("a folder with no class folders is unlabelled") {
  const TempFolder root;
  fill(root, {"b.jpg", "a.jpg", "notes.txt", "annotations/a.xml", "all.tar"});
  const lf::Catalog folder = lf::open_catalog(root.path());
  CHECK(summary_of(folder) == "a.jpg=-1 b.jpg=-1 ");
  CHECK(folder.classes().empty());
  CHECK(folder.left_out() == 3);
}

TEST_CASE("a validation folder takes the training set's classes") {
  const TempFolder root;
  fill(root, {"train/a/1.jpg", "train/b/2.jpg", "train/c/3.jpg", "val/a/4.jpg", "val/c/5.jpg"});
  lf::CatalogOptions options;
  options.classes = lf::ImageFolder(root / "train").classes();
  CHECK(summary_of(lf::ImageFolder(root / "val", options)) == "val/a/4.jpg=0 val/c/5.jpg=2 ");

  fs::create_directory(root / "val/b");
  CHECK(lf::ImageFolder(root / "val", options).classes() == options.classes);
  check_has(open_error(root / "val"), root / "val/b has no images");
  fill(root, {"val/d/6.jpg"});
  check_has(open_error(root / "val", options), root / "val/d is not among the 3 classes");
  options.classes.emplace_back("a");
  CHECK_THROWS_AS(lf::ImageFolder(root / "train", options), lf::ArgumentError);
}

TEST_CASE("a missing or empty folder gets an error that names it") {
  const TempFolder root;
  check_has(error_of([&] { lf::ImageFolder(root / "nowhere"); }), root / "nowhere: No such file");
  check_has(open_error(root / "nowhere"), root / "nowhere: No such file");
  check_has(open_error(root.path()), root.path() + " has no images");
  check_has(open_error(root.write("a.jpg", "a")), "is one image");
}

TEST_CASE("a file that is gone, or is no regular file, is a bad sample") {
  const TempFolder root;
  fill(root, {"1.jpg", "4.jpg"});
  fs::create_symlink("nowhere", root / "2.jpg");
  REQUIRE(mkfifo((root / "3.jpg").c_str(), 0600) == 0);
  const lf::ImageFolder folder(root.path());
  fs::remove(root / "1.jpg");
  check_has(error_of([&] { content_of(folder, 0); }), "No such file");
  check_has(error_of([&] { content_of(folder, 1); }), "No such file");
  check_has(error_of([&] { content_of(folder, 2); }), "not a regular file");
  CHECK(content_of(folder, 3) == "4.jpg");
  CHECK_THROWS_AS(content_of(folder, 4), lf::ArgumentError);
  for (std::size_t i = 0; i <= 4; ++i) folder.read_ahead(i);
}

TEST_CASE("a file over the limit is refused before it is read, and memory is reused") {
  const TempFolder root;
  fill(root, {"1.jpg", "2.jpg", "huge.jpg"});
  fs::resize_file(root / "huge.jpg", std::uint64_t{1} << 33);
  const lf::ImageFolder folder(root.path());
  lf::Sample sample(5);
  folder.read(0, sample);
  const std::uint8_t* memory = sample.bytes().data();
  check_has(error_of([&] { folder.read(2, sample); }), "8589934592 bytes, over the limit of 5");
  folder.read(1, sample);
  CHECK(sample.bytes().data() == memory);
}

TEST_CASE("a data set keeps its fingerprint when moved, and its files when the program moves") {
  const TempFolder root;
  fill(root, {"here/a/1.jpg", "here/b/2.jpg"});
  const fs::path start = fs::current_path();
  fs::current_path(root.path());
  const lf::ImageFolder relative("here");
  fs::current_path(start);
  CHECK(relative.name(1) == "here/b/2.jpg");
  CHECK(content_of(relative, 1) == "here/b/2.jpg");

  fs::rename(root / "here", root / "there");
  CHECK(lf::ImageFolder(root / "there").fingerprint() == relative.fingerprint());
  fs::rename(root / "there/b/2.jpg", root / "there/b/3.jpg");
  CHECK(lf::ImageFolder(root / "there").fingerprint() != relative.fingerprint());
}

TEST_CASE("Hugging Face's metadata file brings a warning where folders tell no classes apart") {
  const auto warnings = [](const Names& images, const char* name, const char* text) {
    const TempFolder root;
    fill(root, images);
    root.write(name, text);
    lf::CatalogOptions quiet;
    quiet.on_warning = [](const std::string& /*message*/) {};
    std::string all;
    for (const std::string& one : lf::open_catalog(root.path(), quiet).warnings()) all += one;
    return all;
  };
  const char* const csv = "file_name,label\na.jpg,3\n";
  check_has(warnings({"a.jpg"}, "metadata.csv", csv), "its metadata.csv is not read");
  check_has(warnings({"images/a.jpg"}, "metadata.jsonl", R"({"file_name": "images/a.jpg"})"),
            "its metadata.jsonl is not read");
  CHECK(warnings({"cat/a.jpg", "dog/a.jpg"}, "metadata.csv", csv).empty());
  CHECK(warnings({"a.jpg"}, "metadata.csv", "id,age\na,3\n").empty());
  CHECK(warnings({"a.jpg"}, "metadata.csv", "").empty());
  CHECK(warnings({"a.jpg"}, "metadata.csv/file_name", csv).empty());
}

TEST_CASE("a function source gives bytes or pixels, and labels") {
  const ByteVector stored = bytes_of("kept");
  const auto read = [&](std::size_t index, lf::Sample& sample) {
    if (index == 0) sample.borrow_bytes(stored);
    if (index == 1) sample.allocate_pixels({3, 2}, 3);
  };
  const lf::FunctionSource source(2, read, [](std::size_t index) { return index == 0 ? 7 : 8; });
  lf::Sample sample;
  source.read(1, sample);
  CHECK((sample.has_pixels() && sample.pixels().size() == lf::Size{3, 2}));
  source.read(0, sample);
  CHECK((!sample.has_pixels() && sample.bytes().data() == stored.data()));
  CHECK(source.label(1) == 8);
  CHECK(source.name(1) == "sample 1");
  CHECK(lf::FunctionSource(2, read).label(0) == lf::no_label);
  CHECK_THROWS_AS(source.read(2, sample), lf::ArgumentError);
  CHECK_THROWS_AS(lf::FunctionSource(2, nullptr), lf::ArgumentError);
}
