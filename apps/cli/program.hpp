#pragma once

#include <string>
#include <vector>

namespace antiphon::cli {

/// The whole command line: takes the words after the program's name and returns the exit status.
int run_program(const std::vector<std::string>& words);

}  // namespace antiphon::cli
