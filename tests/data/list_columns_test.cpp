// List files whose columns are given, quoted line breaks, and labels that look wrong.
#include <string>
#include <vector>

#include "data/labelled.hpp"

namespace lf = lanefeed;
using namespace support;
using namespace std::string_literals;
using Names = std::vector<std::string>;

namespace {

// `row(number)` for the numbers from 1 to `count`.
template <class Row>
std::string rows(int count, const Row& row) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += row(std::to_string(i)) + '\n';
  return text;
}

std::string with_separator(const std::string& text, const char* separator, const char* line_end) {
  std::string result;
  for (const char c : text) result += c == ',' ? separator : c == '\n' ? line_end : std::string{c};
  return result;
}

}  // namespace

TEST_CASE_FIXTURE(Labelled, "columns are given by name or by number, with any separator") {
  const std::string table = "Age,Path,Edema,Lesion\n68,x/a.jpg,1.0,7\n87,\"y/é c.png\",0.0,8\n";
  check_refused(
      table, "the label could be in column 0 or 2, counting from 0",
      R"(label_column as a number, as a name from the header ("Age", "Edema", "Lesion"))");
  for (const char* separator : {",", ";", "\t", " | ", " ", "   "}) {
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
      const std::string text = with_separator(table, separator, line_end);
      INFO(text);
      for (const lf::Column& path : {lf::Column(), lf::Column("Path"), lf::Column(1)}) {
        options.path_column = path;
        options.label_column = "Edema";
        CHECK(read(text) == "a=1 c=0 ");
        CHECK(read("Chest films\n" + text + text.substr(0, text.find("68"))) == "a=1 c=0 ");
        options.label_column = 3;
        CHECK(read(text) == "a=7 c=8 ");
        if (path.name.empty()) CHECK(read(text.substr(text.find("68"))) == "a=7 c=8 ");
        options.label_column = lf::Column::none();
        CHECK(read(text) == "a=-1 c=-1 ");
      }
    }
  }
}

TEST_CASE_FIXTURE(Labelled, "a column that is given overrules the guess") {
  options.label_column = "width";
  CHECK(read("path,label,width\nx/a.jpg,1,640\n") == "a=640 ");
  CHECK(read("PATH,WIDTH\nx/a.jpg,640\n") == "a=640 ");
  CHECK(read("path,Width,width\nx/a.jpg,1,640\n") == "a=640 ");
  options.label_column = "Größe";
  CHECK(read("Datei;Gr\xF6\xDF"
             "e\nx/a.jpg;3\n") == "a=3 ");
  options.label_column = 1;
  CHECK(read("x/a.jpg,1,\nx/b.jpg,2,note\nx/a.jpg,3,\n") == "a=1 b=2 a=3 ");
  CHECK(read("x/a.jpg tabby cat\nx/b.jpg pug\n") == "a=1 b=0 ");
  CHECK(read("x/a.jpg 4 train\nx/b.jpg 5 test\n") == "a=4 b=5 ");
  check_refused("x/a.jpg tabby cat\nx/b.jpg old dog\n", "could be \"old\" or all", "label_column");
  options.label_column = {};
  options.path_column = "second";
  CHECK(read("first,second,label\nx/a.jpg,x/b.jpg,3\n") == "b=3 ");
  options.path_column = {};
  options.label_column = lf::Column::none();
  CHECK(read("x/a.jpg,A cat\nx/b.jpg,A dog, asleep\nx/a.jpg,x/b.jpg\n") == "a=-1 b=-1 a=-1 ");
}

TEST_CASE_FIXTURE(Labelled, "a gap in a column that is given is an unlabelled sample, and told") {
  const char* text = "Path,Edema,View\nx/a.jpg,,side\nx/b.jpg,1.0,\nx/a.jpg,,front\n";
  options.label_column = "Edema";
  CHECK(read_warned(text) == "a=-1 b=1 a=-1 ");
  check_has(warnings, "label_column is empty for 2 samples, first at line 2");
  options.label_column = "View";
  CHECK(read_warned(text) == "a=1 b=-1 a=0 ");
}

