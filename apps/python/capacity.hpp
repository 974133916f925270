#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <string_view>
#include <vector>

#include "antiphon/capacity.hpp"
#include "commands/command.hpp"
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

/// The values of s and of θ or λ as spans, where the arguments are numbers or plain arrays of one shape.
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

  bool is_plain() const {
    const auto first = s_array_.shape();
    const auto second = load_array_.shape();
    return plain_ && (first.empty() || second.empty() || std::ranges::equal(first, second));
  }

  std::span<const Py_ssize_t> shape() const {
    return load_array_.shape().empty() ? s_array_.shape() : load_array_.shape();
  }

  /// Fills `nats`, which has an element for each point.
  void evaluate(const Channel& channel, bool by_lambda, Rule rule, std::span<double> nats,
                const Execution& execution) const {
    if (std::ranges::all_of(s_, [&](Count s) { return (s == infinite) == by_lambda; })) {
      return capacity(channel, s_, load_, nats, rule, execution);
    }
    std::vector<double> loads(nats.size());
    for (std::size_t i = 0; i < loads.size(); ++i) {
      loads[i] = load_of(s_[s_.size() == 1 ? 0 : i], load_[load_.size() == 1 ? 0 : i], by_lambda);
    }
    capacity(channel, s_, loads, nats, rule, execution);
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

/// A float or an array, or None if NumPy must first unmask, convert or broadcast the points.
inline py::object capacity_at(const Arrays& arrays, const Channel& channel, py::handle s, py::handle load,
                              bool by_lambda, std::string_view rule_name, std::string_view unit,
                              int threads) {
  if (!arrays.is_plain(s) || !arrays.is_plain(load)) return py::none();
  const Points points(s, load);
  if (!points.is_plain()) return py::none();
  const Rule rule = parse_rule(rule_name);
  const bool in_bits = commands::parse_unit(unit) == commands::Unit::bits;
  const auto fill = [&](std::span<double> values) {
    return run_without_gil(threads, [&](const Execution& execution) {
      if (!values.empty()) points.evaluate(channel, by_lambda, rule, values, execution);
      if (in_bits) {
        for (double& value : values) value /= std::numbers::ln2;
      }
      return values;
    });
  };
  if (points.shape().empty()) {
    double value = 0;
    return py::float_(fill({&value, 1}).front());
  }
  py::object array = arrays.reals(points.shape());
  fill(Buffer(array, PyBUF_WRITABLE).elements<double>());
  return array;
}

}  // namespace antiphon::python
