// Where the labels of tar shards come from.
#include <string>
#include <vector>

#include "data/labelled.hpp"
#include "support/tar.hpp"

namespace lf = lanefeed;
using namespace support;
using Names = std::vector<std::string>;

namespace {

// The samples a and b, each with one more member.
std::string pair_with(const std::string& extension, const std::string& a, const std::string& b) {
  TarWriter tar;
  tar.add("a.jpg", "a").add("a." + extension, a).add("b." + extension, b).add("b.jpg", "b");
  return tar.finish();
}

}  // namespace

TEST_CASE_FIXTURE(Labelled, "a tar's folders are its classes when an option says so") {
  const std::string tar =
      TarWriter().add("./pets/dog/b.jpg", "b").add("pets/cat/a.jpg", "a").finish();
  CHECK(read_warned(tar) == "b=-1 a=-1 ");
  check_has(warnings, R"(folders such as "dog" and "cat": give folder_labels or classes)");
  CHECK(read(TarWriter().add("train/a.jpg", "a").add("train/b.jpg", "b").finish()) == "a=-1 b=-1 ");

  options.label_column = lf::Column::none();
  CHECK(read(tar) == "b=-1 a=-1 ");
  options.label_column = {};
  options.classes = {"dog", "emu", "cat"};
  CHECK(read(tar) == "b=0 a=2 ");
  options.classes = {"dog", "emu"};
  check_refused(tar, "pets/cat/a.jpg: the folder \"cat\" is not among", "classes");
  options.classes = {"emu", "yak"};
  CHECK(read_warned(tar) == "b=-1 a=-1 ");
  check_has(warnings, "no sample has a label, although classes were given");

  options.classes = {};
  options.folder_labels = true;
  CHECK(read(tar) == "b=1 a=0 ");
  CHECK(open(tar).classes() == Names{"cat", "dog"});
  CHECK(read_warned(TarWriter().add("n1/images/a.jpg", "a").add("n2/images/b.jpg", "b").finish()) ==
        "a=0 b=0 ");
  check_has(warnings, R"("n1/images" and "n2/images" are both the class "images")");
  check_refused(TarWriter().add("a.jpg", "a").finish(), "in no class's folder", "folder_labels");
}

TEST_CASE_FIXTURE(Labelled, "class folders give an ImageFolder's labels, across shards") {
  TarWriter shards[2];
  int count = 0;
  for (const char* name : {"2/cat.1.jpg", "10/a.jpg", "2/cat.2.jpg", "1/a.jpg", "B/a.png"}) {
    root.write(std::string("loose/") + name, name);
    shards[count++ % 2].add(name, name);
  }
  root.write("0.tar", shards[0].finish());
  root.write("1.tar", shards[1].finish());
  check_has(open_error(root / "*.tar"), "unless folder_labels is given");
  options.folder_labels = true;
  const lf::Catalog tar = lf::open_catalog(root / "*.tar", options);
  const lf::ImageFolder folder(root / "loose");
  REQUIRE((tar.size() == folder.size() && tar.classes() == folder.classes()));
  for (std::size_t i = 0; i < tar.size(); ++i) {
    check_has(summary_of(folder), content_of(tar, i) + '=' + std::to_string(tar.label(i)) + ' ');
  }
}

TEST_CASE_FIXTURE(Labelled, "a label comes from .cls, else .cls2, else .class") {
  for (const char* extension : {"cls", "cls2", "CLASS"}) {
    CHECK(read(pair_with(extension, "3", "4\n")) == "a=3 b=4 ");
  }
  for (const char* extension : {"txt", "id", "index", "json"}) {
    CHECK(read(pair_with(extension, "3", "4")) == "a=-1 b=-1 ");
  }
  TarWriter tar;
  tar.add("x/a.class", "tabby").add("x/a.cls2", "2").add("x/a.cls", "1").add("x/a.jpg", "a");
  tar.add("Main.class", "\xCA\xFE").add("lone.cls2", "5");
  options.classes = {"x", "y", "z", "w"};
  CHECK(read(tar.finish()) == "a=1 ");
  CHECK(open(tar.finish()).left_out() == 4);
  tar.add("b.jpg", "b").add("b.class", "3").add("b.cls2", "2");
  CHECK(read_warned(tar.finish()) == "a=1 b=2 ");
  check_has(warnings, "some labels come from .cls and some from .cls2");

  const lf::Catalog lost = open(TarWriter().add("a.jpg", "a").add("b.cls2", "1").finish());
  check_has(error_of([&] { content_of(lost, 1); }), "no image for it");
}

TEST_CASE_FIXTURE(Labelled, "a member that is named may hold a class's name") {
  check_refused(pair_with("cls", "pug", "cat"), "a.cls does not hold", "label_column");
  CHECK(read_warned(pair_with("class", "pug", "cat")) == "a=-1 b=-1 ");
  check_has(warnings, "a.class is not read as a label");
  for (const char* extension : {"cls", "class", "txt", "label.txt"}) {
    options.label_column = extension;
    CHECK(read(pair_with(extension, "pug\r\n", "cat")) == "a=1 b=0 ");
    CHECK(read(pair_with(extension, "7", "8")) == "a=7 b=8 ");
  }
  options.label_column = ".txt";
  check_refused(pair_with("txt", "7", "cat"), "data:b.jpg has the name \"cat\"", "classes");
  check_refused(pair_with("txt", "7", std::string(5000, 'a')), "b.txt", "limit of 4096 bytes");
  check_refused(pair_with("cls", "7", "8"), "no sample has", "label_column \".txt\"");
  options.classes = {"pug", "emu", "cat"};
  CHECK(read(pair_with("txt", "pug", "cat")) == "a=0 b=2 ");
  options.label_column = lf::Column::none();
  CHECK(read(pair_with("cls", "pug", "1")) == "a=-1 b=-1 ");
  options.label_column = 1;
  CHECK_REFUSED(open(pair_with("cls", "7", "8")), "a shard's columns have no order");
}

TEST_CASE_FIXTURE(Labelled, "a label may be a key of a JSON member") {
  const std::string tar =
      pair_with("json", "{\n  \"Label\": 5,\n  \"meta\": {\"kind\": \"pug\"}\n}\n",
                R"({"meta": {"kind": "cat"}, "Label": 6, "note": 1})");
  options.label_column = "json.Label";
  CHECK(read(tar) == "a=5 b=6 ");
  CHECK(read(tar + TarWriter().add("info.json", "{}").add("._a.json", "fork").finish()) ==
        "a=5 b=6 ");
  check_refused(pair_with("json", "{}", "{\"Label\": 1"), "b.json: the JSON is cut short",
                "byte 12");
  check_refused(pair_with("json", "{}", std::string((1 << 20) + 1, ' ')), "b.json",
                "1048576 bytes");
  options.label_column = "json.meta.kind";
  CHECK(read(tar) == "a=1 b=0 ");
  CHECK(open(tar).classes() == Names{"cat", "pug"});
  options.label_column = "json.note";
  check_has(read(tar), "the image has no .json with the key \"note\", though others have");
  options.label_column = "Label";
  check_refused(tar, "no sample has the label_column", "json.KEY");
  options.label_column = "json";
  CHECK_REFUSED(open(tar), "add the label's key");
}
