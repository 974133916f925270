#pragma once

#include <string>

#include "cli/plot/figure.hpp"

namespace antiphon::cli {

enum class Medium { svg, png, pdf, terminal };

/// A gnuplot script, data included, that draws the figure on standard output.
std::string gnuplot_script(const Figure& figure, Medium medium);

}  // namespace antiphon::cli
