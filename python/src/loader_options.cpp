// The loader's options, from the objects that lanefeed.Loader passes.
#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "module.hpp"
#include "values.hpp"

namespace binding {
namespace {

// `allocate` returns nothing, or a flat NumPy array of enough bytes.
std::shared_ptr<void> allocate_with(const Shared& allocate, std::size_t bytes) {
  const Locked locked;
  nb::object array = call(allocate.get(), bytes);
  if (array.is_none()) return nullptr;
  void* data = as<nb::ndarray<std::uint8_t>>(array, "the buffer").data();
  return {share(std::move(array)), data};
}

}  // namespace

lf::PlacementOptions as_placement(nb::handle placement) {
  lf::PlacementOptions result;
  result.pinning = pick<lf::Pinning>(placement.attr("pinning"), "pinning", {"node", "core", "off"});
  read(placement, "cpus", result.cpus);
  read(placement, "node", result.node);
  read(placement, "local_rank", result.local_rank);
  read(placement, "local_world_size", result.local_world_size);
  if (result.local_world_size == 0) learn_ranks();
  return result;
}

lf::LoaderOptions as_loader_options(nb::handle options) {
  lf::LoaderOptions result;
  read(options, "batch_size", result.batch_size);
  if (const nb::object dtype = options.attr("dtype"); !dtype.is_none()) {
    result.dtype = pick<lf::DType>(dtype, "dtype", {"uint8", "float32", "float16", "bfloat16"});
  }
  result.layout = as_layout(options.attr("layout"));
  const nb::object size = options.attr("image_size");
  if (!size.is_none()) result.image_size = as_size(size, "image_size");
  read(options, "channels", result.channels);
  read(options, "shuffle", result.shuffle);
  read(options, "drop_last", result.drop_last);
  read(options, "seed", result.seed);
  read(options, "rank", result.rank);
  read(options, "world_size", result.world_size);
  result.sharding =
      pick<lf::Sharding>(options.attr("sharding"), "sharding", {"pad", "drop", "exact"});
  read(options, "threads", result.threads);
  result.placement = as_placement(options.attr("placement"));
  read(options, "prefetch", result.prefetch);
  read(options, "index_enabled", result.index.enabled);
  result.index.path = as_path(options.attr("index_path"));
  result.index.max_bytes = as_budget(options.attr("index_max_bytes"), "index_max_bytes");
  result.index.on_progress = as_progress(options.attr("index_progress"));
  if (!options.attr("allocate").is_none()) {
    result.allocate = [allocate = share(options.attr("allocate"))](std::size_t bytes) {
      return allocate_with(allocate, bytes);
    };
  }
  read(options, "reuse_buffers", result.reuse_buffers);
  result.on_error = pick<lf::OnError>(options.attr("on_error"), "on_error", {"fail", "skip"});
  read(options, "max_bad_share", result.max_bad_share);
  read(options, "timeout_seconds", result.timeout_seconds);
  // Python passes these on once the call is over: a warning may be set to raise, and must not
  // cost a batch.
  result.on_warning = [keep = share(options.attr("on_warning"))](const std::string& message) {
    const Locked locked;
    call(keep.get(), text_to_python(message));
  };
  read(options, "synthetic", result.synthetic);
  return result;
}

}  // namespace binding
