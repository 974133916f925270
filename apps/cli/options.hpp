#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/report.hpp"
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
inline constexpr auto common_options = std::to_array<Option>({
    {.name = "unit",
     .kind = Kind::text,
     .help = "the unit of information",
     .fallback = "nats",
     .choices = "nats, bits"},
    {.name = "format",
     .kind = Kind::text,
     .help = "how to write the table; by default text, or as the ending of --output says",
     .choices = format_names},
    {"columns", Kind::words, "write only these columns, in this order"},
    {"digits", Kind::integer, "significant digits in text, Markdown and LaTeX", "6"},
    {.name = "output", .kind = Kind::written_file, .help = "write the table to a file", .letter = "o"},
    {"plot", Kind::written_file,
     "also draw it, into an .svg, .png or .pdf file, as a gnuplot script (.gp), or with - in the "
     "terminal"},
    {"threads", Kind::integer, "the most threads to use; 0 means one for each core", "0"},
});

/// A command's own options and the common ones.
std::vector<Option> all_options(const Command& command);

/// What stands for an option's value in help, and the phrase that explains the option.
std::string_view placeholder(const Option& option);
std::string description(const Option& option);

/// A command to run with its own options and the common ones, or else text to print, such as help.
struct Request {
  const Command* command = nullptr;
  Arguments arguments{{}};
  std::string answer{};
};

/// Reads the words after the program's name, at least one. Throws InvalidInput for any that it cannot use.
Request parse_request(const std::vector<std::string>& words);

std::string program_help();
std::string man_page();
std::string bash_completion();

}  // namespace antiphon::cli
