// Runs a piece of a test on every instruction set, and on the mix of them that dispatch picks.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "lanefeed/kernels/detail/kernel_table.hpp"
#include "lanefeed/simd/isa.hpp"

namespace support {

template <class Body>
void on_each_isa(const Body& body) {
  for (const lanefeed::Isa isa : lanefeed::available_isas()) {
    INFO("on ", std::string(lanefeed::isa_name(isa)));
    lanefeed::set_isa(isa);
    REQUIRE(lanefeed::detail::active_kernels().isa == isa);
    body();
  }
  lanefeed::detail::choose_isa_again();
  if (lanefeed::detail::mixes_in_sve()) {
    INFO("with some kernels on SVE");
    body();
  }
}

}  // namespace support
