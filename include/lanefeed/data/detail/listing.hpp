// What stands behind a Catalog.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/column.hpp"
#include "lanefeed/data/sample.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A hint costs system calls, which are wasted on a file in the page cache. So hints are passed on
// only for a while after a read or a hint that took longer than the cache would.
class ColdCacheDetector {
 public:
  using Clock = std::chrono::steady_clock;

  void observe(Clock::time_point start, std::size_t bytes_copied) {
    const std::chrono::nanoseconds warm(60'000 + bytes_copied / 2);
    if (Clock::now() - start > warm) hints_left_.store(256, std::memory_order_relaxed);
  }

  bool take_hint() {
    return hints_left_.load(std::memory_order_relaxed) > 0 &&
           hints_left_.fetch_sub(1, std::memory_order_relaxed) > 0;
  }

 private:
  std::atomic<int> hints_left_{0};
};

// The functions are Catalog's, with `index` already checked.
class Listing {
 public:
  virtual ~Listing() = default;

  virtual std::size_t size() const = 0;
  virtual void read(std::size_t index, Sample& sample) const = 0;
  virtual void read_ahead(std::size_t index) const noexcept = 0;
  virtual std::int64_t label(std::size_t index) const = 0;
  virtual std::string name(std::size_t index) const = 0;
  virtual std::uint64_t fingerprint() const = 0;
  virtual bool has_masks() const { return false; }
  // Only if it has them.
  virtual void read_mask(std::size_t /*index*/, Sample& /*mask*/) const {}
  virtual std::optional<std::string> field(std::size_t /*index*/, const Column& /*column*/) const {
    fail<ArgumentError>("only a list file or tar shards have other columns");
  }

  // An assignment could be left out of line, and so be shared between files built for other CPUs.
  void set_classes(const Vector<std::string>& names) { to_public(names).swap(classes); }

  std::vector<std::string> classes;
  std::size_t left_out = 0;
  Vector<std::string> warnings;
  mutable ColdCacheDetector cache;
};

struct SourceAccess {
  static bool is_catalog(const Source& source) { return source.listing_of_catalog() != nullptr; }

  // Those that it gave when it opened, if it is a Catalog.
  static Vector<std::string> warnings_of(const Source& source) {
    const Listing* listing = source.listing_of_catalog();
    return listing != nullptr ? listing->warnings : Vector<std::string>();
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
