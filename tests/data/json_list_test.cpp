// List files in JSON Lines.
#include <string>
#include <utility>
#include <vector>

#include "data/labelled.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

// With `value` under the key "v".
std::string row(const std::string& value) { return R"({"path": "x/a.jpg", "v": )" + value + "}\n"; }

}  // namespace

TEST_CASE_FIXTURE(Labelled, "JSON Lines read the same however they were written") {
  const std::string first = R"({"file_name": "x/a.jpg", "label": 3})";
  for (const std::string second : {
           R"({"file_name": "y/é c.png", "label": 12})",
           R"({"label":12.0,"file_name":"y\/\u00E9\u0020c.png"})",
           R"( { "file\u005fname" : "y\\é c.png" , "label" : "12" } )",
           R"({"a": [{"label": 1}, [], -0.5E-3, NaN, -Infinity], "b": {"label": 2, "c": {}},)"
           R"( "text": "\"label\": 5,\n}", "label": 1.2e+1, "file_name": "y/é c.png", "d": null})",
       }) {
    for (const std::string end : {"\n", "\r\n", "\r", "\n\n \n"}) {
      INFO(second);
      std::string text = first;
      text.append(end).append(second);
      CHECK(read(text) == "a=3 c=12 ");
      CHECK(read(text.insert(0, "\xEF\xBB\xBF").append(end)) == "a=3 c=12 ");
    }
  }
  std::string utf16 = "\xFF\xFE";
  for (const char c : first) utf16 += {c, '\0'};
  CHECK(read(utf16) == "a=3 ");
  root.write("🐈.jpg", "cat");
  CHECK(read(R"({"f": "\ud83d\udc08.jpg"})") == "cat=-1 ");
}

TEST_CASE_FIXTURE(Labelled, "a JSON key but \"label\" counts only when it is given") {
  const char* text = R"({"image": "x/a.jpg", "text": "pug", "meta": {"n": 7, "ok": true}})"
                     "\n"
                     R"({"image": "x/b.jpg", "text": "cat", "meta": {"n": 8, "ok": false}})";
  CHECK(read_warned(text) == "a=-1 b=-1 ");
  check_has(warnings, R"(give label_column as one of "image", "text", "meta", or as none)");
  const std::pair<lf::Column, const char*> cases[] = {{"text", "a=1 b=0 "},
                                                      {1, "a=1 b=0 "},
                                                      {"meta.n", "a=7 b=8 "},
                                                      {"meta.ok", "a=1 b=0 "},
                                                      {lf::Column::none(), "a=-1 b=-1 "}};
  for (const auto& entry : cases) {
    options.label_column = entry.first;
    CHECK(read(text) == entry.second);
  }
  options.label_column = "txt";
  check_refused(text, R"(line 1 has no key "txt")", "label_column");
  options.label_column = 3;
  check_refused(text, "columns count from 0", "label_column is 3");
  options.label_column = "v";
  CHECK(read_warned(row("null") + row("4") + row("NaN") + R"({"path": "x/b.jpg"})") ==
        "a=-1 a=4 a=-1 b=-1 ");
  check_has(warnings, "empty for 3 samples, first at line 1");
}

TEST_CASE_FIXTURE(Labelled, "the key of a JSON list's paths is guessed only if there is one") {
  const char* text = R"({"image": "x/a.jpg", "mask": "x/b.jpg", "label": 1})";
  check_refused(text, R"(both "image" and "mask" name images)", "path_column");
  options.path_column = "mask";
  CHECK(read(text) == "b=1 ");
  check_refused(text + ('\n' + row("1")), R"(line 2 has no key "mask")", "path_column");
  check_refused(R"({"mask": "x/a.jpg\u0000.jpg"})", "is not the path of an image", "path_column");

  root.write("17.jpg", "17");
  options.path_column = {};
  check_refused(R"({"id": 17, "label": 2})", "names an image file", "suffix");
  options.suffix = ".jpg";
  CHECK(read(R"({"id": 17, "label": 17})") == "17=17 ");
}

TEST_CASE_FIXTURE(Labelled, "JSON that is malformed, or no label, is refused with its line") {
  options.label_column = "v";
  for (const char* value : {"", "01", "1.", "+1", "tru", "'a'", "\"a", "\"\\x\"", "\"\\u12\"",
                            "[1,]", "[1 2]", "{1: 2}", "{\"a\" 2}", "1,", "1} {", "\"\t\""}) {
    INFO(value);
    check_refused(row("1") + row(value), "line 2: the JSON is", "should come");
  }
  for (const char* value : {"[1]", "{}", "0.5", "1e2", "Infinity"}) {
    check_refused(row("1") + row(value), "line 2: \"v\" holds", "label_column");
  }
  check_refused(row("1, \"v\": 2"), "line 1", "\"v\" occurs twice");
  for (const std::string& text : {"[\n" + row("1") + "]", "[" + row("1") + "]",
                                  std::string("{\n  \"path\": \"x/a.jpg\"\n}\n")}) {
    check_refused(text, "it seems to be JSON, but not JSON Lines", "one object on each line");
  }
}

TEST_CASE_FIXTURE(Labelled, "JSON has limits of size and nesting") {
  options.label_column = lf::Column::none();
  const auto nested = [](std::size_t depth) {
    return row(std::string(depth, '[') + std::string(depth, ']'));
  };
  CHECK(read(nested(63)) == "a=-1 ");
  check_refused(nested(64), "line 1", "deeper than the limit of 64 levels");
  check_refused(nested(400'000), "line 1", "deeper than the limit of 64 levels");
  CHECK(read(row('"' + std::string(1'000'000, 'a') + '"')) == "a=-1 ");
  check_refused(row('"' + std::string(1 << 20, 'a') + '"'), "line 1", "limit of 1048576 bytes");
}

TEST_CASE_FIXTURE(Labelled, "a bracket in a title or a path does not make a list JSON") {
  root.write("{a}.jpg", "braces");
  CHECK(read("{a}.jpg 1\n{a}.jpg 2\n") == "braces=1 braces=2 ");
  CHECK(read("{\"version\": \"new\"}\nx/a.jpg,1\n") == "a=1 ");
  CHECK(read("[train]\nx/a.jpg,1\n") == "a=1 ");
}
