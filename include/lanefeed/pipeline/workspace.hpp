// The memory that one thread runs samples in.
#pragma once

#include <cstddef>
#include <memory>

#include "lanefeed/core/detail/in_use.hpp"
#include "lanefeed/pipeline/stage_seconds.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class Executor;
class SlotGate;
class WorkspaceClaim;
struct PipelineAccess;
}  // namespace detail

/// A decoder and scratch memory, which grow on first use and are then reused. Any pipeline may
/// use it, but only one thread at a time: keep one for each thread. A run that finds it in use
/// throws ArgumentError. It stays usable after a run has thrown, and after a move.
class Workspace {
 public:
  /// Allocates nothing, so its memory is local to the thread that first uses it.
  Workspace();
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;
  ~Workspace();

  /// Where the time of the last run went.
  StageSeconds stage_seconds() const;

  /// The scratch memory held. Runs never shrink it.
  std::size_t capacity_bytes() const;

  /// Gives all of it back: after one huge photo among small ones, say.
  void release();

 private:
  friend class detail::WorkspaceClaim;
  friend struct detail::PipelineAccess;

  double augment_seconds(std::size_t step) const;
  void set_gate(detail::SlotGate& gate);

  std::unique_ptr<detail::Executor> executor_;
  detail::InUse in_use_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/workspace.hpp"
#endif
