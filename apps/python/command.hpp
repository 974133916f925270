#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "antiphon/data_table.hpp"
#include "antiphon/measured.hpp"
#include "antiphon/network.hpp"
#include "commands/command.hpp"
#include "python/buffer.hpp"
#include "python/gil.hpp"

/// Runs any command from Python values; _options.py and _commands.py are the other half.
namespace antiphon::python {

/// Names and messages may quote a file that is not UTF-8.
inline py::str decoded(std::string_view text) {
  PyObject* const result = PyUnicode_FromEncodedObject(py::bytes(text).ptr(), "utf-8", "backslashreplace");
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(result);
}

inline py::list decoded(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(decoded(text));
  return list;
}

/// Each column is a heading, and an array of int64 or float64 or a list of strings.
inline std::shared_ptr<DataTable> make_table(std::string name, const py::list& columns) {
  auto table = std::make_shared<DataTable>(DataTable{.name = std::move(name)});
  for (const py::handle each : columns) {
    const auto [heading, cells] = each.cast<std::pair<decltype(DataColumn::heading), py::object>>();
    DataColumn& column = table->columns.emplace_back(DataColumn{.heading = heading});
    const Buffer array(cells);
    if (array.holds_counts()) {
      column.cells = array.copy<Count>();
    } else if (array.holds_reals()) {
      column.cells = array.copy<double>();
    } else {
      column.cells = cells.cast<std::vector<std::string>>();
    }
  }
  return table;
}

/// From an M × N array of uint8.
inline Network make_network(py::handle links) {
  const Buffer array(links);
  return {array.shape()[0], array.shape()[1], array.elements<const std::uint8_t>()};
}

using Options = std::vector<std::pair<std::string, py::object>>;

/// Text comes as bytes, since a path need not be UTF-8, and numbers as an array of int64 or float64.
inline void add_value(commands::Arguments& arguments, std::string_view name, py::handle value) {
  if (py::isinstance<py::bool_>(value)) return arguments.set_flag(name, value.cast<bool>());
  if (py::isinstance<py::bytes>(value)) return arguments.add_text(name, value.cast<std::string>());
  const Buffer array(value);
  if (array.holds_counts()) return arguments.add_integers(name, array.copy<Count>());
  if (array.holds_reals()) return arguments.add_reals(name, array.copy<double>());
  if (py::isinstance<Channel>(value)) return arguments.add_channel(name, value.cast<Channel>());
  if (py::isinstance<Network>(value)) return arguments.add_in_memory(name, "array", value.cast<Network>());
  arguments.add_table(name, value.cast<std::shared_ptr<DataTable>>());
}

inline commands::Arguments make_arguments(const std::vector<commands::Option>& known, const Options& given) {
  commands::Arguments arguments(known);
  for (const auto& [option, value] : given) add_value(arguments, option, value);
  return arguments;
}

/// For each command, each option's name and letter, what it takes, and its choices.
inline py::dict list_options() {
  using commands::Kind;
  py::dict all;
  for (const commands::Command& command : commands::all_commands()) {
    py::list options;
    for (const commands::Option& option : command.options) {
      const char* const takes = option.kind == Kind::flag ? "flag"
                                : option.takes_numbers()  ? "numbers"
                                                          : "other";
      options.append(py::make_tuple(option.name, option.letter, takes, option.allowed()));
    }
    all[decoded(command.name)] = options;
  }
  return all;
}

/// The channels of the option `channel` as the reading options make them, and the reader's notes.
/// Text is a path unless it `may_be_spec`.
inline py::tuple read_channel_option(const Options& options, bool may_be_spec) {
  const commands::Arguments arguments = make_arguments(commands::with_channel_options({}), options);
  const ChannelOptions reading = commands::read_options(arguments);
  const MeasuredChannels found = run_without_gil(1, [&](const Execution& execution) {
    if (!may_be_spec) return read_channels(arguments.table("channel"), reading, execution);
    return open_channels(arguments.text("channel"), reading, execution);
  });
  return py::make_tuple(found.channels, decoded(found.reading.notes));
}

/// Numbers become an array. Text becomes its labels, or the numbers that they list, and an array of codes.
struct CellsToPython {
  const Arrays& arrays;

  template <class Number>
  py::object operator()(const std::vector<Number>& cells) const {
    return arrays.copy<Number>(cells);
  }

  py::object operator()(commands::Texts cells) const {
    if (cells.numbers.empty()) return py::make_tuple(decoded(cells.labels), (*this)(cells.codes));
    cells.numbers.resize(cells.labels.size());
    py::list lists;
    for (const commands::Reals& numbers : cells.numbers) lists.append(py::tuple(py::cast(numbers)));
    return py::make_tuple(lists, (*this)(cells.codes));
  }
};

/// The command's columns by name, and its notes.
inline py::tuple run_command(const Arrays& arrays, std::string_view name, const Options& options,
                             std::string_view unit, int threads) {
  const commands::Command& command = commands::find_command(name);
  commands::Arguments arguments = make_arguments(command.options, options);
  commands::Table table;
  std::vector<std::string> notes;
  const commands::Sink sink{.rows = [&](commands::Table&& chunk) { table.append(chunk); },
                            .note = [&](const std::string& note) { notes.push_back(note); }};
  run_without_gil(threads, [&](const Execution& execution) {
    return commands::run_command(command, arguments, commands::parse_unit(unit), execution, sink);
  });

  py::dict columns;
  for (commands::Column& column : table.columns()) {
    // Each column is freed once it is copied, so that the table never stands twice in memory.
    columns[decoded(column.name)] = std::visit(CellsToPython{arrays}, std::exchange(column.cells, {}));
  }
  return py::make_tuple(columns, decoded(notes));
}

}  // namespace antiphon::python
