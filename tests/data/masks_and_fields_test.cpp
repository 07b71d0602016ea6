// A sample's mask, and its other columns.
#include <string>
#include <thread>
#include <vector>

#include "data/catalogs.hpp"
#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/data/image_list.hpp"
#include "lanefeed/data/tar_shards.hpp"
#include "support/tar.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

// "MASK " for each sample, or the error in its place.
std::string masks_of(const lf::Source& source) {
  std::string summary;
  for (std::size_t i = 0; i < source.size(); ++i) {
    lf::Sample mask;
    try {
      source.read_mask(i, mask);
      summary.append(mask.bytes().begin(), mask.bytes().end()) += ' ';
    } catch (const lf::DataError& error) {
      summary.append(error.what()) += ' ';
    }
  }
  return summary;
}

std::string fields_of(const lf::Catalog& catalog, const lf::Column& column) {
  std::string summary;
  for (std::size_t i = 0; i < catalog.size(); ++i) {
    summary += catalog.field(i, column).value_or("(none)") + '|';
  }
  return summary;
}

std::string field_error(const lf::Catalog& catalog, const lf::Column& column) {
  return error_of([&] { fields_of(catalog, column); });
}

lf::CatalogOptions with_masks(const lf::Column& column) {
  lf::CatalogOptions options;
  options.mask_column = column;
  return options;
}

struct Files : TempFolder {
  Files() {
    write("img/a.jpg", "a");
    write("img/b.jpg", "b");
    write("ids/a.png", "A");
    write("ids/b.png", "B");
    write("my ids/a.png", "A");
    write("my ids/b.png", "B");
  }

  lf::ImageList open(const std::string& text, const lf::CatalogOptions& options = {}) const {
    return lf::ImageList(write("list.txt", text), options);
  }
};

}  // namespace

TEST_CASE("a list's mask column is neither its paths nor its labels") {
  const Files files;
  const struct {
    const char* text;
    lf::Column column;
    const char* samples;
  } cases[] = {
      {"img/a.jpg ids/a.png\nimg/b.jpg ids/b.png\n", 1, "a=-1 b=-1 "},
      {"img/a.jpg my ids/a.png\nimg/b.jpg my ids/b.png\n", 1, "a=-1 b=-1 "},
      {"/img/a.jpg /ids/a.png\n/img/b.jpg /ids/b.png\n", 1, "a=-1 b=-1 "},
      {"img/a.jpg ids/a.png 3\nimg/b.jpg ids/b.png 4\n", 1, "a=3 b=4 "},
      {"ids/a.png img/a.jpg\nids/b.png img/b.jpg\n", 0, "a=-1 b=-1 "},
      {"ids\\a.png\timg\\a.jpg\t3\nids\\b.png\timg\\b.jpg\t4\n", 0, "a=3 b=4 "},
      {"Mask,image\nids/a.png,img/a.jpg\nids/b.png,img/b.jpg\n", "mask", "a=-1 b=-1 "},
      {"image,mask,kind\nimg/a.jpg,ids/a.png,3\nimg/b.jpg,ids/b.png,4\n", 1, "a=3 b=4 "},
      {R"({"mask": "ids/a.png", "file": "img/a.jpg"})"
       "\n"
       R"({"mask": "ids/b.png", "file": "img/b.jpg"})",
       "mask", "a=-1 b=-1 "},
  };
  for (const auto& each : cases) {
    INFO(std::string(each.text));
    const lf::ImageList list = files.open(each.text, with_masks(each.column));
    CHECK(summary_of(list) == each.samples);
    CHECK(masks_of(list) == "A B ");
    CHECK(list.warnings().empty());
  }
}

TEST_CASE("one column of ids names both the images and the masks") {
  const Files files;
  lf::CatalogOptions options = with_masks(0);
  options.root = files / "img";
  options.suffix = ".jpg";
  options.mask_root = files / "ids";
  options.mask_suffix = ".png";
  const lf::ImageList list = files.open("b\na\n", options);
  CHECK(summary_of(list) == "b=-1 a=-1 ");
  CHECK(masks_of(list) == "B A ");

  options.mask_column = {};
  options.on_warning = [](const std::string&) {};
  const lf::ImageList plain = files.open("b\na\n", options);
  CHECK(plain.fingerprint() != list.fingerprint());
  CHECK(!plain.has_masks());
  check_has(plain.warnings().at(0), "mask_root has no effect");
  CHECK_THROWS_AS(masks_of(plain), lf::ArgumentError);
}

