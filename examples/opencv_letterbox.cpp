// A detector's letterbox in a server: a BGR or BGRA cv::Mat goes into a planar RGB blob, with no
// copy or conversion before it, and a detection is taken back to the frame.
#include <cstdint>
#include <cstdio>

#include <lanefeed/lanefeed.hpp>
#include <opencv2/core.hpp>

namespace lf = lanefeed;

constexpr int side = 640;

// Shares the pixels. The step makes it right for a region of a larger Mat too.
lf::ImageView<const std::uint8_t> view_of(const cv::Mat& frame) {
  CV_Assert(frame.dims == 2 && frame.depth() == CV_8U);
  return {frame.ptr(),
          {frame.cols, frame.rows},
          frame.channels(),
          static_cast<std::ptrdiff_t>(frame.step[0])};
}

lf::Pipeline make_letterbox() {
  lf::CenterCrop margins(side);
  margins.fill = 114;
  lf::PipelineOptions options;
  options.channel_order = lf::ChannelOrder::bgr;  // swaps OpenCV's BGR to RGB
  return lf::Pipeline({lf::ResizeKeepRatio(side, 1), margins}, options);
}

// Undoes the plan's scale and shift, which it finds from where the frame's corners land.
cv::Rect2d in_frame(const lf::Plan& plan, const cv::Rect2d& detection) {
  const lf::Size frame = plan.source_size();
  const lf::Point first = plan.map(lf::Point{0, 0});
  const lf::Point last = plan.map(lf::Point{1.0 * frame.width, 1.0 * frame.height});
  const double across = frame.width / (last.x - first.x);
  const double down = frame.height / (last.y - first.y);
  return {(detection.x - first.x) * across, (detection.y - first.y) * down,
          detection.width * across, detection.height * down};
}

int main() {
  const lf::Pipeline letterbox = make_letterbox();  // shared by all threads
  lf::Workspace workspace;                          // one for each thread

  const int shape[] = {1, 3, side, side};
  cv::Mat blob(4, shape, CV_32F);
  const lf::TensorView<float> slot(blob.ptr<float>(), {side, side}, 3);

  for (const int type : {CV_8UC3, CV_8UC4}) {
    const cv::Mat screen(1080, 1920, type, cv::Scalar(51, 102, 255, 128));
    const cv::Mat frame = screen(cv::Rect(100, 50, 1280, 720));
    // The slot has three channels, so a fourth is dropped. Without Normalize, floats are 0 to 1.
    const lf::Plan plan = letterbox.run(view_of(frame), lf::Rng(0), workspace, slot);

    const cv::Rect2d box = in_frame(plan, {100, 200, 50, 40});
    std::printf("%d channels: RGB %.2f %.2f %.2f, margin %.2f, box %gx%g at (%g, %g)\n",
                frame.channels(), slot(0, 320, 320), slot(1, 320, 320), slot(2, 320, 320),
                slot(0, 0, 0), box.width, box.height, box.x, box.y);
  }
}
