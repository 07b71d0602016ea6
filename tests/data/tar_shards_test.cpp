// WebDataset shards.
#include "lanefeed/data/tar_shards.hpp"

#include <filesystem>
#include <iterator>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "data/catalogs.hpp"
#include "support/tar.hpp"

namespace lf = lanefeed;
namespace fs = std::filesystem;
using namespace support;

namespace {

struct Shards {
  lf::Catalog open(const std::string& tar) const {
    return lf::open_catalog(root.write("s.tar", tar));
  }
  std::string error(const std::string& tar) const { return open_error(root.write("s.tar", tar)); }

  // Shard `i` has one sample, which holds and is labelled `i`.
  void write_numbered(int count) const {
    for (int i = 0; i < count; ++i) {
      const std::string number = std::to_string(i);
      root.write((i < 10 ? "t-0" : "t-") + number + ".tar",
                 TarWriter().add("k.jpg", number).add("k.cls", number).finish());
    }
  }

  TempFolder root;
};

std::ptrdiff_t open_descriptors() {
  return std::distance(fs::directory_iterator("/dev/fd"), fs::directory_iterator());
}

}  // namespace

TEST_CASE_FIXTURE(Shards, "ustar, GNU and pax files give the same samples") {
  const std::string deep = std::string(130, 'd') + "/é b";
  const std::string large(1024, 'x');
  for (const TarFormat format : {TarFormat::ustar, TarFormat::gnu, TarFormat::pax}) {
    TarWriter tar(format);
    tar.add_raw("pax_global_header", "13 comment=1\n", 'g').add("./v1.0/", "", '5');
    tar.add(deep + ".cls", "2").add("./v1.0/a.jpg", "a").add(deep + ".PNG", large);
    tar.add("v1.0/c.jpg", "c").add("v1.0/a.json", "{}").add("v1.0/a.cls", " 1\r\n");
    tar.add("v1.0/c.cls", "-1");
    const lf::Catalog shard = open(tar.finish());
    CHECK(summary_of(shard) == "a=1 " + large + "=2 c=-1 ");
    CHECK(shard.name(1) == root / "s.tar:" + deep + ".PNG");
    CHECK(shard.left_out() == 1);
  }
}

TEST_CASE_FIXTURE(Shards, "a sample's key ends at the first dot of the base name") {
  TarWriter tar;
  tar.add("a.mask.png", "mask").add("a.jpg", "a").add("a.cls", "1");
  tar.add("b.input.jpg", "b").add("b.cls", "2").add("._b.jpg", "fork").add("__MACOSX/c.jpg", "");
  const lf::Catalog shard = open(tar.finish());
  CHECK(summary_of(shard) == "a=1 b=2 ");
  CHECK(shard.left_out() == 3);
  check_has(error(TarWriter().add("a.1.jpg", "").add("a.2.jpg", "").finish()),
            "two images, a.1.jpg and a.2.jpg");
  check_has(error(TarWriter().add("a.jpg", "").add("a.cls", "cat").finish()),
            "a.cls does not hold");
}

TEST_CASE_FIXTURE(Shards, "a hard link is read, and an image that is not there is a bad sample") {
  TarWriter tar;
  tar.add("a.jpg", "a").add("a.cls", "1").add("b.jpg", "", '1', "./a.jpg");
  tar.add("b.cls", "", '1', "a.cls").add("c.jpg", "", '2', "/elsewhere.jpg").add("d.cls", "3");
  const lf::Catalog shard = open(tar.finish());
  REQUIRE(shard.size() == 4);
  CHECK((content_of(shard, 1) == "a" && shard.label(1) == 1));
  check_has(error_of([&] { content_of(shard, 2); }), "is a link");
  check_has(error_of([&] { content_of(shard, 3); }), "no image for it");
}

TEST_CASE_FIXTURE(Shards, "an image without a label, among others with one, is a bad sample") {
  const lf::Catalog shard =
      open(TarWriter().add("a.jpg", "a").add("b.jpg", "b").add("b.cls", "1").finish());
  check_has(error_of([&] { content_of(shard, 0); }), "has no .cls");
  CHECK(content_of(shard, 1) == "b");

  write_numbered(1);
  const std::string bare = root.write("t-01.tar", TarWriter().add("a.jpg", "a").finish());
  check_has(error_of([&] { content_of(lf::TarShards(root / "t-*.tar"), 1); }), "has no .cls");
  CHECK(summary_of(lf::TarShards(bare)) == "a=-1 ");
}

TEST_CASE_FIXTURE(Shards, "archives that were joined lose no sample, and need no extension") {
  const std::string joined =
      TarWriter().add("a.jpg", "a").finish() + TarWriter().add("b.jpg", "b").finish();
  CHECK(summary_of(lf::open_catalog(root.write("shard", joined))) == "a=-1 b=-1 ");
}

