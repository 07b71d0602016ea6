// The way into a Workspace.
#pragma once

#include <cstddef>
#include <memory>

#include "lanefeed/pipeline/detail/executor.hpp"
#include "lanefeed/pipeline/workspace.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Holds a workspace for one run, and starts its clock.
class WorkspaceClaim {
 public:
  explicit WorkspaceClaim(Workspace& workspace)
      : claim_(workspace.in_use_, "Workspace"), executor_(workspace.executor_) {
    if (!executor_) executor_ = std::make_unique<Executor>();
    executor_->clock().start();
  }

  Executor& operator*() const { return *executor_; }
  Executor* operator->() const { return executor_.get(); }

 private:
  InUse::Claim claim_;
  std::unique_ptr<Executor>& executor_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
