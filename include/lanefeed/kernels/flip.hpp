// Mirroring.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/flip_direction.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Copies `source` to `destination`, mirrored. They may be the very same view, but must not
/// otherwise overlap. Throws ArgumentError if their shapes differ. Thread-safe.
void flip(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
          Flip direction);

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/flip.hpp"
#endif
