// The calls that take any TableSource, on top of the readers of files.
#include "antiphon/families.hpp"
#include "antiphon/network_file.hpp"
#include "antiphon/run_file.hpp"
#include "io/delimited.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

const std::filesystem::path& path_of(const TableSource& source) {
  detail::require(source.index() == 0, "only files can be read so far");
  return std::get<0>(source);
}

Reading reading_of(const TableSource& source) {
  return {.name = path_of(source).string(), .files = {path_of(source)}};
}

}  // namespace

Cells parse_cells(std::string_view word) {
  const std::string lower = text::lower_case(word);
  if (lower == "counts") return Cells::counts;
  if (lower == "probabilities") return Cells::probabilities;
  detail::require(lower == "responses", "cells cannot be '{}'", word);
  return Cells::responses;
}

MeasuredChannels read_channels(const TableSource& source, const ChannelOptions& options,
                               const Execution& execution) {
  return {{read_channel(path_of(source), options.saturate, execution)}, reading_of(source)};
}

MeasuredChannels open_channels(std::string_view spec_or_path, const ChannelOptions& options,
                               const Execution& execution) {
  const Channel channel = open_channel(spec_or_path, options.saturate, execution);
  return {{channel}, channel.spec() != nullptr ? Reading{} : reading_of(std::filesystem::path(spec_or_path))};
}

LabelledNetwork read_labelled_network(const TableSource& source, const NetworkSizes& sizes,
                                      const Execution& execution) {
  Network network = read_network(path_of(source), execution);
  const auto fits = [&] {
    return sizes.M.value_or(network.M()) == network.M() && sizes.N.value_or(network.N()) == network.N();
  };
  if (!fits()) network = network.transposed();
  detail::require(fits(), "-M and -N contradict {}", path_of(source).string());
  return {.network = network, .reading = reading_of(source)};
}

Observations read_observations(const TableSource& source, const LabelledNetwork& /*network*/,
                               const Channel& /*channel*/, const Execution& /*execution*/) {
  throw InvalidInput(path_of(source).string() + ": observations cannot be read so far");
}

RunTable read_run_table(const TableSource& source, const RunDefaults& defaults,
                        const ChannelOptions& /*options*/, const Execution& execution) {
  return {read_runs(path_of(source), defaults, execution), reading_of(source)};
}

}  // namespace antiphon
