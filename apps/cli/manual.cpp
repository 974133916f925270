#include <span>

#include "antiphon/families.hpp"
#include "antiphon/version.hpp"
#include "cli/options.hpp"

namespace antiphon::cli {
namespace {

std::string synopsis(const Command& command) {
  std::string line = fmt::format("antiphon {}", command.name);
  for (const Option& option : command.options) {
    if (option.kind == Kind::files) {
      line += " FILE...";
    } else if (option.required) {
      line += fmt::format(" {} {}", option.spelling(), placeholder(option));
    }
  }
  return line + " [OPTION...]";
}

/// A line of running text for troff.
std::string roff(std::string_view line) {
  std::string escaped = "\\&";
  for (const char c : line) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return escaped + '\n';
}

std::string entry(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR{}", roff(term), roff(meaning));
}

std::string entries(std::span<const Option> options) {
  std::string lines;
  for (const Option& option : options) {
    const std::string letter = option.letter.empty() ? "" : option.spelling() + ", ";
    const std::string term = fmt::format("{}--{} {}", letter, option.name, placeholder(option));
    lines += entry(option.kind == Kind::files ? "FILE..." : term, description(option));
  }
  return lines;
}

/// The lines of a bash `case` on "command previous-word" that say what may follow.
std::string completion_cases(const Command& command) {
  std::string cases;
  std::string names = "--help";
  bool takes_files = false;
  for (const Option& option : all_options(command)) {
    takes_files = takes_files || option.kind == Kind::files;
    if (option.kind == Kind::files) continue;
    names += fmt::format(" --{}", option.name);
    if (option.kind == Kind::flag) continue;
    std::string words(option.choices);
    std::erase(words, ',');
    for (const Family& family : families()) {
      if (option.kind == Kind::channels) words.append(words.empty() ? "" : " ").append(family.name);
    }
    const bool paths = option.kind == Kind::channels || placeholder(option) == "FILE";
    cases += fmt::format("    '{0} --{1}' | '{0} {2}') words='{3}' paths={4:d} ;;\n", command.name,
                         option.name, option.spelling(), words, paths);
  }
  return cases + fmt::format("    '{} '*) words='{}' paths={:d} ;;\n", command.name, names, takes_files);
}

}  // namespace

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options = command.options;
  for (const Option& option : common_options) options.push_back(option);
  return options;
}

std::string_view placeholder(const Option& option) {
  if (!option.placeholder.empty()) return option.placeholder;
  switch (option.kind) {
    case Kind::flag:
      return "";
    case Kind::real:
    case Kind::integer:
      return "NUMBER";
    case Kind::fraction:
      return "I/K";
    case Kind::text:
      return "WORD";
    case Kind::words:
      return "WORDS";
    case Kind::channels:
      return "CHANNEL";
    case Kind::file:
    case Kind::files:
    case Kind::written_file:
      return "FILE";
    default:
      return "LIST";
  }
}

std::string description(const Option& option) {
  std::string phrase(option.help);
  if (!option.choices.empty() && !option.takes_numbers()) phrase += fmt::format(": {}", option.choices);
  if (!option.fallback.empty()) phrase += fmt::format(" (default {})", option.fallback);
  return option.required ? phrase + " (required)" : phrase;
}

std::string man_page() {
  std::string page = fmt::format(R"(.\" -*- coding: UTF-8 -*-
.TH ANTIPHON 1 "" "antiphon {}"
.nh
.ad l
.SH NAME
antiphon \- {}
.SH SYNOPSIS
.B antiphon
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
Each command prints one table.
{}.SH COMMANDS
)",
                                 version(), purpose, roff(list_syntax));
  for (const Command& command : all_commands()) {
    page += fmt::format(".SS {}{}{}.TP\nExample\n{}", roff(synopsis(command)), roff(command.summary),
                        entries(command.options), roff(command.example));
  }
  page += ".SH OPTIONS OF EVERY COMMAND\n" + entries(common_options);
  page +=
      entry("-h, --help", "describe the options, with an example") + entry("--version", "print the release");
  page += ".SH CHANNELS\n";
  for (const Family& family : families()) page += entry(family.usage, family.law);
  page += entry("FILE", "a measured channel: a matrix, long form (u, y, count) or raw trials (u, y)");
  page += ".SH EXIT STATUS\n" + entry("0", "success") + entry("1", "a check found the counts inconsistent");
  page += entry("2", "bad input, a request past a limit, or a failed write");
  return page +
         entry("130, 143, 129", "stopped by SIGINT (Ctrl-C), SIGTERM or SIGHUP, as a shell reports it");
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names.append(command.name) += ' ';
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
