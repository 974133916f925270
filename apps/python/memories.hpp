#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "antiphon/hopfield.hpp"
#include "antiphon/kanerva.hpp"
#include "antiphon/two_phase.hpp"
#include "python/buffer.hpp"
#include "python/gil.hpp"

/// The associative memories on the user's own patterns. _recall.py gives every array its type.
namespace antiphon::python {

/// The result of work(rows, execution), on an array whose last axis runs along a pattern.
template <class Cell, class Work>
auto with_rows(py::handle array, int threads, const Work& work) {
  const Buffer buffer(array);
  if (buffer.shape().empty()) throw InvalidInput("a pattern is a sequence of components, not one number");
  const Rows<Cell> rows{buffer.shape().back(), buffer.elements<const Cell>()};
  return run_without_gil(threads, [&](const Execution& execution) { return work(rows, execution); });
}

template <class Cell>
py::tuple to_python(const Arrays& arrays, const Recalled<Cell>& recalled) {
  return py::make_tuple(arrays.copy<Cell>(recalled.outputs), arrays.copy<Count>(recalled.passes),
                        recalled.settled);
}

template <class Memory>
Memory store(py::handle traces) {
  return with_rows<std::int8_t>(traces, 1, [](Patterns rows, const Execution&) { return Memory(rows); });
}

template <class Memory>
auto recall_signs(const Arrays& arrays) {
  return [arrays](const Memory& memory, py::handle cues, Count passes, int threads) {
    const auto work = [&](Patterns rows, const Execution& how) { return memory.recall(rows, passes, how); };
    return to_python(arrays, with_rows<std::int8_t>(cues, threads, work));
  };
}

inline void bind_two_phase(py::module_& module, const Arrays& arrays) {
  const auto recall = [arrays](const TwoPhaseMemory& memory, py::handle cues, std::string_view rule,
                               std::optional<double> threshold, const std::optional<Channel>& channel,
                               Count passes, std::uint64_t seed, int threads) {
    const TwoPhaseTest test{parse_rule(rule), threshold, channel, passes, seed};
    const auto work = [&](Rows<double> rows, const Execution& how) { return memory.recall(rows, test, how); };
    return to_python(arrays, with_rows<double>(cues, threads, work));
  };
  py::class_<TwoPhaseMemory>(module, "TwoPhaseMemory")
      .def(py::init(&store<TwoPhaseMemory>))
      .def("recall", recall);
}

inline void bind_hopfield(py::module_& module, const Arrays& arrays) {
  py::class_<HopfieldMemory>(module, "HopfieldMemory")
      .def(py::init(&store<HopfieldMemory>))
      .def("recall", recall_signs<HopfieldMemory>(arrays));
  module.attr("max_passes") = max_passes;
  module.def("hopfield_critical_load", hopfield_critical_load);
  module.def("hopfield_overlap", hopfield_overlap);
  module.def("hopfield_bit_error", hopfield_bit_error);
  module.def("hopfield_exact_recall_load", hopfield_exact_recall_load);
}

inline void bind_kanerva(py::module_& module, const Arrays& arrays) {
  const auto make = [](py::handle traces, Count locations, std::optional<Count> radius, std::uint64_t seed,
                       int threads) {
    return with_rows<std::int8_t>(traces, threads, [&](Patterns rows, const Execution& how) {
      return KanervaMemory(rows, {locations, radius, seed}, how);
    });
  };
  const auto coincidences = [arrays](const KanervaMemory& memory, py::handle cue, int threads) {
    const auto work = [&](Patterns rows, const Execution& how) {
      return memory.coincidences(rows.cells, how);
    };
    return arrays.copy<double>(with_rows<std::int8_t>(cue, threads, work));
  };
  const auto test = [arrays](const KanervaMemory& memory, py::handle cue, double threshold, int threads) {
    const auto work = [&](Patterns rows, const Execution& how) {
      return memory.test(rows.cells, threshold, how);
    };
    return arrays.copy<Count>(with_rows<std::int8_t>(cue, threads, work));
  };
  py::class_<KanervaMemory>(module, "KanervaMemory")
      .def(py::init(make))
      .def("radius", &KanervaMemory::radius)
      .def("addresses",
           [arrays](const KanervaMemory& memory) { return arrays.copy<std::int8_t>(memory.addresses()); })
      .def("recall", recall_signs<KanervaMemory>(arrays))
      .def("coincidences", coincidences)
      .def("test", test);
  module.attr("default_kanerva_locations") = default_kanerva_locations;
  module.attr("default_kanerva_passes") = default_kanerva_passes;
  module.def("kanerva_activation", kanerva_activation);
  module.def("kanerva_radius", kanerva_radius);
  module.def("kanerva_coincidence", kanerva_coincidence);
  module.def("kanerva_limiting_rate", kanerva_limiting_rate);
}

inline void bind_memories(py::module_& module, const Arrays& arrays) {
  module.attr("default_seed") = default_seed;
  bind_two_phase(module, arrays);
  bind_hopfield(module, arrays);
  bind_kanerva(module, arrays);
}

}  // namespace antiphon::python
