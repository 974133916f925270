#pragma once

#include <string>

#include "commands/command.hpp"

/// Everything that describes the options, made from their definitions.
namespace antiphon::cli {

std::string program_help();
std::string command_help(const commands::Command& command);
std::string man_page();
std::string bash_completion();

}  // namespace antiphon::cli
