// The index is only a cache: what it holds, and what becomes of one that is stale or damaged.
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "codec/decoding.hpp"
#include "support/files.hpp"
#include "support/jpeg.hpp"
#include "support/seeking.hpp"

namespace lf = lanefeed;
namespace seek = lanefeed::detail::seek;
using namespace support;

namespace {

std::vector<ByteVector> some_jpegs(int count, lf::Size size = {64, 48}) {
  JpegOptions options;
  options.quality = 100;
  std::vector<ByteVector> jpegs(count);
  for (int i = 0; i < count; ++i) jpegs[i] = make_jpeg(size, i, options);
  return jpegs;
}

// The lower right quarter needs a checkpoint.
lf::Image corner_of(lf::Bytes jpeg, const lf::DecodeOptions& options) {
  static lf::Decoder decoder;
  const lf::Size size = decoder.open(jpeg, options).size;
  lf::Image corner({size.width / 2, size.height / 2}, 3);
  decoder.decode({size.width / 2, size.height / 2, size.width / 2, size.height / 2}, corner);
  return corner;
}

lf::SeekIndexStats check_all(const std::vector<ByteVector>& jpegs,
                             const lf::DecodeOptions& options) {
  for (const ByteVector& jpeg : jpegs) {
    REQUIRE(same_pixels(corner_of(jpeg, options), corner_of(jpeg, libjpeg_alone())));
  }
  return options.index->stats();
}

bool locks_fail = false;

}  // namespace

#ifdef __linux__
// Takes the C library's place in this program.
extern "C" int flock(int fd, int operation) noexcept {
  if (!locks_fail) return static_cast<int>(::syscall(SYS_flock, fd, operation));
  errno = ENOLCK;
  return -1;
}

TEST_CASE("a writer that cannot lock leaves another writer's file alone") {
  const TempFolder folder;
  seek::FileWriter owner(folder / "index");
  REQUIRE(owner.try_lock());
  locks_fail = true;
  CHECK_NOTHROW(write_index(folder / "index", some_jpegs(2)));
  locks_fail = false;
  CHECK(lf::SeekIndex(folder / "index").stats().images == 2);
  CHECK_NOTHROW(owner.commit(0));
  CHECK(lf::SeekIndex(folder / "index").stats().images == 0);
}
#endif

TEST_CASE("a path with a zero byte is refused, and not taken to end there") {
  const TempFolder folder;
  write_index(folder / "index", {});
  const std::string path = folder / "index" + '\0' + ".old";
  CHECK_REFUSED(with_index(path), "zero byte");
  CHECK_REFUSED(write_index(path, {}), "zero byte");
}

TEST_CASE("a decoder holds an index only until it opens another file") {
  const ByteVector jpeg = some_jpegs(1)[0];
  lf::Decoder decoder;
  lf::DecodeOptions options = with_index();
  const std::weak_ptr<lf::SeekIndex> index = options.index;
  lf::Image image(decoder.open(jpeg, options).size, 3);
  options.index.reset();
  decoder.decode(image);
  CHECK(index.lock()->stats().images == 1);
  CHECK_THROWS_AS(decoder.open({}), lf::DataError);
  CHECK(index.expired());
}

TEST_CASE("an index fills on the first pass, and hits on the second") {
  const std::vector<ByteVector> jpegs = some_jpegs(20);
  const lf::DecodeOptions options = with_index();
  CHECK(options.index->stats().hit_rate() == 0);
  const lf::SeekIndexStats first = check_all(jpegs, options);
  CHECK(first.hits == 0);
  CHECK(first.images == 20);
  const lf::SeekIndexStats second = check_all(jpegs, options);
  CHECK(second.hits == 20);
  CHECK(second.hit_rate() == 0.5);
  CHECK(second.bytes == first.bytes);
  CHECK_FALSE(second.full);
}

TEST_CASE("a full index stops growing, and goes on serving what it has") {
  const std::vector<ByteVector> jpegs = some_jpegs(8);
  const lf::DecodeOptions options = with_index(600);
  const lf::SeekIndexStats first = check_all(jpegs, options);
  CHECK(first.full);
  CHECK(first.bytes <= 600);
  CHECK(first.images > 0);
  const lf::SeekIndexStats second = check_all(jpegs, options);
  CHECK(second.hits == first.images);
  CHECK(second.bytes == first.bytes);
  CHECK(check_all(jpegs, with_index(0)).images == 0);
}

