// The kernels inside a loader that has its own threads, decoder and memory.
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <thread>
#include <vector>

#include <lanefeed/kernels.hpp>

namespace lf = lanefeed;

// Stands for your decoder's result: RGB rows, here with padding after each.
struct Photo {
  int width;
  int height;
  int row_bytes;
  std::vector<std::uint8_t> pixels;
};

Photo decode_photo(int index) {
  Photo photo = {500 - index, 375, 1536, {}};
  photo.pixels.assign(photo.row_bytes * photo.height, static_cast<std::uint8_t>(8 * index));
  return photo;
}

int main() {
  constexpr int batch_size = 16;
  constexpr lf::Size size = {224, 224};
  std::vector<float> memory(batch_size * 3 * size.height * size.width);
  const lf::BatchView<float> batch(memory.data(), batch_size, size, 3);

  std::atomic<int> next = 0;
  const auto work = [&] {
    // Each thread has its own scratch, which it reuses for every sample.
    lf::Resizer resize(lf::Filter::bilinear);
    lf::Image small(size, 3);
    for (int i = next++; i < batch_size; i = next++) {
      const Photo photo = decode_photo(i);
      const lf::ImageView<const std::uint8_t> view(photo.pixels.data(), {photo.width, photo.height},
                                                   3, photo.row_bytes);
      lf::Rng rng(/*seed=*/0, /*epoch=*/0, /*position=*/i);
      const int x = static_cast<int>(rng.below(photo.width - photo.height + 1));
      const lf::Flip flip = rng.uniform() < 0.5 ? lf::Flip::horizontal : lf::Flip::none;

      resize(lf::crop(view, {x, 0, photo.height, photo.height}), small);
      lf::collate(small, batch[i], lf::Normalize::imagenet(), {flip});
    }
  };
  std::thread helper(work);
  work();
  helper.join();

  std::printf("%d images on %s; the last one's first value is %.4f\n", batch_size,
              lf::isa_name(lf::active_isa()), static_cast<double>(batch[batch_size - 1](0, 0, 0)));
}
