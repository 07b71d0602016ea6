// A data set: numbered samples, each an image, a label and perhaps a mask.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "lanefeed/data/sample.hpp"

namespace lanefeed {

/// The label of a sample that has none.
inline constexpr std::int64_t no_label = -1;

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class Listing;
struct SourceAccess;
}  // namespace detail

/// Many threads call a source at once. The library's own sources are cheap to copy, and throw
/// ArgumentError for an `index` that is not below `size()`.
class Source {
 public:
  virtual ~Source() = default;

  /// The number of samples, which must not change while a loader uses the source.
  virtual std::size_t size() const = 0;

  /// Puts an image into `sample`. Throws DataError with the cause if it cannot be read. The
  /// message leaves the sample's name to the caller.
  virtual void read(std::size_t index, Sample& sample) const = 0;

  /// The loader asks right after `read`, on the same thread.
  virtual std::int64_t label(std::size_t /*index*/) const { return no_label; }

  /// What messages call the sample, such as its path.
  virtual std::string name(std::size_t index) const { return "sample " + std::to_string(index); }

  /// Tells data sets apart when a loader resumes. The library's sources hash their samples'
  /// order, labels and relative names, so it stays the same when a data set is moved.
  virtual std::uint64_t fingerprint() const { return size(); }

  /// A hint that `read(index)` will come soon, so that storage can start on it.
  virtual void read_ahead(std::size_t /*index*/) const noexcept {}

  /// Whether the samples have masks. A loader asks once, and its batches then hold them.
  virtual bool has_masks() const { return false; }

  /// Puts the sample's mask into `mask`: a palette or grey PNG, or ids as pixels of one channel.
  /// The loader asks after `read`, on the same thread. It throws as `read` does.
  virtual void read_mask(std::size_t /*index*/, Sample& /*mask*/) const {
    detail::fail<ArgumentError>("the source has no masks");
  }

 protected:
  Source() = default;
  Source(const Source&) = default;
  Source& operator=(const Source&) = default;

 private:
  friend struct detail::SourceAccess;

  // Null but for a Catalog. A dynamic_cast would crash on a source that was built with -fno-rtti.
  virtual const detail::Listing* listing_of_catalog() const { return nullptr; }
};

/// A source made of the caller's functions, which many threads call at once.
class FunctionSource final : public Source {
 public:
  /// As Source::read or Source::read_mask, and Source::label.
  using Read = std::function<void(std::size_t index, Sample& sample)>;
  using Label = std::function<std::int64_t(std::size_t index)>;

  /// Without `label`, the samples are unlabelled, and without `mask` they have no masks. Throws
  /// ArgumentError if `read` is empty.
  FunctionSource(std::size_t size, Read read, Label label = {}, Read mask = {});

  std::size_t size() const override { return size_; }
  void read(std::size_t index, Sample& sample) const override;
  std::int64_t label(std::size_t index) const override;
  bool has_masks() const override { return static_cast<bool>(mask_); }
  void read_mask(std::size_t index, Sample& mask) const override;

 private:
  std::size_t size_;
  Read read_;
  Label label_;
  Read mask_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/data/impl/source.hpp"
#endif
