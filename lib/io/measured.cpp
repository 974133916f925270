#include "antiphon/measured.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include "antiphon/families.hpp"
#include "io/layouts.hpp"
#include "io/tally.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

constexpr std::array<std::string_view, 3> cell_names{"counts", "probabilities", "responses"};

/// For a table in which neither layout was found. Its widest early row is likely to be the header.
[[noreturn]] void refuse_headings(detail::TableReader& table) {
  const detail::Row* header = table.peek(0);
  detail::require(header != nullptr, "{} is empty", table.reading.name);
  detail::require(table.peek(1) != nullptr, "{} has no rows of data", table.reading.name);
  for (std::size_t i = 1; i < 20 && table.peek(i) != nullptr; ++i) {
    if (table.peek(i)->size() > header->size()) header = table.peek(i);
  }
  std::vector<std::string> headings(header->size());
  for (std::size_t j = 0; j < headings.size(); ++j) headings[j] = header->shown(j);
  header->fail(
      "the header {} gives neither the values of y, as in \"u,0,1,2\", nor a column for u and a column of "
      "numbers for y; name those with --input and --response, by heading or by number from 1, or give "
      "--cells responses if each cell is a trial",
      detail::listed(std::move(headings), ", "));
}

bool names_family(std::string_view text) {
  const std::string name = text::lower_case(text::trim(text.substr(0, text.find(':'))));
  return std::ranges::any_of(families(), [&](const Family& family) { return family.name == name; });
}

}  // namespace

std::string detail::channel_name(std::string table, const ChannelOptions& options) {
  const auto add = [&](std::string_view option, std::string_view value) {
    if (!value.empty()) table += fmt::format("[{}={}]", option, value);
  };
  add("input", options.input);
  add("response", options.response);
  add("count", options.count);
  add("levels", text::join(options.levels, ","));
  add("cells", options.cells ? cell_names.at(static_cast<std::size_t>(*options.cells)) : "");
  if (options.transpose) table += "[transpose]";
  if (pools_neurons(options)) table += "[by=none]";
  return table;
}

std::pair<std::string, ChannelOptions> detail::split_channel_name(const std::string& name) {
  // A path may have brackets of its own.
  std::error_code absent;
  std::size_t end = name.size();
  while (!std::filesystem::exists(name.substr(0, end), absent) && name.ends_with(']') && name.find('[') < end)
    end = name.rfind('[', end - 1);
  ChannelOptions options;
  std::vector<std::string> by;
  for (std::size_t start = end + 1, stop = 0; start < name.size(); start = stop + 2) {
    stop = std::min(name.find("][", start), name.size() - 1);
    const std::string_view piece = std::string_view(name).substr(start, stop - start);
    const std::string_view option = piece.substr(0, piece.find('='));
    const std::string_view value = piece.substr(std::min(option.size() + 1, piece.size()));
    if (option == "input" || option == "response" || option == "count") {
      (option == "input" ? options.input : option == "count" ? options.count : options.response) = value;
    } else if (option == "levels") {
      for (const std::string_view level : text::split(value, ',')) options.levels.emplace_back(level);
    } else if (option == "cells" && std::ranges::count(cell_names, value) > 0) {
      options.cells = parse_cells(value);
    } else if (piece == "transpose") {
      options.transpose = true;
    } else {
      for (const std::string_view group : text::split(piece, ',')) {
        if (group.find('=') != group.npos)
          by.emplace_back(group == "by=none" ? "none" : group.substr(0, group.find('=')));
      }
    }
  }
  options.by = text::join(by, ",");
  return {name.substr(0, end), options};
}

Cells parse_cells(std::string_view word) {
  return static_cast<Cells>(text::place_of(word, cell_names, "--cells cannot be"));
}

MeasuredChannels read_channels(const TableSource& source, const ChannelOptions& options,
                               const Execution& execution) {
  const bool is_list = !options.response.empty() || !options.count.empty();
  const bool is_matrix = options.transpose || options.cells == Cells::responses;
  detail::require(!is_list || !is_matrix,
                  "--response and --count name the columns of a list, but --transpose and --cells responses "
                  "describe a matrix");
  detail::TableReader table(source, execution);
  std::optional<MeasuredChannels> found;
  if (!is_matrix) found = detail::read_list(table, options);
  if (!is_list && !found) found = detail::read_matrix(table, options);
  if (!found) refuse_headings(table);
  return *std::move(found);
}

Channel read_channel(const std::filesystem::path& path, bool saturate, const Execution& execution) {
  return read_channels(path, {.saturate = saturate}, execution).channels.front();
}

Channel read_channel(std::istream& in, std::string name, bool saturate, const Execution& execution) {
  return read_channels(TextStream{&in, std::move(name)}, {.saturate = saturate}, execution).channels.front();
}

MeasuredChannels open_channels(std::string_view spec_or_path, const ChannelOptions& options,
                               const Execution& execution) {
  if (names_family(spec_or_path)) return {{parse_channel(spec_or_path)}};
  // Specs have dots only in their numbers, after the colon.
  const bool is_path =
      spec_or_path.substr(0, spec_or_path.find(':')).find_first_of("./\\~") != spec_or_path.npos;
  std::error_code ignored;
  if (is_path || std::filesystem::exists(spec_or_path, ignored))
    return read_channels(std::filesystem::path(spec_or_path), options, execution);
  try {
    return {{parse_channel(spec_or_path)}};
  } catch (const InvalidInput& fault) {
    throw InvalidInput(
        fmt::format("{}; nor is there a file {}", fault.what(), detail::in_quotes(spec_or_path)));
  }
}

Channel open_channel(std::string_view spec_or_path, bool saturate, const Execution& execution) {
  return open_channels(spec_or_path, {.saturate = saturate}, execution).channels.front();
}

}  // namespace antiphon
