// Resize, crop, flip, collate, colours, blurs and warps, on the caller's memory and threads. Links
// Highway and SLEEF only.
//
// Include this header or lanefeed.hpp. The headers that they include are the reference, and
// follow these rules:
// - Any function that allocates may throw std::bad_alloc. Other exceptions are named where they
//   are thrown, and an accessor that names none throws none.
// - Values, views and option structs are as thread-safe as an int: share one that nobody changes.
//   Every other class, and every function, says what it allows.
// - Structs gain members, at their end, and enums gain enumerators.
// - Whatever is in a namespace `detail` is private.
#pragma once

#include "lanefeed/core/error.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/kernels/blur.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/color.hpp"
#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/kernels/resize.hpp"
#include "lanefeed/kernels/warp.hpp"
#include "lanefeed/simd/isa.hpp"
