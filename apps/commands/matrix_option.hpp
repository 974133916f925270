#pragma once

#include "antiphon/network_file.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/output.hpp"

namespace antiphon::commands {

/// The network of --matrix, turned so that it has the sizes of -M and -N if either is given.
LabelledNetwork read_matrix(const Arguments& arguments, const Execution& execution, const Output& output);

}  // namespace antiphon::commands
