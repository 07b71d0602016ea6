#include "lanefeed/loader/loader.hpp"

#include <unistd.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/host/placement.hpp"
#include "lanefeed/loader/detail/loader_access.hpp"
#include "module.hpp"
#include "report.hpp"
#include "sources.hpp"
#include "values.hpp"

namespace binding {
namespace {

// How often a waiting consumer looks for Ctrl-C, and how long destruction waits for a sample.
constexpr double signal_seconds = 0.05;
constexpr double destruction_seconds = 0.5;

using Indices = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T, class Value>
nb::object to_int_array(lf::Span<const Value> values) {
  std::vector<T> copy;
  copy.reserve(values.size());
  for (const Value value : values) copy.push_back(static_cast<T>(value));
  T* data = copy.data();
  return nb::cast(nb::ndarray<nb::numpy, T>(data, {values.size()}, own(std::move(copy))));
}

// (their bytes, (height, width), channels, the type's name)
nb::tuple images_of(const lf::Batch& view) {
  constexpr const char* types[] = {"uint8", "float32", "float16", "bfloat16"};
  const nb::ndarray<nb::numpy, std::uint8_t> memory(view.data(), {view.size_bytes()}, own(view));
  return nb::make_tuple(memory, binding::to_python(view.image_size()), view.channels(),
                        types[static_cast<int>(view.dtype())]);
}

nb::object masks_of(const lf::Batch& view) {
  const lf::BatchView<std::uint8_t> masks = view.masks();
  const auto height = static_cast<std::size_t>(masks.image_size().height);
  const auto width = static_cast<std::size_t>(masks.image_size().width);
  return nb::cast(
      nb::ndarray<nb::numpy, std::uint8_t>(masks.data(), {masks.size(), height, width}, own(view)));
}

// (each view's images, its masks if there are any, the sources' heights and widths in turn, labels,
// indices, positions, kinds, the epoch of its draws)
nb::tuple to_python(const lf::Batch& batch) {
  nb::list views;
  nb::list masks;
  for (std::size_t i = 0; i < batch.view_count(); ++i) {
    views.append(images_of(batch.view(i)));
    if (batch.has_masks()) masks.append(masks_of(batch.view(i)));
  }
  std::vector<int> sides;
  for (const lf::Size size : batch.source_sizes()) {
    sides.insert(sides.end(), {size.height, size.width});
  }
  return nb::make_tuple(
      views, masks, to_int_array<std::int64_t>(lf::Span<const int>(sides)),
      to_int_array<std::int64_t>(batch.labels()), to_int_array<std::int64_t>(batch.indices()),
      to_int_array<std::int64_t>(batch.positions()), to_int_array<std::uint8_t>(batch.kinds()),
      lf::detail::LoaderAccess::epoch_of(batch));
}

// `given` is a dict of those that differ from the library's own.
lf::detail::CallerTerms as_caller_terms(nb::handle given) {
  lf::detail::CallerTerms terms;
  const auto take = [&](const char* name, std::string& term) {
    term = as<std::string>(given.attr("get")(name, term), name);
  };
  take("threads", terms.threads);
  take("prefetch", terms.prefetch);
  take("index_max_bytes", terms.index_max_bytes);
  take("timeout_advice", terms.timeout_advice);
  take("size_advice", terms.size_advice);
  return terms;
}

// A Loader that any Python threads may share. Its workers may need the GIL, so it is never held
// while they are waited for.
class LoaderHandle {
 public:
  LoaderHandle(const SourceHandle& source, const lf::Pipeline& pipeline, nb::handle settings) {
    const lf::LoaderOptions options = as_loader_options(settings);
    const lf::detail::CallerTerms terms = as_caller_terms(settings.attr("caller_terms"));
    const Unlocked unlocked;
    loader_.emplace(lf::detail::LoaderAccess::make(source.source, pipeline, options, terms));
  }

  ~LoaderHandle() {
    const Unlocked unlocked;
    loader_->close(destruction_seconds);
    loader_.reset();
  }

  lf::Epoch start(nb::handle number, const std::optional<std::string>& state,
                  const std::optional<Indices>& indices, nb::handle is_sharded) {
    const auto sharded = as<bool>(is_sharded, "sharded");
    const auto epoch = as<std::uint64_t>(number, "the epoch");
    return in_turn([&] {
      std::optional<lf::Order> order;
      if (indices) order = lf::Order{{indices->data(), indices->data() + indices->size()}, sharded};
      return state ? loader_->resume(*state, std::move(order))
                   : loader_->epoch(epoch, std::move(order));
    });
  }

  // False if no batch has come yet, and None after the last.
  nb::object poll(lf::Epoch& epoch) {
    in_turn([&] { return epoch.wait(signal_seconds); });
    // Before the batch is taken, so that a state saved after Ctrl-C does not count it as seen.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    std::optional<lf::Batch> batch;
    const bool ready = in_turn([&] {
      if (!epoch.wait(0)) return false;
      batch = epoch.next();
      return true;
    });
    if (!ready) return nb::bool_(false);
    if (!batch) return nb::none();
    return to_python(*batch);
  }

  std::string state() {
    return in_turn([&] { return loader_->state(); });
  }

  bool close(double seconds) {
    return in_turn([&] { return loader_->close(seconds); });
  }

  std::size_t size() const { return loader_->size(); }

  nb::dict report() const {
    const lf::Report report = [&] {
      const Unlocked unlocked;
      return loader_->report();
    }();
    return binding::to_python(report);
  }

 private:
  template <class Function>
  std::invoke_result_t<Function> in_turn(Function function) {
    const Unlocked unlocked;
    // After a fork the holder may be gone. The loader then refuses all but closing.
    std::unique_lock<std::recursive_mutex> lock(turn_, std::defer_lock);
    if (getpid() == process_) lock.lock();
    return function();
  }

  std::optional<lf::Loader> loader_;
  std::recursive_mutex turn_;
  const pid_t process_ = getpid();
};

}  // namespace

void bind_loader(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<lf::Epoch>(module, "Epoch")
      .def("number", &lf::Epoch::number)
      .def("size", &lf::Epoch::size);
  nb::class_<LoaderHandle>(module, "Loader")
      .def(nb::init<const SourceHandle&, const lf::Pipeline&, nb::handle>())
      .def("start", &LoaderHandle::start, any, any, any, any)
      .def("poll", &LoaderHandle::poll)
      .def("state", &LoaderHandle::state)
      .def("size", &LoaderHandle::size)
      .def("report", &LoaderHandle::report)
      .def("close", &LoaderHandle::close);
  module.def(
      "describe_placement",
      [](nb::handle placement, nb::handle threads) {
        return text_to_python(
            lf::describe_placement(as_placement(placement), as<int>(threads, "threads")));
      },
      nb::arg(), any);
  module.def("default_threads", [](nb::handle placement) {
    return lf::detail::place_workers(lf::detail::host_topology(), as_placement(placement), 0)
        .default_threads;
  });
}

}  // namespace binding
