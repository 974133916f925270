#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "commands/command.hpp"

/// NumPy's broadcasting, which in NumPy itself takes longer than a few hundred capacities.
namespace antiphon::python {

using Shape = std::span<const Py_ssize_t>;

/// The size of an axis, counted from the last. Axes that an array lacks have size 1.
inline Py_ssize_t size_from_last(Shape shape, std::size_t axis) {
  return axis < shape.size() ? shape[shape.size() - 1 - axis] : 1;
}

inline std::vector<Py_ssize_t> common_shape(Shape first, Shape second) {
  std::vector<Py_ssize_t> sizes(std::max(first.size(), second.size()));
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const Py_ssize_t a = size_from_last(first, axis);
    const Py_ssize_t b = size_from_last(second, axis);
    if (a != b && a != 1 && b != 1)
      commands::refuse("the arrays cannot be broadcast together: an axis has sizes {} and {}", a, b);
    sizes[sizes.size() - 1 - axis] = a == 1 ? b : a;
  }
  return sizes;
}

/// The elements in a common shape that is not empty. They are repeated into `room` unless there is only one.
template <class T>
std::span<const T> broadcast(std::span<const T> elements, Shape from, Shape to, std::vector<T>& room) {
  if (elements.size() == 1) return elements;
  std::size_t block = 1;
  for (std::size_t axis = 0; axis < to.size(); block *= size_from_last(to, axis++)) {
    const Py_ssize_t copies = size_from_last(to, axis) / size_from_last(from, axis);
    if (copies == 1) continue;
    std::vector<T> repeated(elements.size() * copies);
    auto next = repeated.begin();
    for (std::size_t start = 0; start < elements.size(); start += block) {
      for (Py_ssize_t copy = 0; copy < copies; ++copy) {
        for (const T element : elements.subspan(start, block)) *next++ = element;
      }
    }
    room = std::move(repeated);
    elements = room;
  }
  return elements;
}

}  // namespace antiphon::python
