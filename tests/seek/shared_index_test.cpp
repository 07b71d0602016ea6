// An index in memory that processes fill together, and that none of them can spoil.
#include <doctest/doctest.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <random>
#include <vector>

#include "lanefeed/codec/detail/seek/store.hpp"

#ifdef __linux__

namespace seek = lanefeed::detail::seek;
using lanefeed::detail::Descriptor;

namespace {

using Words = std::vector<std::uint64_t>;

seek::Hash hash_of(int image) { return seek::hash_bytes(&image, sizeof image); }

// Some are empty, as an irregular image's is.
Words record_of(int image) {
  Words words(image % 23);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = 1000 * i + image;
  return words;
}

Descriptor memory_for(std::uint64_t max_bytes) {
  return lanefeed::detail::make_memory_file("test", seek::SharedRecords::header_bytes + max_bytes);
}

void add(seek::Store& store, int image) {
  const Words words = record_of(image);
  store.add(hash_of(image), {words.data(), words.size()});
}

// How many of the first images it has. What it gives must be right.
std::uint64_t count_found(seek::Store& store, int images) {
  std::uint64_t found = 0;
  for (int image = 0; image < images; ++image) {
    const Words expected = record_of(image);
    Words copy(expected.size());
    seek::Record record;
    if (!store.find(hash_of(image), copy.size(), copy.data(), record)) continue;
    REQUIRE(Words(record.begin(), record.end()) == expected);
    ++found;
  }
  return found;
}

template <class Work>
pid_t in_child(Work work) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(60);
    work();
    _exit(0);
  }
  return child;
}

int status_of(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

}  // namespace

TEST_CASE("processes that add the same images at once leave one record of each") {
  constexpr int images = 2000;
  const Descriptor memory = memory_for(1 << 28);
  seek::Store store(0);
  REQUIRE(store.share(memory.number()));
  const auto add_all = [&](seek::Store& to) {
    for (int image = 0; image < images; ++image) add(to, image);
  };
  const pid_t forked = in_child([&] { add_all(store); });
  const pid_t joined = in_child([&] {
    seek::Store other(0);
    if (!other.share(memory.number())) _exit(1);
    add_all(other);
  });
  CHECK(status_of(forked) == 0);
  CHECK(status_of(joined) == 0);
  CHECK(count_found(store, images + 10) == images);
  const lanefeed::SeekIndexStats stats = store.stats();
  CHECK(stats.images == images);
  CHECK(stats.misses == 10);
  CHECK(stats.damaged == 0);
  add_all(store);
  CHECK(store.stats().bytes == stats.bytes);

  // The rest of the budget takes no memory, even in huge pages, and nobody can cut it off.
  struct stat status {};
  REQUIRE(fstat(memory.number(), &status) == 0);
  CHECK(512 * status.st_blocks <= 1 << 22);
  CHECK(ftruncate(memory.number(), 0) != 0);
}

TEST_CASE("writers that are killed leave a shared index sound") {
  constexpr int images = 20000;
  const Descriptor memory = memory_for(1 << 24);
  seek::Store store(0);
  REQUIRE(store.share(memory.number()));
  for (int turn = 0; turn < 8; ++turn) {
    const std::uint64_t before = store.stats().bytes;
    const pid_t child = in_child([&] {
      for (int image = turn; image < images; image += 8) add(store, image);
      pause();
    });
    for (int i = 0; i < 600000 && store.stats().bytes == before; ++i) usleep(100);
    kill(child, SIGKILL);
    CHECK(WTERMSIG(status_of(child)) == SIGKILL);
  }
  CHECK(count_found(store, images) >= store.stats().images);
  for (int image = 0; image < images; ++image) add(store, image);
  CHECK(count_found(store, images) == images);
  CHECK(store.stats().damaged == 0);
}

TEST_CASE("a shared index stops at its budget") {
  for (const std::uint64_t budget : {0, 63, 64, 1001, 4096 - 256}) {
    const Descriptor memory = memory_for(budget);
    seek::Store store(1 << 20);
    REQUIRE(store.share(memory.number()));
    for (int image = 0; image < 100; ++image) add(store, image);
    CHECK(store.stats().full);
    CHECK(store.stats().bytes <= budget);
    CHECK(store.stats().bytes + 64 > budget);
    CHECK(count_found(store, 100) == store.stats().images);
  }
  CHECK_FALSE(seek::Store(0).share(-1));
}

TEST_CASE("scribbles on a shared index make misses, and no wrong record, crash or hang") {
  std::mt19937_64 random(14);
  std::uint64_t damaged = 0;
  for (int turn = 0; turn < 100; ++turn) {
    const Descriptor memory = memory_for(8192 - 256);
    seek::Store store(0);
    REQUIRE(store.share(memory.number()));
    for (int image = 0; image < 40; ++image) add(store, image);
    for (int i = 0; i <= turn * 4; ++i) {
      // Most look like links or counts.
      const std::uint64_t word = i % 4 == 3 ? random() : random() % 1030 * (i % 4 == 2 ? 1 : 8);
      REQUIRE(pwrite(memory.number(), &word, 8, static_cast<off_t>(random() % 1024 * 8)) == 8);
    }
    for (int image = 0; image < 60; ++image) add(store, image);
    const std::uint64_t before = store.stats().damaged;
    count_found(store, 60);
    damaged += store.stats().damaged - before;
  }
  CHECK(damaged > 100);
}

#endif
