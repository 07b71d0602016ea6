#pragma once

#include <cstddef>
#include <memory>

#include "lanefeed/pipeline/detail/runner.hpp"
#include "lanefeed/pipeline/workspace.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Workspace::Workspace() = default;
LANEFEED_INLINE Workspace::Workspace(Workspace&& other) noexcept = default;
LANEFEED_INLINE Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
LANEFEED_INLINE Workspace::~Workspace() = default;

LANEFEED_INLINE StageSeconds Workspace::stage_seconds() const {
  return runner_ ? runner_->stage_seconds() : StageSeconds{};
}

LANEFEED_INLINE std::size_t Workspace::capacity_bytes() const {
  return runner_ ? runner_->capacity_bytes() : 0;
}

LANEFEED_INLINE void Workspace::release() {
  if (runner_) runner_->release();
}

LANEFEED_INLINE detail::Runner& Workspace::start_run() {
  if (!runner_) runner_ = std::make_unique<detail::Runner>();
  runner_->start();
  return *runner_;
}

LANEFEED_END_NAMESPACE
