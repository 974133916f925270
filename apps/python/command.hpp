#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "commands/command.hpp"
#include "python/buffer.hpp"
#include "python/released.hpp"

/// Runs any command from Python values; _commands.py is the other half.
namespace antiphon::python {

using Options = std::vector<std::pair<std::string, py::object>>;

template <class T>
std::vector<T> copy_of(const Buffer& buffer) {
  const auto elements = buffer.elements<const T>();
  return {elements.begin(), elements.end()};
}

/// A value is a flag, a channel, text as bytes (a path need not be UTF-8) or an array of int64 or float64.
inline void add_value(commands::Arguments& arguments, std::string_view name, py::handle value) {
  if (py::isinstance<py::bool_>(value)) return arguments.set_flag(name, value.cast<bool>());
  if (py::isinstance<py::bytes>(value)) return arguments.add_text(name, value.cast<std::string>());
  const Buffer array(value);
  if (array.holds_counts()) return arguments.add_integers(name, copy_of<Count>(array));
  if (array.holds_reals()) return arguments.add_reals(name, copy_of<double>(array));
  arguments.add_channel(name, value.cast<Channel>());
}

/// Names and messages may quote a file that is not UTF-8.
inline py::str decoded(std::string_view text) {
  return py::bytes(text).attr("decode")("utf-8", "backslashreplace");
}

/// Numbers become an array, and text its labels and an array of codes.
struct CellsToPython {
  const ArrayMaker& arrays;

  template <class Number>
  py::object operator()(const std::vector<Number>& cells) const {
    return arrays.copy<Number>(cells);
  }

  py::object operator()(const commands::Texts& cells) const {
    py::list labels;
    for (const std::string& label : cells.labels) labels.append(decoded(label));
    return py::make_tuple(labels, (*this)(cells.codes));
  }
};

/// The command's columns by name, and its notes.
inline py::tuple run_command(const ArrayMaker& arrays, std::string_view name, const Options& options,
                             std::string_view unit, int threads) {
  const commands::Command& command = commands::find_command(name);
  commands::Arguments arguments(command.options);
  for (const auto& [option, value] : options) add_value(arguments, option, value);

  commands::Table table;
  std::vector<std::string> notes;
  const commands::Sink sink{.rows = [&](commands::Table&& chunk) { table.append(chunk); },
                            .note = [&](const std::string& note) { notes.push_back(note); }};
  run_released(threads, [&](const Execution& execution) {
    return commands::run_command(command, arguments, commands::parse_unit(unit), execution, sink);
  });

  py::dict columns;
  for (commands::Column& column : table.columns()) {
    // Each column is freed once it is copied, so that the table never stands twice in memory.
    columns[decoded(column.name)] = std::visit(CellsToPython{arrays}, std::exchange(column.cells, {}));
  }
  py::list remarks;
  for (const std::string& note : notes) remarks.append(decoded(note));
  return py::make_tuple(columns, remarks);
}

}  // namespace antiphon::python
