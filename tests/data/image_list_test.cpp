// List files, as people type them and programs export them.
#include "lanefeed/data/image_list.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/catalogs.hpp"

namespace lf = lanefeed;
using namespace support;
using namespace std::string_literals;
using Names = std::vector<std::string>;

namespace {

struct Lists {
  Lists() {
    root.write("x/a.jpg", "a");
    root.write("x/my b.JPG", "b");
    root.write("x/é.png", "c");
    root.write("x/d, \"e\"; f.jpg", "d");
    root.write("x/g, h.jpg", "g");
    root.write("x/🐈.jpg", "cat");
    root.write("#1.jpg", "hash");
    root.write("x/bare", "bare");
  }

  lf::Catalog open(std::string_view text) const {
    return lf::open_catalog(root.write("list.txt", text), options);
  }

  // The samples, or the error.
  std::string read(std::string_view text) const {
    std::string summary;
    const std::string error = error_of([&] { summary = summary_of(open(text)); });
    return summary.empty() ? error : summary;
  }

  TempFolder root;
  lf::CatalogOptions options;
};

std::string utf16(std::u16string_view text, bool little_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(little_endian ? unit : unit >> 8);
    bytes += static_cast<char>(little_endian ? unit >> 8 : unit);
  }
  return bytes;
}

}  // namespace

TEST_CASE_FIXTURE(Lists, "a list reads the same however it was saved") {
  for (const std::string& text : Names{
           "x/a.jpg 0\nx/my b.JPG 12\nx/é.png 3\n",
           "x/a.jpg\t0\nx/my b.JPG\t12\nx/é.png\t3",
           "x/a.jpg,0\r\nx/my b.JPG,12\r\nx/é.png,3\r\n\x1A",
           "x/a.jpg;0\rx/my b.JPG;12\rx/é.png;3\r",
           "x/a.jpg | 0\nx/my b.JPG | 12\nx/é.png | 3\n",
           "  x/a.jpg      0 \nx/my b.JPG\t12\nx/é.png \t 3\n",
           "\xEF\xBB\xBFx/a.jpg, 0\n\n \nx/my b.JPG , 12\xC2\xA0\n,\n\xEF\xBB\xBFx/é.png,3,,\n\n",
           "\"x/a.jpg\",\"0\"\n\"x/my b.JPG\", \"12\"\n'x/é.png',3\n",
           "\"x/a.jpg\" 0\n“x/my b.JPG” 12\n'x/é.png' 3\n",
           "\"x/a.jpg,0\"\n\"x/my b.JPG,12\"\n\"x/é.png,3\"\n",
           "path label\nx/a.jpg 0\nx/my b.JPG 12\npath label\nx/é.png 3\n",
           "Training set 2024\nx/a.jpg 0\nx/my b.JPG 12\nx/é.png 3\n",
           "sep=;\nCats, and dogs;\n;\nDatei;Klasse\nx/a.jpg;0,0\nx/my b.JPG;12,00\nx/é.png;+3\n",
           "# made today\nx/a.jpg 0.0\n# x/a.jpg 5\nx/my b.JPG 1.200e+01\nx/é.png 003\n",
           "x/a.jpg,0E+00\nx/my b.JPG,1.2E+01\nx/é.png,3E+00\n",
           "0,x/a.jpg\n12,x/my b.JPG\n3,x/é.png\n",
           "0 x/a.jpg\n12 x/my b.JPG\n3 x/é.png\n",
           ",file,kind\n0,x/a.jpg,0\n1,x/my b.JPG,12\n2,x/é.png,3\n",
           "width,Class ID,image,note\n5,0,x/a.jpg\n6,12,x/my b.JPG,\"a, b\"\n7,3,x/é.png,\n",
           ",x/a.jpg,0\n,x/my b.JPG,12\n,x/é.png,3\n",
           "x\\a.jpg,0\n.\\x\\my b.JPG,12\nx\\\xE9.png,3\n",
           utf16(u"\uFEFFx/a.jpg\t0\r\nx/my b.JPG\t12\r\nx/é.png\t3\r\n", true),
           utf16(u"\uFEFFx/a.jpg,0\nx/my b.JPG,12\nx/é.png,3\n", false),
           utf16(u"x/a.jpg 0\nx/my b.JPG 12\nx/é.png 3", true),
       }) {
    INFO(text);
    CHECK(read(text) == "a=0 b=12 c=3 ");
  }
}

