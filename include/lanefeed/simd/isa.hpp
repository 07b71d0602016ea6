// Which instruction set the kernels use. Every one gives the same bytes.
#pragma once

#include "lanefeed/core/span.hpp"
#include "lanefeed/simd/isa_names.hpp"

LANEFEED_BEGIN_NAMESPACE

// These functions are thread-safe.

/// The enumerator's name, as LANEFEED_ISA spells it.
const char* isa_name(Isa isa);

/// The instruction sets that both this build and this CPU have, starting with `portable`.
Span<const Isa> available_isas();

/// The one in use: the last given to `set_isa`, else the one that the environment variable
/// LANEFEED_ISA names, else the fastest for most kernels; those for which another is faster then
/// use that. If LANEFEED_ISA names one that is not available, this and every kernel throw an
/// ArgumentError that lists those that are.
Isa active_isa();

/// Makes later kernel calls, on all threads, use `isa`. Throws ArgumentError if it is not
/// available.
void set_isa(Isa isa);

namespace detail {

// Whether the kernels that `sve_kernel_names` lists run on SVE, although `active_isa()` is NEON's.
// They do not once an instruction set is forced.
bool mixes_in_sve();
inline constexpr const char* sve_kernel_names =
    "flips, collate to bytes, gaussian_blur and nearest warps";

// Undoes `set_isa`.
void choose_isa_again();

}  // namespace detail

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/simd/impl/isa.hpp"
#endif
