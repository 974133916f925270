#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "antiphon/input_law.hpp"

/// Arrays cross through the buffer protocol, which, unlike NumPy's own C interface, is the same in every
/// release of NumPy.
namespace antiphon::python {

namespace py = pybind11;

inline bool is_number(py::handle object) { return PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr()); }

/// The memory of a C-contiguous array, held for as long as this lives. py::buffer_info would allocate.
class Buffer {
 public:
  /// An object without such memory, a Python number for one, gives a buffer that holds no type.
  explicit Buffer(py::handle object, int access = PyBUF_FORMAT) {
    if (PyObject_CheckBuffer(object.ptr()) &&
        PyObject_GetBuffer(object.ptr(), &view_, access | PyBUF_ND) != 0) {
      PyErr_Clear();
      view_ = {};
    }
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  bool holds_reals() const { return format() == "d"; }
  bool holds_counts() const {
    return (format() == "l" || format() == "q") && view_.itemsize == sizeof(Count);
  }

  template <class T>
  std::span<T> elements() const {
    return {static_cast<T*>(view_.buf), static_cast<std::size_t>(view_.len) / sizeof(T)};
  }

  template <class T>
  std::vector<T> copy() const {
    return {elements<const T>().begin(), elements<const T>().end()};
  }

  /// Empty for a scalar.
  std::span<const Py_ssize_t> shape() const { return {view_.shape, static_cast<std::size_t>(view_.ndim)}; }

 private:
  std::string_view format() const { return view_.format == nullptr ? "" : view_.format; }

  Py_buffer view_{};
};

/// Makes and recognises NumPy arrays.
class Arrays {
 public:
  /// Whether it is a number or a plain array. The buffer of a subclass may not be all of it: it omits a mask.
  bool is_plain(py::handle object) const {
    return is_number(object) || py::type::handle_of(object).is(plain_);
  }

  /// An uninitialised array of doubles.
  py::object reals(std::span<const Py_ssize_t> shape) const {
    py::tuple sizes(shape.size());
    for (std::size_t i = 0; i < shape.size(); ++i) sizes[i] = shape[i];
    PyObject* const array = PyObject_CallOneArg(empty_.ptr(), sizes.ptr());
    if (array == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(array);
  }

  template <class T>
  py::object copy(std::span<const T> elements) const {
    static_assert(std::is_signed_v<T>);
    py::object array =
        empty_(elements.size(), (std::is_integral_v<T> ? "i" : "f") + std::to_string(sizeof(T)));
    std::ranges::copy(elements, Buffer(array, PyBUF_WRITABLE).elements<T>().begin());
    return array;
  }

 private:
  py::object empty_ = py::module_::import("numpy").attr("empty");
  py::object plain_ = py::module_::import("numpy").attr("ndarray");
};

}  // namespace antiphon::python
