// Runs a piece of a test on every instruction set.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "lanefeed/kernels/detail/kernel_table.hpp"
#include "lanefeed/simd/isa.hpp"

namespace support {

template <class Body>
void on_each_isa(const Body& body) {
  const lanefeed::Isa before = lanefeed::active_isa();
  for (const lanefeed::Isa isa : lanefeed::available_isas()) {
    INFO("on ", std::string(lanefeed::isa_name(isa)));
    lanefeed::set_isa(isa);
    REQUIRE(lanefeed::detail::active_kernels().isa == isa);
    body();
  }
  lanefeed::set_isa(before);
}

}  // namespace support
