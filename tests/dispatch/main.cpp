// main plain|both: checks what work.cpp computes, and prints the instruction set that it used.
#include <cstdio>
#include <cstring>
#include <vector>

#include "support/pictures.hpp"
#include "support/reference_resize.hpp"
#include "work.hpp"

namespace lf = lanefeed;

namespace {

bool check(Work* work) {
  const lf::Image in = support::make_picture({120, 90});
  lf::Image out({70, 50}, 3);
  std::vector<float> floats(70 * 50 * 3);
  std::puts(work(in, out, floats.data()));
  const lf::Image expected = reference::resize(support::part_of(in, {1, 1, 100, 80}), out.size(),
                                               lf::Filter::lanczos, lf::Pillow::v13);
  bool right = support::same_pixels(out, expected);
  for (int i = 0; i < 70 * 50; ++i) {
    right =
        right &&
        floats[i] == (static_cast<float>(expected.view().data()[3 * i]) / 255 - 0.485F) / 0.229F;
  }
  try {
    work(support::part_of(in, {0, 0, 5, 5}), out, floats.data());
  } catch (const lf::ArgumentError& error) {
    return right && std::strstr(error.what(), "outside its 5x5 image") != nullptr;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool both = argc > 1 && std::strcmp(argv[1], "both") == 0;
  return check(plain_work) && (!both || check(tuned_work)) ? 0 : 1;
} catch (const lf::Error& error) {
  std::puts(error.what());
  return 2;
}
