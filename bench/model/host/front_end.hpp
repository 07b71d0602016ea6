// The first stage of the simulated core. llvm-mca's own hands over instructions as fast as they can
// be dispatched. This one decodes only so many in a cycle, stops at a mispredicted branch until
// that has executed, and makes a load wait for the store that it reads.
#pragma once

#include <llvm/MCA/Instruction.h>
#include <llvm/MCA/Stages/Stage.h>

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

namespace bench {

namespace mca = llvm::mca;

struct TracedStep {
  const mca::Instruction* instruction = nullptr;
  bool mispredicted = false;
  // A store and the loads that read it share a register that programs do not use. 0 is none.
  llvm::MCPhysReg writes = 0, reads = 0;
};

struct FrontEndLimits {
  unsigned width;
  // The cycles that a miss costs if the branch's operands are ready.
  unsigned miss_penalty;
};

class FrontEnd final : public mca::Stage {
 public:
  FrontEnd(const std::vector<TracedStep>& steps, FrontEndLimits limits)
      : steps_(steps), limits_(limits) {
    decode_next();
  }

  // The cycle in which each step left the core.
  const std::vector<unsigned>& retired_at() const { return retired_at_; }

  bool hasWorkToComplete() const override { return !in_flight_.empty(); }

  bool isAvailable(const mca::InstRef&) const override {
    return next_ && decoded_ < limits_.width && !unresolved_ && cycle_ >= resumes_at_ &&
           checkNextStage(next_);
  }

  llvm::Error execute(mca::InstRef&) override {
    if (steps_[next_.getSourceIndex()].mispredicted) unresolved_ = next_.getInstruction();
    ++decoded_;
    llvm::Error error = moveToTheNextStage(next_);
    decode_next();
    return error;
  }

  llvm::Error cycleEnd() override {
    ++cycle_;
    decoded_ = 0;
    if (unresolved_ && (unresolved_->isExecuted() || unresolved_->isRetired())) {
      // The penalty includes the cycles from a branch's dispatch to here.
      resumes_at_ = cycle_ + limits_.miss_penalty - 3;
      unresolved_ = nullptr;
    }
    for (; !in_flight_.empty() && in_flight_.front().isRetired(); in_flight_.pop_front())
      retired_at_.push_back(cycle_);
    return llvm::Error::success();
  }

 private:
  void decode_next() {
    next_.invalidate();
    const std::size_t index = retired_at_.size() + in_flight_.size();
    if (index == steps_.size()) return;
    const TracedStep& step = steps_[index];
    mca::Instruction& instruction = in_flight_.emplace_back(*step.instruction);
    // The load starts a cycle after the store, and then takes its usual time.
    static constexpr mca::WriteDescriptor stored = {-1, 1, 0, 0, false};
    static constexpr mca::ReadDescriptor loaded = {-1, ~0U, 0, 0};
    if (step.writes) instruction.getDefs().emplace_back(stored, step.writes, true);
    if (step.reads) instruction.getUses().emplace_back(loaded, step.reads);
    next_ = mca::InstRef(static_cast<unsigned>(index), &instruction);
  }

  const std::vector<TracedStep>& steps_;
  const FrontEndLimits limits_;
  std::deque<mca::Instruction> in_flight_;
  std::vector<unsigned> retired_at_;
  mca::InstRef next_;
  const mca::Instruction* unresolved_ = nullptr;
  unsigned cycle_ = 0, resumes_at_ = 0, decoded_ = 0;
};

}  // namespace bench
