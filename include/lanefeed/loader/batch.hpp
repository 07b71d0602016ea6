// What a loader hands out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/loader/detail/batch_data.hpp"
#include "lanefeed/loader/sample_kind.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class BatchStream;
struct LoaderAccess;
}  // namespace detail

/// Owns its memory, which copies share and which the loader reuses only when the last of them is
/// gone. It may outlive the loader, and may be read, copied or destroyed on any thread.
///
/// If the pipeline has several views, the images, masks and plans are those of the first: see
/// `view`.
class Batch {
 public:
  /// The number of samples.
  std::size_t size() const { return size_; }
  Size image_size() const { return shape().size; }
  int channels() const { return shape().channels; }
  DType dtype() const { return shape().dtype; }
  Layout layout() const { return shape().layout; }

  /// The images, one after another without padding, and the bytes that they take.
  void* data() const { return data_->memory(view_); }
  std::size_t size_bytes() const { return size_ * shape().image_bytes(); }

  /// The same, typed. Throws ArgumentError unless `T` and `L` are the batch's.
  template <class T, Layout L = Layout::nchw>
  BatchView<T, L> images() const {
    shape().require(dtype_of<T>(), L);
    return {static_cast<T*>(data()), size_, image_size(), channels()};
  }

  /// As the source's.
  bool has_masks() const { return data_->format->has_masks(); }

  /// The ids of each image's mask, in one channel. Throws ArgumentError if there are none.
  BatchView<std::uint8_t> masks() const {
    if (!has_masks())
      detail::fail<ArgumentError>("the batch has no masks, since its source has none");
    return {data_->memory(view_count() + view_), size_, image_size(), 1};
  }

  /// One for each image, or `no_label`. These spans are valid as long as the batch.
  Span<const std::int64_t> labels() const { return {data_->labels.data(), size_}; }
  /// Each image's index in the source: the key to any other targets.
  Span<const std::size_t> indices() const { return {data_->indices.data(), size_}; }
  /// Each image's position in the epoch, over all ranks. Its draws are those of
  /// `Rng(seed, epoch, position)`.
  Span<const std::uint64_t> positions() const { return {data_->positions.data(), size_}; }
  /// Why each image is here.
  Span<const SampleKind> kinds() const { return {data_->kinds.data(), size_}; }

  /// The size of the image that each was made from.
  Span<const Size> source_sizes() const { return {data_->source_sizes.data(), size_}; }

  /// What was done to one image, drawn again without reading it: to map its boxes, say. Throws
  /// ArgumentError past the end.
  Plan plan(std::size_t sample) const {
    if (sample >= size_) {
      detail::fail<ArgumentError>("image %zu is outside a batch of %zu", sample, size_);
    }
    const Rng rng(data_->seed, data_->epoch, positions()[sample]);
    return data_->format->pipeline.view(view_).plan(source_sizes()[sample], rng);
  }

  /// As the pipeline's.
  std::size_t view_count() const { return data_->format->pipeline.view_count(); }

  /// The same batch, with the images, masks and plans of another view. It shares the memory. Throws
  /// ArgumentError past the last.
  Batch view(std::size_t index) const {
    if (index >= view_count()) {
      detail::fail<ArgumentError>("there is no view %zu: the batch has %zu", index, view_count());
    }
    Batch other = *this;
    other.view_ = index;
    return other;
  }

 private:
  friend class detail::BatchStream;
  friend struct detail::LoaderAccess;

  Batch(std::shared_ptr<const detail::BatchData> data, std::size_t size)
      : data_(std::move(data)), size_(size) {}

  const detail::BatchShape& shape() const { return data_->shape(view_); }

  std::shared_ptr<const detail::BatchData> data_;
  std::size_t size_;
  std::size_t view_ = 0;
};

LANEFEED_END_NAMESPACE
