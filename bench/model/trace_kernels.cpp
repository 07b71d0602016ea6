// trace-kernels NAME...: runs cases of kernels/cases.hpp for the cost model. A resize to 224x224
// may start from any size, as in resize/bilinear/rgb/300x200_to_224x224.
#include <cstdio>

#include "kernels/cases.hpp"
#include "region.hpp"

namespace {

bench::Case find_case(const std::string& name) {
  static const std::vector<bench::Case> all = bench::all_cases();
  for (const bench::Case& which : all) {
    if (which.name == name) return which;
  }
  const std::string last = name.substr(name.rfind('/') + 1);
  if (name.rfind("memcpy/", 0) == 0) return bench::memcpy_case(std::stoul(last));
  std::size_t digits = 0;
  const int width = std::stoi(last, &digits);
  const int height = std::stoi(last.substr(digits + 1));
  for (int filter = 0; filter < 6; ++filter) {
    bench::Case which = bench::resize_case(static_cast<lanefeed::Filter>(filter), 3,
                                           {width, height}, bench::side224);
    if (which.name == name) return which;
  }
  throw std::invalid_argument("there is no case " + name);
}

}  // namespace

int main(int argc, char** argv) {
  bench::Buffers buffers(1 << 20);
  for (int i = 1; i < argc; ++i) {
    const bench::Case which = find_case(argv[i]);
    if (which.copy_bytes() > 1 << 20)
      throw std::invalid_argument(which.name + " is too large to trace");
    if (i == 1) buffers.run(which);  // binds symbols
    bench::traced_region(which.name, [&] { buffers.run(which); });
  }
}
