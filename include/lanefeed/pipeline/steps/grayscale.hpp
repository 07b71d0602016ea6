// The steps Grayscale and RandomGrayscale.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Makes the image grey, as one channel or as three equal ones.
struct Grayscale {
  explicit Grayscale(int channels = 1) : num_output_channels(channels) {}

  int num_output_channels;
};

/// With probability `p`, makes the image grey. It keeps its number of channels.
struct RandomGrayscale {
  explicit RandomGrayscale(double probability = 0.1) : p(probability) {}

  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const Grayscale& step);

template <class Visit>
void visit_options(Grayscale& step, Visit& visit) {
  visit("num_output_channels", step.num_output_channels);
}

StepPointer define_step(StepTag tag, const RandomGrayscale& step);

template <class Visit>
void visit_options(RandomGrayscale& step, Visit& visit) {
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/grayscale.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Grayscale& step) {
  StepInfo info = describe_step("Grayscale", step);
  const int channels = step.num_output_channels;
  if (channels != 1 && channels != 3) {
    fail<ArgumentError>("Grayscale has num_output_channels %d: it must be 1 or 3", channels);
  }
  info.channels = channels;
  info.is_random = false;
  return make_step(info, [channels](OpList& ops, Rng /*rng*/) { add_grayscale(ops, channels); });
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomGrayscale& step) {
  return make_chance_step(describe_step("RandomGrayscale", step), step.p,
                          [](OpList& ops) { add_grayscale(ops); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
