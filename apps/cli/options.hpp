#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/command.hpp"

/// The words of a command line, and everything that describes them.
namespace antiphon::cli {

inline constexpr std::string_view purpose =
    "memory capacities of Whittle's antiphon, and of noisy group testing";
inline constexpr std::string_view list_syntax =
    "A LIST holds numbers and ranges between commas: 1,2,5 or 1..100, 0.1..0.9/9 for nine even points, or "
    "1e-6..1/25log for even logarithms. Several lists give their product, and a range may stand inside a "
    "channel, as in bsc:flip=0..0.5/11.";

/// The options that every command has, apart from --help and --version.
std::vector<commands::Option> common_options();

/// What stands for an option's value in help, and the phrase that explains the option.
std::string placeholder(const commands::Option& option);
std::string description(const commands::Option& option);

/// A command to run with its own options and the common ones, or else text to print, such as help.
struct Request {
  const commands::Command* command = nullptr;
  commands::Arguments arguments{{}};
  std::string answer{};
};

/// Reads the words after the program's name, at least one. Throws InvalidInput for any that it cannot use.
Request parse_request(const std::vector<std::string>& words);

std::string program_help();
std::string man_page();
std::string bash_completion();

}  // namespace antiphon::cli
