#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/plot/figure.hpp"

/// Scripts for gnuplot, data included, that draw a figure on standard output.
namespace antiphon::cli {

std::string curves_script(const Figure& figure, Medium medium);
std::string heat_map_script(const Figure& figure, Medium medium);

// What the two share.

/// Sizes are in the pixels of an SVG picture.
inline constexpr double page_width = 760;

/// A ramp that grows steadily lighter reads in grey and to every eye.
inline constexpr std::string_view palette =
    "set palette defined (0 '#440154', 1 '#3B528B', 2 '#21918C', 3 '#5EC962', 4 '#D8C21A')\n";

/// Text as a literal that gnuplot does not interpret.
std::string in_quotes(std::string_view text);

/// The items of a title, on lines of at most so many characters.
std::string title_text(const std::vector<std::string>& items, std::size_t characters);

/// Commands that set the medium and size of the page, and the label, scale and range of the axis `name`.
std::string terminal(Medium medium, double width, double height);
std::string axis_settings(std::string_view name, const Axis& axis, Medium medium);
std::string range(std::string_view name, double from, double to);

}  // namespace antiphon::cli
