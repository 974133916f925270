#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "antiphon/capacity.hpp"
#include "commands/command.hpp"
#include "python/broadcast.hpp"
#include "python/buffer.hpp"
#include "python/gil.hpp"

/// `antiphon.capacity`. A whole call may take a few microseconds, so arrays are neither copied nor handled in
/// Python on their way.
namespace antiphon::python {

inline Count excited_from_real(double s) {
  if (s == HUGE_VAL) return infinite;
  if (s != std::floor(s) || s < 1) commands::refuse("s = {} is not a whole number of at least 1, or inf", s);
  if (s > static_cast<double>(max_excited)) {
    throw LimitExceeded(fmt::format("s = {} is above the limit of 1e18; inf gives the Poisson limit", s));
  }
  return static_cast<Count>(s);
}

inline double as_real(py::handle number) {
  const double value = PyFloat_AsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
  return value;
}

/// Empty unless it is a Python integer that fits.
inline std::optional<int> as_int(py::handle number) {
  if (!PyLong_Check(number.ptr())) return {};
  int overflow = 0;
  const long value = PyLong_AsLongAndOverflow(number.ptr(), &overflow);
  return overflow == 0 && std::in_range<int>(value) ? std::optional(static_cast<int>(value)) : std::nullopt;
}

/// An integer goes through no double, which would round it from 2⁵³ on.
inline Count excited_count(py::handle s) {
  if (PyIndex_Check(s.ptr()) != 0) {
    int overflow = 0;
    const Count count = PyLong_AsLongLongAndOverflow(s.ptr(), &overflow);
    if (count == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
    if (overflow == 0 && count != infinite) return count;
  }
  return excited_from_real(as_real(s));
}

/// The load that InputLaw takes, from the θ or λ that the user gave.
inline double load_of(Count s, double given, bool by_lambda) {
  if (s == infinite && !by_lambda)
    commands::refuse("s = inf needs lam, since theta = lam/s is 0 in the limit");
  if (s == infinite || !by_lambda) return given;
  const auto nodes = static_cast<double>(s);
  if (s >= 1 && !(given >= 0 && given <= nodes)) {
    commands::refuse("lam = {} is not between 0 and s = {}, so theta = lam/s is no probability", given, s);
  }
  return given / nodes;
}

/// The values of s and of θ or λ as spans, where the arguments are numbers or plain arrays.
class Points {
 public:
  Points(py::handle s, py::handle load) : s_array_(s), load_array_(load) {
    if (is_number(s)) {
      one_s_ = excited_count(s);
    } else if (s_array_.holds_counts()) {
      s_ = s_array_.elements<const Count>();
    } else if (s_array_.holds_reals()) {
      for (const double each : s_array_.elements<const double>()) made_s_.push_back(excited_from_real(each));
      s_ = made_s_;
    } else {
      plain_ = false;
    }
    if (is_number(load)) {
      one_load_ = as_real(load);
    } else if (load_array_.holds_reals()) {
      load_ = load_array_.elements<const double>();
    } else {
      plain_ = false;
    }
  }

  bool is_plain() const { return plain_; }
  std::vector<Py_ssize_t> shape() const { return common_shape(s_array_.shape(), load_array_.shape()); }

  /// Fills `nats`, which has that shape.
  void evaluate(const Channel& channel, bool by_lambda, Rule rule, Shape shape, std::span<double> nats,
                const Execution& execution) const {
    std::vector<Count> all_s;
    std::vector<double> all_loads;
    const std::span<const Count> s = broadcast(s_, s_array_.shape(), shape, all_s);
    const std::span<const double> given = broadcast(load_, load_array_.shape(), shape, all_loads);
    if (std::ranges::all_of(s_, [&](Count each) { return (each == infinite) == by_lambda; })) {
      return capacity(channel, s, given, nats, rule, execution);
    }
    std::vector<double> loads(nats.size());
    for (std::size_t i = 0; i < loads.size(); ++i) {
      loads[i] = load_of(s[s.size() == 1 ? 0 : i], given[given.size() == 1 ? 0 : i], by_lambda);
    }
    capacity(channel, s, loads, nats, rule, execution);
  }

 private:
  Buffer s_array_;
  Buffer load_array_;
  Count one_s_ = 0;
  double one_load_ = 0;
  std::vector<Count> made_s_;
  std::span<const Count> s_{&one_s_, 1};
  std::span<const double> load_{&one_load_, 1};
  bool plain_ = true;
};

/// A float or an array, or None if Python must first unmask or convert an argument.
inline py::object capacity_at(const Arrays& arrays, const Channel& channel, py::handle s, py::handle load,
                              bool by_lambda, py::handle rule_name, py::handle unit,
                              py::handle thread_count) {
  const std::optional<int> threads = as_int(thread_count);
  if (!threads || !PyUnicode_Check(rule_name.ptr()) || !PyUnicode_Check(unit.ptr()) || !arrays.is_plain(s) ||
      !arrays.is_plain(load))
    return py::none();
  const Points points(s, load);
  if (!points.is_plain()) return py::none();
  const Rule rule = parse_rule(rule_name.cast<std::string_view>());
  const bool in_bits = commands::parse_unit(unit.cast<std::string_view>()) == commands::Unit::bits;
  const std::vector<Py_ssize_t> shape = points.shape();
  const auto fill = [&](std::span<double> values) {
    return run_without_gil(*threads, [&](const Execution& execution) {
      if (!values.empty()) points.evaluate(channel, by_lambda, rule, shape, values, execution);
      if (in_bits) {
        for (double& value : values) value /= std::numbers::ln2;
      }
      return values;
    });
  };
  if (shape.empty()) {
    double value = 0;
    return py::float_(fill({&value, 1}).front());
  }
  py::object array = arrays.reals(shape);
  fill(Buffer(array, PyBUF_WRITABLE).elements<double>());
  return array;
}

}  // namespace antiphon::python
