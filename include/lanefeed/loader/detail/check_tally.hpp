// Adds samples up into a CheckResult, in whatever order they come.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "lanefeed/codec/image_info.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/loader/check_source.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class CheckTally {
 public:
  void add_bad(BadSample sample) { result_.bad.push_back(std::move(sample)); }
  // It counts as good too.
  void add_damaged(BadSample sample) { result_.damaged.push_back(std::move(sample)); }

  void add_good(const ImageInfo& info, std::size_t bytes, std::int64_t label) {
    auto count = std::find_if(result_.formats.begin(), result_.formats.end(),
                              [&](const FormatCount& one) { return one.format == info.format; });
    if (count == result_.formats.end()) count = result_.formats.insert(count, {info.format, 0});
    ++count->samples;
    sizes_.push_back({info.size});
    ++result_.good;
    result_.unlabelled += label == no_label ? 1 : 0;
    result_.bytes += bytes;
  }

  CheckResult finish() && {
    const auto by_index = [](const BadSample& a, const BadSample& b) { return a.index < b.index; };
    std::sort(result_.bad.begin(), result_.bad.end(), by_index);
    std::sort(result_.damaged.begin(), result_.damaged.end(), by_index);
    std::sort(result_.formats.begin(), result_.formats.end(),
              [](const FormatCount& a, const FormatCount& b) { return a.format < b.format; });
    if (!sizes_.empty()) {
      std::sort(sizes_.begin(), sizes_.end());
      result_.smallest = sizes_.front().size;
      result_.median = sizes_[(sizes_.size() - 1) / 2].size;
      result_.largest = sizes_.back().size;
    }
    return std::move(result_);
  }

 private:
  struct SizeByArea {
    Size size;

    std::int64_t area() const { return std::int64_t{size.width} * size.height; }
    bool operator<(SizeByArea other) const {
      return area() != other.area() ? area() < other.area() : size.width < other.size.width;
    }
  };

  CheckResult result_;
  Vector<SizeByArea> sizes_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
