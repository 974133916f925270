#include "commands/framework/channels.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "antiphon/families.hpp"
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

/// The numbers of a range in the value of an option.
Reals range_values(std::string_view option, std::string_view typed, std::string_view range) {
  try {
    return parse_reals(range);
  } catch (const InvalidInput& refusal) {
    refuse_at({fmt::format("{} {}", option, typed)}, refusal);
  }
}

constexpr Option column_option(std::string_view name, std::string_view help) {
  return {.name = name, .kind = Kind::text, .help = help, .placeholder = "COL"};
}

constexpr auto reading_options = std::to_array<Option>({
    column_option("input", "the file's column of u, by heading or by number from 1"),
    column_option("response", "the file's column of y"),
    column_option("count", "the file's column of counts or probabilities, or none"),
    {.name = "levels",
     .kind = Kind::words,
     .help = "the file's labels for u = 0, 1, 2, ... in order, such as none,low,high",
     .placeholder = "LIST"},
    column_option("by", "a channel for each value in this column of the file; none pools them"),
    {.name = "cells",
     .kind = Kind::text,
     .help = "what the cells of the file's matrix are",
     .choices = "counts, probabilities, responses"},
    {"transpose", Kind::flag, "the channel's matrix has a column for each u"},
});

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
       .kind = Kind::channels,
       .help = "a spec such as or:p0=0.05,p1=0.9 or a file of measurements; may be repeated",
       .letter = "c",
       .required = required},
      {"values", Kind::reals, "other values for the channel's outputs, such as -1,1"},
      {"saturate", Kind::flag, "let the last row of a file hold for all larger inputs"},
  };
  for (const Option& option : others) options.push_back(option);
  for (const Option& option : reading_options) options.push_back(option);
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
    for (const double level : range_values("--levels", word, word))
      options.levels.push_back(fmt::format("{}", level));
  }
  return options;
}

Channels::Channels(const Arguments& arguments, const Execution& execution) {
  if (!arguments.has("channel")) return;
  if (arguments.has("values")) values_ = arguments.reals("values");
  const ChannelOptions options = read_options(arguments);
  const std::vector<std::string>& given = arguments.words("channel");
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto* const table = arguments.in_memory<std::shared_ptr<const DataTable>>("channel", i);
    if (const auto* const ready = arguments.in_memory<Channel>("channel", i)) {
      add(*ready, unusual_values(*ready));
    } else if (table == nullptr && has_range(given[i])) {
      add_sweep(given[i]);
    } else {
      MeasuredChannels opened = table != nullptr ? read_channels(*table, options, execution)
                                                 : open_channels(given[i], options, execution);
      for (const Channel& channel : opened.channels) add(channel, "");
      if (!opened.reading.name.empty()) readings_.push_back(std::move(opened.reading));
    }
  }
  for (const Option& option : reading_options) {
    if (readings_.empty() && arguments.given(option.name))
      refuse("{} tells how to read a channel's table, but -c gives none", option.spelling());
  }
  for (const Source& source : sources_) size_ += source.members;
  check_rows(static_cast<double>(size_), "channels");
}

void Channels::add(const Channel& channel, std::string own_values) {
  Source& source = sources_.emplace_back();
  source.channel = revalued(channel);
  source.name = source.channel->name();
  source.own_values = std::move(own_values);
}

void Channels::add_sweep(const std::string& typed) {
  const std::string_view whole = typed;
  const std::size_t colon = whole.find(':');
  Source& source = sources_.emplace_back();
  source.name = typed;
  source.spec.family = text::trim(whole.substr(0, colon));
  std::vector<Parameter>& parameters = source.spec.parameters;
  for (const std::string_view field : text::split(whole.substr(colon + 1), ',')) {
    // The fields of "binary" have no keys.
    const std::size_t start = field.find('=') + 1;
    const std::string name = start == 0 ? fmt::format("p{}", parameters.size())
                                        : text::lower_case(text::trim(field.substr(0, start - 1)));
    if (start == 0 && text::lower_case(source.spec.family) != "binary")
      refuse("-c {}: '{}' is not of the form key=value", typed, field);
    Reals values = range_values("-c", typed, field.substr(start));
    parameters.push_back({name, values.front()});
    if (const auto exact = text::to_count(field.substr(start))) parameters.back().value = *exact;
    if (field.find("..") == field.npos) continue;
    std::size_t column = 0;
    while (column < swept_.size() && swept_[column].first != name) ++column;
    if (column == swept_.size()) swept_.emplace_back(name, no_value);
    check_rows(static_cast<double>(source.members) * static_cast<double>(values.size()), "channels");
    source.members *= values.size();
    source.sweeps.push_back({parameters.size() - 1, column, std::move(values)});
  }
}

Channel Channels::revalued(const Channel& channel) const {
  return values_.empty() ? channel : channel.with_values(values_);
}

LabelledChannel Channels::member(const Source& source, std::size_t index) const {
  Spec spec = source.spec;
  auto swept = swept_;
  for (auto sweep = source.sweeps.rbegin(); sweep != source.sweeps.rend(); ++sweep) {
    const double value = sweep->values[index % sweep->values.size()];
    index /= sweep->values.size();
    swept[sweep->column].second = value;
    spec.parameters[sweep->position].value = value;
  }
  return {source.channel ? *source.channel : revalued(family_channel(spec)), std::move(swept),
          values_.empty() ? source.own_values : joined(values_, ","), source.name};
}

void Channels::for_each(const std::function<void(const LabelledChannel&)>& visit) const {
  for (const Source& source : sources_) {
    for (std::size_t index = 0; index < source.members; ++index) {
      const LabelledChannel labelled = member(source, index);
      try {
        visit(labelled);
      } catch (const InvalidInput& refusal) {
        refuse_at({size_ > 1 ? std::string(labelled.channel.name()) : ""}, refusal);
      }
    }
  }
}

}  // namespace antiphon::commands
