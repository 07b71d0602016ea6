// The parts of lanefeed._core. It is private: the package around it has the public names, and
// lanefeed/_core.pyi its types.
#pragma once

#include "interpreter.hpp"
#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/loader/options.hpp"
#include "lanefeed/pipeline/step.hpp"

namespace binding {

void bind_kernels(nb::module_& module);
void bind_augment_kernels(nb::module_& module);
void bind_codec(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_ops(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_index(nb::module_& module);
void bind_workers(nb::module_& module);
void bind_loader(nb::module_& module);

// From the Python classes of the same names.
lf::DecodeOptions as_decode_options(nb::handle options);
lf::PlacementOptions as_placement(nb::handle placement);
lf::Step as_step(nb::handle step);
std::shared_ptr<lf::SeekIndex> as_index(nb::handle index);

lf::LoaderOptions as_loader_options(nb::handle options);
lf::IndexProgress as_progress(nb::object function);
// None is for the automatic one.
std::uint64_t as_budget(nb::handle max_bytes, const char* name);

// Tells the library what PyTorch knows of this process's rank.
void learn_ranks();

}  // namespace binding
