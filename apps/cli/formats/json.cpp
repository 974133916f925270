#include <nlohmann/json.hpp>

#include "cli/formats/formats.hpp"
#include "cli/formats/records.hpp"

namespace antiphon::cli {
namespace {

std::string quote(std::string_view cell) {
  return nlohmann::json(cell).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void write_json(const Rows& rows, commands::Destination& out) {
  // JSON has no number for infinity.
  Syntax syntax{.after_row = "}",
                .between_rows = ",\n",
                .empty = "null",
                .infinity = R"("inf")",
                .minus_infinity = R"("-inf")",
                .quote = quote};
  const commands::Table header = rows.header();
  for (const commands::Column& column : header.columns()) {
    syntax.before_cell.push_back((syntax.before_cell.empty() ? "  {" : ", ") + quote(column.name) + ": ");
  }
  out.write("[\n");
  write_records(rows, syntax, out);
  out.write("\n]\n");
}

}  // namespace antiphon::cli
