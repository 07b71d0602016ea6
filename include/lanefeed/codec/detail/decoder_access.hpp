// What the pipeline and the loader may ask of a Decoder, beyond its public interface.
#pragma once

#include <cstddef>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/core/detail/row_reader.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// These two need an open image, and throw as Decoder::decode does.

// `window` of the image, in strips. The reader lives until the decoder's next call, and need not
// be read to its end.
RowReader& read_window(Decoder& decoder, Rect window);

// Divides the image's sides by the largest of 1, 2, 4 and 8 that leaves at least `least`, and
// returns that divisor. It is 1 unless the image is a JPEG, opened with `scaled_jpeg`. Pixel x
// then stands for pixels [x * divisor, (x + 1) * divisor), windows count in the new pixels, and
// `info().size` is the new size, rounded up. Call it at most once for each `open`.
int scale_down(Decoder& decoder, Size least);

// After a decode: damage to a JPEG's coded data that was worked around, as Pillow does, or "".
const char* damage(const Decoder& decoder);

// After a decode: whether Lanefeed's own JPEG decoder gave all of the window, and no library.
bool uses_own_decoder(const Decoder& decoder);

// Looks the open image up in its options' index, which adds it if need be. False if it is for
// libjpeg, or if a decode has found since that it is.
bool consult_index(Decoder& decoder);

// Lets go of the open image, if any, and of the index and custom decoder that its options gave.
void close_image(Decoder& decoder) noexcept;

// The memory that the decoder keeps between images, and a way to give it back, which closes the
// image.
std::size_t scratch_bytes(const Decoder& decoder);
void release_scratch(Decoder& decoder);

}  // namespace detail
LANEFEED_END_NAMESPACE
