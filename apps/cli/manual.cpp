#include <algorithm>
#include <iterator>

#include "antiphon/families.hpp"
#include "antiphon/version.hpp"
#include "cli/formats/formats.hpp"
#include "cli/options.hpp"

namespace antiphon::cli {
namespace {

using commands::all_commands;
using commands::Command;
using commands::joined;
using commands::Kind;
using commands::Option;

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

/// A line of running text for troff.
std::string roff(std::string_view line) {
  std::string escaped = "\\&";
  for (const char c : line) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return escaped + '\n';
}

std::string entry(std::string_view term, std::string_view meaning) {
  return ".TP\n\\fB" + roff(term) + "\\fR" + roff(meaning);
}

std::string entries(const std::vector<Option>& options) {
  std::string lines;
  for (const Option& option : options) {
    const std::string names = (option.letter.empty() ? "--" : "-" + option.letter + ", --") + option.name;
    lines += entry(option.kind == Kind::files ? "FILE..." : names + ' ' + placeholder(option),
                   description(option));
  }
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
                         option.name, option.spelling(), joined(option.choices, " "), paths);
  }
  return cases + fmt::format("    '{} '*) words='{}' paths={:d} ;;\n", command.name, names, takes_files);
}

}  // namespace

std::vector<Option> common_options() {
  std::vector<std::string> format_names(formats.size());
  std::ranges::transform(formats, format_names.begin(), &Format::name);
  return {
      {.name = "unit",
       .kind = Kind::text,
       .help = "the unit of information",
       .fallback = "nats",
       .choices = {"nats", "bits"}},
      {.name = "format",
       .kind = Kind::text,
       .help = "how to write the table; by default text, or as the ending of --output says",
       .choices = format_names},
      {.name = "columns", .kind = Kind::words, .help = "write only these columns, in this order"},
      {.name = "digits",
       .kind = Kind::integer,
       .help = "significant digits in text, Markdown and LaTeX",
       .fallback = "6"},
      {.name = "output",
       .letter = "o",
       .kind = Kind::text,
       .help = "write the table to a file",
       .placeholder = "FILE",
       .written = true},
      {.name = "plot",
       .kind = Kind::text,
       .help = "also draw it, into an .svg, .png or .pdf file, as a gnuplot script (.gp), or with - in the "
               "terminal",
       .placeholder = "FILE",
       .written = true},
      {.name = "threads",
       .kind = Kind::integer,
       .help = "the most threads to use; 0 means one for each core",
       .fallback = "0"},
  };
}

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

std::string description(const Option& option) {
  std::string phrase = option.help;
  if (!option.choices.empty()) phrase += ": " + joined(option.choices, ", ");
  if (!option.fallback.empty()) phrase += " (default " + option.fallback + ")";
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
    page += ".SS " + roff(synopsis(command)) + roff(command.summary) + entries(command.options);
    page += ".TP\nExample\n" + roff(command.example);
  }
  page += ".SH OPTIONS OF EVERY COMMAND\n" + entries(common_options());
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
