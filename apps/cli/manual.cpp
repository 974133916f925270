#include "cli/manual.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "antiphon/families.hpp"
#include "antiphon/version.hpp"
#include "cli/formats/cells.hpp"
#include "cli/options.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::all_commands;
using commands::Command;
using commands::Kind;
using commands::Option;

/// Terms, each with its meaning.
using Glossary = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view purpose = "memory capacities of Whittle's antiphon, and of noisy group testing";
constexpr std::string_view list_syntax =
    "A LIST holds numbers and ranges between commas: 1,2,5 or 1..100, 0.1..0.9/9 for nine even points, or "
    "1e-6..1/25log for even logarithms. Several lists give their product, and a range may stand inside a "
    "channel, as in bsc:flip=0..0.5/11.";

std::string placeholder(const Option& option) {
  if (!option.placeholder.empty()) return option.placeholder;
  switch (option.kind) {
    case Kind::flag:
      return "";
    case Kind::real:
    case Kind::integer:
      return "NUMBER";
    case Kind::text:
      return "WORD";
    case Kind::words:
      return "WORDS";
    case Kind::channels:
      return "CHANNEL";
    case Kind::files:
      return "FILE";
    default:
      return "LIST";
  }
}

Glossary describe(const std::vector<Option>& options) {
  Glossary entries;
  for (const Option& option : options) {
    std::string term = option.letter.empty() ? "" : fmt::format("-{}, ", option.letter);
    term += text::trim(fmt::format("--{} {}", option.name, placeholder(option)));
    std::string meaning = option.help;
    if (!option.choices.empty()) meaning += fmt::format(": {}", fmt::join(option.choices, ", "));
    if (!option.fallback.empty()) meaning += fmt::format(" (default {})", option.fallback);
    entries.emplace_back(option.kind == Kind::files ? "FILE..." : term, meaning);
  }
  return entries;
}

Glossary describe_common_options() {
  Glossary entries = describe(common_options());
  entries.emplace_back("-h, --help", "describe the options, with an example");
  entries.emplace_back("--version", "print the release");
  return entries;
}

std::string synopsis(const Command& command) {
  std::string line = "antiphon " + command.name;
  for (const Option& option : command.options) {
    if (option.kind == Kind::files) {
      line += " FILE...";
    } else if (option.required) {
      line += fmt::format(" {} {}", option.spelling(), placeholder(option));
    }
  }
  return line + " [OPTION...]";
}

std::string wrap(std::string_view prose, std::size_t indent) {
  constexpr std::size_t line_width = 80;
  std::string wrapped;
  std::size_t column = indent;
  for (const std::string_view word : text::split(prose, ' ')) {
    const bool fits = column + 1 + width(word) <= line_width;
    if (!wrapped.empty()) {
      wrapped += fits ? " " : '\n' + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    wrapped += word;
    column += width(word);
  }
  return wrapped + '\n';
}

std::string columns(const Glossary& entries) {
  std::size_t widest = 0;
  for (const auto& [term, meaning] : entries) widest = std::max(widest, term.size());
  std::string lines;
  for (const auto& [term, meaning] : entries) {
    lines += fmt::format("  {:{}}  {}", term, widest, wrap(meaning, widest + 4));
  }
  return lines;
}

/// A line of running text for troff.
std::string roff(std::string_view line) {
  std::string escaped = "\\&";
  for (const char c : line) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return escaped + '\n';
}

std::string roff(const Glossary& entries) {
  std::string lines;
  for (const auto& [term, meaning] : entries) lines += ".TP\n\\fB" + roff(term) + "\\fR" + roff(meaning);
  return lines;
}

/// The lines of a bash `case` on "command previous-word" that say what may follow.
std::string completion_cases(const Command& command) {
  std::vector<Option> options = command.options;
  std::ranges::copy(common_options(), std::back_inserter(options));
  std::string cases;
  std::string names = "--help";
  bool takes_files = false;
  for (Option& option : options) {
    takes_files = takes_files || option.kind == Kind::files;
    if (option.kind == Kind::files) continue;
    names += " --" + option.name;
    if (option.kind == Kind::flag) continue;
    if (option.kind == Kind::channels) {
      for (const Family& family : families()) option.choices.emplace_back(family.name);
    }
    const bool paths = option.kind == Kind::channels || placeholder(option) == "FILE";
    cases += fmt::format("    '{0} --{1}' | '{0} {2}') words='{3}' paths={4:d} ;;\n", command.name,
                         option.name, option.spelling(), fmt::join(option.choices, " "), paths);
  }
  return cases + fmt::format("    '{} '*) words='{}' paths={:d} ;;\n", command.name, names, takes_files);
}

}  // namespace

std::string program_help() {
  Glossary entries;
  for (const Command& command : all_commands()) entries.emplace_back(command.name, command.summary);
  return fmt::format(
      "antiphon: {}\n\nUsage: antiphon COMMAND [OPTION...]\n       antiphon --version | --man | "
      "--completion\n\n"
      "Commands:\n{}\nExample:\n  {}\n\n'antiphon COMMAND --help' describes a command's options.\n",
      purpose, columns(entries), commands::find_command("optimum").example);
}

std::string command_help(const Command& command) {
  return fmt::format("{}\nUsage: {}\n\nOptions:\n{}\nOptions of every command:\n{}\n{}\nExample:\n  {}\n",
                     wrap(fmt::format("antiphon {}: {}", command.name, command.summary), 0),
                     synopsis(command), columns(describe(command.options)),
                     columns(describe_common_options()), wrap(list_syntax, 0), command.example);
}

std::string man_page() {
  std::string page = fmt::format(
      ".\\\" -*- coding: UTF-8 -*-\n.TH ANTIPHON 1 \"\" \"antiphon {}\"\n.nh\n.ad l\n.SH NAME\nantiphon \\- "
      "{}\n"
      ".SH SYNOPSIS\n.B antiphon\n.I COMMAND\n.RI [ OPTION ...]\n.SH DESCRIPTION\nEach command prints one "
      "table.\n"
      "{}.SH COMMANDS\n",
      version(), purpose, roff(list_syntax));
  for (const Command& command : all_commands()) {
    page += ".SS " + roff(synopsis(command)) + roff(command.summary) + roff(describe(command.options));
    page += ".TP\nExample\n" + roff(command.example);
  }
  Glossary channels;
  for (const Family& family : families()) channels.emplace_back(family.usage, family.law);
  channels.emplace_back("FILE", "a measured channel: a matrix, long form (u, y, count) or raw trials (u, y)");
  const Glossary statuses{{"0", "success"},
                          {"1", "a check found the counts inconsistent"},
                          {"2", "bad input, a request past a limit, or a failed write"},
                          {"130", "interrupted"}};
  return page + ".SH OPTIONS OF EVERY COMMAND\n" + roff(describe_common_options()) + ".SH CHANNELS\n" +
         roff(channels) + ".SH EXIT STATUS\n" + roff(statuses);
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += command.name + ' ';
    cases += completion_cases(command);
  }
  return fmt::format(R"(_antiphon() {{
  local current=$2 previous=$3 words='' paths=0
  if ((COMP_CWORD == 1)); then words='{}--help --version'; fi
  ((COMP_CWORD == 1)) || case "${{COMP_WORDS[1]}} $previous" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current"; ((paths)) && compgen -f -- "$current")
}}
complete -o filenames -F _antiphon antiphon
)",
                     names, cases);
}

}  // namespace antiphon::cli
