// A pipeline with your own decoder, a step of your own, and a label that follows the draws.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <lanefeed/lanefeed.hpp>

namespace lf = lanefeed;

// Stands for a decoder that can produce part of an image: a tiled slide, a video frame.
lf::Image decode_window(lf::Rect window) {
  lf::Image image(window.size(), 3);
  std::fill_n(image.view().data(), 3 * window.width * window.height, 200);
  return image;
}

// Blacks out one random row.
void drop_row(lf::ImageView<std::uint8_t> image, lf::Rng rng) {
  const int y = static_cast<int>(rng.below(image.height()));
  std::fill_n(image.row(y), image.width() * image.channels(), 0);
}

int main() {
  const lf::Pipeline train{lf::RandomResizedCrop(224), lf::RandomHorizontalFlip(),
                           lf::Lambda("drop_row", drop_row), lf::Normalize::imagenet()};
  const lf::Plan plan = train.plan({1200, 900}, lf::Rng(/*seed=*/0, /*epoch=*/0, /*position=*/0));
  const lf::Rect window = plan.source_window();

  lf::Workspace workspace;  // one for each thread
  std::vector<float> sample(3 * 224 * 224);
  plan.run(decode_window(window), workspace, lf::TensorView<float>(sample.data(), {224, 224}, 3));

  const lf::Box label = plan.map(lf::Box{500, 400, 700, 500});
  std::printf("decoded %dx%d at (%d, %d); the label is now from (%.1f, %.1f) to (%.1f, %.1f)\n",
              window.width, window.height, window.x, window.y, label.left, label.top, label.right,
              label.bottom);
}
