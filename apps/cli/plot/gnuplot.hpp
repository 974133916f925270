#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "antiphon/execution.hpp"
#include "cli/plot/chart.hpp"

/// The gnuplot program and its language. It never learns a file's name: scripts, with their data inside, and
/// pictures pass through its standard streams.
namespace antiphon::cli {

enum class Medium { svg, png, pdf, script, terminal };

/// The medium that the ending of a path asks for, or the terminal for "-". Throws InvalidInput for any other
/// ending, or if the medium needs gnuplot and that is not installed.
Medium usable_medium(const std::string& path);

/// The bytes of the picture.
std::string draw(const std::string& script, Medium medium, const Execution& execution);

/// Sizes are in the pixels of an SVG picture.
inline constexpr double page_width = 760;

/// A ramp that grows steadily lighter reads in grey and to every eye.
inline constexpr std::string_view palette =
    "set palette defined (0 '#440154', 1 '#3B528B', 2 '#21918C', 3 '#5EC962', 4 '#D8C21A')\n";

/// Text as a literal that gnuplot does not interpret.
std::string in_quotes(std::string_view text);

/// The items of a title, on lines of at most so many characters.
std::string title_text(const Words& items, std::size_t characters);

/// Commands that set the medium and size of the page, and the label, scale and range of the axis `name`.
std::string terminal(Medium medium, double width, double height);
std::string axis_settings(std::string_view name, const Axis& axis, Medium medium);
std::string range(std::string_view name, double from, double to);

}  // namespace antiphon::cli
