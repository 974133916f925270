#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/spool.hpp"
#include "commands/framework/destination.hpp"

namespace antiphon::cli {

/// The punctuation of a format for programs.
struct Syntax {
  std::vector<std::string> before_cell{};  ///< one for each column
  std::string_view after_row{};
  std::string_view between_rows{};
  std::string_view empty{};
  std::string_view infinity{};
  std::string_view minus_infinity{};
  std::string (*quote)(std::string_view text) = nullptr;
};

/// Writes every row, with the shortest numbers that read back exactly.
void write_records(const Rows& rows, const Syntax& syntax, commands::Destination& out);

}  // namespace antiphon::cli
