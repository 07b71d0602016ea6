#include "interpreter.hpp"

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

namespace binding {
namespace {

std::atomic<bool> callbacks_stopped{false};

// The C API throws nothing, so only pthread_exit can unwind through `enter`.
template <class Enter>
void or_park(Enter enter) {
  struct Park {
    ~Park() {
      while (!returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    bool returned = false;
  } park;
  enter();
  park.returned = true;
}

// The Python thread state of one of the library's workers.
struct Visitor {
  ~Visitor() {
    if (state == nullptr || callbacks_stopped) return;
    or_park([&] {
      PyEval_RestoreThread(state);
      PyGILState_Release(PyGILState_UNLOCKED);
    });
  }

  PyThreadState* state = nullptr;
};

thread_local Visitor visitor;

bool on_worker() { return visitor.state != nullptr || PyGILState_GetThisThreadState() == nullptr; }

void drop(PyObject* object) {
  if (callbacks_stopped) return;
  PyGILState_STATE state = PyGILState_UNLOCKED;
  or_park([&] {
    state = PyGILState_Ensure();
    Py_DECREF(object);
  });
  PyGILState_Release(state);
}

}  // namespace

Unlocked::~Unlocked() {
  or_park([&] { PyEval_RestoreThread(state_); });
}

Locked::Locked() : state_(PyGILState_UNLOCKED) {
  const bool worker = on_worker();
  if (worker && callbacks_stopped) throw lf::Error("the interpreter is exiting");
  or_park([&] { state_ = PyGILState_Ensure(); });
  if (worker && visitor.state == nullptr) {
    PyGILState_Ensure();  // one more count, which the Visitor gives back
    visitor.state = PyThreadState_Get();
  }
}

void stop_callbacks() { callbacks_stopped = true; }

nb::object call_with(nb::handle function, const nb::tuple& arguments) {
  PyObject* result = nullptr;
  or_park([&] { result = PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result != nullptr) return nb::steal(result);
  if (!on_worker()) throw nb::python_error();

  nb::object text;
  or_park([&] {
    const nb::python_error error;
    const nb::object module = nb::steal(PyImport_ImportModule("lanefeed._errors"));
    if (!module.is_valid()) return;
    text = nb::steal(PyObject_CallMethod(module.ptr(), "describe", "(O)", error.value().ptr()));
  });
  if (text.is_valid()) throw lf::DataError(nb::borrow<nb::bytes>(text).c_str());
  PyErr_Clear();
  throw lf::DataError("a Python exception that could not be described");
}

Shared share(nb::object object) { return {object.release().ptr(), drop}; }

nb::handle import_for_good(const char* module, const char* name) {
  return nb::object(nb::module_::import_(module).attr(name)).release();
}

}  // namespace binding
