// bench-letterbox ROUNDS: for each round, prints the seconds of a letterbox pipeline, of its resize
// and a collate of the whole slot, and of its resize and a collate of the picture alone.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

namespace lf = lanefeed;

namespace {

double seconds_of(const std::function<void()>& call) {
  constexpr int calls = 20;
  call();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

lf::Image noise(lf::Size size) {
  lf::Image image(size, 3);
  lf::Rng rng(0);
  for (int i = 0; i < size.width * size.height * 3; ++i) {
    image.data()[i] = static_cast<std::uint8_t>(rng.bits());
  }
  return image;
}

}  // namespace

int main(int argc, char** argv) try {
  const lf::Image frame = noise({1280, 720});
  lf::Image square = noise({640, 640});
  const lf::ImageView<std::uint8_t> picture = lf::crop(square, {0, 140, 640, 360});
  std::vector<float> floats(std::size_t{3} * 640 * 640);
  const lf::TensorView<float> slot(floats.data(), square.size(), 3);
  const lf::TensorView<float> middle(&slot(0, 140, 0), picture.size(), 3, slot.strides());

  lf::CenterCrop pad(640);
  pad.fill = 114;
  lf::PipelineOptions options;
  options.channel_order = lf::ChannelOrder::bgr;
  const lf::Pipeline letterbox({lf::ResizeKeepRatio(640, 1), pad}, options);
  lf::Workspace workspace;
  lf::Resizer resize;
  const lf::CollateOptions swap = {lf::Flip::none, lf::ChannelOrder::bgr};

  const std::function<void()> contenders[] = {
      [&] { letterbox.run(frame, lf::Rng(0), workspace, slot); },
      [&] {
        resize(frame, picture);
        lf::collate(square, slot, swap);
      },
      [&] {
        resize(frame, picture);
        lf::collate(picture, middle, swap);
      }};
  for (long round = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1; round > 0; --round) {
    double seconds[3] = {};
    for (int turn = 0; turn < 3; ++turn) {
      const int which = round % 2 == 0 ? turn : 2 - turn;
      seconds[which] = seconds_of(contenders[which]);
    }
    std::printf("%.9f %.9f %.9f\n", seconds[0], seconds[1], seconds[2]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
