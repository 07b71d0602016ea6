// trace-release PHOTO...: trace-sample's float32 `train` epochs, in the first release's interface.
// release.py builds it in a copy of that commit.
#include <vector>

#include "sample_regions.hpp"

namespace lf = lanefeed;

int main(int count, char** arguments) {
  constexpr lf::Size size = {224, 224};
  std::vector<float> values(std::size_t{3} * size.width * size.height);
  const lf::AnyTensorView slot(values.data(), lf::DType::float32, lf::Layout::nchw, size, 3);
  bench::trace_epochs(
      bench::read_photos(arguments + 1, arguments + count),
      [](const lf::PipelineOptions& options) {
        return lf::Pipeline(
            {lf::RandomResizedCrop(224), lf::RandomHorizontalFlip(), lf::Normalize::imagenet()},
            options);
      },
      [&](const lf::Pipeline& pipeline, const bench::Photo& photo, lf::Rng rng,
          lf::Workspace& workspace) { pipeline.run(photo, rng, workspace, slot); });
}
