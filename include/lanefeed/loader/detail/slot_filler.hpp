// What one worker does with one sample. It takes no lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/data/source.hpp"
#include "lanefeed/host/detail/freed_memory.hpp"
#include "lanefeed/loader/detail/batch_job.hpp"
#include "lanefeed/loader/detail/caller_terms.hpp"
#include "lanefeed/loader/detail/reading.hpp"
#include "lanefeed/loader/detail/statistics.hpp"
#include "lanefeed/loader/options.hpp"
#include "lanefeed/loader/report.hpp"
#include "lanefeed/pipeline/detail/pipeline_access.hpp"
#include "lanefeed/pipeline/detail/run_masks.hpp"
#include "lanefeed/pipeline/detail/slot_gate.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The same for all of a loader's workers.
struct WorkerInputs {
  std::shared_ptr<const Source> source;
  Pipeline pipeline;
  OnError on_error = OnError::fail;
  std::size_t read_ahead = 0;
  CallerTerms terms;
};

// What a worker has in hand, for other threads to watch.
struct WorkerActivity {
  std::atomic<Clock::time_point> since{Clock::time_point()};  // zero while it has nothing
  std::atomic<std::size_t> index{0};
  std::atomic<const BatchJob*> job{nullptr};  // only to compare: it may be gone
  std::atomic<bool> in_source{false};
  SlotGate gate;  // closed by the thread that closes the loader
};

struct SlotResult {
  std::size_t index = 0;
  StageSeconds seconds;
  AugmentSeconds augment_seconds;
  std::vector<Failure> failures;
};

class SlotFiller {
 public:
  // If as many in a row are bad, the storage is gone rather than the files.
  static constexpr std::uint64_t max_attempts = 64;
  // If the scratch or an image was larger than this, the scratch is given back after `patience`
  // much smaller images in a row. Scratch that none of the last `patience` images needed goes at
  // once, since with many threads the next images may be long in coming.
  static constexpr std::size_t usual_scratch = std::size_t{8} << 20;
  static constexpr int patience = 8;

  SlotFiller(const WorkerInputs& inputs, WorkerActivity& activity)
      : inputs_(inputs), activity_(activity), sample_(new_sample()), mask_(new_sample()) {}
  SlotFiller(const SlotFiller&) = delete;
  SlotFiller& operator=(const SlotFiller&) = delete;
  ~SlotFiller() { release_scratch(); }

  // Fills one slot of `job`, or says in `result` why not.
  void fill(const BatchJob& job, std::size_t slot, SlotResult& result) {
    const EpochOrder& order = *job.order;
    const EpochOrder::Entry entry = order[job.first + slot];
    result.failures.clear();
    result.index = entry.index;
    job.data->positions[slot] = entry.position;
    job.data->kinds[slot] = entry.padding ? SampleKind::padding : SampleKind::regular;

    activity_.job.store(&job, std::memory_order_relaxed);
    begin(result.index, Clock::now());
    const std::size_t later = job.first + slot + inputs_.read_ahead;
    if (later < order.size()) inputs_.source->read_ahead(order[later].index);

    result.seconds = {};
    result.augment_seconds = {};
    for (std::uint64_t attempt = 1;; ++attempt) {
      std::optional<Failure> failure = try_load(order.rng(entry), *job.data, slot, result);
      if (!failure) break;
      trim_scratch(0);
      failure->replaced = inputs_.on_error == OnError::skip && attempt < max_attempts &&
                          failure->can_be_skipped() && !activity_.gate.is_closed();
      result.failures.push_back(std::move(*failure));
      if (!result.failures.back().replaced) break;
      if (!entry.padding) job.data->kinds[slot] = SampleKind::substitute;
      result.index = order.substitute(entry, attempt);
      begin(result.index, Clock::now());
    }
    activity_.since.store({}, std::memory_order_relaxed);
  }

 private:
  Sample new_sample() const { return Sample(inputs_.pipeline.options().decode.max_file_bytes); }

  void begin(std::size_t index, Clock::time_point now) {
    activity_.index.store(index, std::memory_order_relaxed);
    activity_.in_source.store(true, std::memory_order_relaxed);
    activity_.since.store(now, std::memory_order_release);
    mark_ = now;
  }

  double lap() {
    const Clock::time_point before = std::exchange(mark_, Clock::now());
    return seconds_of(mark_ - before);
  }

