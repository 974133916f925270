// antiphon._core, which _core.pyi describes. It is one translation unit because pybind11 is slow to compile.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/shannon.hpp"
#include "antiphon/version.hpp"
#include "python/capacity.hpp"
#include "python/command.hpp"
#include "python/memories.hpp"

namespace antiphon::python {
namespace {

/// Whatever may build a channel's rows lets other Python threads run meanwhile.
using ReleasingGil = py::call_guard<WithoutGil>;

using Reals = std::vector<double>;
using MatrixFields = std::tuple<std::vector<Reals>, Reals, bool, std::vector<Count>, bool>;
using SpecFields = std::pair<std::string, py::dict>;

void raise_as(const char* type, const std::exception& problem) {
  const py::object messages = py::module_::import("sys").attr("modules")["antiphon._messages"];
  const py::object exception = call(messages.attr("exception"), type, decoded(problem.what()));
  PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const LimitExceeded& problem) {
    raise_as("LimitExceeded", problem);
  } catch (const InvalidInput& problem) {
    raise_as("InvalidInput", problem);
  } catch (const NotConverged& problem) {
    raise_as("NotConverged", problem);
  }
}

std::optional<MatrixFields> matrix_fields(const Channel& channel) {
  const Matrix* const matrix = channel.matrix();
  if (matrix == nullptr) return std::nullopt;
  return MatrixFields(matrix->rows, matrix->values, matrix->saturates, matrix->trials, matrix->continuous);
}

std::optional<SpecFields> spec_fields(const Channel& channel) {
  const Spec* const spec = channel.spec();
  if (spec == nullptr) return std::nullopt;
  py::dict parameters;
  for (const Parameter& parameter : spec->parameters) parameters[decoded(parameter.name)] = parameter.value;
  return SpecFields(spec->family, parameters);
}

Channel from_spec_fields(const SpecFields& fields) {
  Spec spec{fields.first};
  for (const auto& [name, value] : fields.second) {
    Parameter& parameter = spec.parameters.emplace_back(Parameter{name.cast<std::string>(), as_real(value)});
    if (py::isinstance<py::int_>(value)) parameter.value = value.cast<Count>();
  }
  return family_channel(spec);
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
      .def("spec", spec_fields)
      .def("values", &Channel::values, ReleasingGil())
      .def("row", row, ReleasingGil())
      .def("with_values", with_values, ReleasingGil());
}

void bind_channel_makers(py::module_& module) {
  module.def("read_channels", read_channel_option);
  module.def("family_channel", from_spec_fields);
  module.def("matrix_channel", [](MatrixFields fields, std::string name) {
    auto& [rows, values, saturates, trials, continuous] = fields;
    return matrix_channel({std::move(rows), std::move(values), saturates, std::move(trials), continuous},
                          std::move(name));
  });
  module.def("callable_channel", [](py::handle row, std::optional<Count> cap, std::string name) {
    return callable_channel(callback<Reals, Count>(row), cap, std::move(name));
  });
  module.def("density_channel", [](py::handle pdf, Count cap, const Reals& breakpoints, std::string name) {
    return density_channel({callback<double, double, Count>(pdf), cap, breakpoints}, std::move(name));
  });
}

void bind_commands(py::module_& module, const Arrays& arrays) {
  py::class_<DataTable, std::shared_ptr<DataTable>>(module, "DataTable").def(py::init(&make_table));
  py::class_<Network>(module, "Network").def(py::init(&make_network));
  module.attr("max_rows") = commands::max_rows;
  module.attr("no_integer") = commands::no_integer;
  module.def("are_finite", [](py::handle counts) {
    const Buffer array(counts);
    return std::ranges::none_of(array.elements<const Count>(),
                                [](Count each) { return each == infinite || each == commands::no_integer; });
  });
  module.attr("options") = list_options();
  module.def("run_command",
             [arrays](std::string_view name, const Options& options, std::string_view unit, int threads) {
               return run_command(arrays, name, options, unit, threads);
             });
}

void bind_calculations(py::module_& module, const Arrays& arrays) {
  module.def("excited_count", excited_count);
  module.def("capacity", [arrays](const Channel& channel, py::handle s, py::handle load, bool by_lambda,
                                  py::handle rule, py::handle unit, py::handle threads) {
    return capacity_at(arrays, channel, s, load, by_lambda, rule, unit, threads);
  });
  module.def(
      "neuronal_supremum",
      [](const Channel& channel, Count s, double load, bool by_lambda) {
        const NeuronalSupremum top = neuronal_supremum(channel, InputLaw(s, load_of(s, load, by_lambda)));
        return std::pair(top.capacity, top.z);
      },
      ReleasingGil());
  module.def("shannon_capacity", [](const Channel& channel, Count s) {
    const auto best =
        run_without_gil(1, [&](const Execution& how) { return shannon_capacity(channel, s, how); });
    return std::tuple(best.capacity, best.upper_bound, best.inputs, best.probabilities);
  });
  module.def(
      "mutual_information",
      [](const Channel& channel, const std::vector<Count>& inputs, const Reals& probabilities) {
        return mutual_information(channel, inputs, probabilities);
      },
      ReleasingGil());
}

}  // namespace
}  // namespace antiphon::python

PYBIND11_MODULE(_core, module) {
  using namespace antiphon::python;
  const Arrays arrays;
  py::register_local_exception_translator(translate);
  module.attr("version") = antiphon::version();
  module.attr("infinite") = antiphon::infinite;
  bind_channel(module);
  bind_channel_makers(module);
  bind_commands(module, arrays);
  bind_calculations(module, arrays);
  bind_memories(module, arrays);
}
