#pragma once

#include <cstddef>
#include <memory>

#include "lanefeed/pipeline/detail/executor.hpp"
#include "lanefeed/pipeline/workspace.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Workspace::Workspace() = default;
LANEFEED_INLINE Workspace::Workspace(Workspace&& other) noexcept = default;
LANEFEED_INLINE Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
LANEFEED_INLINE Workspace::~Workspace() = default;

LANEFEED_INLINE StageSeconds Workspace::stage_seconds() const {
  return executor_ ? executor_->clock().seconds() : StageSeconds{};
}

LANEFEED_INLINE std::size_t Workspace::capacity_bytes() const {
  return executor_ ? executor_->capacity_bytes() : 0;
}

LANEFEED_INLINE void Workspace::release() {
  if (executor_) executor_->release();
}

LANEFEED_INLINE double Workspace::augment_seconds(std::size_t step) const {
  return executor_ ? executor_->clock().augment_seconds(step) : 0;
}

LANEFEED_INLINE void Workspace::set_gate(detail::SlotGate& gate) {
  if (!executor_) executor_ = std::make_unique<detail::Executor>();
  executor_->set_gate(gate);
}

LANEFEED_END_NAMESPACE
