#include "sources.hpp"

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/data/image_list.hpp"
#include "lanefeed/data/open_catalog.hpp"
#include "lanefeed/data/tar_shards.hpp"
#include "module.hpp"
#include "pixels.hpp"
#include "values.hpp"

namespace binding {
namespace {

// One call gives both the image and the label.
class PythonSource final : public lf::Source {
 public:
  PythonSource(std::size_t size, Shared read, Shared name, std::uint64_t fingerprint, Shared mask)
      : size_(size),
        read_(std::move(read)),
        name_(std::move(name)),
        mask_(std::move(mask)),
        fingerprint_(fingerprint) {}

  std::size_t size() const override { return size_; }
  std::uint64_t fingerprint() const override { return fingerprint_; }

  void read(std::size_t index, lf::Sample& sample) const override {
    const Locked locked;
    const nb::object result = call(read_.get(), index);
    last_label = as<std::int64_t>(result[1], "a label");
    copy(result[0], sample);
  }

  bool has_masks() const override { return static_cast<bool>(mask_); }

  void read_mask(std::size_t index, lf::Sample& mask) const override {
    if (!mask_) return Source::read_mask(index, mask);
    const Locked locked;
    copy(call(mask_.get(), index), mask);
  }

  std::int64_t label(std::size_t /*index*/) const override { return last_label; }

  std::string name(std::size_t index) const override {
    if (!name_) return Source::name(index);
    const Locked locked;
    return as_path(call(name_.get(), index));
  }

 private:
  static void copy(nb::handle data, lf::Sample& sample) {
    ByteArray encoded;
    if (nb::try_cast(data, encoded, /*convert=*/false)) {
      const lf::Span<std::uint8_t> room = sample.allocate_bytes(encoded.size());
      if (!room.empty()) std::memcpy(room.data(), encoded.data(), room.size());
      return;
    }
    const auto image = as<ImageArray>(data, "an image");
    const Pixels pixels(image);
    const Unlocked unlocked;
    pixels.copy_to(sample.allocate_pixels(pixels.size(), pixels.channels()));
  }

  static inline thread_local std::int64_t last_label = lf::no_label;

