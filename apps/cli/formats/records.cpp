#include "cli/formats/records.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

namespace antiphon::cli {
namespace {

using commands::Column;

constexpr std::size_t flush_bytes = 1 << 18;

/// Spells the cells of one column. Most repeat the cell above, and are then not spelt again.
class Speller {
 public:
  Speller(const Column& column, const Syntax& syntax) : column_(column), syntax_(syntax) {}

  std::string_view operator()(std::size_t row) {
    std::visit([&](const auto& cells) { spell(cells, row); }, column_.cells);
    return spelt_;
  }

 private:
  template <class Number>
  void spell(const std::vector<Number>& cells, std::size_t row) {
    if (row == 0 || cells[row] != cells[row - 1]) spelt_ = spelling(cells[row]);
  }

  void spell(const commands::Texts& cells, std::size_t row) {
    if (row > 0 && cells.codes[row] == cells.codes[row - 1]) return;
    quoted_ = cells[row].empty() ? std::string(syntax_.empty) : syntax_.quote(cells[row]);
    spelt_ = quoted_;
  }

  std::string_view spelling(double value) {
    if (std::isfinite(value))
      return {digits_.data(), fmt::format_to(digits_.data(), FMT_COMPILE("{}"), value)};
    if (std::isnan(value)) return syntax_.empty;
    return value > 0 ? syntax_.infinity : syntax_.minus_infinity;
  }

  std::string_view spelling(Count value) {
    if (value == commands::no_integer) return syntax_.empty;
    if (value == infinite) return syntax_.infinity;
    return {digits_.data(), fmt::format_to(digits_.data(), FMT_COMPILE("{}"), value)};
  }

  const Column& column_;
  const Syntax& syntax_;
  std::array<char, 32> digits_{};
  std::string quoted_;
  std::string_view spelt_;
};

}  // namespace

void write_records(const Rows& rows, const Syntax& syntax, commands::Destination& out) {
  fmt::memory_buffer buffer;
  const auto put = [&](std::string_view piece) { buffer.append(piece.data(), piece.data() + piece.size()); };
  std::string_view separator;
  rows.for_each_chunk(Rows::programs, [&](const commands::Table& chunk) {
    std::vector<Speller> spellers;
    for (const Column& column : chunk.columns()) spellers.emplace_back(column, syntax);
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      put(separator);
      separator = syntax.between_rows;
      for (std::size_t j = 0; j < spellers.size(); ++j) {
        put(syntax.before_cell[j]);
        put(spellers[j](row));
      }
      put(syntax.after_row);
      if (buffer.size() < flush_bytes) continue;
      out.write({buffer.data(), buffer.size()});
      buffer.clear();
    }
  });
  out.write({buffer.data(), buffer.size()});
}

}  // namespace antiphon::cli
