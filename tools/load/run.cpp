#include "run.hpp"

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <deque>
#include <optional>
#include <thread>

#include "json.hpp"
#include "lanefeed/data/detail/epoch_order.hpp"
#include "lanefeed/loader/loader.hpp"
#include "lanefeed/simd/isa.hpp"
#include "npy.hpp"
#include "output_file.hpp"
#include "preview.hpp"
#include "progress.hpp"
#include "recipes.hpp"
#include "report_json.hpp"

namespace load {
namespace {

using Clock = std::chrono::steady_clock;
using lf::detail::counted;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The first view goes to `path` itself, and the second of "a.npy" to "a.view1.npy".
std::string path_of_view(std::string path, std::size_t view) {
  if (view == 0) return path;
  const std::size_t dot = path.rfind(".npy");
  const bool has_suffix = dot != std::string::npos && dot + 4 == path.size();
  return path.insert(has_suffix ? dot : path.size(), ".view" + std::to_string(view));
}

class Run {
 public:
  Run(const DataSet& data, const Flags& flags)
      : data_(data),
        flags_(flags),
        pipeline_(make_pipeline(flags)),
        loader_(data.source, pipeline_, loader_options()),
        setup_seconds_(seconds_since(made_)),
        threads_(loader_.report().workers.size()),
        images_per_epoch_(count_images()) {
    if (!flags.preview.empty()) {
      if (images_per_epoch_ == 0) throw std::runtime_error("there is no batch to preview");
      preview_.emplace(flags.preview);
    }
    for (std::size_t i = 0; !flags.save.empty() && i < pipeline_.view_count(); ++i) {
      const lf::Pipeline view = pipeline_.view(i);
      const std::string header =
          npy_header(images_per_epoch_, *view.output_size(), view.output_channels(),
                     *flags.loader.dtype, flags.loader.layout);
      saved_.emplace_back(path_of_view(flags.save, i)).write(header.data(), header.size());
    }
  }

  void all_epochs() {
    if (!flags_.json) print_heading();
    for (std::uint64_t number = 0; number < flags_.epochs; ++number) one_epoch(number);
    for (OutputFile& file : saved_) file.close();
    const lf::Report report = loader_.report();
    std::fputs((flags_.json ? json(report) + "\n" : "\n" + report.describe()).c_str(), stdout);
  }

 private:
  lf::LoaderOptions loader_options() {
    lf::LoaderOptions options = flags_.loader;
    options.on_warning = [this](const std::string& message) {
      progress_.clear();
      std::fprintf(stderr, "lanefeed-load: %s\n", message.c_str());
    };
    return options;
  }

  std::size_t count_images() const {
    const lf::LoaderOptions& options = flags_.loader;
    if (options.drop_last) return loader_.size() * options.batch_size;
    lf::detail::OrderOptions shard;
    shard.rank = options.rank;
    shard.world_size = options.world_size;
    shard.sharding = options.sharding;
    return lf::detail::EpochOrder(data_.source->size(), shard, 0).size();
  }

  void print_heading() const {
    std::printf("data       %s: %s", data_.name.c_str(),
                counted(data_.source->size(), "image").c_str());
    if (data_.classes > 0)
      std::printf(", %zu class%s", data_.classes, data_.classes > 1 ? "es" : "");
    if (data_.left_out > 0) std::printf(", %zu left out as hidden or not images", data_.left_out);
    std::printf("\nrecipe     %s\n", pipeline_.describe().c_str());
    std::printf("loader     %s, %s, batches of %zu\n\n", counted(threads_, "thread").c_str(),
                lf::isa_name(lf::active_isa()), flags_.loader.batch_size);
    std::fflush(stdout);
  }

  void one_epoch(std::uint64_t number) {
    const Clock::time_point start = Clock::now();
    std::vector<double> batch_seconds;
    double last_batch = 0;
    std::size_t images = 0;
    lf::Epoch epoch = loader_.epoch(number);
    for (;;) {
      do {
        progress_.show(number, images, images_per_epoch_, seconds_since(start));
      } while (!epoch.wait(0.25));
      const std::optional<lf::Batch> batch = epoch.next();
      if (!batch) break;
      const double now = seconds_since(start);
      if (flags_.json) batch_seconds.push_back(now - std::exchange(last_batch, now));
      images += batch->size();
      consume(*batch, number);
    }
    const double seconds = seconds_since(start);
    const double rate = images == 0 ? 0 : static_cast<double>(images) / seconds;
    progress_.clear();
    if (flags_.json) {
      epochs_.push_back(JsonObject()
                            .add("images", images)
                            .add("seconds", seconds)
                            .add("images_per_second", rate)
                            .add("batch_seconds", batch_seconds));
    } else {
      std::printf("epoch %-4" PRIu64 " %s in %.3f s: %.0f images/s\n", number,
                  counted(images, "image").c_str(), seconds, rate);
      std::fflush(stdout);
    }
  }

  void consume(const lf::Batch& batch, std::uint64_t epoch) {
    if (preview_) {
      preview_->write(batch, normalization(flags_));
      preview_.reset();
    }
    for (std::size_t i = 0; epoch + 1 == flags_.epochs && i < saved_.size(); ++i) {
      saved_[i].write(batch.view(i).data(), batch.view(i).size_bytes());
    }
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(flags_.step_ms));
  }

  std::string json(const lf::Report& report) const {
    return JsonObject()
        .add("isa", lf::isa_name(lf::active_isa()))
        .add("threads", threads_)
        .add("data", JsonObject()
                         .add("name", data_.name)
                         .add("synthetic", data_.synthetic)
                         .add("samples", data_.source->size())
                         .add("classes", data_.classes)
                         .add("left_out", data_.left_out))
        .add("recipe", pipeline_.describe())
        .add("batch_size", flags_.loader.batch_size)
        .add("setup_seconds", setup_seconds_)
        .add("epochs", epochs_)
        .add("report", report_json(report))
        .text();
  }

  const DataSet& data_;
  const Flags& flags_;
  const Clock::time_point made_ = Clock::now();
  ProgressLine progress_;
  const lf::Pipeline pipeline_;
  lf::Loader loader_;
  const double setup_seconds_;
  const std::size_t threads_;
  const std::size_t images_per_epoch_;
  std::optional<Preview> preview_;
  std::deque<OutputFile> saved_;  // one for each view
  std::vector<JsonObject> epochs_;
};

}  // namespace

void run(const DataSet& data, const Flags& flags) { Run(data, flags).all_epochs(); }

}  // namespace load
