// Surveys every sample of a source into an index file.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/codec/detail/seek/file_writer.hpp"
#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/source.hpp"
#include "lanefeed/loader/detail/source_pass.hpp"
#include "lanefeed/loader/report.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class IndexBuilder final : public SourcePass {
 public:
  IndexBuilder(std::shared_ptr<const Source> from, const DecodeOptions& limits,
               std::shared_ptr<seek::FileWriter> writer)
      : SourcePass(std::move(from), "the seek index"),
        writer_(std::move(writer)),
        limits_(limits) {}

  // After the run. The file would pass for a whole index long after the storage had come back.
  void check_most_were_read() const {
    const std::size_t samples = source().size();
    if (unreadable_ <= samples / 2) return;
    fail<DataError>(
        "cannot build the seek index: %zu of %zu samples could not be read, such as %s: %s",
        unreadable_, samples, name_of(source(), example_.index).c_str(), example_.cause.c_str());
  }

 private:
  bool read(std::size_t index, Sample& sample) {
    std::string cause;
    try {
      sample.clear();
      source().read(index, sample);
      return true;
    } catch (...) {
      cause = current_cause();
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    if (unreadable_++ == 0 || index < example_.index) example_ = {index, {}, cause};
    return false;
  }

  void work() override {
    std::exception_ptr write_error;
    DecodeOptions options;
    options.max_pixels = limits_.max_pixels;
    options.max_file_bytes = limits_.max_file_bytes;
    options.max_scans = limits_.max_scans;
    options.index = std::make_shared<SeekIndex>(0);
    seek::StoreAccess::of(*options.index).sink = [&](seek::Hash image, seek::Record record) {
      try {
        writer_->add(image, record);
      } catch (const std::exception&) {
        write_error = std::current_exception();
      }
    };
    Sample sample(limits_.max_file_bytes);
    Decoder decoder;
    for_each_sample([&](std::size_t index) {
      if (!read(index, sample) || sample.has_pixels()) return;
      try {
        decoder.open(sample.bytes(), options);
        consult_index(decoder);
      } catch (const std::exception&) {
        return;  // a bad image is for the loader to report
      }
      if (write_error) std::rethrow_exception(write_error);
    });
    if (write_error) std::rethrow_exception(write_error);
  }

  const std::shared_ptr<seek::FileWriter> writer_;
  const DecodeOptions limits_;

  // Guards the rest.
  std::mutex mutex_;
  std::size_t unreadable_ = 0;
  BadSample example_;  // the first of those
};

}  // namespace detail
LANEFEED_END_NAMESPACE
