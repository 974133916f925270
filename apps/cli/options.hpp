#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace antiphon::cli {

/// The options that every command has, apart from --help and --version.
std::vector<commands::Option> common_options();

struct Request {
  commands::Arguments arguments;  ///< the command's own options and the common ones
  bool help = false;
  bool version = false;
};

/// Reads the words that follow a command's name. Throws InvalidInput for any that it cannot use.
Request parse_request(const commands::Command& command, const std::vector<std::string>& words);

}  // namespace antiphon::cli
