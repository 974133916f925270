#include "commands/framework/channels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "antiphon/families.hpp"
#include "antiphon/measured.hpp"
#include "commands/framework/lists.hpp"
#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

/// Two dots after a family's name are a range; elsewhere they may be part of a path.
bool has_range(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  if (colon == std::string_view::npos || spec.find("..", colon) == std::string_view::npos) return false;
  std::error_code absent;
  return spec.substr(0, colon).find_first_of("./") == std::string_view::npos &&
         !std::filesystem::exists(spec, absent);
}

/// The numbers of a range, with `option` before any complaint.
Reals range_values(std::string_view option, std::string_view range) {
  try {
    return parse_reals(range);
  } catch (const LimitExceeded&) {
    throw;
  } catch (const InvalidInput& problem) {
    refuse("{}: {}", option, problem.what());
  }
}

std::vector<Option> reading_options() {
  const auto column = [](const char* name, const char* help) {
    return Option{.name = name, .kind = Kind::text, .help = help, .placeholder = "COL"};
  };
  return {
      column("input", "the file's column of u, by heading or by number from 1"),
      column("response", "the file's column of y"),
      column("count", "the file's column of counts or probabilities, or none"),
      {.name = "levels",
       .kind = Kind::words,
       .help = "the file's labels for u = 0, 1, 2, ... in order, such as none,low,high",
       .placeholder = "LIST"},
      column("by", "a channel for each value in this column of the file; none pools them"),
      {.name = "cells",
       .kind = Kind::text,
       .help = "what the cells of the file's matrix are",
       .choices = {"counts", "probabilities", "responses"}},
      {.name = "transpose", .help = "the channel's matrix has a column for each u"},
  };
}

}  // namespace

std::string unusual_values(const Channel& channel) {
  const std::vector<double> values = channel.values();
  if (values == std::vector<double>{0, 1, 0} || channel.is_continuous()) return "";
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] != static_cast<double>(i)) return joined(values, ",");
  }
  return "";
}

std::vector<Option> with_channel_options(const std::vector<Option>& others, bool required) {
  std::vector<Option> options{
      {.name = "channel",
       .letter = "c",
       .kind = Kind::channels,
       .help = "a spec such as or:p0=0.05,p1=0.9 or a file of measurements; may be repeated",
       .required = required},
      {.name = "values", .kind = Kind::reals, .help = "other values for the channel's outputs, such as -1,1"},
      {.name = "saturate", .help = "let the last row of a file hold for all larger inputs"},
  };
  options.insert(options.end(), others.begin(), others.end());
  std::ranges::move(reading_options(), std::back_inserter(options));
  return options;
}

ChannelOptions read_options(const Arguments& arguments) {
  const auto typed = [&](std::string_view name) { return arguments.has(name) ? arguments.text(name) : ""; };
  ChannelOptions options{.input = typed("input"),
                         .response = typed("response"),
                         .count = typed("count"),
                         .by = typed("by"),
                         .transpose = arguments.flag("transpose"),
                         .saturate = arguments.flag("saturate")};
  if (arguments.has("cells")) options.cells = parse_cells(arguments.text("cells"));
  if (!arguments.has("levels")) return options;
  for (const std::string& word : arguments.words("levels")) {
    if (word.find("..") == word.npos) {
      options.levels.push_back(word);
      continue;
    }
    for (const double level : range_values("--levels " + word, word))
      options.levels.push_back(fmt::format("{}", level));
  }
  return options;
}

std::vector<Reading> open_channels(Arguments& arguments, const Execution& execution) {
  std::vector<Reading> readings;
  if (!arguments.has("channel")) return readings;
  const ChannelOptions options = read_options(arguments);
  const std::vector<ChannelSource>& sources = arguments.channels("channel");
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (const auto* const typed = std::get_if<std::string>(&sources[i])) {
      const TableSource table = arguments.table("channel", i);
      if (!std::holds_alternative<std::filesystem::path>(table)) {
        arguments.replace_channel("channel", i, read_channels(table, options, execution));
      } else if (!has_range(*typed)) {
        arguments.replace_channel("channel", i, antiphon::open_channels(*typed, options, execution));
      }
    }
    const auto* const opened = std::get_if<MeasuredChannels>(&sources[i]);
    if (opened != nullptr && !opened->reading.name.empty()) readings.push_back(opened->reading);
  }
  for (const Option& option : reading_options()) {
    if (readings.empty() && arguments.given(option.name))
      refuse("{} tells how to read a channel's table, but -c gives none", option.spelling());
  }
  return readings;
}

