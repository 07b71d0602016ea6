// Decodes a window of a baseline JPEG from the checkpoints in an index, and makes those if the
// index lacks them. It gives libjpeg's bytes or nothing, and never an error of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "lanefeed/codec/detail/jpeg/dispatch.hpp"
#include "lanefeed/codec/detail/jpeg/pixel_rows.hpp"
#include "lanefeed/codec/detail/jpeg/read_scan.hpp"
#include "lanefeed/codec/detail/jpeg/survey.hpp"
#include "lanefeed/codec/detail/seek/store.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

class BaselineDecoder {
 public:
  // `header` is libjpeg's, just after it has read that of `file`. False if the file is for libjpeg.
  // The store must outlive the last `read`.
  bool open(const jpeg_decompress_struct& header, Bytes file, seek::Store& store) {
    if (file.size() < store.least_file_bytes || !read_scan(header, scan_)) return false;
    // At the end of the file libjpeg's source switches to a buffer of its own.
    const Bytes coded(header.src->next_input_byte, header.src->bytes_in_buffer);
    if (coded.end() != file.end() || !stream_.assign(scan_, coded)) return false;
    const BlockKernels kernels = active_block_kernels();
    pixels_.prepare(scan_, kernels);

    spacing_ = checkpoint_spacing(scan_, file.size());
    const std::size_t count = checkpoint_count(scan_, spacing_);
    std::uint64_t* const own = checkpoints_.reserve(count);
    const seek::Hash image = seek::hash_bytes(file.data(), file.size());
    if (!store.find(image, count, own, record_)) {
      try {
        const bool regular = survey_.run(scan_, stream_, pixels_.codes(), kernels, spacing_, own);
        record_ = {own, regular ? count : 0};
      } catch (const std::bad_alloc&) {
        return false;  // A miss must not fail where a hit would not.
      }
      store.add(image, record_);
    }
    return !record_.empty();
  }

  void start(Rect window) { pixels_.start({&scan_, &stream_, record_.data(), spacing_}, window); }

  // An empty view if these rows are for libjpeg after all, and the rest with them.
  ImageView<const std::uint8_t> read(int count) { return pixels_.read(count); }
  Rect rest() const { return pixels_.rest(); }

  std::size_t scratch_bytes() const {
    return sizeof *this + stream_.scratch_bytes() + checkpoints_.bytes() + survey_.scratch_bytes() +
           pixels_.scratch_bytes();
  }

 private:
  PixelRows pixels_;
  Survey survey_;
  Scan scan_;
  Stream stream_;
  Buffer<std::uint64_t> checkpoints_;
  seek::Record record_;
  int spacing_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
