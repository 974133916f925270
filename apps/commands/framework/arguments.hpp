#pragma once

#include <any>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/data_table.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::commands {

/// What an option takes. Lists are as in lists.hpp.
enum class Kind {
  flag,
  real,
  reals,
  integer,
  integers,
  integers_or_inf,  ///< a list in which "inf" is `infinite`
  fraction,         ///< two integers, typed as "3/10"
  text,             ///< one piece of text
  words,            ///< words between commas, in any letter case
  channels,         ///< specs, paths or channels
  file,             ///< a path to read
  files,            ///< paths, which the command line takes without an option's name
  written_file,
};

struct Option {
  std::string_view name{};  ///< the long name without its dashes, as in "trials-per-network"
  Kind kind = Kind::flag;
  std::string_view help{};         ///< a phrase with no capital or full stop
  std::string_view fallback{};     ///< the default, as it would be typed
  std::string_view letter{};       ///< the short name, if there is one
  std::string_view placeholder{};  ///< stands for the value in help, where the usual word does not fit
  /// The only words that are allowed, between commas. A list of numbers may have one, to stand for a number.
  std::string_view choices{};
  bool required = false;

  Names allowed() const;
  bool takes_numbers() const { return kind >= Kind::real && kind <= Kind::fraction; }

  /// "-s" or "--theta", for messages.
  std::string spelling() const;

  /// A shared option as one command needs it.
  constexpr Option with_help(std::string_view other) const {
    return {name, kind, other, fallback, letter, placeholder, choices, required};
  }
  constexpr Option with_kind(Kind other) const {
    return {name, other, help, fallback, letter, placeholder, choices, required};
  }
};

constexpr Option required(Option option) {
  option.required = true;
  return option;
}

/// The value of one option, in the members that suit its kind.
struct Values {
  Reals reals{};
  Integers integers{};
  std::vector<std::string> words{};
  std::vector<std::any> in_memory{};  ///< what the first of the words stand for, where they are no paths

  std::size_t size() const { return reals.size() + integers.size() + words.size(); }
};

/// The typed values of a command's options. `name` is always an option's long name or its letter.
/// A bad value, or reading one that is absent, throws InvalidInput with the option's name.
class Arguments {
 public:
  /// Every option starts at its default.
  explicit Arguments(const std::vector<Option>& options);

  /// Gives an option of any kind but a flag its value as typed. Lists, channels and files grow with each
  /// call; the first call replaces the default. A word among the choices counts once.
  void add_text(std::string_view name, std::string_view typed);

  /// The same for numbers that need no parsing. Either serves any numerical option, if the values fit it.
  void add_reals(std::string_view name, Reals values);
  void add_integers(std::string_view name, Integers values);

  /// Gives an option that takes a file something in memory, such as a network. `label` stands for its path.
  void add_in_memory(std::string_view name, std::string_view label, std::any contents);
  void add_table(std::string_view name, const std::shared_ptr<const DataTable>& table) {
    add_in_memory(name, table->name, table);
  }
  void add_channel(std::string_view name, const Channel& channel);

  void set_flag(std::string_view name, bool value = true);

  const Option& option(std::string_view name) const { return entry(name).option; }

  /// Whether the user gave it, and whether it has a value at all, given or by default.
  bool given(std::string_view name) const { return entry(name).given; }
  bool has(std::string_view name) const { return entry(name).values.size() > 0; }

  /// Throws unless every required option has a value.
  void check_required() const;

  /// The one of these options that has a value, or "" if none has. Two of them are refused.
  std::string_view at_most_one_of(std::initializer_list<std::string_view> names) const;

  /// The same, but none is refused too.
  std::string_view one_of(std::initializer_list<std::string_view> names) const;

  /// The options that name a file for the run to write.
  Names written_files() const;

  const Values& values(std::string_view name) const;
  const Reals& reals(std::string_view name) const { return values(name).reals; }
  const Integers& integers(std::string_view name) const { return values(name).integers; }
  const std::vector<std::string>& words(std::string_view name) const { return values(name).words; }

  bool flag(std::string_view name) const { return given(name); }
  double real(std::string_view name) const { return reals(name).front(); }
  Count integer(std::string_view name) const { return integers(name).front(); }
  const std::string& text(std::string_view name) const { return words(name).front(); }

  /// The file at this position of `words`, or the table that `add_table` put there.
  TableSource table(std::string_view name, std::size_t position = 0) const;

  /// What `add_in_memory` put at this position of `words`, or null if that is not a `Contents`.
  template <class Contents>
  const Contents* in_memory(std::string_view name, std::size_t position = 0) const {
    const std::vector<std::any>& held = values(name).in_memory;
    return position < held.size() ? std::any_cast<Contents>(&held[position]) : nullptr;
  }

 private:
  struct Entry {
    Option option;
    bool given = false;
    Values values{};
  };

  const Entry& entry(std::string_view name) const;
  Entry& give(std::string_view name);

  std::vector<Entry> entries_;
};

}  // namespace antiphon::commands
