// What the loader costs apart from the images: one round of each measurement, as a JSON object.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <thread>

#include "lanefeed/loader/loader.hpp"

namespace {

namespace lf = lanefeed;
using Clock = std::chrono::steady_clock;

constexpr std::size_t batch_size = 512;
constexpr std::chrono::milliseconds nap{5};

double wall_seconds() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

// Of all the process's threads.
double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

lf::FunctionSource tiny_images(std::size_t count, bool sleepy) {
  return {count, [sleepy](std::size_t /*index*/, lf::Sample& sample) {
            static const std::uint8_t pixels[8 * 8 * 3] = {};
            if (sleepy) std::this_thread::sleep_for(nap);
            sample.borrow_pixels({pixels, {8, 8}, 3});
          }};
}

lf::Pipeline tiny_crop() { return {lf::CenterCrop(4)}; }

// By `timer`, for one sample, from the start of a shuffled epoch to its end.
double load(const lf::FunctionSource& source, int threads, double (*timer)()) {
  lf::LoaderOptions options;
  options.batch_size = batch_size;
  options.shuffle = true;
  options.threads = threads;
  lf::Loader loader(source, tiny_crop(), options);
  const double start = timer();
  for (lf::Epoch epoch = loader.epoch(0); epoch.next();) {
  }
  return (timer() - start) / static_cast<double>(source.size());
}

double share_of_ideal(int threads) {
  const double seconds = load(tiny_images(160 * threads, true), threads, wall_seconds);
  return std::chrono::duration<double>(nap).count() / threads / seconds;
}

// The same calls as a worker's, with no loader around them.
double plain_loop(const lf::Source& source) {
  const lf::Pipeline pipeline = tiny_crop();
  lf::Workspace workspace;
  lf::Sample sample;
  std::vector<std::uint8_t> memory(batch_size * 4 * 4 * 3);
  const lf::BatchView<std::uint8_t> batch(memory.data(), batch_size, {4, 4}, 3);
  const double start = cpu_seconds();
  for (std::size_t i = 0; i < source.size(); ++i) {
    source.read(i, sample);
    pipeline.run(sample.pixels(), lf::Rng(0, 0, i), workspace, batch[i % batch_size]);
  }
  return (cpu_seconds() - start) / static_cast<double>(source.size());
}

double scheduling_cost(int threads) {
  const lf::FunctionSource source = tiny_images(100'000, false);
  return load(source, threads, cpu_seconds) - plain_loop(source);
}

double clock_cost() {
  constexpr int reads = 200'000;
  const double start = cpu_seconds();
  for (int i = 0; i < reads; ++i) wall_seconds();
  return (cpu_seconds() - start) / reads;
}

}  // namespace

int main() {
  std::printf("{");
  for (const int threads : {64, 192}) {
    std::printf("\"ideal %d\": %g, ", threads, share_of_ideal(threads));
  }
  for (const int threads : {1, 2, 64, 192}) {
    std::printf("\"scheduling %d\": %g, ", threads, scheduling_cost(threads));
  }
  std::printf("\"clock\": %g}\n", clock_cost());
}
