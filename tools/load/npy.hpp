// The header of a NumPy array file, format 1.0.
#pragma once

#include <cstddef>
#include <string>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/dtype.hpp"
#include "lanefeed/core/geometry.hpp"

namespace load {

// NumPy has no bfloat16, so those are stored as their bits.
inline std::string npy_header(std::size_t images, lanefeed::Size size, int channels,
                              lanefeed::DType dtype, lanefeed::Layout layout) {
  constexpr const char* types[] = {"|u1", "<f4", "<f2", "<u2"};
  const bool planar = layout == lanefeed::Layout::nchw;
  std::string header("\x93NUMPY\x01\x00\x76\x00", 10);  // 0x76 more bytes make 128
  header += lanefeed::detail::formatted(
      "{'descr': '%s', 'fortran_order': False, 'shape': (%zu, %d, %d, %d), }",
      types[static_cast<int>(dtype)], images, planar ? channels : size.height,
      planar ? size.height : size.width, planar ? size.width : channels);
  header.resize(127, ' ');
  return header + "\n";
}

}  // namespace load
