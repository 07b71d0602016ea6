// trace-seek REGION[,REGION...] PHOTO...
//
// Decodes the train recipe's crop of each photo for the Arm cost model: `off` with libjpeg-turbo,
// `first` with an index that never hits, and `warm` with one that always does. `kernels` runs each
// block kernel alone.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/codec/detail/jpeg/dispatch.hpp"
#include "lanefeed/pipeline/pipeline.hpp"
#include "lanefeed/pipeline/steps.hpp"
#include "model/region.hpp"

namespace {

namespace lf = lanefeed;
namespace jpeg = lanefeed::detail::jpeg;

using Photos = std::vector<std::vector<std::uint8_t>>;

void trace_crops(const char* name, const Photos& photos, std::shared_ptr<lf::SeekIndex> index) {
  const lf::Pipeline train{lf::RandomResizedCrop(224)};
  lf::DecodeOptions options;
  options.libjpeg_only = !index;
  options.index = std::move(index);
  lf::Decoder decoder;
  const auto decode_crops = [&] {
    for (std::size_t i = 0; i < photos.size(); ++i) {
      const lf::Size size = decoder.open(photos[i], options).size;
      const lf::Rect window = train.plan(size, lf::Rng(0, 0, i)).source_window();
      lf::detail::RowReader& rows = lf::detail::read_window(decoder, window);
      for (int y = 0; y < window.height; y += 32) rows.read(std::min(32, window.height - y));
    }
  };
  // To fill the index, and grow the decoder's memory.
  if (options.index) decode_crops();
  bench::traced_region(name, decode_crops);
}

// Each makes 32,768 samples or pixels, in rows of 256. The IDCT gets the blocks that cost it most.
void trace_kernels() {
  jpeg::BlockKernels kernels = jpeg::active_block_kernels();
#if LANEFEED_BUILD_SVE
  // Even those that dispatch passes over.
  if (lf::active_isa() == lf::Isa::sve) kernels = jpeg::sve::kernels();
#endif
  alignas(32) static const std::int16_t quantizers[64] = {};
  alignas(32) static std::int16_t blocks[32][16 * 64];
  for (auto& row : blocks) std::fill(std::begin(row), std::end(row), std::int16_t{1});
  static const std::uint8_t in[512] = {};
  static std::uint8_t out[8 * 128];
  bench::traced_region("idct", [&] {
    for (auto& row : blocks) kernels.idct({row, quantizers, 16, 64, out, 8, 128});
  });
  bench::traced_region("upsample", [&] {
    for (int i = 0; i < 128; ++i) kernels.upsample({in + 1, in + 1, 128, 8, 7, out});
  });
  bench::traced_region("colour", [&] {
    for (int i = 0; i < 128; ++i) kernels.colour({in, in, in, 256, out});
  });
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 2) {
    std::fputs("usage: trace-seek REGION[,REGION...] PHOTO...\n", stderr);
    return 2;
  }
  Photos photos;
  for (int i = 2; i < count; ++i) {
    std::ifstream file(arguments[i], std::ios::binary);
    photos.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  const auto wanted = [regions = std::string(arguments[1])](const char* name) {
    return regions.find(name) != std::string::npos;
  };
  if (wanted("off")) trace_crops("off", photos, nullptr);
  if (wanted("first")) trace_crops("first", photos, std::make_shared<lf::SeekIndex>(0));
  if (wanted("warm")) trace_crops("warm", photos, std::make_shared<lf::SeekIndex>());
  if (wanted("kernels")) trace_kernels();
}