TEST_CASE("a missing mask is a bad sample, and a wrong mask column an error") {
  const Files files;
  const std::string masks =
      masks_of(files.open("img/a.jpg,\nimg/b.jpg,ids/b.png\nimg/b.jpg,ids/c.png\n", with_masks(1)));
  check_has(masks, "the list gives none for this image B ");
  check_has(masks, "ids/c.png: cannot open");

  const auto refusal = [&](const char* text, const lf::Column& column) {
    return error_of([&] { files.open(text, with_masks(column)); });
  };
  check_has(refusal("img/a.jpg,3\n", 1), "\"3\" is not the path of a mask");
  check_has(refusal("img/a.jpg,a.png\n", 1), "give mask_root");
  check_has(refusal("img/a.jpg,ids/a.png\n", 2), "mask_column 2");
  check_has(refusal("path,ids\nimg/a.jpg,ids/a.png\n", "mask"), "no header has mask_column");
  check_has(refusal("{\"path\": \"img/a.jpg\"}\n", "mask"), "give mask_column as one of its keys");
  check_has(refusal("img/a.jpg\n", 0), "its own mask");
  check_has(refusal("img/a.jpg,ids/a.png\n", {}), "give mask_column");
}

TEST_CASE("a list gives any other column on demand") {
  const Files files;
  lf::CatalogOptions options;
  options.label_column = lf::Column::none();
  const lf::ImageList csv =
      files.open("path,Text,n\n# x\nimg/a.jpg,\"one,\n\"\"two\"\"\",1\nimg/b.jpg,\xE9,\n", options);
  std::vector<std::thread> threads;
  std::string seen[4];
  for (std::string& text : seen) threads.emplace_back([&] { text = fields_of(csv, "text"); });
  for (std::thread& thread : threads) thread.join();
  for (const std::string& text : seen) CHECK(text == "one,\n\"two\"|é|");
  CHECK(fields_of(csv, 2) == "1||");
  check_has(field_error(csv, "caption"), "its header is \"path,Text,n\"");
  check_has(field_error(csv, 3), "no column 3");

  // What was read stays, and nothing is read from rows that are no longer the samples.
  files.write("list.txt", "path,Text,n\nimg/b.jpg,x,1\nimg/a.jpg,y,2\n");
  CHECK(fields_of(csv, 2) == "1||");
  check_has(field_error(csv, "n"), "has changed");
  files.write("list.txt", "path,Text,n\nimg/a.jpg,x,1\n");
  check_has(field_error(csv, "n"), "has changed");

  const lf::ImageList words = files.open("img/a.jpg a cat, asleep\nimg/b.jpg a dog\n", options);
  CHECK(fields_of(words, 1) == "a cat, asleep|a dog|");
  check_has(field_error(words, "text"), "no header");
  const lf::ImageList unquoted =
      files.open("img/a.jpg,cat\nimg/b.jpg,dog\nimg/a.jpg,cat, asleep\n", options);
  check_has(field_error(unquoted, 1), "line 3 has 3 fields");

  const lf::ImageList json =
      files.open(R"({"file": "img/a.jpg", "text": "\u00e9\u0000.", "o": {"box": [[1, 2.5]]}})"
                 "\n"
                 R"({"file": "img/b.jpg", "text": null, "n": 1e3})",
                 options);
  CHECK(fields_of(json, "text") == std::string("é\0.|(none)|", 12));
  CHECK(fields_of(json, "o.box") == "[[1, 2.5]]|(none)|");
  CHECK(fields_of(json, "o") == R"({"box": [[1, 2.5]]}|(none)|)");
  CHECK(fields_of(json, "n") == "(none)|1e3|");
  check_has(field_error(json, "caption"), "no key \"caption\"");
  CHECK_THROWS_AS(lf::ImageFolder(files / "img").field(0, 0), lf::ArgumentError);
}

