// Everything that is to be done to one image. Drawing ends where this list begins: a pipeline's
// steps fill it, and so may any other code, with the `add_` functions in ops/.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/pipeline/detail/op.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t max_ops = 64;

// Of fixed capacity, so that drawing allocates nothing.
class OpList {
 public:
  explicit OpList(Size source) : source_(source), output_(source) {
    check_size(source, "the image");
  }

  // The ops that follow count as this step's. `name` must outlive the list.
  void begin_step(std::size_t step, const char* name, std::uint8_t timer = 0) {
    timer_ = timer;
    step_ = static_cast<std::uint8_t>(step);
    step_name_ = name;
  }

  template <class Kind>
  void add(OpRole role, const Kind& parameters, Size output) {
    if (count_ == max_ops) fail<ArgumentError>("a sample has more than %zu ops", max_ops);
    Op& op = ops_[count_++];
    op.assign(parameters);
    op.frame = {output_, output, {}, {}};
    op.role = role;
    op.step = step_;
    op.timer = timer_;
    op.step_name = step_name_;
    output_ = output;
    normalizes_ = normalizes_ || role == OpRole::normalize;
  }

  Size source_size() const { return source_; }
  // After the ops so far, and so the input of the next.
  Size output_size() const { return output_; }
  bool normalizes() const { return normalizes_; }
  const char* step_name() const { return step_name_; }

  // Once the list is planned: what is needed of the source, and of the first `done` ops' result.
  Rect source_window() const { return window_after(0); }
  Rect window_after(std::size_t done) const {
    return done == count_ ? whole(output_) : ops_[done].frame.needed;
  }

  std::size_t size() const { return count_; }
  const Op& operator[](std::size_t i) const { return ops_[i]; }
  Op& operator[](std::size_t i) { return ops_[i]; }
  const Op* begin() const { return ops_; }
  const Op* end() const { return ops_ + count_; }

 private:
  Size source_;
  Size output_;
  std::size_t count_ = 0;
  std::uint8_t step_ = 0;
  std::uint8_t timer_ = 0;
  const char* step_name_ = "an op";
  bool normalizes_ = false;
  Op ops_[max_ops];
};

}  // namespace detail
LANEFEED_END_NAMESPACE
