// The memory that one thread runs samples in.
#pragma once

#include <cstddef>
#include <memory>

#include "lanefeed/pipeline/stage_times.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class Runner;
}  // namespace detail

/// A decoder and scratch memory, which grow on first use and are then reused. Any pipeline may
/// use it, but only one thread at a time: keep one for each thread. It stays usable after a run
/// has thrown, and after a move.
class Workspace {
 public:
  /// Allocates nothing, so its memory is local to the thread that first uses it.
  Workspace();
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;
  ~Workspace();

  /// Of the last run.
  StageTimes times() const;

  /// The scratch memory held. Runs never shrink it.
  std::size_t capacity_bytes() const;

  /// Gives all of it back: after one huge photo among small ones, say.
  void release();

 private:
  friend class Plan;
  friend class Pipeline;

  detail::Runner& start_run();

  std::unique_ptr<detail::Runner> runner_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/workspace.hpp"
#endif