TEST_CASE("a JSON key is refused only if no sample of any shard has it") {
  const TempFolder root;
  const auto shard = [&](const char* name, const char* json) {
    root.write(name, TarWriter().add("a.jpg", "a").add("b.jpg", "b").add("b.json", json).finish());
  };
  shard("0.tar", R"({"text": "a cat", "width": 3})");
  shard("1.tar", R"({"rare": 7, "unset": null})");
  const lf::TarShards shards(root / "*.tar");
  CHECK(fields_of(shards, "json.rare") == "(none)|(none)|(none)|7|");
  CHECK(fields_of(shards, "json.unset") == "(none)|(none)|(none)|(none)|");
  for (std::size_t i = 0; i < shards.size(); ++i) {
    check_has(error_of([&] { shards.field(i, "json.txet"); }),
              R"(no sample has the key "txet": the first has text, width)");
  }

  // A damaged member may be the one that had it, and spoils only its own sample.
  shard("1.tar", R"({"rare": )");
  CHECK(!lf::TarShards(root / "*.tar").field(1, "json.rare"));
}

TEST_CASE("a shard's member is the mask, and any other is given on demand") {
  const TempFolder root;
  TarWriter first;
  first.add("a.png", "A").add("a.jpg", "a").add("a.txt", "a cat").add("b.jpg", "b");
  first.add("a.json", R"({"meta": {"text": "sleeps"}, "box": [1, 2]})").add("a.cls", "1");
  first.add("b.PNG", "", '1', "a.png").add("b.cls", "2").add("b.en.txt", "a dog");
  root.write("0.tar", first.finish());
  root.write("1.tar", TarWriter().add("a.jpg", "c").add("a.cls", "3").add("a.txt", "").finish());
  check_has(open_error(root / "*.tar"), "give mask_column");
  CHECK_THROWS_AS(lf::TarShards(root / "*.tar", with_masks(1)), lf::ArgumentError);
  check_has(open_error(root / "1.tar", with_masks("png")), "no sample has the mask_column");

  lf::CatalogOptions options = with_masks("png");
  options.max_open_files = 1;
  const lf::TarShards shards(root / "*.tar", options);
  CHECK(summary_of(shards) == "a=1 b=2 c=3 ");
  CHECK(masks_of(shards) == "A A the image has no .png ");
  CHECK(shards.left_out() == 4);
  CHECK(fields_of(shards, "txt") == "a cat|(none)||");
  CHECK(fields_of(shards, "en.txt") == "(none)|a dog|(none)|");
  CHECK(fields_of(shards, "json.meta.text") == "sleeps|(none)|(none)|");
  CHECK(fields_of(shards, "json.box") == "[1, 2]|(none)|(none)|");
  check_has(field_error(shards, "captoin"),
            "theirs end with .png, .jpg, .txt, .json, .cls, .en.txt");

  root.write("1.tar", TarWriter().add("a.txt", "new").add("a.jpg", "c").add("a.x", "").finish());
  check_has(field_error(shards, "txt"), "changed");
  check_has(field_error(shards, "cls"), "changed");

  root.write("twice.tar", TarWriter().add("a.jpg", "").add("a.png", "").add("a.png", "").finish());
  check_has(open_error(root / "twice.tar", options), "two members");

  root.write("cat.tar", TarWriter().add("cat/a.1.jpg", "a").add("cat/a.1.m.png", "A").finish());
  options = with_masks("m.png");
  options.folder_labels = true;
  CHECK(masks_of(lf::TarShards(root / "cat.tar", options)) == "A ");
  CHECK(fields_of(lf::TarShards(root / "cat.tar", options), "m.png") == "A|");

  // With so many extensions, none is ruled out.
  TarWriter dotted;
  for (int i = 0; i < 70; ++i) dotted.add("a." + std::to_string(i), "n");
  const lf::TarShards many(root.write("many.tar", dotted.add("a.jpg", "a").finish()));
  CHECK(fields_of(many, "69") + fields_of(many, "70") == "n|(none)|");
}
