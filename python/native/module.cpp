#include <nanobind/stl/string.h>

#include "halation/source.hpp"
#include "python/native/call.h"

namespace halation::python {
namespace {

PyObject* exception_for(halation_status status) {
  switch (status) {
    case HALATION_INVALID_ARGUMENT:
    case HALATION_UNSUPPORTED: return PyExc_ValueError;
    case HALATION_OUT_OF_MEMORY: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_Format(exception_for(error.status()), "%s", error.what());
  } catch (const compiler::SourceError& error) {
    const compiler::SourcePlace& place = *error.place;
    const size_t column = place.before.size() + 1;
    // The cause may quote bytes that are no text.
    const nb::object cause =
        nb::bytes(place.cause.data(), place.cause.size()).attr("decode")("utf-8", "replace");
    const nb::tuple where =
        nb::make_tuple(place.path, place.line, column, place.before + place.after, place.line,
                       column + place.marked);
    PyErr_SetObject(PyExc_SyntaxError, nb::make_tuple(cause, where).ptr());
  }
}

}  // namespace
}  // namespace halation::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  // The package's caches hold objects until the interpreter ends.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(halation::python::translate);
  module.attr("version") = halation_version();
  halation::python::bind_operations(module);
  halation::python::bind_pipeline(module);
}
