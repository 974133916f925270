#include "io/sheet.hpp"

#include "text/text.hpp"

namespace antiphon::detail {

SheetRow::SheetRow(const DelimitedReader& reader)
    : line_(reader.line()), is_comment_(reader.is_comment()), width_(reader.width()) {
  const auto append = [&](std::string_view field) { ends_.push_back(text_.append(field).size()); };
  if (!is_comment_ || reader.fields().size() > 1) {
    for (const std::string_view field : reader.fields()) append(field);
    return;
  }
  const std::string_view whole = reader.field(0);
  const std::size_t mark = whole.find_first_of(",;\t");
  for (const std::string_view piece : text::split(whole, mark == whole.npos ? ' ' : whole[mark])) {
    if (!piece.empty()) append(piece);
  }
  width_ = size();
}

std::string_view SheetRow::text(std::size_t column) const {
  if (column >= ends_.size()) return {};
  const std::size_t first = column == 0 ? 0 : ends_[column - 1];
  return std::string_view(text_).substr(first, ends_[column] - first);
}

std::size_t SheetRow::start() const {
  std::size_t column = 0;
  while (column < size() && ends_[column] == 0) ++column;
  return column;
}

void SheetRow::indent() {
  ends_.insert(ends_.begin(), 0);
  ++width_;
}

}  // namespace antiphon::detail
