#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/simd/detail/choice.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int with_sve_bit = 256;

// The active Isa, perhaps with that bit, or -1 before the first use. C linkage gives the process
// one, even where its source files were built for different CPUs.
extern "C" {
inline int lanefeed_detail_active_isa = -1;
}

inline const IsaChoice& isa_choice() {
  static const IsaChoice choice = choose_isas(detect_cpu());
  return choice;
}

inline Isa find_isa(const char* name, const char* asked_by) {
  for (const Isa isa : available_isas()) {
    if (std::strcmp(name, isa_name(isa)) == 0) return isa;
  }
  char list[64];
  std::size_t length = 0;
  for (const Isa isa : available_isas()) {
    length += std::snprintf(list + length, sizeof list - length, "%s%s", length > 0 ? ", " : "",
                            isa_name(isa));
  }
  fail<ArgumentError>("%s asks for the instruction set \"%s\", but those available are: %s",
                      asked_by, name, list);
}

inline int isa_state() {
  int active = __atomic_load_n(&lanefeed_detail_active_isa, __ATOMIC_RELAXED);
  if (active >= 0) return active;
  const char* forced = std::getenv("LANEFEED_ISA");
  const int state =
      forced != nullptr && *forced != '\0'
          ? static_cast<int>(find_isa(forced, "LANEFEED_ISA"))
          : static_cast<int>(isa_choice().fastest) | (isa_choice().with_sve ? with_sve_bit : 0);
  // A `set_isa` on another thread wins.
  const bool first = __atomic_compare_exchange_n(&lanefeed_detail_active_isa, &active, state, false,
                                                 __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return first ? state : active;
}

LANEFEED_INLINE bool mixes_in_sve() { return (isa_state() & with_sve_bit) != 0; }

LANEFEED_INLINE void choose_isa_again() {
  __atomic_store_n(&lanefeed_detail_active_isa, -1, __ATOMIC_RELAXED);
}

}  // namespace detail

LANEFEED_INLINE const char* isa_name(Isa isa) {
  switch (isa) {
    case Isa::portable:
      return "portable";
    case Isa::avx2:
      return "avx2";
    case Isa::neon:
      return "neon";
    case Isa::neon_dot:
      return "neon_dot";
    case Isa::sve:
      return "sve";
    case Isa::sve2:
      return "sve2";
  }
  return "unknown";
}

LANEFEED_INLINE Span<const Isa> available_isas() {
  return {detail::isa_choice().available, detail::isa_choice().count};
}

LANEFEED_INLINE Isa active_isa() {
  return static_cast<Isa>(detail::isa_state() & ~detail::with_sve_bit);
}

LANEFEED_INLINE void set_isa(Isa isa) {
  __atomic_store_n(&detail::lanefeed_detail_active_isa,
                   static_cast<int>(detail::find_isa(isa_name(isa), "set_isa")), __ATOMIC_RELAXED);
}

LANEFEED_END_NAMESPACE
