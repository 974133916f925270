// antiphon._core, which _core.pyi describes. It is one translation unit because pybind11 is slow to compile.
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <exception>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/measured.hpp"
#include "antiphon/shannon.hpp"
#include "antiphon/version.hpp"
#include "python/capacity.hpp"
#include "python/command.hpp"
#include "python/memories.hpp"

namespace antiphon::python {
namespace {

/// Whatever may read a channel's rows lets go of the GIL. Otherwise it could wait for a table that another
/// thread is filling from a Python callable.
using WithoutGil = py::call_guard<py::gil_scoped_release>;

using Reals = std::vector<double>;
using MatrixFields = std::tuple<std::vector<Reals>, Reals, bool, std::vector<Count>, bool>;

void raise_as(const char* type, const std::exception& problem) {
  PyErr_SetObject(py::module_::import("antiphon._exceptions").attr(type).ptr(),
                  decoded(problem.what()).ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const LimitExceeded& problem) {
    raise_as("LimitExceeded", problem);
  } catch (const InvalidInput& problem) {
    PyErr_SetObject(PyExc_ValueError, decoded(problem.what()).ptr());
  } catch (const NotConverged& problem) {
    raise_as("NotConverged", problem);
  }
}

std::optional<MatrixFields> matrix_fields(const Channel& channel) {
  const Matrix* const matrix = channel.matrix();
  if (matrix == nullptr) return std::nullopt;
  return MatrixFields(matrix->rows, matrix->values, matrix->saturates, matrix->trials, matrix->continuous);
}

void bind_channel(py::module_& module) {
  const auto row = [](const Channel& channel, Count u) {
    OutputLaw law = channel.row(u);
    return std::pair(std::move(law.values), std::move(law.probabilities));
  };
  const auto with_values = [](const Channel& channel, const Reals& values) {
    return channel.with_values(values);
  };
  py::class_<Channel>(module, "Channel")
      .def("name", [](const Channel& channel) { return decoded(channel.name()); })
      .def("is_continuous", &Channel::is_continuous)
      .def("last_row", &Channel::last_row)
      .def("matrix", matrix_fields)
      .def("values", &Channel::values, WithoutGil())
      .def("row", row, WithoutGil())
      .def("with_values", with_values, WithoutGil());
}

void bind_channel_makers(py::module_& module) {
  module.def("open_channel", [](const std::string& spec_or_path, bool saturate) {
    return run_released(1, [&](const Execution& how) { return open_channel(spec_or_path, saturate, how); });
  });
  module.def("read_channel", [](const std::string& path, bool saturate) {
    return run_released(1, [&](const Execution& how) { return read_channel(path, saturate, how); });
  });
  module.def("matrix_channel", [](MatrixFields fields, std::string name) {
    auto& [rows, values, saturates, trials, continuous] = fields;
    return matrix_channel({std::move(rows), std::move(values), saturates, std::move(trials), continuous},
                          std::move(name));
  });
  module.def("callable_channel", callable_channel);
  module.def("density_channel",
             [](const std::function<double(double, Count)>& pdf, Count cap, const Reals& breakpoints,
                std::string name) { return density_channel({pdf, cap, breakpoints}, std::move(name)); });
}

void bind_calculations(py::module_& module) {
  const ArrayMaker arrays;
  module.def("excited_count", excited_count);
  module.def("capacity", [arrays](const Channel& channel, py::handle s, py::handle load, bool by_lambda,
                                  std::string_view rule, std::string_view unit, int threads) {
    return capacity_at(arrays, channel, s, load, by_lambda, rule, unit, threads);
  });
  module.def("run_command",
             [arrays](std::string_view name, const Options& options, std::string_view unit, int threads) {
               return run_command(arrays, name, options, unit, threads);
             });
  module.def(
      "neuronal_supremum",
      [](const Channel& channel, Count s, double load, bool by_lambda) {
        const NeuronalSupremum top = neuronal_supremum(channel, InputLaw(s, load_of(s, load, by_lambda)));
        return std::pair(top.capacity, top.z);
      },
      WithoutGil());
  module.def("shannon_capacity", [](const Channel& channel, Count s, int threads) {
    const auto best =
        run_released(threads, [&](const Execution& how) { return shannon_capacity(channel, s, how); });
    return std::tuple(best.capacity, best.upper_bound, best.inputs, best.probabilities);
  });
  module.def(
      "mutual_information",
      [](const Channel& channel, const std::vector<Count>& inputs, const Reals& probabilities) {
        return mutual_information(channel, inputs, probabilities);
      },
      WithoutGil());
}

}  // namespace
}  // namespace antiphon::python

PYBIND11_MODULE(_core, module) {
  using namespace antiphon::python;
  py::register_local_exception_translator(translate);
  module.attr("version") = antiphon::version();
  module.attr("infinite") = antiphon::infinite;
  module.attr("no_integer") = antiphon::commands::no_integer;
  bind_channel(module);
  bind_channel_makers(module);
  bind_calculations(module);
  bind_memories(module);
}
