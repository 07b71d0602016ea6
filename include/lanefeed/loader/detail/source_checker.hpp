// Reads and decodes every sample of a source, on short-lived threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <new>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/loader/detail/check_tally.hpp"
#include "lanefeed/loader/detail/reading.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class SourceChecker {
 public:
  SourceChecker(const Source& source, const CheckOptions& options)
      : source_(source), samples_(source.size()), options_(options) {}

  CheckResult run(std::size_t threads) {
    read_ahead_ = read_ahead_distance(threads);
    Vector<std::thread> workers;
    try {
      while (workers.size() < std::min(threads, samples_) && start(workers)) {
      }
      while (!wait_a_tick(workers.size())) report_progress(done_);
    } catch (...) {
      next_ = samples_;
      for (std::thread& worker : workers) worker.join();
      throw;
    }
    for (std::thread& worker : workers) worker.join();
    if (error_) std::rethrow_exception(error_);
    report_progress(samples_);
    return std::move(tally_).finish();
  }

 private:
  // False if the system has no more threads to give, and some are running.
  bool start(Vector<std::thread>& workers) {
    try {
      workers.emplace_back([this] { work(); });
      return true;
    } catch (const std::system_error& error) {
      if (workers.empty()) fail<Error>("cannot start a thread for the check: %s", error.what());
      return false;
    }
  }

  // True once all have ended.
  bool wait_a_tick(std::size_t workers) {
    std::unique_lock<std::mutex> lock(mutex_);
    return one_ended_.wait_for(lock, std::chrono::milliseconds(100),
                               [&] { return ended_ == workers; });
  }

  void report_progress(std::size_t done) const {
    if (options_.on_progress) options_.on_progress(done, samples_);
  }

  void work() {
    try {
      Sample sample(options_.decode.max_file_bytes);
      Decoder decoder;
      for (std::size_t i = next_++; i < samples_; i = next_++, ++done_) check(i, sample, decoder);
    } catch (...) {
      const std::exception_ptr error = std::current_exception();
      end(error ? error : std::make_exception_ptr(Error("the source ended a thread of the check")));
      if (!error) throw;  // pthread_exit must go on unwinding
      return;
    }
    end(nullptr);
  }

  void end(const std::exception_ptr& error) {
    if (error) next_ = samples_;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!error_) error_ = error;
    ++ended_;
    one_ended_.notify_one();
  }

  void check(std::size_t index, Sample& sample, Decoder& decoder) {
    if (index + read_ahead_ < samples_) source_.read_ahead(index + read_ahead_);
    bool was_read = false;
    ImageInfo info;
    std::int64_t label = no_label;
    try {
      sample.clear();
      source_.read(index, sample);
      label = source_.label(index);
      was_read = true;
      info = sample.has_pixels()
                 ? ImageInfo{sample.pixels().size(), sample.pixels().channels(), "pixels"}
                 : decode_and_discard(sample.bytes(), decoder);
    } catch (const std::bad_alloc&) {
      return note(&CheckTally::add_bad, index, "there is not enough memory to decode it");
    } catch (const ArgumentError& error) {
      if (was_read) throw;  // the options are at fault
      return note(&CheckTally::add_bad, index, error.what());
    } catch (...) {
      return note(&CheckTally::add_bad, index, current_cause());
    }
    if (!sample.has_pixels() && *damage(decoder) != '\0') {
      note(&CheckTally::add_damaged, index, damage(decoder));
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    tally_.add_good(info, sample.bytes().size(), label);
  }

  ImageInfo decode_and_discard(Bytes bytes, Decoder& decoder) const {
    constexpr int strip = 16;
    const ImageInfo info = decoder.open(bytes, options_.decode);
    RowReader& rows = read_window(decoder, {0, 0, info.size.width, info.size.height});
    for (int left = info.size.height; left > 0; left -= strip) rows.read(std::min(left, strip));
    return info;
  }

  void note(void (CheckTally::*add)(BadSample), std::size_t index, std::string cause) {
    // The source is never called under the lock.
    BadSample sample{index, name_of(source_, index), std::move(cause)};
    const std::lock_guard<std::mutex> lock(mutex_);
    (tally_.*add)(std::move(sample));
  }

  const Source& source_;
  const std::size_t samples_;
  const CheckOptions& options_;
  std::size_t read_ahead_ = 0;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> done_{0};

  // Guards the rest.
  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::size_t ended_ = 0;
  std::exception_ptr error_;
  CheckTally tally_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
