// Small sources, and ways to see what a loader makes of them.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "lanefeed/loader/loader.hpp"

namespace support {

using Hook = std::function<void(std::size_t index)>;
using Indices = std::vector<std::size_t>;

inline void draw_sample(std::size_t index, lanefeed::Sample& sample) {
  const lanefeed::Size size{9 + static_cast<int>(index % 4), 8};
  std::uint8_t* pixels = sample.allocate_pixels(size, 3).data();
  lanefeed::Rng rng(index);
  for (int i = 0; i < 3 * size.width * size.height; ++i) {
    pixels[i] = static_cast<std::uint8_t>(rng.bits());
  }
}

// Noise, labelled with ten times its index. `hook` runs at the start of each read.
inline lanefeed::FunctionSource noise_source(std::size_t size, Hook hook = {}) {
  return {size,
          [hook = std::move(hook)](std::size_t index, lanefeed::Sample& sample) {
            if (hook) hook(index);
            draw_sample(index, sample);
          },
          [](std::size_t index) { return static_cast<std::int64_t>(10 * index); }};
}

inline lanefeed::Pipeline small_crops() {
  return {lanefeed::RandomResizedCrop(6), lanefeed::RandomHorizontalFlip()};
}

// Whatever launcher or mask the tests run under, these print nothing and divide nothing.
inline lanefeed::LoaderOptions options_for(std::size_t batch_size, int threads) {
  lanefeed::LoaderOptions options;
  options.batch_size = batch_size;
  options.threads = threads;
  options.placement.local_world_size = 1;
  options.on_warning = [](const std::string& /*message*/) {};
  return options;
}

// A copy of some batches, end to end.
struct Loaded {
  std::string bytes;
  Indices indices;
  Indices sizes;
  std::vector<std::int64_t> labels;
  std::vector<lanefeed::SampleKind> kinds;

  Loaded& add(const lanefeed::Batch& batch) {
    bytes.append(static_cast<const char*>(batch.data()), batch.size_bytes());
    sizes.push_back(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      indices.push_back(batch.indices()[i]);
      labels.push_back(batch.labels()[i]);
      kinds.push_back(batch.kinds()[i]);
    }
    return *this;
  }
  Loaded& add(lanefeed::Epoch epoch) {
    for (const lanefeed::Batch& batch : epoch) add(batch);
    return *this;
  }
  bool operator==(const Loaded& other) const {
    return bytes == other.bytes && indices == other.indices && sizes == other.sizes &&
           labels == other.labels && kinds == other.kinds;
  }
};

template <class Batches>
Loaded loaded(Batches&& batches) {
  return Loaded().add(std::forward<Batches>(batches));
}

// Holds threads until it is opened.
class Gate {
 public:
  void pass() {
    std::unique_lock<std::mutex> lock(mutex_);
    ++arrived;
    opened_.wait(lock, [&] { return open_; });
  }
  void open() {
    const std::lock_guard<std::mutex> lock(mutex_);
    open_ = true;
    opened_.notify_all();
  }

  std::atomic<int> arrived{0};

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool open_ = false;
};

inline void sleep_ms(int count) { std::this_thread::sleep_for(std::chrono::milliseconds(count)); }

// Whether `condition` comes to hold. The limit is only there to end a test that has failed.
inline bool eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 60'000 && !condition(); ++i) sleep_ms(1);
  return condition();
}

}  // namespace support
