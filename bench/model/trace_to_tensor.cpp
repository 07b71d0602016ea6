// trace-to-tensor PIXELS: stands in for torch, which is too large to trace. It makes the passes
// that torchvision's ToTensor and Normalize make over an RGB image, as loops that the compiler
// vectorizes, without torch's allocations and dispatch.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "region.hpp"

namespace {

template <class In, class Out, class Formula>
[[gnu::noinline]] void pass(const In* in, Out* out, std::size_t count, std::size_t stride,
                            float operand, Formula formula) {
  asm volatile("" : "+m"(operand));  // torch does not know it in advance either
  const float value = operand;
  if (stride == 3) {
    for (std::size_t i = 0; i < count; ++i) out[i] = formula(in[3 * i], value);
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = formula(in[i], value);
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::size_t plane = std::stoul(count == 2 ? arguments[1] : ""), all = 3 * plane;
  std::vector<std::uint8_t> image(all, 100), array(all), planes(all);
  std::vector<float> floats(all), scaled(all), tensor(all);
  const auto same = [](auto value, float) { return value; };
  const auto less = [](float value, float mean) { return value - mean; };
  const auto over = [](float value, float divisor) { return value / divisor; };
  bench::traced_region("to tensor", [&] {
    array = image;                       // numpy.array
    for (std::size_t c = 0; c < 3; ++c)  // permute, contiguous
      pass(&array[c], &planes[c * plane], plane, 3, 0, same);
    pass(planes.data(), floats.data(), all, 1, 0, same);       // to(float32)
    pass(floats.data(), scaled.data(), all, 1, 255, over);     // div
    tensor = scaled;                                           // clone
    pass(tensor.data(), tensor.data(), all, 1, 0.45F, less);   // sub_
    pass(tensor.data(), tensor.data(), all, 1, 0.225F, over);  // div_
  });
}