TEST_CASE_FIXTURE(Shards, "a shard that is compressed, cut short or lying is refused") {
  const std::string data = std::string(512, 'x') + std::string(1024, '\0') + std::string(512, 'x');
  const auto claiming = [&](std::uint64_t size, char type = '0') {
    return TarWriter().header("a.jpg", size, type).pad(data).add("b.jpg", data).finish();
  };
  const std::string good = claiming(data.size());
  CHECK(open(good).size() == 2);
  const std::pair<std::string, const char*> cases[] = {
      {"\x1F\x8B\x08 and so on", "it is compressed with gzip"},
      {"\x28\xB5\x2F\xFD" + data, "it is compressed with zstd"},
      {"<html>Access denied</html>", "it is not a tar file"},
      {"", "the file is empty"},
      {claiming(std::uint64_t{1} << 32), "a.jpg claims 4294967296 bytes"},
      {claiming(std::uint64_t{1} << 62), "a.jpg claims 4611686018427387904 bytes"},
      {claiming(UINT64_MAX), "the size of a.jpg is not a valid number"},
      {claiming(std::uint64_t{1} << 32, 'L'), "claims 4294967296 bytes"},
      {claiming(0), "no header at byte 512, where a.jpg claims to end"},
      {claiming(512), "no header at byte 2048"},
      {claiming(data.size() + 512), "no header at byte 3072"},
      {claiming(data.size(), 'S'), "sparse"},
      {claiming(data.size(), 'x'), "extended header at byte 512 cannot be read"},
      {good.substr(0, 1000), "cut short"},
      {good.substr(0, 2560), "cut short: no end marker follows a.jpg"},
      {good.substr(0, 2600), "cut short"},
      {TarWriter().add("a.txt", "").finish(), "no images"},
  };
  for (const auto& [tar, cause] : cases) {
    check_has(error(tar), cause);
    check_has(error(tar), root / "s.tar");
  }
  check_has(open_error(root.write("a.tgz", "\x1F\x8B\x08")), "unpack it first, with gunzip");
  check_has(open_error(root.write("list.gz", "\x1F\x8B\x08")), "compressed with gzip");
  fs::resize_file(root.write("s.tar", good), std::uint64_t{1} << 33);
  check_has(open_error(root / "s.tar"), "unfinished");
}

TEST_CASE_FIXTURE(Shards, "patterns expand as a shell's do") {
  write_numbered(12);
  const auto samples = [&](const std::string& pattern) {
    return summary_of(lf::open_catalog(root / pattern));
  };
  CHECK(samples("t-{08..11}.tar") == "8=8 9=9 10=10 11=11 ");
  CHECK(samples("t-{1,0}{1..0}.tar") == "11=11 10=10 1=1 0=0 ");
  CHECK(samples("t-1*.tar::" + (root / "t-03.tar")) == "10=10 11=11 3=3 ");
  CHECK(samples("") == samples("t-{00..11}.tar"));
  root.write("odd{1}*.tar", TarWriter().add("a.jpg", "a").finish());
  CHECK(samples("odd{1}*.tar") == "a=-1 ");

  check_has(open_error(root / "t-{10..19}.tar"), root / "t-12.tar: cannot open the file: No such");
  check_has(open_error(root / "u-*.tar"), "no file matches");
  for (const char* pattern : {"t-{00..11.tar", "t-{a..b}.tar", "t-{{0,1},2}.tar",
                              "t-{0..99999999999}.tar", "{0..9999}{0..9999}.tar"}) {
    check_has(error_of<lf::ArgumentError>([&] { samples(pattern); }), pattern);
  }
}

TEST_CASE_FIXTURE(Shards, "open files are bounded, and any thread can read any sample") {
  write_numbered(40);
  lf::CatalogOptions options;
  options.max_open_files = 3;
  const std::ptrdiff_t before = open_descriptors();
  {
    const lf::TarShards shards(root / "t-{00..39}.tar", options);
    std::string from_other;
    std::thread other([&] { from_other = summary_of(shards); });
    for (std::size_t i = 40; i-- > 0;) {
      shards.read_ahead(i);
      CHECK(content_of(shards, i) == std::to_string(i));
    }
    other.join();
    CHECK(from_other == summary_of(shards));
    CHECK(open_descriptors() == before + 3);
  }
  CHECK(open_descriptors() == before);
}

TEST_CASE_FIXTURE(Shards, "a shard that shrinks, changes or vanishes gives bad samples") {
  for (const int max_open_files : {0, 1}) {
    lf::CatalogOptions options;
    options.max_open_files = max_open_files;
    const std::string path =
        root.write("s.tar", TarWriter().add("a.jpg", "a").add("b.jpg", "bb").finish());
    const auto shard = lf::TarShards::from_paths({path}, options);
    fs::resize_file(path, 3 * 512 + 1);
    CHECK(content_of(shard, 0) == "a");
    check_has(error_of([&] { content_of(shard, 1); }), "has shrunk");

    root.write("s.tar", TarWriter().add("b.jpg", "bb").add("a.jpg", "a").finish());
    check_has(error_of([&] { content_of(shard, 0); }), "has changed");
    CHECK(lf::TarShards(path).fingerprint() != shard.fingerprint());
    fs::remove(path);
    CHECK_THROWS_AS(content_of(shard, 0), lf::DataError);
  }
}
