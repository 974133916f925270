#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Text and numbers as LaTeX that needs no package.
namespace antiphon::cli {

/// A piece of LaTeX, and an upper estimate of its width on one line in the Computer Modern fonts.
struct Tex {
  std::string source{};
  double ems = 0;

  Tex& operator+=(const Tex& more) {
    source += more.source;
    ems += more.ems;
    return *this;
  }
};

/// Text that prints as itself. A long word may break, and a very long text is cut short.
Tex tex_text(std::string_view text);

/// A numeral of a Notation.
Tex tex_number(std::string_view numeral);

/// The words of a column's title, on lines no wider than `ems` where they allow it.
std::vector<Tex> tex_title(std::string_view name, double ems);

}  // namespace antiphon::cli
