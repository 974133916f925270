#pragma once

#include <cstddef>
#include <optional>

#include "antiphon/channel.hpp"
#include "io/delimited.hpp"
#include "io/sheet.hpp"

/// Long form (u, y and an amount) and raw trials (u, y), which are read as they stream by.
namespace antiphon::detail {

/// Whether a row has one heading for u and another for y.
bool is_list_header(const SheetRow& row);

/// The list under `header`, if the reader's record is its first row; it then reads to the end of the file.
/// Otherwise nothing: the record is a note, or `header` was a title that happens to mention u and y.
/// `above` is all that came before the record.
std::optional<Matrix> read_list(DelimitedReader& reader, const SheetRow& header, const Sheet& above);

}  // namespace antiphon::detail
