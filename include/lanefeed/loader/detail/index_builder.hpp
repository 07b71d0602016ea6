// Surveys every sample of a source into an index file, on short-lived threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/codec/detail/seek/file_writer.hpp"
#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/source.hpp"
#include "lanefeed/loader/detail/reading.hpp"
#include "lanefeed/loader/report.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class IndexBuilder {
 public:
  static constexpr std::chrono::milliseconds tick{100};

  IndexBuilder(const Source& source, const DecodeOptions& limits, seek::FileWriter& writer)
      : source_(source), samples_(source.size()), writer_(writer), limits_(limits) {}

  // `progress` is never told that all are done, since the file is not whole yet.
  void run(std::size_t threads, const std::function<void(std::size_t, std::size_t)>& progress) {
    read_ahead_ = read_ahead_distance(threads);
    Vector<std::thread> workers;
    const auto join = [&] {
      for (std::thread& worker : workers) worker.join();
    };
    try {
      while (workers.size() < std::min(threads, samples_)) {
        try {
          workers.emplace_back([this] { work_and_report(); });
        } catch (const std::system_error& error) {
          if (!workers.empty()) break;
          fail<Error>("cannot start a thread to build the seek index: %s", error.what());
        }
      }
      while (!wait_a_tick(workers.size())) progress(std::min(done_.load(), samples_ - 1), samples_);
    } catch (...) {
      next_ = samples_;
      join();
      throw;
    }
    join();
    if (error_) std::rethrow_exception(error_);
    // The file would pass for a whole index long after the storage had come back.
    if (unreadable_ > samples_ / 2) {
      fail<DataError>(
          "cannot build the seek index: %zu of %zu samples could not be read, such as %s: %s",
          unreadable_, samples_, name_of(source_, example_.index).c_str(), example_.cause.c_str());
    }
  }

 private:
  // True once all have ended.
  bool wait_a_tick(std::size_t workers) {
    std::unique_lock<std::mutex> lock(mutex_);
    return one_ended_.wait_for(lock, tick, [&] { return ended_ == workers; });
  }

  void work_and_report() {
    try {
      work();
    } catch (...) {
      const std::exception_ptr error = std::current_exception();
      end(error ? error
                : std::make_exception_ptr(
                      Error("the source ended a thread that was building the seek index")));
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

  bool read(std::size_t index, Sample& sample) {
    std::string cause;
    try {
      if (index + read_ahead_ < samples_) source_.read_ahead(index + read_ahead_);
      sample.clear();
      source_.read(index, sample);
      return true;
    } catch (...) {
      cause = current_cause();
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    if (unreadable_++ == 0 || index < example_.index) example_ = {index, {}, cause};
    return false;
  }

  void work() {
    std::exception_ptr write_error;
    DecodeOptions options;
    options.max_pixels = limits_.max_pixels;
    options.max_file_bytes = limits_.max_file_bytes;
    options.max_scans = limits_.max_scans;
    options.index = std::make_shared<SeekIndex>(0);
    seek::StoreAccess::of(*options.index).sink = [&](seek::Hash image, seek::Record record) {
      try {
        writer_.add(image, record);
      } catch (const std::exception&) {
        write_error = std::current_exception();
        next_ = samples_;
      }
    };
    Sample sample(limits_.max_file_bytes);
    Decoder decoder;
    for (std::size_t i = next_++; i < samples_; i = next_++, ++done_) {
      if (!read(i, sample) || sample.has_pixels()) continue;
      try {
        decoder.open(sample.bytes(), options);
        consult_index(decoder);
      } catch (const std::exception&) {
        continue;  // a bad image is for the loader to report
      }
    }
    if (write_error) std::rethrow_exception(write_error);
  }

  const Source& source_;
  const std::size_t samples_;
  seek::FileWriter& writer_;
  const DecodeOptions limits_;
  std::size_t read_ahead_ = 0;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> done_{0};

  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::size_t ended_ = 0;
  std::exception_ptr error_;  // the first
  std::size_t unreadable_ = 0;
  BadSample example_;  // the first of those
};

}  // namespace detail
LANEFEED_END_NAMESPACE
