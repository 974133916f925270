#pragma once

#include <string>

#include "cli/plot/figure.hpp"

/// Drawing with the gnuplot program. It never learns a file's name: scripts and pictures pass through its
/// standard streams.
namespace antiphon::cli {

/// The medium that the ending of a path asks for, or the terminal for "-". Throws InvalidInput for any other
/// ending, or if the medium needs gnuplot and that is not installed.
Medium usable_medium(const std::string& path);

/// The bytes of the picture.
std::string draw(const Figure& figure, Medium medium, const Execution& execution);

}  // namespace antiphon::cli