TEST_CASE_FIXTURE(Lists, "a path may hold anything that a file's name can") {
  CHECK(read("\"x/d, \"\"e\"\"; f.jpg\",1\n") == "d=1 ");
  CHECK(read("x/d, \"e\"; f.jpg 1\nx/g, h.jpg 2\n") == "d=1 g=2 ");
  CHECK(read("x/g, h.jpg,1\nx/a.jpg,2\nx/a.jpg,3\n") == "g=1 a=2 a=3 ");
  CHECK(read("#1.jpg,1\nx/bare,2\n") == "hash=1 bare=2 ");
  CHECK(read("path label\nx/bare 2\n") == "bare=2 ");
  CHECK(read(utf16(u"\uFEFFx/🐈.jpg 1", true)) == "cat=1 ");
  CHECK(read(root / "x/a.jpg 1") == "a=1 ");
}

TEST_CASE_FIXTURE(Lists, "a list without labels is unlabelled") {
  for (const char* text :
       {"x/my b.JPG\nx/g, h.jpg\n", "image\nx/my b.JPG\n\"x/g, h.jpg\"\n",
        "id,path\n0,x/my b.JPG\n1,\"x/g, h.jpg\"\n", "path;label\nx/my b.JPG;\nx/g, h.jpg;\n"}) {
    CHECK(read(text) == "b=-1 g=-1 ");
  }
}

TEST_CASE_FIXTURE(Lists, "class names are numbered in sorted order, or as given") {
  const char* text = "x/a.jpg tabby cat\nx/my b.JPG dog\nx/é.png tabby cat\n";
  CHECK(read(text) == "a=1 b=0 c=1 ");
  CHECK(open(text).classes() == Names{"dog", "tabby cat"});
  options.classes = {"tabby cat", "emu", "dog"};
  CHECK(read(text) == "a=0 b=2 c=0 ");
  CHECK(read("x/a.jpg 1\n") == "a=1 ");
  check_has(read("x/a.jpg dog\nx/a.jpg yak\n"), "line 2: the label \"yak\" is not among");
  options.classes = {"1", "10", "2"};
  CHECK(read("x/a.jpg 2\n") == "a=2 ");
  CHECK(read("x/a.jpg 10\n") == "a=1 ");
}

TEST_CASE_FIXTURE(Lists, "two spellings of a name do not silently make two classes") {
  const auto read_labels = [&](const std::string& first, const std::string& second) {
    return read("x/a.jpg," + first + "\nx/a.jpg," + second);
  };
  for (const char* other : {"Café", "café.", "ｃａfé", "cafe\u0301"}) {
    check_has(read_labels("café", other),
              "line 2: the label \""s + other + "\" looks like another");
  }
  CHECK(read_labels("A", "a") == "a=0 a=1 ");
  CHECK(read_labels("péché", "pêche") == "a=0 a=1 ");
  CHECK(read_labels("pré", "prê") == "a=0 a=1 ");
  options.classes = {"cat", "Cat"};
  CHECK(read_labels("Cat", "cat") == "a=1 a=0 ");
}

