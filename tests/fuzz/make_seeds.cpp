// Writes each fuzz target's first inputs into FOLDER/TARGET/.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "lanefeed/loader/detail/state.hpp"
#include "support/exif.hpp"
#include "support/jpeg.hpp"
#include "support/png.hpp"
#include "support/tar.hpp"
#include "support/webp.hpp"

namespace {

using namespace support;

class Seeds {
 public:
  explicit Seeds(const char* folder) : folder_(folder) {}

  void add(const char* target, std::string_view content) {
    std::filesystem::create_directories(folder_ / target);
    std::ofstream(folder_ / target / std::to_string(count_++), std::ios::binary) << content;
  }

  void add(const char* target, const ByteVector& content) {
    add(target, std::string(content.begin(), content.end()));
  }

  void add_image(const ByteVector& content) {
    add("sniff", content);
    add("window", content);
  }

 private:
  std::filesystem::path folder_;
  int count_ = 0;
};

void add_jpegs(Seeds& seeds) {
  int turn = 0;
  for (const JpegScans scans :
       {JpegScans::single, JpegScans::progressive, JpegScans::one_per_component}) {
    for (const lanefeed::Size sampling : {lanefeed::Size{1, 1}, {2, 1}, {2, 2}, {1, 2}, {4, 2}}) {
      JpegOptions options;
      options.quality = 20;
      options.scans = scans;
      options.sampling = sampling;
      options.restart_interval = ++turn % 4 == 0 ? 2 : 0;
      options.arithmetic = turn % 7 == 0;
      options.optimized_tables = !options.arithmetic;
      const int channels = turn % 6 == 0 ? 1 : turn == 11 ? 4 : 3;
      const ByteVector jpeg = encode_jpeg(make_picture({51, 41}, channels), options);
      seeds.add_image(with_exif(jpeg, make_exif(turn % 9)));
    }
  }
}

void add_baseline_jpegs(Seeds& seeds) {
  for (int turn = 0; turn < 24; ++turn) {
    JpegOptions options;
    options.quality = turn % 5 == 0 ? 100 : 4 * turn;
    options.sampling = {turn % 4 == 1 || turn % 4 == 2 ? 2 : 1, turn % 4 == 2 ? 2 : 1};
    options.restart_interval = turn % 3 == 0 ? 1 + turn / 2 : 0;
    options.optimized_tables = turn % 7 != 0;
    const lanefeed::Size size = turn < 8    ? lanefeed::Size{21, 19}
                                : turn < 20 ? lanefeed::Size{43, 70}
                                            : lanefeed::Size{200, 9};
    seeds.add("seek", encode_jpeg(make_picture(size, turn % 4 == 3 ? 1 : 3), options));
  }
  seeds.add("seek_index", "1p0x");
}

void add_other_images(Seeds& seeds) {
  const lanefeed::Image picture = make_picture({11, 9}, 4);
  for (const PngType type : {PngType::gray, PngType::palette, PngType::rgb, PngType::rgba}) {
    for (const bool interlaced : {false, true}) {
      PngOptions options;
      options.type = type;
      options.bits = samples_in(type) == 1 ? 4 : 8 * samples_in(type) - 16;
      options.interlaced = interlaced;
      options.chunks = png_chunk("eXIf", make_exif(6));
      seeds.add_image(encode_png(picture, options));
    }
  }
  const lanefeed::Image rgb = make_picture({18, 12});
  seeds.add_image(encode_webp(picture, true));
  seeds.add_image(encode_webp(rgb, false));
  seeds.add_image(encode_animated_webp({24, 20}, 2, 4, {rgb, rgb}, make_exif(5)));
  seeds.add("sniff", std::string_view("\0\0\0\x14"
                                      "ftypmif1\0\0\0\0avif",
                                      20));
  seeds.add("sniff", "<!DOCTYPE html><html>");
  seeds.add("exif", make_exif(6));
  seeds.add("exif", make_exif(3, false));
  seeds.add("exif", "<x tiff:Orientation=\"8\"><tiff:Orientation>2<");
}

void add_data_sets(Seeds& seeds) {
  for (const TarFormat format : {TarFormat::ustar, TarFormat::gnu, TarFormat::pax}) {
    TarWriter tar(format);
    tar.add("a.jpg", "pixels").add("a.cls", "3\n").add("b.jpg", "", '1', "a.jpg");
    seeds.add("tar", tar.add(std::string(120, 'n') + "/c.x.png", "more").finish());
  }
  // The fuzzer takes its options from the length's remainder, so each form comes in every one.
  TarWriter labels;
  labels.add("cat/a.jpg", "a")
      .add("cat/a.cls2", "1")
      .add("cat/a.class", "cat")
      .add("cat/a.txt", "cat");
  labels.add("cat/a.json", R"({"label": "c\u00e9", "meta": {"id": 3, "box": [1.5e2, {}]}})");
  labels.add("dog/b.jpg", "b").add("dog/b.json", "", '1', "cat/a.json").add("dog/b.txt", "dog");
  TarWriter folders;
  folders.add("x/cat/a.jpg", "a").add("x/dog/a.jpg", "b").add("x/dog/b.png", "c");
  TarWriter masks;
  masks.add("a.jpg", "a").add("a.mask.png", "ids").add("a.txt", "a cat").add("b.png", "ids");
  masks.add("b.jpg", "b").add("b.mask.png", "", '1', "a.mask.png").add("b.txt", "", '2', "a.txt");
  for (std::size_t extra = 0; extra < 8; ++extra) {
    seeds.add("tar", masks.finish() + std::string(8 + extra, '\0'));
    seeds.add("tar", labels.finish() + std::string(extra, '\0'));
    seeds.add("tar", folders.finish() + std::string(extra, '\0'));
  }
  seeds.add("tar", "a{08..1}{b,c}::d.tar");
  for (const char* list :
       {"a b.jpg 0\nc.png 1\n", "\xEF\xBB\xBFtitle\r\npath;label\r\n\"a;\"\"b.jpg\";3,0\r\n",
        ",label,path,note\n0,cat,a\\b.jpg,x\n1,dog,\xE9.png,y\n", "# c\n'a.jpg'\n",
        "1.00e+01\ta.jpg\r2\tbb.x\r"}) {
    seeds.add("list", list);
  }
  // Likewise, its options follow from the length.
  for (const std::string list :
       {"path,note,label\r\na.jpg,\"two\r\n\"\"lines\"\"\",cat\r\n/x/b.jpg,,\r\n",
        "id,label\n0a1b,0\n0a1c,1\n", "n label path\n1 3 cat/a.jpg\n2 4 \"dog/b c.jpg\"\n",
        "path,mask,label,note\na.jpg,m/a.png,1,\"x, y\"\nb.jpg,,2,\xE9\n",
        "a.jpg a.png 1\nb.jpg b.png 2\n",
        "{\"path\": \"a.jpg\", \"mask\": \"a.png\", \"note\": \"a\\u0000\", \"box\": [1, {}]}\n",
        "#tag,a.jpg\n\"\nb.jpg\",c.jpg\n",
        ("{\"path\": \"a\\u00e9\\ud83d\\udc08.jpg\", \"label\": 3.0, \"meta\": {\"label\": true}}\n"
         "{\"path\": \"x\\/b.jpg\", \"label\": null, \"box\": [[-1e+2, NaN], {\"a\": \"\"}]}\n")}) {
    for (std::size_t extra = 0; extra < 16; ++extra)
      seeds.add("list", list + std::string(extra, '\n'));
  }
  seeds.add("list", std::string_view("\xFF\xFE"
                                     "a\0=\xD8\0\xDE.\0j\0p\0g\0|\0"
                                     "1\0",
                                     20));
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("usage: make_seeds FOLDER\n", stderr);
    return 2;
  }
  Seeds seeds(arguments[1]);
  add_jpegs(seeds);
  add_baseline_jpegs(seeds);
  add_other_images(seeds);
  add_data_sets(seeds);
  seeds.add("cpu_list", "0-3,8,2-5\n");
  seeds.add("loader_state", lanefeed::detail::format_loader_state({3, 17}));
}