TEST_CASE("no image's record is over 3% of its bytes") {
  for (const int quality : {1, 30, 75, 100}) {
    for (const int side : {8, 60, 110, 260}) {
      JpegOptions jpeg_options;
      jpeg_options.quality = quality;
      const ByteVector jpeg = make_jpeg({side, side}, 0, jpeg_options);
      lf::DecodeOptions options;
      options.index = std::make_shared<lf::SeekIndex>();
      corner_of(jpeg, options);
      CHECK(options.index->stats().images == (jpeg.size() >= 4096 ? 1 : 0));
      CHECK(100 * options.index->stats().bytes <= 3 * jpeg.size());
    }
  }
}

TEST_CASE("an image that changes in one bit is a new image") {
  std::vector<ByteVector> jpegs = some_jpegs(1);
  const TempFolder folder;
  write_index(folder / "index", jpegs);
  const lf::DecodeOptions options = with_index(folder / "index");
  jpegs[0][jpegs[0].size() / 5] ^= 16;
  CHECK(check_all(jpegs, options).hits == 0);

  ByteVector bytes(150);
  std::set<std::uint64_t> words;
  const auto note = [&](std::size_t size) {
    const seek::Hash hash = seek::hash_bytes(bytes.data(), size);
    words.insert({hash.key, hash.seed});
  };
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] = static_cast<std::uint8_t>(1 << bit % 8);
    note(bytes.size());
    bytes[bit / 8] = 0;
  }
  for (std::size_t size = 0; size <= bytes.size(); ++size) note(size);
  CHECK(words.size() == 2 * (9 * bytes.size() + 1));
}

TEST_CASE("a file serves its own images, and memory the rest") {
  std::vector<ByteVector> jpegs = some_jpegs(9);
  const TempFolder folder;
  write_index(folder / "index", {jpegs[0], jpegs[2], jpegs[4], jpegs[2], jpegs[6]});
  CHECK_FALSE(std::filesystem::exists(folder / "index.part"));
  const lf::DecodeOptions options = with_index(folder / "index");
  CHECK(options.index->stats().images == 4);
  CHECK(options.index->stats().bytes == std::filesystem::file_size(folder / "index"));
  CHECK(check_all(jpegs, options).hits == 4);
  CHECK(check_all(jpegs, options).hits == 4 + 9);

  write_index(folder / "empty", {});
  CHECK(check_all(jpegs, with_index(folder / "empty")).hits == 0);
}

TEST_CASE("a file that is missing, cut short, of another version or no index is refused") {
  const TempFolder folder;
  write_index(folder / "index", some_jpegs(2));
  ByteVector file = read_file(folder / "index");
  const auto refusal = [](const std::string& path) {
    std::string error = error_of([&] { const lf::SeekIndex index(path); });
    check_has(error, path);
    return error;
  };
  for (std::size_t size = 0; size < file.size(); size += 7) {
    check_has(refusal(folder.write("cut", lf::Bytes(file.data(), size))), "cut short");
  }
  file[8] = 2;
  check_has(refusal(folder.write("later", file)), "version 2");
  check_has(refusal(folder.write("notes", "a list of things to do")), "not a seek index");
  check_has(refusal(folder / "missing"), "No such file");
  check_has(refusal(folder.path()), "not a regular file");
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  check_has(refusal(folder / "pipe"), "not a regular file");
}

TEST_CASE("damage to any word of a file is noticed, and with its checksums repaired is harmless") {
  const std::vector<ByteVector> jpegs = some_jpegs(2, {48, 32});
  const TempFolder folder;
  write_index(folder / "index", jpegs);
  const ByteVector sound = read_file(folder / "index");
  for (std::size_t at = 0; at < sound.size(); at += 3) {
    INFO("byte ", at);
    ByteVector file = sound;
    file[at] ^= static_cast<std::uint8_t>(1 << at % 7);
    if (at < sizeof(seek::FileHeader)) {
      CHECK_THROWS_AS(with_index(folder.write("changed", file)), lf::DataError);
      continue;
    }
    CHECK(check_all(jpegs, with_index(folder.write("changed", file))).hits < 2);
    repair_checksums(file, jpegs);
    const lf::DecodeOptions forged = with_index(folder.write("forged", file));
    for (const ByteVector& jpeg : jpegs) CHECK_NOTHROW(corner_of(jpeg, forged));
  }
}

TEST_CASE("a file may be replaced or cut short while it is mapped") {
  const std::vector<ByteVector> jpegs = some_jpegs(3);
  const TempFolder folder;
  write_index(folder / "index", jpegs);
  const lf::DecodeOptions replaced = with_index(folder / "index");
  write_index(folder / "index", {jpegs[0]});
  CHECK(check_all(jpegs, replaced).hits == 3);

  const lf::DecodeOptions cut = with_index(folder / "index");
  std::filesystem::resize_file(folder / "index", 0);
  CHECK(check_all(jpegs, cut).damaged == 3);
}