  void load(Rng rng, BatchData& batch, std::size_t slot, SlotResult& result) {
    sample_.clear();
    inputs_.source->read(result.index, sample_);
    batch.labels[slot] = inputs_.source->label(result.index);
    batch.indices[slot] = result.index;
    const bool has_mask = batch.format->has_masks();
    if (has_mask) read_mask(*inputs_.source, result.index, mask_);
    result.seconds.source += lap();
    activity_.in_source.store(false, std::memory_order_relaxed);
    // A worker that was left behind in the source must not go on into the caller's Lambda.
    if (activity_.gate.is_closed()) return;
    PipelineAccess::set_gate(workspace_, activity_.gate);

    const Pipeline& pipeline = inputs_.pipeline;
    slots_.clear();
    for (std::size_t view = 0; view < pipeline.view_count(); ++view) {
      slots_.push_back(batch.slot(view, slot));
    }
    const Size size = sample_.has_pixels()
                          ? pipeline.run_views(sample_.pixels(), rng, workspace_, slots_)
                          : pipeline.run_views(sample_.bytes(), rng, workspace_, slots_);
    batch.source_sizes[slot] = size;
    add_times_of_run(result);
    if (has_mask) load_masks(size, rng, batch, slot, result);
    trim_scratch(sample_.bytes().size() + std::size_t{3} * size.width * size.height);
  }

  void load_masks(Size size, Rng rng, const BatchData& batch, std::size_t slot,
                  SlotResult& result) {
    mask_slots_.clear();
    for (std::size_t view = 0; view < slots_.size(); ++view) {
      mask_slots_.push_back(batch.mask_slot(view, slot));
    }
    lap();  // the image's time is counted already, should the mask fail
    run_masks(inputs_.pipeline, size, rng, mask_, workspace_, mask_slots_);
    add_times_of_run(result);
  }

  void add_times_of_run(SlotResult& result) const {
    add_stages(result.seconds, workspace_.stage_seconds());
    const std::size_t steps = PipelineAccess::timed_steps(inputs_.pipeline).size();
    for (std::size_t step = 0; step < steps; ++step) {
      result.augment_seconds.by_step[step] += PipelineAccess::augment_seconds(workspace_, step);
    }
  }

  std::optional<Failure> try_load(Rng rng, BatchData& batch, std::size_t slot, SlotResult& result) {
    Failure failure{slot, result.index, Failure::Kind::data, {}, false};
    try {
      load(rng, batch, slot, result);
      return std::nullopt;
    } catch (const std::bad_alloc&) {
      failure.kind = Failure::Kind::memory;
      failure.cause = "out of memory";
    } catch (const std::exception& error) {
      if (dynamic_cast<const ArgumentError*>(&error)) failure.kind = Failure::Kind::argument;
      if (dynamic_cast<const TimeoutError*>(&error)) failure.kind = Failure::Kind::timeout;
      failure.cause = error.what();
    } catch (...) {
      failure.cause = current_cause();
    }
    if (failure.kind == Failure::Kind::argument && has_wrong_size(rng, batch)) {
      failure.kind = Failure::Kind::size;
    }
    (activity_.in_source ? result.seconds.source : result.seconds.decode) += lap();
    return failure;
  }

  // For the sample that has just failed. It reads the header again, so only if there is advice to
  // give.
  bool has_wrong_size(Rng rng, const BatchData& batch) const {
    if (activity_.in_source || inputs_.terms.size_advice.empty()) return false;
    const Pipeline& pipeline = inputs_.pipeline;
    try {
      const Size size = sample_.has_pixels()
                            ? sample_.pixels().size()
                            : Decoder().open(sample_.bytes(), pipeline.options().decode).size;
      for (std::size_t view = 0; view < pipeline.view_count(); ++view) {
        if (pipeline.view(view).plan(size, rng).output_size() != batch.shape(view).size)
          return true;
      }
      return false;
    } catch (const std::exception&) {
      return false;  // it failed before the size was known
    }
  }

  // `weight` is about the memory that the last image called for, or 0 if it failed.
  void trim_scratch(std::size_t weight) {
    const bool is_unusual = scratch_bytes() > usual_scratch;
    const bool is_rare = is_unusual && usual_in_a_row_ == patience;
    usual_in_a_row_ = is_unusual ? 0 : std::min(usual_in_a_row_ + 1, patience);
    heaviest_ = std::max(heaviest_, weight);
    if (!is_unusual && heaviest_ <= usual_scratch) return;
    light_in_a_row_ = weight < heaviest_ / 4 ? light_in_a_row_ + 1 : 0;
    if (!is_rare && light_in_a_row_ < patience && weight != 0) return;
    release_scratch();
    heaviest_ = 0;
    light_in_a_row_ = 0;
  }

  std::size_t scratch_bytes() const {
    return workspace_.capacity_bytes() + sample_.capacity_bytes() + mask_.capacity_bytes();
  }

  void release_scratch() {
    const std::size_t held = scratch_bytes();
    workspace_.release();
    sample_ = new_sample();
    mask_ = new_sample();
    drop_freed_pages(held);
  }

  const WorkerInputs& inputs_;
  WorkerActivity& activity_;
  Sample sample_;
  Sample mask_;
  Workspace workspace_;
  Vector<AnyTensorView> slots_;
  Vector<ImageView<std::uint8_t>> mask_slots_;
  Clock::time_point mark_;
  std::size_t heaviest_ = 0;
  int light_in_a_row_ = 0;
  int usual_in_a_row_ = patience;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