TEST_CASE_FIXTURE(Lists, "an ambiguous list gets an error with the line and the cause") {
  const std::pair<std::string, const char*> cases[] = {
      {"x/a.jpg,1\r\n\r\nx/a.jpg\r\nx/a.jpg,1", "line 3 has no label, but line 1 has the number"},
      {"x/a.jpg,1\nx/a.jpg,N/A\n", "line 2 has the name \"N/A\" for a label, but line 1"},
      {"x/a.jpg;1.5\n", "line 1: the label \"1.5\" is not plainly one whole number"},
      {"x/a.jpg;1,000\n", "line 1: the label \"1,000\""},
      {"x/a.jpg 1 2\n", "line 1: the label \"1 2\""},
      {"x/a.jpg,99999999999999999999\n", "line 1: the label"},
      {"title\nx/a.jpg,1,2\n", "line 2: the label could be in column 1 or 2, counting from 0"},
      {"x/a.jpg,1\nx/a.jpg,1\nx/a.jpg,1,5\n", "line 3 has 3 fields, where the others have 2"},
      {"x/a.jpg,1\n\"x/a.jpg,1\n", "line 2: a quote is not closed"},
      {"\"x/a.jpg,1\nx/a.jpg,1\n", "line 1: a quote is not closed"},
      {"x/a.jpg,1\nTotal,1\n", "line 2: \"Total\" is not the path of an image"},
      {"x/a.jpgg,1\nx/a.jpg,1\n", "line 1: \"x/a.jpgg\" is not the path of an image"},
      {"x/a.jpg,x/é.png\n", "line 1: the label \"x/é.png\" is an image"},
      {"one,1\ntwo,2\n", "line 1: neither \"one,1\" nor"},
      {"x/a.jpg 1\nmore text\0here\n"s, "line 2 holds a zero byte"},
      {"x/a.jpg 1\n" + std::string(70000, 'a'), "line 2 is over the limit"},
      {"", "it lists no images"},
      {"\n# nothing\n", "it lists no images"},
  };
  for (const auto& [text, cause] : cases) check_has(read(text), root / "list.txt: " + cause);
}

TEST_CASE_FIXTURE(Lists, "a bad row above the good ones does not pass for a title") {
  const std::pair<const char*, const char*> cases[] = {
      {"photo,12\nx/a.jpg,1\n", "line 1: \"photo\""},
      {"img1,7\nx/a.jpg,1\n", "line 1: \"img1\""},
      {"photo 7\nx/a.jpg 1\n", "line 1: \"photo\""},
      {"my photo 7\nx/a.jpg 1\n", "line 1: \"my photo\""},
      {"7,photo\n1,x/a.jpg\n", "line 1: \"photo\""},
      {",7\nx/a.jpg,1\n", "line 1: \",7\""},
      {"photo,cat\nx/a.jpg,cat\n", "line 1: \"photo\""},
      {"y/b,dog\nx/a.jpg,cat\n", "line 1: \"y/b\""},
      {"x/my b,dog\nx/a.jpg,cat\n", "line 1: \"x/my b\""},
      {"my b.jgp,dog\nx/a.jpg,cat\n", "line 1: \"my b.jgp\""},
      {"x/b\nx/a.jpg,1\n", "line 1: \"x/b\""},
      {"x/a.jpgg\nx/a.jpg\n", "line 1: \"x/a.jpgg\""},
      {"img 9,dog\nimg 10.jpg,cat\nx/a.jpg,cat\n", "line 1: \"img 9\""},
      {"Pets\nb,1\nc,2\nx/a.jpg,1\n", "line 2: \"b\""},
      {"path,label\nb,dog\nx/a.jpg,cat\n", "line 2: \"b\""},
      {"file name\nb\nx/a.jpg\n", "line 2: \"b\""},
  };
  for (const auto& [text, start] : cases) {
    const std::string shown = text;  // Clang cannot capture a structured binding
    INFO(shown);
    check_has(read(text), start + " is not the path of an image"s);
    check_has(read(text), "start the line with #");
  }
  for (const std::string above :
       {"March 5, 2024\n", "05/03/2024\n", "Sheet1\n", "Year,2024\npath,label\n", "0,1\n",
        "file.name,class.id\n", "image/path,image/label\n", "Column1,Column2\n", "# Total,1\n"}) {
    INFO(above);
    CHECK(read(above + "x/a.jpg,1\n") == "a=1 ");
  }
}

