// trace-augment PHOTO CASE...: runs the kernels for colour, blurs and warps for the cost model.
// PHOTO holds the bytes of a 224x224 RGB image. A CASE is a kernel's name and then its numbers, in
// one argument, as in "adjust_hue 0.1". A warp's matrix is followed by its filter's name.
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "region.hpp"

namespace {

namespace lf = lanefeed;

constexpr lf::Size photo_size = {224, 224};

struct Case {
  explicit Case(const std::string& text) {
    std::istringstream words(text);
    words >> kernel;
    for (std::string word; words >> word;) {
      if (word == "bilinear") {
        filter = lf::Filter::bilinear;
      } else if (word == "bicubic") {
        filter = lf::Filter::bicubic;
      } else if (word != "nearest") {
        numbers.push_back(std::stod(word));
      }
    }
    if (kernel != "apply_table") return;
    for (std::size_t i = 0; i < 3 * std::size_t{256}; ++i)
      table.levels[i / 256][i % 256] = static_cast<std::uint8_t>(numbers.at(i));
  }

  std::string kernel;
  std::vector<double> numbers;
  lf::Filter filter = lf::Filter::nearest;
  lf::Table table = {};
};

struct Images {
  lf::Image in{photo_size, 3}, second{photo_size, 3}, out{photo_size, 3}, grey{photo_size, 1};
  lf::Histogram counts = {};
};

std::function<void()> call_of(const Case& which, Images& x) {
  const auto n = [&which](int i) { return which.numbers.at(i); };
  const auto whole = [n](int i) { return static_cast<int>(n(i)); };
  const std::map<std::string, std::function<void()>> calls = {
      {"histogram", [&x] { x.counts = lf::histogram(x.in); }},
      {"apply_table", [&] { lf::apply_table(x.in, x.out, which.table); }},
      {"invert", [&x] { lf::invert(x.in, x.out); }},
      {"posterize", [=, &x] { lf::posterize(x.in, x.out, whole(0)); }},
      {"solarize", [=, &x] { lf::solarize(x.in, x.out, n(0)); }},
      {"autocontrast", [&x] { lf::autocontrast(x.in, x.out); }},
      {"equalize", [&x] { lf::equalize(x.in, x.out); }},
      {"to_grayscale", [&x] { lf::to_grayscale(x.in, x.grey); }},
      {"blend", [=, &x] { lf::blend(x.in, x.second, x.out, n(0)); }},
      {"adjust_brightness", [=, &x] { lf::adjust_brightness(x.in, x.out, n(0)); }},
      {"adjust_contrast", [=, &x] { lf::adjust_contrast(x.in, x.out, n(0)); }},
      {"adjust_saturation", [=, &x] { lf::adjust_saturation(x.in, x.out, n(0)); }},
      {"adjust_hue", [=, &x] { lf::adjust_hue(x.in, x.out, n(0)); }},
      {"adjust_sharpness", [=, &x] { lf::adjust_sharpness(x.in, x.out, n(0)); }},
      {"pillow_gaussian_blur", [=, &x] { lf::pillow_gaussian_blur(x.in, x.out, n(0)); }},
      {"gaussian_blur",
       [=, &x] {
         lf::gaussian_blur(x.in, x.out, {whole(0), whole(0)}, n(1), n(1));
       }},
      {"warp_affine",
       [n, &which, &x] {
         lf::warp_affine(x.in, x.out, {n(0), n(1), n(2), n(3), n(4), n(5)}, which.filter);
       }},
      {"warp_perspective",
       [n, &which, &x] {
         lf::warp_perspective(x.in, x.out, {n(0), n(1), n(2), n(3), n(4), n(5), n(6), n(7)},
                              which.filter);
       }},
  };
  return calls.at(which.kernel);
}

}  // namespace

int main(int argc, char** argv) {
  Images images;
  std::ifstream file(argc > 1 ? argv[1] : "", std::ios::binary);
  for (int y = 0; y < photo_size.height; ++y)
    file.read(reinterpret_cast<char*>(images.in.view().row(y)),
              std::streamsize{photo_size.width} * 3);
  if (!file) throw std::invalid_argument("the first argument must be a file of 224x224 RGB");
  // This also picks the instruction set, outside any region.
  lf::flip(images.in, images.second, lf::Flip::both);

  for (int i = 2; i < argc; ++i) {
    const Case which(argv[i]);
    bench::traced_region(argv[i], call_of(which, images));
  }
}
