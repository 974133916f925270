#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/spool.hpp"
#include "commands/framework/destination.hpp"

namespace antiphon::cli {

enum class Format { text, csv, json, markdown, latex };

std::vector<std::string> format_names();

/// The format of one of `format_names`.
Format format_named(std::string_view name);

/// The format that a file's ending asks for, or text.
Format format_of_file(const std::string& path);

/// Throws InvalidInput unless a double has that many significant digits to show.
void check_digits(Count digits);

void write(Format format, const Rows& rows, int digits, commands::Destination& out);

/// For programs: every column and every digit.
void write_csv(const Rows& rows, commands::Destination& out);
void write_json(const Rows& rows, commands::Destination& out);

/// For readers: see layout.hpp.
void write_text(const Rows& rows, int digits, commands::Destination& out);
void write_markdown(const Rows& rows, int digits, commands::Destination& out);
void write_latex(const Rows& rows, int digits, commands::Destination& out);

}  // namespace antiphon::cli
