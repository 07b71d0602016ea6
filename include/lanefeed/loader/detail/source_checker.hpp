// Reads and decodes every sample of a source.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/loader/detail/check_tally.hpp"
#include "lanefeed/loader/detail/source_pass.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class SourceChecker final : public SourcePass {
 public:
  SourceChecker(std::shared_ptr<const Source> from, DecodeOptions options)
      : SourcePass(std::move(from), "the check"), options_(std::move(options)) {}

  // Once, after the run.
  CheckResult result() { return std::move(tally_).finish(); }

 private:
  void work() override {
    Sample sample(options_.max_file_bytes);
    Sample mask(options_.max_file_bytes);
    Decoder decoder;
    for_each_sample([&](std::size_t index) { check(index, sample, mask, decoder); });
  }

  void check(std::size_t index, Sample& sample, Sample& mask, Decoder& decoder) {
    bool was_read = false;
    ImageInfo info;
    std::string harm;
    std::int64_t label = no_label;
    try {
      sample.clear();
      source().read(index, sample);
      label = source().label(index);
      if (has_masks_) read_mask(source(), index, mask);
      was_read = true;
      info = decode_and_discard(sample, options_, decoder);
      if (!sample.has_pixels()) harm = damage(decoder);
      if (has_masks_) check_mask(mask, info.size, decoder);
    } catch (const std::bad_alloc&) {
      return note(&CheckTally::add_bad, index, "there is not enough memory to decode it");
    } catch (const ArgumentError& error) {
      if (was_read) throw;  // the options are at fault
      return note(&CheckTally::add_bad, index, error.what());
    } catch (...) {
      return note(&CheckTally::add_bad, index, current_cause());
    }
    if (!harm.empty()) note(&CheckTally::add_damaged, index, harm);
    const std::lock_guard<std::mutex> lock(mutex_);
    tally_.add_good(info, sample.bytes().size(), label);
  }

  void check_mask(const Sample& mask, Size image, Decoder& decoder) const {
    for_mask([&] {
      const ImageInfo ids = decode_and_discard(mask, mask_decode_options(options_), decoder);
      check_mask_channels(ids.channels);
      check_mask_size(ids.size, image);
    });
  }

  static ImageInfo decode_and_discard(const Sample& sample, const DecodeOptions& options,
                                      Decoder& decoder) {
    if (sample.has_pixels()) return {sample.pixels().size(), sample.pixels().channels(), "pixels"};
    constexpr int strip = 16;
    const ImageInfo info = decoder.open(sample.bytes(), options);
    RowReader& rows = read_window(decoder, {0, 0, info.size.width, info.size.height});
    for (int left = info.size.height; left > 0; left -= strip) rows.read(std::min(left, strip));
    return info;
  }

  void note(void (CheckTally::*add)(BadSample), std::size_t index, std::string cause) {
    // The source is never called under the lock.
    BadSample sample{index, name_of(source(), index), std::move(cause)};
    const std::lock_guard<std::mutex> lock(mutex_);
    (tally_.*add)(std::move(sample));
  }

  const DecodeOptions options_;
  const bool has_masks_ = source().has_masks();

  // Guards the rest.
  std::mutex mutex_;
  CheckTally tally_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
