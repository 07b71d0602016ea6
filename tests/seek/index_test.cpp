// The index is only a cache: what it holds, and what becomes of one that is stale or damaged.
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "codec/decoding.hpp"
#include "support/environment.hpp"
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

// What a network or FUSE file system may do.
enum class Locks { work, fail, hold_on_one_host } locks = Locks::work;
enum class Reads { work, short_ones, stale } reads = Reads::work;
std::atomic<int> read_count{0};

std::size_t files_in(const TempFolder& folder) {
  const std::filesystem::directory_iterator files(folder.path());
  return static_cast<std::size_t>(std::distance(begin(files), end(files)));
}

// Made-up images, each with its number for a checkpoint.
seek::Hash image_number(std::uint64_t number) { return seek::hash_bytes(&number, sizeof number); }
void add_numbers(seek::FileWriter& writer, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i) writer.add(image_number(i), {&i, 1});
}

}  // namespace

#ifdef __linux__
// These take the C library's place in this program.
extern "C" int flock(int fd, int operation) noexcept {
  if (locks == Locks::work) return static_cast<int>(::syscall(SYS_flock, fd, operation));
  errno = ENOLCK;
  return locks == Locks::fail ? -1 : 0;
}

extern "C" ssize_t preadv(int fd, const iovec* iovec, int count, off_t offset) {
  ++read_count;
  if (reads == Reads::work) return ::syscall(SYS_preadv, fd, iovec, long{count}, offset, 0L);
  const struct iovec& part = iovec[0].iov_len > 0 ? iovec[0] : iovec[1];
  if (reads == Reads::short_ones) {
    return ::pread(fd, part.iov_base, std::min<std::size_t>(part.iov_len, 5), offset);
  }
  errno = ESTALE;
  return -1;
}

TEST_CASE("writers whose locks fail, or hold on one host only, never share a file") {
  for (const Locks kind : {Locks::fail, Locks::hold_on_one_host}) {
    const TempFolder folder;
    const std::vector<ByteVector> jpegs = some_jpegs(2);
    seek::FileWriter first(folder / "index");
    seek::FileWriter second(folder / "index");
    REQUIRE(first.try_lock());
    CHECK_FALSE(second.try_lock());
    locks = kind;
    REQUIRE(second.try_lock());
    add_numbers(first, 3);
    add_numbers(second, 4);
    write_index(folder / "index", jpegs);
    locks = Locks::work;

    CHECK_FALSE(first.commit(0, [] { return true; }));
    CHECK(check_all(jpegs, with_index(folder / "index")).hits == 2);
    CHECK(second.commit(0));
    CHECK(lf::SeekIndex(folder / "index").stats().images == 4);
    CHECK(files_in(folder) == 1);
  }
}

TEST_CASE("a writer clears the parts of dead writers, and no other file") {
  const TempFolder folder;
  const auto part = [&](const std::string& name, int hours) {
    std::string path = folder.write(name, "records");
    std::filesystem::last_write_time(
        path, std::filesystem::last_write_time(path) - std::chrono::hours(hours));
    return path;
  };
  const std::string here = "index.part." + std::to_string(seek::process_space());
  const std::string alive[] = {part(here + "-" + std::to_string(::getpid()) + "-1", 0),
                               part("index.part.2-2147483647-1", 0), part("index.part.notes", 9),
                               part("index.part1", 9), part("other.part.2-77-1", 9)};
  part(here + "-2147483647-1", 0);  // past the kernel's largest id
  part("index.part.2-77-1", 2);
  write_index(folder / "index", {});
  for (const std::string& path : alive) CHECK(std::filesystem::exists(path));
  CHECK(files_in(folder) == std::size(alive) + 1);
}

TEST_CASE("a file is never mapped, and short or failed reads cost no more than a miss") {
  const std::vector<ByteVector> jpegs = some_jpegs(3);
  const TempFolder folder;
  write_index(folder / "index", jpegs);
  reads = Reads::short_ones;
  const lf::DecodeOptions options = with_index(folder / "index");
  CHECK(check_all(jpegs, options).hits == 3);
  CHECK(lf::detail::read_kernel_file("/proc/self/maps").find(folder.path()) == std::string::npos);
  reads = Reads::stale;
  CHECK(check_all(jpegs, options).damaged == 3);
  reads = Reads::work;
}

TEST_CASE("every image of a large file is found, in two reads") {
  constexpr int images = 2500;
  const TempFolder folder;
  seek::FileWriter writer(folder / "index");
  REQUIRE(writer.try_lock());
  add_numbers(writer, images);
  writer.commit(0);
  const seek::FileRecords records(folder / "index");
  const auto found_from = [&](std::uint64_t first) {
    int found = 0;
    for (std::uint64_t i = first, copy = 0; i < first + images; ++i) {
      seek::Record record;
      found += records.find(image_number(i), 1, &copy, record) == seek::Found::yes && copy == i;
    }
    return found;
  };
  CHECK(found_from(images) == 0);
  read_count = 0;
  CHECK(found_from(0) == images);
  CHECK(read_count == 2 * images);
}
#endif

TEST_CASE("the automatic budget is an eighth of the rank's memory") {
  const std::uint64_t memory = lf::detail::memory_of_rank(1);
  CHECK(lf::SeekIndex().stats().max_bytes == memory / 8);
  CHECK(lf::SeekIndex(UINT64_MAX).stats().max_bytes == UINT64_MAX);
  const ScopedVariables ranks("LOCAL_RANK=1 LOCAL_WORLD_SIZE=4");
  CHECK(lf::SeekIndex().stats().max_bytes == memory / 4 / 8);
  CHECK(lf::SeekIndex(lf::SeekIndex::default_max_bytes).stats().max_bytes == 1 << 30);
}

TEST_CASE("automatic budgets stop at a quarter together, and are divided for forked copies") {
  seek::BudgetPool pool;
  const auto automatic = [&] {
    auto budget = std::make_unique<seek::Budget>(0, pool);
    budget->make_automatic(9600);
    return budget;
  };
  auto first = automatic();
  const auto second = automatic();
  const auto third = automatic();
  CHECK((first->take(1200) && !first->take(1) && second->take(1000)));
  CHECK((!third->take(201) && third->take(200) && third->taken() == 200));
  CHECK(seek::Budget(5000, pool).take(5000));
  first = automatic();
  CHECK(first->set_aside() == 600);
  CHECK(automatic()->set_aside() == 200);
  CHECK((!third->take(601) && third->take(600)));

  const std::uint64_t of_copy = 1200 / std::thread::hardware_concurrency();
  const pid_t child = ::fork();
  if (child == 0) ::_exit(second->max_bytes() == of_copy ? 0 : 1);
  int status = -1;
  CHECK((::waitpid(child, &status, 0) == child && status == 0));
}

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

TEST_CASE("a file may be replaced or cut short while it is in use") {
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
