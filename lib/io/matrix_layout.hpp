#pragma once

#include "antiphon/channel.hpp"
#include "io/delimited.hpp"
#include "io/sheet.hpp"

namespace antiphon::detail {

/// The matrix in a sheet: a row for each u and a column for each y.
Matrix read_matrix(const DelimitedReader& reader, const Sheet& sheet);

}  // namespace antiphon::detail
