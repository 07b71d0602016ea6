// The timed parts of ./dev bench data. Each command prints its figures on one line.

#include <chrono>
#include <cstdio>
#include <exception>
#include <fstream>
#include <string>
#include <vector>

#include "lanefeed/data/open_catalog.hpp"
#include "lanefeed/loader/loader.hpp"

namespace {

namespace lf = lanefeed;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A line of /proc/self/status, in bytes.
double memory(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.rfind(key, 0) == 0) return 1024 * std::stod(line.substr(key.size()));
  }
  throw std::runtime_error("/proc/self/status has no " + key);
}

// Seconds, samples, and the resident bytes that listing adds: afterwards, and at its peak.
void list(const std::string& data) {
  const double before = memory("VmRSS:");
  const Clock::time_point start = Clock::now();
  const lf::Catalog catalog = lf::open_catalog(data);
  const double seconds = seconds_since(start);
  std::printf("%g %zu %.0f %.0f\n", seconds, catalog.size(), memory("VmRSS:") - before,
              memory("VmHWM:") - before);
}

// Seconds a sample, to read them in a random order without decoding.
void read(const std::string& data) {
  const lf::Catalog catalog = lf::open_catalog(data);
  lf::Sample sample;
  lf::Rng rng(0);
  const std::size_t count = 2 * catalog.size();
  const Clock::time_point start = Clock::now();
  for (std::size_t i = 0; i < count; ++i) catalog.read(rng.below(catalog.size()), sample);
  std::printf("%g\n", seconds_since(start) / static_cast<double>(count));
}

// Seconds a sample for one shuffled epoch of the train recipe.
void load(const std::string& data, int threads, bool read_ahead) {
  const lf::Catalog catalog = lf::open_catalog(data);
  // Listing reads parts of shards. The caller empties the page cache now, if it wants to.
  std::puts("listed");
  std::fflush(stdout);
  std::getchar();

  const lf::FunctionSource unhinted(
      catalog.size(), [&](std::size_t index, lf::Sample& sample) { catalog.read(index, sample); });
  const lf::Pipeline train{lf::RandomResizedCrop(224), lf::RandomHorizontalFlip()};
  lf::LoaderOptions options;
  options.batch_size = 32;
  options.shuffle = true;
  options.threads = threads;
  lf::Loader loader =
      read_ahead ? lf::Loader(catalog, train, options) : lf::Loader(unhinted, train, options);
  const Clock::time_point start = Clock::now();
  std::size_t samples = 0;
  for (const lf::Batch& batch : loader.epoch(0)) samples += batch.size();
  std::printf("%g\n", seconds_since(start) / static_cast<double>(samples));
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() == 2 && words[0] == "list") {
    list(words[1]);
  } else if (words.size() == 2 && words[0] == "read") {
    read(words[1]);
  } else if (words.size() == 4 && words[0] == "load") {
    load(words[1], std::stoi(words[2]), words[3] == "ahead");
  } else {
    std::fputs("usage: list DATA | read DATA | load DATA THREADS ahead|plain\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
