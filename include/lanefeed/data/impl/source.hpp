#pragma once

#include <utility>

#include "lanefeed/data/detail/check_index.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE FunctionSource::FunctionSource(std::size_t size, Read read, Label label, Read mask)
    : size_(size), read_(std::move(read)), label_(std::move(label)), mask_(std::move(mask)) {
  if (!read_) detail::fail<ArgumentError>("a FunctionSource needs a function that reads a sample");
}

LANEFEED_INLINE void FunctionSource::read(std::size_t index, Sample& sample) const {
  detail::check_index(index, size_);
  sample.clear();
  read_(index, sample);
}

LANEFEED_INLINE std::int64_t FunctionSource::label(std::size_t index) const {
  detail::check_index(index, size_);
  return label_ ? label_(index) : no_label;
}

LANEFEED_INLINE void FunctionSource::read_mask(std::size_t index, Sample& mask) const {
  detail::check_index(index, size_);
  if (!mask_) return Source::read_mask(index, mask);
  mask.clear();
  mask_(index, mask);
}

LANEFEED_END_NAMESPACE
