// What Resizer does, for callers whose filter varies or whose rows arrive in strips.
#pragma once

#include <cstdint>

#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/kernels/resize.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

void check_pillow(Pillow pillow);

Rect resize_source_window(const ResizeGeometry& geometry, Filter filter);

// `rows` yields the source window; all of it is read.
void resize(const ResizeGeometry& geometry, Filter filter, Pillow pillow, RowReader& rows,
            ResizeScratch& scratch, ImageView<std::uint8_t> destination);

}  // namespace detail
LANEFEED_END_NAMESPACE
