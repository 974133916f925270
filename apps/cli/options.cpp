#include "cli/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "antiphon/version.hpp"
#include "cli/formats/cells.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

/// Help is 80 characters wide, and descriptions start at the 30th.
constexpr std::size_t help_width = 80;
constexpr std::size_t description_width = help_width - 30;

std::string wrap_words(std::string_view prose, std::size_t width) {
  const std::vector<std::string_view> words = text::split(prose, ' ');
  return text::join(wrap({words.begin(), words.end()}, " ", width), "\n");
}

std::string release() { return fmt::format("antiphon {}", version()); }

/// The name by which CLI11 knows an option.
std::string long_name(const Option& option) {
  return std::string(option.kind == Kind::files ? "" : "--").append(option.name);
}

void declare(CLI::App& app, const Option& option, const std::string& group) {
  const std::string names = (option.letter.empty() ? "" : option.spelling() + ',') + long_name(option);
  CLI::Option* const added =
      option.kind == Kind::flag ? app.add_flag(names) : app.add_option(names)->expected(1);
  if (option.kind == Kind::files) added->expected(-1)->allow_extra_args();
  if (option.kind != Kind::flag)
    added->take_all()->type_name("value")->option_text(std::string(placeholder(option)));
  added->description(wrap_words(description(option), description_width))->group(group);
}

/// Says what a word that CLI11 could not place was probably meant to be.
[[noreturn]] void refuse_leftover(std::string_view word, const std::vector<Option>& options) {
  if (word.size() < 2 || !word.starts_with('-') || text::to_real(word))
    refuse("'{}' belongs to no option; a list has commas and no spaces", word);
  word = word.substr(0, word.find('='));
  const std::string bare(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  std::vector<std::string> names;
  for (const Option& option : options) {
    if (!bare.empty() && text::lower_case(option.letter) == text::lower_case(bare)) {
      refuse("unknown option {}: did you mean {}?", word, option.spelling());
    }
    if (option.kind != Kind::files) names.push_back(long_name(option));
  }
  const std::vector<std::string_view> known(names.begin(), names.end());
  refuse("unknown option {}: {}", word, text::suggest("--" + bare, known));
}

Request parse_command(const Command& command, const std::vector<std::string>& words) {
  const std::string shared = "Options of every command";
  CLI::App app(wrap_words(fmt::format("antiphon {}: {}", command.name, command.summary), help_width) + '\n',
               fmt::format("antiphon {}", command.name));
  app.allow_extras()->set_help_flag();
  app.footer(fmt::format("{}\n\nExample:\n  {}", wrap_words(list_syntax, help_width), command.example));
  for (const Option& option : command.options) declare(app, option, "Options");
  for (const Option& option : common_options) declare(app, option, shared);
  app.set_help_flag("-h,--help", "describe the options, with an example")->group(shared);
  app.set_version_flag("--version", release(), "print the release")->group(shared);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.answer = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.answer = release() + '\n'};
  } catch (const CLI::ParseError& problem) {
    refuse("{}", problem.what());
  }

  const std::vector<Option> options = all_options(command);
  Request request{&command, Arguments(options)};
  for (const Option& option : options) {
    for (const std::string& value : app.get_option(long_name(option))->results()) {
      if (option.kind == Kind::flag && value == "true") {
        request.arguments.set_flag(option.name);
      } else if (option.kind != Kind::files && value.starts_with("--")) {
        refuse("{} needs a value before {}", option.spelling(), value);
      } else {
        request.arguments.add_text(option.name, value);
      }
    }
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") refuse_leftover(word, options);
  }
  return request;
}

}  // namespace

Request parse_request(const std::vector<std::string>& words) {
  const std::string& first = words.front();
  if (first == "--version") return {.answer = release() + '\n'};
  if (first == "--man") return {.answer = man_page()};
  if (first == "--completion") return {.answer = bash_completion()};
  if (first == "--help" || first == "-h" || first == "help") {
    if (words.size() == 1) return {.answer = program_help()};
    return parse_command(find_command(words[1]), {"--help"});
  }
  if (first.starts_with('-')) refuse("a command must come before {}; antiphon --help lists them", first);
  return parse_command(find_command(first), {words.begin() + 1, words.end()});
}

std::string program_help() {
  CLI::App app(fmt::format("antiphon: {}\n", purpose), "antiphon");
  app.set_help_flag("-h,--help", "list the commands");
  app.add_flag("--version")->description("print the release");
  app.add_flag("--man")->description("print the man page");
  app.add_flag("--completion")->description("print the script for completion in bash");
  constexpr std::size_t indent = 16;
  for (const Command& command : all_commands()) {
    app.add_subcommand(std::string(command.name), wrap_words(command.summary, help_width - indent))
        ->group("Commands");
  }
  app.require_subcommand(1)->get_formatter()->column_width(indent);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer(fmt::format("Example:\n  {}\n\n'antiphon COMMAND --help' describes a command's options.",
                         find_command("optimum").example));
  return app.help();
}

}  // namespace antiphon::cli
