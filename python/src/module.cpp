#include "module.hpp"

#include "lanefeed/core/config.hpp"

NB_MODULE(_core, module) {
  using namespace binding;
  // A loader that a daemon thread still holds at the exit is no leak to warn of.
  nb::set_leak_warnings(false);
  translate_errors();
  module.attr("version") =
      nb::str("{}.{}.{}")
          .format(LANEFEED_VERSION_MAJOR, LANEFEED_VERSION_MINOR, LANEFEED_VERSION_PATCH);
  module.def("stop_callbacks", stop_callbacks);
  bind_kernels(module);
  bind_codec(module);
  bind_pipeline(module);
  bind_sources(module);
  bind_index(module);
  bind_loader(module);
}
