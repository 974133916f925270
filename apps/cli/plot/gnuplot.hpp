#pragma once

#include <string>

#include "cli/plot/script.hpp"

namespace antiphon::cli {

/// Draws figures with the gnuplot program. It never learns a file's name: scripts and pictures pass through
/// its standard streams.
class Gnuplot {
 public:
  /// Takes the medium from the ending of the path, or the terminal from "-". Throws InvalidInput for any
  /// other ending, or if gnuplot is not installed.
  explicit Gnuplot(const std::string& path);

  /// The bytes of the picture.
  std::string draw(const Figure& figure) const;

 private:
  Medium medium_;
};

}  // namespace antiphon::cli
