#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/measured.hpp"
#include "commands/framework/arguments.hpp"

namespace antiphon::commands {

/// A channel with what `Job::row` prints of it.
struct LabelledChannel {
  Channel channel;
  /// Every parameter that is swept in this run, with `no_value` where this channel has no such range.
  std::vector<std::pair<std::string, double>> swept{};
  /// The list of --values, or the unusual ones of a channel that came ready-made, or empty.
  std::string values{};
  /// The spec with its ranges that this channel belongs to, or else its name.
  std::string sweep{};
};

/// The channel's values, if they are not 0, 1, 2, … with 0 for a missing observation.
std::string unusual_values(const Channel& channel);

/// -c and --values, a command's own options, and then the options for reading a channel file.
std::vector<Option> with_channel_options(const std::vector<Option>& others, bool required = true);

/// What those options say about reading a channel file.
ChannelOptions read_options(const Arguments& arguments);

/// The channels that those options name, if any. Files are read at once; the channels of a sweep such as
/// "bsc:flip=0..0.5/11" are made one at a time as they are visited.
class Channels {
 public:
  explicit Channels(const Arguments& arguments, const Execution& execution = {});

  std::size_t size() const { return size_; }

  /// How each file was read.
  const std::vector<Reading>& readings() const { return readings_; }

  /// A refusal names the channel at which it arose.
  void for_each(const std::function<void(const LabelledChannel&)>& visit) const;

 private:
  /// A range in a spec.
  struct Sweep {
    std::size_t position;  ///< among the parameters of its spec
    std::size_t column;    ///< in `swept_`
    Reals values;
  };

  /// A channel, or a spec with its ranges.
  struct Source {
    std::optional<Channel> channel{};
    std::string name{};
    std::string own_values{};  ///< those of a ready-made channel, which its name does not tell
    Spec spec{};
    std::vector<Sweep> sweeps{};
    std::size_t members = 1;
  };

  void add(const Channel& channel, std::string own_values);
  void add_sweep(const std::string& typed);
  Channel revalued(const Channel& channel) const;
  LabelledChannel member(const Source& source, std::size_t index) const;

  std::vector<Source> sources_;
  std::vector<Reading> readings_;
  std::vector<std::pair<std::string, double>> swept_;  ///< each with `no_value`
  Reals values_;
  std::size_t size_ = 0;
};

}  // namespace antiphon::commands
