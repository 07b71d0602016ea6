#include "module.hpp"

#include <cstring>
#include <exception>

#include "lanefeed/core/config.hpp"

namespace binding {
namespace {

// File names in a message need not be UTF-8.
void raise(nb::handle type, const std::exception& error) {
  const nb::object text = nb::steal(PyUnicode_DecodeUTF8(
      error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "backslashreplace"));
  if (text.is_valid()) PyErr_SetObject(type.ptr(), text.ptr());
}

// Raises lanefeed._errors' classes for the library's.
void translate_errors() {
  static const nb::handle any = import_for_good("lanefeed._errors", "Error");
  static const nb::handle argument = import_for_good("lanefeed._errors", "ArgumentError");
  static const nb::handle data = import_for_good("lanefeed._errors", "DataError");
  static const nb::handle timeout = import_for_good("lanefeed._errors", "TimeoutError");
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const lf::ArgumentError& error) {
      raise(argument, error);
    } catch (const lf::DataError& error) {
      raise(data, error);
    } catch (const lf::TimeoutError& error) {
      raise(timeout, error);
    } catch (const lf::Error& error) {
      raise(any, error);
    }
  });
}

}  // namespace
}  // namespace binding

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
  bind_augment_kernels(module);
  bind_codec(module);
  bind_pipeline(module);
  bind_ops(module);
  bind_sources(module);
  bind_index(module);
  bind_workers(module);
  bind_loader(module);
}