TEST_CASE_FIXTURE(Labelled, "columns that do not fit the list are refused") {
  const char* text = "path,kind,kind\nx/a.jpg,1,2\n";
  options.label_column = "kinds";
  check_refused(text, "line 1 is \"path,kind,kind\"", "no header has label_column \"kinds\"");
  options.label_column = "kind";
  check_has(read("path,kind\n"), "it lists no images");
  check_refused(text, "two columns are called \"kind\"", "label_column as 1 or 2");
  // As R writes a table, the header lacks a name for the first column.
  check_refused("kind,age\nx/a.jpg,1,2\n", "do not fit", "label_column");
  check_refused("path,kind\nx/a.jpg,1\nx/b.jpg,0,1\n", "line 3 has 3 fields", "label_column");
  options.label_column = 3;
  check_refused(text, "Columns count from 0", "do not fit label_column 3");
  options.label_column = 0;
  check_refused(text, "the paths seem to be in column 0", "do not fit label_column 0");
  options.label_column = 2;
  check_refused(rows(100, [](const auto&) { return "x/a.jpg 1 2"s; }) + "x/a.jpg 1 2 3",
                "line 101 has 4 fields", "quote");
  options.path_column = 1;
  check_refused(text, "the paths seem to be in column 0", "path_column 1 and label_column 2");

  options.label_column = -1;
  CHECK_REFUSED(open(text), "label_column is -1");
  options.label_column = "";
  CHECK_REFUSED(open(text), "label_column is an empty name");
  options.label_column = 2;
  options.folder_labels = true;
  CHECK_REFUSED(open(text), "folder_labels and label_column");
  options.path_column = lf::Column::none();
  CHECK_REFUSED(open(text), "path_column cannot be none");
}

TEST_CASE_FIXTURE(Labelled, "a refusal names the option that settles it") {
  for (const char* text :
       {"x/a.jpg,1\nx/a.jpg\n", "x/a.jpg,1\nx/a.jpg,N/A\n", "x/a.jpg;1.5\n", "x/a.jpg,1,2\n",
        "x/a.jpg,1\nx/a.jpg,1\nx/a.jpg,1,5\n", "x/a.jpg,x/b.jpg\n", "path,width\nx/a.jpg,1\n",
        "x/a.jpg,A dog\nx/a.jpg,a dog.\n"}) {
    INFO(text);
    options.label_column = {};
    check_refused(text, "line", "label_column");
    options.label_column = lf::Column::none();
    CHECK(open(text).label(0) == lf::no_label);
  }
  options.label_column = {};
  check_refused("a.jpg,1\n", "do not exist", "root");
  check_refused("x/a.jpg,1\nx/b,1\n", "\"x/b\" is not the path of an image", "suffix");
  options.classes = {"cat"};
  check_refused("x/a.jpg,dog\n", "is not among", "classes");
}

TEST_CASE_FIXTURE(Labelled, "a suffix makes paths of bare ids") {
  for (const char* id : {"0a1b", "#7", "0", "1", "2", "3"}) root.write(id + ".jpg"s, id);
  check_refused("id,label\n0a1b,0\n", "name an image file", "suffix");
  options.suffix = ".jpg";
  for (const char* text : {"id,label\nfar,cat\n", R"({"id": "far", "label": "cat"})"}) {
    check_refused(text, R"(the list's folder has none of its first files, such as "far.jpg")",
                  ": give root");
  }
  for (const char* text :
       {"id,label\n0a1b,0\n3,1\n", "label;id\r\n0;0a1b\r\n1;3\r\n", ",id,label\n0,0a1b,0\n1,3,1\n",
        "\"id\"\t\"y\"\n\"0a1b\"\t0\n\"3\"\t1"}) {
    INFO(text);
    CHECK(read(text) == "0a1b=0 3=1 ");
  }
  CHECK(read("#7 tabby cat\n# a comment\n0a1b pug\n") == "#7=1 0a1b=0 ");
  CHECK(open("0a1b,5\n").fingerprint() ==
        lf::ImageList(std::vector<lf::ImageList::Entry>{{"0a1b.jpg", 5}}).fingerprint());

  // The labels name files too, but the same ones again and again.
  CHECK(read("0,0\n0,1\n1,2\n1,3\n") == "0=0 1=0 2=1 3=1 ");
  check_refused("0,1\n1,0\n", "two columns name files", "path_column as 0 or 1");
  options.path_column = 1;
  CHECK(read("0,1\n1,0\n") == "1=0 0=1 ");

  options.path_column = "id";
  const lf::Catalog list = open("id,label\ngone,4\n3,5\n");
  CHECK((list.size() == 2 && list.name(0) == root / "gone.jpg" && list.label(0) == 4));
}

