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
}

/// Owns its memory, which copies share and which the loader reuses only when the last of them is
/// gone. It may outlive the loader, and may be read, copied or destroyed on any thread.
class Batch {
 public:
  /// The number of samples.
  std::size_t size() const { return size_; }
  Size image_size() const { return data_->shape.size; }
  int channels() const { return data_->shape.channels; }
  DType dtype() const { return data_->shape.dtype; }
  Layout layout() const { return data_->shape.layout; }

  /// The images, one after another without padding, and the bytes that they take.
  void* data() const { return data_->pixels.get(); }
  std::size_t size_bytes() const { return size_ * data_->shape.image_bytes(); }

  /// The same, typed. Throws ArgumentError unless `T` and `L` are the batch's.
  template <class T, Layout L = Layout::nchw>
  BatchView<T, L> images() const {
    data_->shape.require(dtype_of<T>(), L);
    return {static_cast<T*>(data()), size_, image_size(), channels()};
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

 private:
  friend class detail::BatchStream;

  Batch(std::shared_ptr<const detail::BatchData> data, std::size_t size)
      : data_(std::move(data)), size_(size) {}

  std::shared_ptr<const detail::BatchData> data_;
  std::size_t size_;
};

LANEFEED_END_NAMESPACE