Channels::Channels(const Arguments& arguments, const Execution& execution) {
  if (arguments.has("values")) values_ = arguments.reals("values");
  const auto add = [&](const MeasuredChannels& opened) {
    for (const Channel& channel : opened.channels) sources_.push_back({.channel = revalued(channel)});
  };
  for (const ChannelSource& given : arguments.channels("channel")) {
    if (const auto* const channel = std::get_if<Channel>(&given)) {
      sources_.push_back({.channel = revalued(*channel), .own_values = unusual_values(*channel)});
    } else if (const auto* const opened = std::get_if<MeasuredChannels>(&given)) {
      add(*opened);
    } else if (const auto& typed = std::get<std::string>(given); has_range(typed)) {
      sources_.push_back(read_sweep(typed));
    } else {
      add(antiphon::open_channels(typed, read_options(arguments), execution));
    }
  }
  for (const Source& source : sources_) size_ += source.members;
  check_rows(static_cast<double>(size_), "channels");
}

Channels::Source Channels::read_sweep(const std::string& typed) {
  const std::string_view whole = typed;
  const std::size_t colon = whole.find(':');
  Source source{.spec = {std::string(text::trim(whole.substr(0, colon)))}, .typed = typed};
  std::vector<Parameter>& parameters = source.spec.parameters;
  for (const std::string_view field : text::split(whole.substr(colon + 1), ',')) {
    // The fields of "binary" have no keys.
    const std::size_t start = field.find('=') + 1;
    const std::string name = start == 0 ? fmt::format("p{}", parameters.size())
                                        : text::lower_case(text::trim(field.substr(0, start - 1)));
    if (start == 0 && text::lower_case(source.spec.family) != "binary")
      refuse("-c {}: '{}' is not of the form key=value", typed, field);
    Reals values = range_values("-c " + typed, field.substr(start));
    parameters.push_back({name, values.front()});
    if (const auto exact = text::to_count(field.substr(start))) parameters.back().value = *exact;
    if (field.find("..") == field.npos) continue;
    const auto column = static_cast<std::size_t>(std::ranges::find(parameters_, name) - parameters_.begin());
    if (column == parameters_.size()) parameters_.push_back(name);
    check_rows(static_cast<double>(source.members) * static_cast<double>(values.size()), "channels");
    source.members *= values.size();
    source.sweeps.push_back({parameters.size() - 1, column, std::move(values)});
  }
  return source;
}

Channel Channels::revalued(const Channel& channel) const {
  return values_.empty() ? channel : channel.with_values(values_);
}

void Channels::for_each(const std::function<void(const LabelledChannel&)>& visit) const {
  const std::string values = joined(values_, ",");
  for (const Source& source : sources_) {
    std::vector<std::pair<std::string, double>> swept;
    swept.reserve(parameters_.size());
    for (const std::string& name : parameters_) swept.emplace_back(name, no_real);
    if (source.channel) {
      visit({*source.channel, swept, values.empty() ? source.own_values : values, source.channel->name()});
      continue;
    }
    Spec spec = source.spec;
    for (std::size_t member = 0; member < source.members; ++member) {
      std::size_t stride = source.members;
      for (const Sweep& sweep : source.sweeps) {
        stride /= sweep.values.size();
        const double value = sweep.values[member / stride % sweep.values.size()];
        swept[sweep.column].second = value;
        spec.parameters[sweep.position].value = value;
      }
      visit({revalued(family_channel(spec)), swept, values, source.typed});
    }
  }
}

}  // namespace antiphon::commands
