// Resize, crop, flip and collate on the caller's memory and threads. Links Highway and SLEEF only.
#pragma once

#include "lanefeed/core/error.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/kernels/resize.hpp"
#include "lanefeed/simd/isa.hpp"
