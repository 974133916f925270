#include "cli/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/formats/formats.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::Kind;
using commands::Option;
using commands::refuse;

void declare(CLI::App& app, const Option& option) {
  const std::string names = "--" + option.name + (option.letter.empty() ? "" : ",-" + option.letter);
  if (option.kind == Kind::flag) {
    app.add_flag(names);
  } else {
    app.add_option(names)->expected(1)->take_all()->type_name("value");
  }
}

[[noreturn]] void refuse_unknown(std::string_view word, const std::vector<Option>& options) {
  word = word.substr(0, word.find('='));
  const std::string bare(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  std::vector<std::string> names;
  for (const Option& option : options) {
    if (!bare.empty() && text::lower_case(option.letter) == text::lower_case(bare)) {
      refuse("unknown option {}: did you mean {}?", word, option.spelling());
    }
    if (option.kind != Kind::files) names.push_back("--" + option.name);
  }
  const std::vector<std::string_view> known(names.begin(), names.end());
  refuse("unknown option {}: {}", word, text::suggest("--" + bare, known));
}

/// Takes the words that belong to no option as files.
void take_leftovers(const std::vector<std::string>& words, const std::vector<Option>& options,
                    commands::Arguments& arguments) {
  const auto files = std::ranges::find(options, Kind::files, &Option::kind);
  bool options_ended = false;
  for (const std::string& word : words) {
    if (word == "--" && !options_ended) {
      options_ended = true;
      continue;
    }
    const bool dashed = word.size() > 1 && word.starts_with('-') && !text::to_real(word);
    if (dashed && !options_ended) refuse_unknown(word, options);
    if (files == options.end()) refuse("'{}' belongs to no option; a list has commas and no spaces", word);
    arguments.add_text(files->name, word);
  }
}

}  // namespace

std::vector<Option> common_options() {
  return {
      {.name = "unit",
       .kind = Kind::text,
       .help = "the unit of information",
       .fallback = "nats",
       .choices = {"nats", "bits"}},
      {.name = "format",
       .kind = Kind::text,
       .help = "how to write the table; by default text, or as the ending of --output says",
       .choices = format_names()},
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
       .help = "also draw it, into an .svg, .png or .pdf file, or with - in the terminal",
       .placeholder = "FILE",
       .written = true},
      {.name = "threads",
       .kind = Kind::integer,
       .help = "the most threads to use; 0 means one for each core",
       .fallback = "0"},
  };
}

Request parse_request(const commands::Command& command, const std::vector<std::string>& words) {
  std::vector<Option> options = command.options;
  std::ranges::copy(common_options(), std::back_inserter(options));

  CLI::App app;
  app.allow_extras()->set_help_flag();
  const CLI::Option* const help = app.add_flag("--help,-h");
  const CLI::Option* const version = app.add_flag("--version");
  for (const Option& option : options) {
    if (option.kind != Kind::files) declare(app, option);
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& problem) {
    refuse("{}", problem.what());
  }

  Request request{commands::Arguments(options), help->count() > 0, version->count() > 0};
  if (request.help || request.version) return request;
  for (const Option& option : options) {
    if (option.kind == Kind::files) continue;
    for (const std::string& value : app.get_option("--" + option.name)->results()) {
      if (option.kind == Kind::flag && value == "true") {
        request.arguments.set_flag(option.name);
      } else if (value.starts_with("--")) {
        refuse("{} needs a value before {}", option.spelling(), value);
      } else {
        request.arguments.add_text(option.name, value);
      }
    }
  }
  take_leftovers(app.remaining(), options, request.arguments);
  return request;
}

}  // namespace antiphon::cli