TEST_CASE_FIXTURE(Labelled, "paths that start with a slash are found under the root") {
  options.root = root / "x";
  CHECK(read("/a.jpg 0\n/b.jpg 1\n") == "a=0 b=1 ");
  CHECK(read("\\a.jpg,0\n") == "a=0 ");
  CHECK(open("/a.jpg 0\n").fingerprint() == open("a.jpg 0\n").fingerprint());
  check_refused("/gone.jpg 0\n", "/gone.jpg or " + (root / "x/gone.jpg"), "give root as");
  // A path that exists as it is stays absolute.
  root.write("x" + (root / "x/a.jpg"), "under the root");
  CHECK(read(root / "x/a.jpg 0") == "a=0 ");
  options.suffix = ".jpg";
  CHECK(read("/a 0\n/b 1\n") == "a=0 b=1 ");
}

TEST_CASE_FIXTURE(Labelled, "a quoted field may hold line breaks") {
  for (const char* separator : {",", ";", "\t", "|"}) {
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
      for (const char* text :
           {"path,note,label\nx/a.jpg,\"one,\n\n# \"\"two\"\"\n\",1\nx/b.jpg,\"three\nfour\",2\n",
            "note,path,label\n\"\none\",x/a.jpg,1\n\"two\n\"\"\nthree\",x/b.jpg,2",
            "\"my\nnote\",label,path,more\n\"a\nb\",1,x/a.jpg,\"c\nd\"\n,2,x/b.jpg,\n"}) {
        INFO(text, separator, line_end);
        CHECK(read(with_separator(text, separator, line_end)) == "a=1 b=2 ");
      }
    }
  }
  CHECK(open("x/a.jpg,\"big\r\ncat\"\r\n").classes() == Names{"big\r\ncat"});
  root.write("two\nlines.jpg", "two");
  CHECK(read("\"two\nlines.jpg\",1\n") == "two=1 ");

  const std::string many = rows(5000, [](const auto& n) { return "x/a.jpg,\"a\n" + n + "\",0"; });
  CHECK(open("path,note,label\n" + many).size() == 5000);
  check_refused("path,note,label\n" + many + "x/a.jpg,,", "line 10002 has no label",
                "label_column");
}

TEST_CASE_FIXTURE(Labelled, "a stray quote loses no row in silence") {
  CHECK(read("\"Pets\nx/a.jpg,1\n\"x/b.jpg\",2\n") == "a=1 b=2 ");
  CHECK(read("\"Pets\nx/a.jpg,3\"\nx/b.jpg,5\"\n") == "a=0 b=1 ");
  CHECK(read("x/a.jpg,1\n\"\nx/b.jpg,2\n,\"\n") == "a=1 b=2 ");
  CHECK(read("x/a.jpg\tsays, \"hi\nx/b.jpg\tsays, \"hi\n") == "a=0 b=0 ");
  CHECK(read_warned("x/a.jpg,\"cat\nx/b.jpg,dog\"\n") == "a=0 ");
  check_has(warnings, "line 1: a quoted field runs over several lines and holds x/b.jpg");
  check_refused("x/a.jpg,1\nx/a.jpg,\"" + rows(40000, [](const auto&) { return "a"s; }) + '"',
                "line 2: a quote is not closed", "limit of 65536 bytes");
}

TEST_CASE_FIXTURE(Labelled, "a caption that starts with a hashtag loses no row in silence") {
  options.label_column = lf::Column::none();
  CHECK(read_warned("text,path\n#sunset,x/a.jpg\n\"#dawn\",x/b.jpg\n") == "b=-1 ");
  check_has(warnings, "line 2 starts with #");
  CHECK(read("#3,x/a.jpg\n4,x/b.jpg\n") == "b=-1 ");

  options.path_column = "path";
  for (const char* separator : {",", ";", "\t"}) {
    const std::string text = with_separator(
        "# by,hand\ntext,path,n\n#1 fan,x/a.jpg,\n# a comment\n#2,x/b.jpg,\"two\nlines\"\n",
        separator, "\n");
    CHECK(read(text) == "a=-1 b=-1 ");
    CHECK(open(text).field(0, "text") == "#1 fan");
  }
  CHECK(read("path,text\n#x/a.jpg,taken out\nx/b.jpg,kept\n") == "b=-1 ");
  options.path_column = {};
  options.label_column = "colour";
  CHECK(read("colour,path\n#fff,x/a.jpg\n#000,x/b.jpg\n") == "a=1 b=0 ");
}

