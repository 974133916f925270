#pragma once

#include <any>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/data_table.hpp"
#include "antiphon/measured.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::commands {

/// What an option takes.
enum class Kind {
  flag,
  real,
  reals,  ///< a list, as in lists.hpp
  integer,
  integers,         ///< a list
  integers_or_inf,  ///< a list in which "inf" is `infinite`
  words,            ///< words between commas, in any letter case
  text,             ///< one piece of text, such as a path
  channels,         ///< specs, paths or channels
  files,            ///< paths, which the command line takes without an option's name
};

struct Option {
  std::string name{};    ///< the long name without its dashes, as in "trials-per-network"
  std::string letter{};  ///< the short name, if there is one
  Kind kind = Kind::flag;
  std::string help{};                  ///< a phrase with no capital or full stop
  std::string fallback{};              ///< the default, as it would be typed; empty for none
  std::string placeholder{};           ///< stands for the value in help; "FILE" also completes as a path
  std::vector<std::string> choices{};  ///< if not empty, the only words that are allowed
  bool required = false;
  bool written = false;  ///< whether it names a file that the run writes

  /// "-s" or "--theta", for messages.
  std::string spelling() const { return letter.empty() ? "--" + name : "-" + letter; }
};

/// An option's numbers with its name, so that `for_each_combination` can say which of them was refused.
template <class Number>
struct Named {
  std::string_view option;
  const std::vector<Number>& values;

  std::size_t size() const { return values.size(); }
  auto begin() const { return values.begin(); }
  auto end() const { return values.end(); }
};

/// A spec or path, or channels that are already made.
using ChannelSource = std::variant<std::string, Channel, MeasuredChannels>;

/// The typed values of a command's options. `name` is always an option's long name or its letter.
/// A bad value, or reading one that is absent, throws InvalidInput with the option's name.
class Arguments {
 public:
  /// Every option starts at its default.
  explicit Arguments(const std::vector<Option>& options);

  /// Gives an option of any kind but a flag its value as typed. Lists, channels and files grow with each
  /// call; the first call replaces the default.
  void add_text(std::string_view name, std::string_view typed);

  /// The same for numbers that need no parsing. Either serves any numerical option, if the values fit it.
  void add_reals(std::string_view name, Reals values);
  void add_integers(std::string_view name, Integers values);

  /// Gives an option that takes a file something in memory, such as a network. `label` stands for its path.
  void add_in_memory(std::string_view name, std::string_view label, std::any contents);
  void add_table(std::string_view name, const std::shared_ptr<const DataTable>& table) {
    add_in_memory(name, table->name, table);
  }

  void add_channel(std::string_view name, Channel channel);
  void replace_channel(std::string_view name, std::size_t position, ChannelSource channel);
  void set_flag(std::string_view name, bool value = true);

  /// Throws unless every required option has a value.
  void check_required() const;

  /// Throws if a file that the run writes cannot be written, or is one that another option names.
  void check_files() const;

  /// Throws if the run would write over this file. `Output::read` calls it for files that no option names.
  void will_read(const std::string& path) const;

  const Option& option(std::string_view name) const { return entry(name).option; }

  /// Whether the user gave it, and whether it has a value at all, given or by default.
  bool given(std::string_view name) const { return entry(name).given; }
  bool has(std::string_view name) const { return given(name) || !option(name).fallback.empty(); }

  bool flag(std::string_view name) const { return given(name); }
  double real(std::string_view name) const { return reals(name).front(); }
  Count integer(std::string_view name) const { return integers(name).front(); }
  const std::string& text(std::string_view name) const { return words(name).front(); }

  /// These are never empty. `words` serves files too.
  const Reals& reals(std::string_view name) const { return filled(name).reals; }
  const Integers& integers(std::string_view name) const { return filled(name).integers; }
  const std::vector<std::string>& words(std::string_view name) const { return filled(name).words; }
  const std::vector<ChannelSource>& channels(std::string_view name) const { return filled(name).channels; }

  Named<double> named_reals(std::string_view name) const { return {name, reals(name)}; }
  Named<Count> named_integers(std::string_view name) const { return {name, integers(name)}; }

  /// The file at this position of `words` or `channels`, or the table that `add_table` put there.
  TableSource table(std::string_view name, std::size_t position = 0) const;

  /// What `add_in_memory` put at this position of `words` or `channels`, or null if that is not a `Contents`.
  template <class Contents>
  const Contents* in_memory(std::string_view name, std::size_t position = 0) const {
    const std::vector<std::any>& held = entry(name).in_memory;
    return position < held.size() ? std::any_cast<Contents>(&held[position]) : nullptr;
  }

 private:
  struct Entry {
    Option option;
    bool given = false;
    Reals reals{};
    Integers integers{};
    std::vector<std::string> words{};
    std::vector<ChannelSource> channels{};
    std::vector<std::any> in_memory{};
  };

  const Entry& entry(std::string_view name) const;
  const Entry& filled(std::string_view name) const;
  Entry& give(std::string_view name);

  std::vector<Entry> entries_;
};

}  // namespace antiphon::commands
