// Uses the whole library from another project. It writes a flat grey JPEG to the path given, and
// fails unless a pipeline turns that into the same grey.
#include <fstream>
#include <vector>

#include <lanefeed/lanefeed.hpp>

#include "support/jpeg.hpp"

int main(int argc, char** argv) {
  namespace lf = lanefeed;
  if (argc != 2) return 2;
  const std::vector<std::uint8_t> grey(40 * 30 * 3, 128);
  const std::vector<std::uint8_t> jpeg = support::encode_jpeg({grey.data(), {40, 30}, 3});
  std::ofstream(argv[1], std::ios::binary)
      .write(reinterpret_cast<const char*>(jpeg.data()), static_cast<std::streamsize>(jpeg.size()));

  std::vector<std::uint8_t> sample(8 * 8 * 3);
  lf::Workspace workspace;
  const lf::Pipeline pipeline{lf::RandomResizedCrop(8)};
  pipeline.run(jpeg, lf::Rng(0), workspace, lf::TensorView<std::uint8_t>(sample.data(), {8, 8}, 3));
  return sample == std::vector<std::uint8_t>(sample.size(), 128) ? 0 : 1;
}