TEST_CASE_FIXTURE(Labelled, "a refusal asks for no option that was given, or that cannot help") {
  options.label_column = "label";
  const std::string error = read("path,label\nx/a.jpg,NaN\nx/b.jpg,1\n");
  check_has(error, "leave it empty");
  CHECK(error.find("label_column") == std::string::npos);
  check_refused("\nMy photos\n{\"path\": \"x/a.jpg\", \"label\": 1}\n",
                "line 2 is not a JSON object", "start it with #");
}

TEST_CASE_FIXTURE(Labelled, "folders that share their last name bring a warning") {
  root.write("z/x/d.jpg", "d");
  options.folder_labels = true;
  CHECK(read("x/a.jpg\n./x//b.jpg\n") == "a=0 b=0 ");
  const char* text = "x/a.jpg\ny/é c.png\nz/x/d.jpg\n";
  CHECK(read_warned(text) == "a=0 c=1 d=0 ");
  check_has(warnings, R"(the folders "x" and "z/x" are both the class "x")");
  options.classes = {"x", "y"};
  CHECK(read(text) == "a=0 c=1 d=0 ");
}

TEST_CASE_FIXTURE(Labelled, "row numbers for labels bring a warning") {
  const std::string text =
      rows(20, [](const auto& n) { return n + (n.size() > 1 ? " y/é c.png" : " x/a.jpg"); });
  const lf::Catalog list = open(text);
  CHECK(list.label(19) == 20);
  CHECK(list.warnings() == Names{warnings.substr(0, warnings.size() - 1)});
  for (const std::string& part : {root / "data", "nearly all different (1, 2, ...)"s,
                                  "row numbers"s, "label_column"s, "folder_labels"s}) {
    check_has(warnings, part);
  }
  // Ids that are far apart, and a list that is long enough for the count to be an estimate.
  CHECK(open(rows(20000, [](const auto& n) { return "x/a.jpg," + n + "00000000"; }))
            .warnings()
            .size() == 1);
  CHECK(open(rows(10000, [](const auto& n) { return "x/a.jpg," + n; }) +
             rows(10000, [](const auto& n) { return "x/b.jpg," + n; }))
            .warnings()
            .empty());

  options.label_column = 0;
  CHECK(open(text).warnings().empty());
  options.label_column = {};
  options.folder_labels = true;
  const lf::Catalog by_folder = open(text);
  CHECK((by_folder.classes() == Names{"x", "y"} && by_folder.label(19) == 1 && warnings.empty()));
}

TEST_CASE_FIXTURE(Labelled,
                  "captions for labels bring a warning, whatever their column is called") {
  for (const std::string name : {"text", "title", "prompt", "caption", "Beschreibung", "url"}) {
    for (const int count : {2, 30}) {
      open("file_name," + name + '\n' +
           rows(count, [](const auto& n) { return "x/a.jpg,A photo of bird " + n; }));
      check_has(warnings, '"' + name + "\", are nearly all different (\"A photo of bird 1\"");
      check_has(warnings, "captions");
      check_has(warnings, "label_column");
    }
  }
  CHECK(read("x/a.jpg,cat\nx/b.jpg,dog\n") == "a=0 b=1 ");
  CHECK(open(rows(30, [](const auto& n) { return "x/a.jpg,class " + n.substr(0, 1); }))
            .warnings()
            .empty());
}

TEST_CASE_FIXTURE(Labelled, "labels that do not fit the classes given bring a warning") {
  options.classes = {"cat", "dog"};
  CHECK(read_warned("x/a.jpg\n") == "a=-1 ");
  check_has(warnings, "no sample has a label, although classes were given: give label_column");
  CHECK(read_warned("x/a.jpg 1\nx/b.jpg 2\n") == "a=1 b=2 ");
  check_has(warnings, "x/b.jpg has the label 2, but the classes given have the labels 0 to 1");
  CHECK(read("x/a.jpg 1\nx/b.jpg -1\n") == "a=1 b=-1 ");
  check_has(lf::ImageFolder(root / "x", options).warnings().at(0), "no sample has a label");
  const std::vector<lf::ImageList::Entry> entries{{"a.jpg"}};
  check_has(lf::ImageList(entries, options).warnings().at(0), "no sample has a label");
  options.label_column = lf::Column::none();
  CHECK(read("x/a.jpg\n") == "a=-1 ");
  CHECK(lf::ImageFolder(root / "x", options).warnings() ==
        Names{"the folder " + (root / "x") + ": label_column has no effect on a folder"});
}