  std::size_t size_;
  Shared read_;
  Shared name_;
  Shared mask_;
  std::uint64_t fingerprint_;
};

SourceHandle python_source(std::size_t size, nb::object read, nb::object name,
                           std::uint64_t fingerprint, nb::object mask) {
  Shared naming = name.is_none() ? nullptr : share(std::move(name));
  Shared masking = mask.is_none() ? nullptr : share(std::move(mask));
  return {std::make_shared<PythonSource>(size, share(std::move(read)), std::move(naming),
                                         fingerprint, std::move(masking))};
}

std::vector<std::string> as_paths(nb::handle paths, const char* name) {
  std::vector<std::string> list;
  for (const nb::handle path : paths) list.push_back(as_path(path, name));
  return list;
}

std::string one_path(nb::handle path) { return as_path(path); }
std::vector<std::string> shard_paths(nb::handle paths) { return as_paths(paths, "a shard"); }

lf::Column as_column(nb::handle value, const char* name) {
  if (value.is_none()) return lf::Column::none();
  if (nb::isinstance<nb::str>(value)) {
    const std::string text = as_path(value, name);
    if (text == "auto") return {};
    return text == "none" ? lf::Column::none() : lf::Column(text);
  }
  int number = 0;
  if (nb::isinstance<nb::bool_>(value) || !nb::try_cast(value, number)) {
    refuse(name, value, "a column's name, or its number from 0");
  }
  return number;
}

lf::CatalogOptions as_catalog_options(nb::handle options) {
  lf::CatalogOptions result;
  result.classes = as_paths(options.attr("classes"), "a class");
  result.extensions = as_paths(options.attr("extensions"), "an extension");
  result.root = as_path(options.attr("root"), "root");
  read(options, "max_open_files", result.max_open_files);
  result.path_column = as_column(options.attr("path_column"), "path_column");
  result.label_column = as_column(options.attr("label_column"), "label_column");
  result.suffix = as_path(options.attr("suffix"), "suffix");
  read(options, "folder_labels", result.folder_labels);
  result.mask_column = as_column(options.attr("mask_column"), "mask_column");
  result.mask_root = as_path(options.attr("mask_root"), "mask_root");
  result.mask_suffix = as_path(options.attr("mask_suffix"), "mask_suffix");
  // Python raises them as its own warnings, once the catalog is open.
  result.on_warning = [](const std::string& /*message*/) {};
  return result;
}

// From the entries, and their masks or None.
std::vector<lf::ImageList::Entry> as_entries(nb::handle pairs_and_masks) {
  const nb::object pairs = pairs_and_masks[0];
  const nb::object mask_paths = pairs_and_masks[1];
  std::vector<lf::ImageList::Entry> entries;
  for (const nb::handle pair : pairs) {
    const bool is_pair = nb::isinstance<nb::tuple>(pair) || nb::isinstance<nb::list>(pair);
    if (is_pair && nb::len(pair) != 2) refuse("an entry", pair, "a path or (path, label)");
    entries.push_back(
        is_pair ? lf::ImageList::Entry{as_path(pair[0]), as<std::int64_t>(pair[1], "a label")}
                : lf::ImageList::Entry{as_path(pair)});
  }
  if (mask_paths.is_none()) return entries;
  std::vector<std::string> masks = as_paths(mask_paths, "a mask");
  if (masks.size() != entries.size()) {
    lf::detail::fail<lf::ArgumentError>("there are %zu entries, but %zu masks", entries.size(),
                                        masks.size());
  }
  for (std::size_t i = 0; i < masks.size(); ++i) entries[i].mask = std::move(masks[i]);
  return entries;
}

// Binds `make(convert(what), options)`, which returns (source, classes, left_out, warnings).
template <class Convert, class Make>
void bind_catalog(nb::module_& module, const char* name, Convert convert, Make make) {
  module.def(
      name,
      [convert, make](nb::handle what, nb::handle settings) {
        const auto argument = convert(what);
        const lf::CatalogOptions options = as_catalog_options(settings);
        std::shared_ptr<const lf::Catalog> catalog;
        {
          const Unlocked unlocked;
          catalog = std::make_shared<lf::Catalog>(make(argument, options));
        }
        nb::list classes;
        for (const std::string& label : catalog->classes()) classes.append(name_to_python(label));
        nb::list warnings;
        for (const std::string& text : catalog->warnings()) warnings.append(text_to_python(text));
        return nb::make_tuple(SourceHandle{catalog}, classes, catalog->left_out(), warnings);
      },
      nb::arg().none(), nb::arg());
}

template <class Catalog>
constexpr auto construct =
    [](const auto& what, const lf::CatalogOptions& options) { return Catalog(what, options); };

template <void (lf::Source::*Read)(std::size_t, lf::Sample&) const>
nb::bytes read_encoded(const SourceHandle& handle, std::size_t index, std::uint64_t limit) {
  lf::Sample sample(limit);
  {
    const Unlocked unlocked;
    (*handle.source.*Read)(index, sample);
  }
  return nb::bytes(sample.bytes().data(), sample.bytes().size());
}

// Only Catalog calls it.
nb::object field(const SourceHandle& handle, std::size_t index, nb::handle column) {
  const lf::Column wanted = nb::isinstance<nb::str>(column) ? lf::Column(as_path(column, "column"))
                                                            : as_column(column, "column");
  std::optional<std::string> text;
  {
    const Unlocked unlocked;
    text = dynamic_cast<const lf::Catalog&>(*handle.source).field(index, wanted);
  }
  if (!text) return nb::none();
  return nb::bytes(text->data(), text->size());
}

}  // namespace

void bind_sources(nb::module_& module) {
  nb::class_<SourceHandle>(module, "Source")
      .def("size", [](const SourceHandle& handle) { return handle.source->size(); })
      .def("fingerprint", [](const SourceHandle& handle) { return handle.source->fingerprint(); })
      .def("read", read_encoded<&lf::Source::read>)
      .def("read_mask", read_encoded<&lf::Source::read_mask>)
      .def("has_masks", [](const SourceHandle& handle) { return handle.source->has_masks(); })
      .def("field", field, nb::arg(), nb::arg().none())
      .def("label", [](const SourceHandle& handle,
                       std::size_t index) { return handle.source->label(index); })
      .def("name", [](const SourceHandle& handle, std::size_t index) {
        return name_to_python(handle.source->name(index));
      });
  module.def("python_source", python_source, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none());
  bind_catalog(module, "open_catalog", one_path, lf::open_catalog);
  bind_catalog(module, "image_folder", one_path, construct<lf::ImageFolder>);
  bind_catalog(module, "image_list_from_file", one_path, construct<lf::ImageList>);
  bind_catalog(module, "image_list", as_entries, construct<lf::ImageList>);
  bind_catalog(module, "tar_shards_from_pattern", one_path, construct<lf::TarShards>);
  bind_catalog(module, "tar_shards", shard_paths, lf::TarShards::from_paths);
}

}  // namespace binding
