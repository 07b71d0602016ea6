// The steps that keep the whole image: the flips, Normalize and Lambda.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/pipeline/detail/operation.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class FlipOperation final : public Operation {
 public:
  FlipOperation(Flip direction, double p)
      : Operation(direction == Flip::vertical ? StepKind::vertical_flip : StepKind::horizontal_flip,
                  direction == Flip::vertical ? "RandomVerticalFlip" : "RandomHorizontalFlip"),
        direction_(direction),
        p_(p) {
    if (!is_finite(p) || p < 0 || p > 1) {
      fail<ArgumentError>("%s has p = %g: it must be from 0 to 1", name, p);
    }
    options.add("p", {p});
  }

  Draw draw(Size input, Rng rng) const override {
    Draw result = identity(input);
    if (rng.uniform() < p_) result.flip = direction_;
    return result;
  }

 private:
  Flip direction_;
  double p_;
};

class NormalizeOperation final : public Operation {
 public:
  explicit NormalizeOperation(const Normalize& step) : Operation(StepKind::normalize, "Normalize") {
    normalize = step;
    add_list("mean", [&](int channel) { return static_cast<double>(step.mean(channel)); });
    add_list("std", [&](int channel) { return static_cast<double>(step.std(channel)); });
    options.add("scaling",
                enumerator_name(step.scaling(), {"divide", "multiply", "none"}, "Scaling"));
  }

 private:
  template <class Value>
  void add_list(const char* key, Value value) {
    if (normalize->channels() == 1) options.add(key, {value(0)});
    if (normalize->channels() == 3) options.add(key, {value(0), value(1), value(2)});
    if (normalize->channels() == 4) options.add(key, {value(0), value(1), value(2), value(3)});
  }
};

class LambdaOperation final : public Operation {
 public:
  LambdaOperation(const std::string& label, Lambda::InPlace in_place, Lambda::Transform into_new,
                  std::optional<Size> size, Lambda::OutputSize size_for)
      : Operation(StepKind::lambda, "Lambda"),
        what_("the output of Lambda(name=" + label + ")"),
        size_(size),
        size_for_(std::move(size_for)) {
    change = std::move(in_place);
    transform = std::move(into_new);
    if (!change && !(transform && (size_ || size_for_))) {
      fail<ArgumentError>("Lambda(name=%s) has an empty function", label.c_str());
    }
    options.add("name", label);
    if (size_) {
      check_size(*size_, what_.c_str());
      add_size(options, *size_);
    }
  }

  Draw draw(Size input, Rng rng) const override {
    Draw result = identity(input);
    result.output = size_for_ ? size_for_(input, rng) : size_.value_or(input);
    check_size(result.output, what_.c_str());
    return result;
  }

  std::optional<Size> output_size(std::optional<Size> input) const override {
    return change ? input : size_;
  }

 private:
  std::string what_;
  std::optional<Size> size_;
  Lambda::OutputSize size_for_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
