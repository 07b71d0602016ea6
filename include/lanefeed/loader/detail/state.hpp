// A loader's saved place, as one line: "lanefeed-state 1 epoch=3 batches=17 ... check=123".
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/core/rng.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct LoaderState {
  std::uint64_t epoch = 0;
  std::uint64_t batches = 0;  // that the consumer has had
  std::uint64_t bad = 0;      // among their samples
  std::uint64_t rank = 0;
  std::uint64_t order = 0;  // the fingerprint of a caller's order, or 0

  // What must be the same for the rest of the epoch to be the same.
  std::uint64_t samples = 0;
  std::uint64_t data = 0;
  std::uint64_t recipe = 0;
  std::uint64_t seed = 0;
  std::uint64_t shuffle = 0;
  std::uint64_t batch_size = 0;
  std::uint64_t drop_last = 0;
  std::uint64_t world_size = 0;
  std::uint64_t sharding = 0;
};

struct StateField {
  const char* name;
  std::uint64_t LoaderState::*value;
  const char* must_match;  // what a message calls it, or null if it may differ
};

inline constexpr StateField state_fields[] = {
    {"epoch", &LoaderState::epoch, nullptr},
    {"batches", &LoaderState::batches, nullptr},
    {"bad", &LoaderState::bad, nullptr},
    {"rank", &LoaderState::rank, nullptr},
    {"order", &LoaderState::order, nullptr},
    {"samples", &LoaderState::samples, "data set"},
    {"data", &LoaderState::data, "data set"},
    {"recipe", &LoaderState::recipe, "recipe"},
    {"seed", &LoaderState::seed, "seed"},
    {"shuffle", &LoaderState::shuffle, "order"},
    {"batch_size", &LoaderState::batch_size, "batch size"},
    {"drop_last", &LoaderState::drop_last, "order"},
    {"world_size", &LoaderState::world_size, "number of ranks"},
    {"sharding", &LoaderState::sharding, "order"},
};

inline std::uint64_t state_check(const LoaderState& state) {
  Rng hash(0);
  for (const StateField& field : state_fields) hash = hash.stream(state.*field.value);
  return hash.bits();
}

inline std::string format_loader_state(const LoaderState& state) {
  std::string text = "lanefeed-state 1";
  for (const StateField& field : state_fields) {
    text += formatted(" %s=%" PRIu64, field.name, state.*field.value);
  }
  return text + formatted(" check=%" PRIu64, state_check(state));
}

// Throws DataError for anything that format_loader_state would not write, but for blanks around it.
inline LoaderState parse_loader_state(std::string_view text) {
  constexpr std::size_t longest = 1024;
  text = without_blanks(text);
  const Vector<std::string_view> words = fields_of(text.substr(0, longest), ' ');
  const long long version = words.size() >= 2 ? parse_count(words[1]).value_or(-1) : -1;
  if (words[0] != "lanefeed-state" || version < 0) {
    fail<DataError>("this is not a loader's state, which starts with \"lanefeed-state\"");
  }
  if (version != 1) {
    fail<DataError>("the loader's state has version %lld, and this release reads only 1", version);
  }
  LoaderState state;
  for (std::size_t i = 0; i < std::min(std::size(state_fields), words.size() - 2); ++i) {
    const std::string_view digits = words[i + 2].substr(words[i + 2].find('=') + 1);
    from_decimal(digits.data(), digits.data() + digits.size(), state.*state_fields[i].value);
  }
  if (format_loader_state(state) != text) {
    fail<DataError>("the loader's state is cut short or has been changed");
  }
  return state;
}

inline void check_same_run(const LoaderState& saved, const LoaderState& own) {
  for (const StateField& field : state_fields) {
    if (field.must_match != nullptr && saved.*field.value != own.*field.value) {
      fail<ArgumentError>("the state is for a different %s: it has %s=%" PRIu64
                          ", and this loader %" PRIu64,
                          field.must_match, field.name, saved.*field.value, own.*field.value);
    }
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