TEST_CASE_FIXTURE(Lists, "titles as people write them are passed over") {
  for (const std::string title :
       {"ImageNet 2012", "Pets, 2024", "Exported from train.csv", "Generated by make_list.py",
        "Source: https://example.org/pets.html", "train.txt", "cats/dogs", "Pets, training set",
        "Train/val split", "Image labels\n====", "Image list\nCreated on Monday"}) {
    INFO(title);
    for (const char* row : {"x/a.jpg,1", "x/a.jpg 1", "x/a.jpg\t1"}) {
      CHECK(read(title + "\n" + row) == "a=1 ");
    }
  }
  CHECK(read("path,width,label\n----,-----,-----\nx/a.jpg,5,1\n") == "a=1 ");
}

TEST_CASE_FIXTURE(Lists, "a column that its header calls something else is not the label") {
  for (const std::string name :
       {"width", "Split", "image_height", "fileSize", "Width (px)", "id"}) {
    check_has(read("Pets\npath," + name + "\nx/a.jpg,1\n"),
              "line 2: the only column that could be the label is called \"" + name + '"');
  }
  check_has(read("path fold\nx/a.jpg 1\n"), "is called \"fold\"");
  for (const char* text : {"path,breed\nx/a.jpg,1\n", "path,species_id\nx/a.jpg,1\n",
                           "filename,train_label\nx/a.jpg,1\n", "path,size_class\nx/a.jpg,1\n",
                           "path,width,label\nx/a.jpg,5,1\n", "Training split\nx/a.jpg 1\n"}) {
    CHECK(read(text) == "a=1 ");
  }
}

TEST_CASE_FIXTURE(Lists, "relative paths start from the list's folder, or from the root given") {
  check_has(read("a.jpg 1\n"), "do not exist, such as " + (root / "a.jpg"));
  options.root = root / "x";
  const lf::Catalog list = open("gone.jpg 1\na.jpg 2\n");
  CHECK(list.name(0) == root / "x/gone.jpg");
  CHECK_THROWS_AS(content_of(list, 0), lf::DataError);
  CHECK(content_of(list, 1) == "a");
}

TEST_CASE_FIXTURE(Lists, "a long list loses no line between the blocks in which it is read") {
  constexpr int rows = 7000;
  std::u16string text;
  for (int i = 0; i < rows; ++i) {
    text += u"x/🐈.jpg,";
    for (const char digit : std::to_string(i)) text += static_cast<char16_t>(digit);
    text += u"\r\n";
  }
  const lf::Catalog list = open(utf16(text, true));
  REQUIRE(list.size() == rows);
  for (int i = 0; i < rows; ++i) {
    REQUIRE((list.label(i) == i && list.name(i) == root / "x/🐈.jpg"));
  }
  check_has(read(utf16(text + u"x/a.jpg", true)), "line 7001 has no label");
}

TEST_CASE_FIXTURE(Lists, "a list made in memory is taken as it is") {
  using Entries = std::vector<lf::ImageList::Entry>;
  options.root = root.path();
  const lf::ImageList list(Entries{{"x/bare", 4}, {root / "x/a.jpg"}}, options);
  CHECK(summary_of(list) == "bare=4 a=-1 ");
  CHECK(list.fingerprint() !=
        lf::ImageList(Entries{{"x/bare", 5}, {root / "x/a.jpg"}}, options).fingerprint());
  check_has(error_of([] { content_of(lf::ImageList(Entries{{std::string(5000, 'a')}}), 0); }),
            "longer than");
  CHECK_THROWS_AS(lf::ImageList(Entries{{"a\0b"s}}), lf::ArgumentError);
  CHECK_THROWS_AS(lf::ImageList(Entries{}), lf::ArgumentError);
}
