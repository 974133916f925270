#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "antiphon/input_law.hpp"

/// Where a table of channels, links, observations or runs comes from. docs/files.md defines the formats.
namespace antiphon {

/// The most bytes in one record of a delimited file.
inline constexpr Count max_record_bytes = 64'000'000;

/// One column of a table in memory. NaN and empty text are blank cells.
struct DataColumn {
  /// Text, or a number such as a value of y. Empty text is no heading.
  std::variant<std::string, double> heading{};
  std::variant<std::vector<double>, std::vector<Count>, std::vector<std::string>> cells{};
};

/// A table in memory, which means what the same table means in a file. Its columns are equally long. Labels
/// of rows are columns like any other. If no column has a heading, the table has no header.
struct DataTable {
  /// It stands for the path in results and messages.
  std::string name = "table";
  std::vector<DataColumn> columns{};
};

/// Delimited UTF-8 text that is already open.
struct TextStream {
  std::istream* in = nullptr;
  /// It stands for the path in results and messages.
  std::string name{};
};

using TableSource = std::variant<std::filesystem::path, TextStream, std::shared_ptr<const DataTable>>;

/// What a user should know about a table that was read.
struct Reading {
  /// The path or name of the table.
  std::string name{};
  /// How it was understood, as in "trials, 5 levels, 200 trials".
  std::string summary{};
  /// What was left out or assumed, each as a sentence that names the table.
  std::vector<std::string> notes{};
  /// Every file that was opened: the table itself, and any channel files that it names.
  std::vector<std::filesystem::path> files{};
};

}  // namespace antiphon
