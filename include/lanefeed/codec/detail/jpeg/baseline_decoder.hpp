// Lanefeed's own decoder, for a window of a baseline JPEG. It gives libjpeg's bytes or nothing, and
// never an error of its own.
//
// It decodes four rows of MCUs at once, and so must know where they start. `survey` finds those
// checkpoints by skimming the file, unless a seek index has them already.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/dispatch.hpp"
#include "lanefeed/codec/detail/jpeg/pixel_rows.hpp"
#include "lanefeed/codec/detail/jpeg/read_scan.hpp"
#include "lanefeed/codec/detail/jpeg/survey.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

class BaselineDecoder {
 public:
  // `rows` is where `read` puts its strips.
  explicit BaselineDecoder(Buffer<std::uint8_t>& rows) : pixels_(rows) {}

  // `header` is libjpeg's, just after it has read that of `file`. False if the file is for libjpeg.
  bool open(const jpeg_decompress_struct& header, Bytes file) {
    if (!read_scan(header, scan_)) return false;
    // At the end of the file libjpeg's source switches to a buffer of its own.
    const Bytes coded(header.src->next_input_byte, header.src->bytes_in_buffer);
    if (coded.end() != file.end() || !stream_.assign(scan_, coded)) return false;
    kernels_ = active_block_kernels();
    pixels_.prepare(scan_, kernels_);
    return true;
  }

  const Scan& scan() const { return scan_; }

  // Room for the open image's checkpoints, `spacing` MCUs apart.
  std::uint64_t* checkpoint_room(int spacing) {
    return own_checkpoints_.reserve(checkpoint_count(scan_, spacing));
  }

  // Finds the checkpoints, and uses them. Gives none for an irregular stream.
  Checkpoints survey(int spacing) {
    std::uint64_t* const room = checkpoint_room(spacing);
    const bool regular = survey_.run(scan_, stream_, pixels_.codes(), kernels_, spacing, room);
    use({room, regular ? checkpoint_count(scan_, spacing) : 0}, spacing);
    return checkpoints_;
  }

  // They must outlive the last `read`.
  void use(Checkpoints checkpoints, int spacing) {
    checkpoints_ = checkpoints;
    spacing_ = spacing;
  }

  // The open image has its checkpoints.
  void start(Rect window) {
    pixels_.start({&scan_, &stream_, checkpoints_.data(), spacing_}, window);
  }

  // An empty view if these rows are for libjpeg after all, and the rest with them.
  ImageView<const std::uint8_t> read(int count) { return pixels_.read(count); }
  Rect rest() const { return pixels_.rest(); }

  std::size_t scratch_bytes() const {
    return sizeof *this + stream_.scratch_bytes() + own_checkpoints_.bytes() +
           survey_.scratch_bytes() + pixels_.scratch_bytes();
  }

 private:
  PixelRows pixels_;
  Survey survey_;
  Scan scan_;
  Stream stream_;
  BlockKernels kernels_ = {};
  Buffer<std::uint64_t> own_checkpoints_;
  Checkpoints checkpoints_;
  int spacing_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
