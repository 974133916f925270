#include "commands/framework/channels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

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

Reals parameter_values(std::string_view spec, std::string_view range) {
  try {
    return parse_reals(range);
  } catch (const LimitExceeded&) {
    throw;
  } catch (const InvalidInput& problem) {
    refuse("-c {}: {}", spec, problem.what());
  }
}

}  // namespace

std::string unusual_values(const Channel& channel) {
  const std::vector<double> values = channel.values();
  if (values == std::vector<double>{0, 1, 0} || channel.is_continuous()) return "";
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] != static_cast<double>(i)) return fmt::format("{}", fmt::join(values, ","));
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
  return options;
}

void open_channels(Arguments& arguments, const Execution& execution) {
  const std::vector<ChannelSource>& sources = arguments.channels("channel");
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto* const spec = std::get_if<std::string>(&sources[i]);
    if (spec == nullptr || has_range(*spec)) continue;
    arguments.replace_channel("channel", i, open_channel(*spec, arguments.flag("saturate"), execution));
  }
}

Channels::Channels(const Arguments& arguments, const Execution& execution) {
  if (arguments.has("values")) values_ = arguments.reals("values");
  double count = 0;
  for (const ChannelSource& given : arguments.channels("channel")) {
    const auto* const spec = std::get_if<std::string>(&given);
    Source& source = sources_.emplace_back(
        spec != nullptr ? read(*spec, arguments.flag("saturate"), execution) : Source{.start = given});
    if (auto* const channel = std::get_if<Channel>(&source.start)) {
      if (spec == nullptr && !arguments.was_replaced("channel")) source.own_values = unusual_values(*channel);
      *channel = revalued(*channel);
    }
    double members = 1;
    for (const Sweep& sweep : source.sweeps) members *= static_cast<double>(sweep.values.size());
    count += members;
    check_rows(count, "channels");
  }
  size_ = static_cast<std::size_t>(count);
}

Channels::Source Channels::read(const std::string& spec, bool saturate, const Execution& execution) {
  if (!has_range(spec)) return {.start = open_channel(spec, saturate, execution)};
  const std::size_t body = spec.find(':') + 1;
  Source source{.start = spec.substr(0, body), .typed = spec};
  std::string* literal = &std::get<std::string>(source.start);
  double members = 1;
  std::size_t position = 0;
  for (const std::string_view field : text::split(std::string_view(spec).substr(body), ',')) {
    if (position++ > 0) *literal += ',';
    if (field.find("..") == std::string_view::npos) {
      *literal += field;
      continue;
    }
    // The fields of "binary" have no keys.
    const std::size_t value = field.find('=') + 1;
    const std::string name = value == 0 ? fmt::format("p{}", position - 1)
                                        : text::lower_case(text::trim(field.substr(0, value - 1)));
    if (std::ranges::count(parameters_, name) == 0) parameters_.push_back(name);
    *literal += field.substr(0, value);
    const auto parameter =
        static_cast<std::size_t>(std::ranges::find(parameters_, name) - parameters_.begin());
    source.sweeps.push_back({parameter, parameter_values(spec, field.substr(value)), ""});
    literal = &source.sweeps.back().following;
    members *= static_cast<double>(source.sweeps.back().values.size());
    check_rows(members, "channels");
  }
  return source;
}

Channel Channels::revalued(const Channel& channel) const {
  return values_.empty() ? channel : channel.with_values(values_);
}

void Channels::for_each(const std::function<void(const LabelledChannel&)>& visit) const {
  const std::string values = fmt::format("{}", fmt::join(values_, ","));
  for (const Source& source : sources_) {
    std::vector<std::pair<std::string, double>> swept;
    swept.reserve(parameters_.size());
    for (const std::string& name : parameters_) swept.emplace_back(name, no_real);
    if (const auto* const channel = std::get_if<Channel>(&source.start)) {
      visit({*channel, swept, values.empty() ? source.own_values : values, channel->name()});
      continue;
    }
    std::size_t members = 1;
    for (const Sweep& sweep : source.sweeps) members *= sweep.values.size();
    for (std::size_t member = 0; member < members; ++member) {
      std::string spec = std::get<std::string>(source.start);
      std::size_t stride = members;
      for (const Sweep& sweep : source.sweeps) {
        stride /= sweep.values.size();
        const double value = sweep.values[member / stride % sweep.values.size()];
        swept[sweep.parameter].second = value;
        fmt::format_to(std::back_inserter(spec), "{}{}", value, sweep.following);
      }
      visit({revalued(parse_channel(spec)), swept, values, source.typed});
    }
  }
}

}  // namespace antiphon::commands
