// Lanefeed's own decoder, for a window of a baseline JPEG. It gives libjpeg's bytes or nothing, and
// never an error of its own.
//
// It decodes four rows of MCUs at once, and so must know where they start. A survey finds those
// checkpoints by skimming the file down to the window, unless a seek index has them already.
#pragma once

#include <algorithm>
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
    kernels_ = active_block_kernels();
    surveyed_ = 0;
    recorded_ = {};
    if (!read_scan(header, scan_)) return false;
    // At the end of the file libjpeg's source switches to a buffer of its own.
    const Bytes coded(header.src->next_input_byte, header.src->bytes_in_buffer);
    return coded.end() == file.end() && stream_.assign(scan_, coded);
  }

  const Scan& scan() const { return scan_; }

  // Room for the open image's checkpoints, `spacing` MCUs apart.
  std::uint64_t* checkpoint_room(int spacing) {
    return spaced_.reserve(checkpoint_count(scan_, spacing));
  }

  // Those checkpoints, from a survey of the whole stream. Gives none if it is irregular.
  Checkpoints survey(int spacing) {
    if (!survey_to(scan_.mcus())) return {};
    std::uint64_t* const room = checkpoint_room(spacing);
    const std::size_t count = checkpoint_count(scan_, spacing);
    for (std::size_t i = 0; i < count; ++i) room[i] = found_.data()[i * spacing];
    return {room, count};
  }

  // What `survey` once gave for the same bytes. They must outlive the last `read`.
  void use(Checkpoints checkpoints, int spacing) {
    recorded_ = checkpoints;
    spacing_ = spacing;
  }

  // Of the whole stream, whatever the windows so far.
  bool is_regular() { return !recorded_.empty() || survey_to(scan_.mcus()); }

  // False if the window is for libjpeg after all. Damage further down does not count: libjpeg would
  // stop before it too, and give the same pixels without a word.
  bool start(Rect window) {
    const Rect area = PixelRows::mcus_under(scan_, window);
    // libjpeg may read one row more.
    const int needed = std::min((area.y + area.height + 1) * scan_.mcus_across(), scan_.mcus());
    Coded coded = {&scan_, &stream_, recorded_.data(), spacing_};
    if (surveyed_ >= needed || !record_pays(area.height, needed)) {
      // A second survey takes all the rest, so that many windows cost no more than two.
      if (surveyed_ < needed && !survey_to(surveyed_ == 0 ? needed : scan_.mcus())) return false;
      coded = {&scan_, &stream_, found_.data(), 1};
    }
    pixels_.start(coded, kernels_, window);
    return true;
  }

  // An empty view if these rows are for libjpeg after all, and the rest with them.
  ImageView<const std::uint8_t> read(int count) { return pixels_.read(count); }
  Rect rest() const { return pixels_.rest(); }

  std::size_t scratch_bytes() const {
    return sizeof *this + stream_.scratch_bytes() + found_.bytes() + spaced_.bytes() +
           survey_.scratch_bytes() + pixels_.scratch_bytes();
  }

 private:
  bool survey_to(int mcus) {
    if (surveyed_ >= mcus) return true;
    surveyed_ = 0;
    if (survey_.run(scan_, stream_, kernels_, mcus, found_.reserve(mcus))) surveyed_ = mcus;
    return surveyed_ > 0;
  }

  // Each of the `rows` is decoded from the checkpoint or the restart before it. A nearly blank
  // image has those so far apart that a survey of its first `mcus` costs less.
  bool record_pays(int rows, int mcus) const {
    const int apart =
        scan_.restart_interval > 0 ? std::min(scan_.restart_interval, spacing_) : spacing_;
    return !recorded_.empty() && std::int64_t{rows} * apart / 2 < mcus;
  }

  PixelRows pixels_;
  Survey survey_;
  Scan scan_;
  Stream stream_;
  BlockKernels kernels_ = {};
  // A checkpoint for each of the first `surveyed_` MCUs.
  Buffer<std::uint64_t> found_;
  int surveyed_ = 0;
  Buffer<std::uint64_t> spaced_;
  Checkpoints recorded_;
  int spacing_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
