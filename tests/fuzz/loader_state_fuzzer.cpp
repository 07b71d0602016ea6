// A loader's saved state: as text, and as the numbers of one to write and read back.
#include <algorithm>
#include <cstring>
#include <string_view>

#include "fuzz.hpp"
#include "lanefeed/loader/detail/state.hpp"

namespace detail = lanefeed::detail;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  detail::LoaderState state;
  std::copy_n(data, std::min(size, sizeof state), reinterpret_cast<std::uint8_t*>(&state));
  const detail::LoaderState again = detail::parse_loader_state(detail::format_loader_state(state));
  fuzz::require(std::memcmp(&state, &again, sizeof state) == 0, "a state reads back as written");

  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    state = detail::parse_loader_state(text);
  } catch (const lanefeed::DataError&) {
    return 0;
  }
  fuzz::require(text.find(detail::format_loader_state(state)) != std::string_view::npos,
                "only what a loader writes is accepted");
  return 0;
}
