// Crossing between the library's threads and the interpreter.
//
// While Python shuts down, it ends any other thread that asks for the GIL with pthread_exit. That
// unwinds the stack through destructors that would touch Python objects, or into a noexcept frame.
// Whatever takes the GIL here parks its thread for good instead, as Python itself does from 3.14.
#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <memory>
#include <utility>

#include "lanefeed/core/error.hpp"

namespace binding {

namespace lf = lanefeed;
namespace nb = nanobind;

// Releases the GIL for its lifetime.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

// Holds the GIL for its lifetime, on any thread. A worker keeps its Python thread state between
// uses, so that `threading.local` works there. Throws lf::Error on a worker after `stop_callbacks`.
class Locked {
 public:
  Locked();
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

// For the exit: from now on, workers leave the interpreter alone.
void stop_callbacks();

// Needs the GIL. On a worker, a Python exception becomes a DataError that holds its traceback. On
// Python's own threads it passes through as it is, so that Ctrl-C stays a KeyboardInterrupt.
nb::object call_with(nb::handle function, const nb::tuple& arguments);

template <class... Arguments>
nb::object call(nb::handle function, Arguments&&... arguments) {
  return call_with(function, nb::make_tuple(std::forward<Arguments>(arguments)...));
}

// A reference that any thread may copy or drop without the GIL.
using Shared = std::shared_ptr<PyObject>;
Shared share(nb::object object);

// A reference that is never dropped, for a static.
nb::handle import_for_good(const char* module, const char* name);

}  // namespace binding
