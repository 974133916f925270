#include "io/table_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "antiphon/measured.hpp"
#include "io/words.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;
constexpr std::size_t sample_lines = 200;
constexpr std::size_t sample_line_bytes = 8192;
constexpr int max_lines_in_quotes = 100;

/// The largest matrix, and as much again for its labels, totals and notes.
constexpr double max_kept_cells = 2.0 * max_measured_cells;

/// Of two separators that fit equally well, the one that cannot also be part of a number comes first.
constexpr std::string_view separators = "\t;|, ";

constexpr auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };

/// Whether a line that starts within the quotes of cell j looks like a row, as one below a stray quote does.
bool looks_like_row(std::string_view line, std::size_t j, char separator) {
  const std::vector<std::string_view> pieces = text::split(line.substr(0, line.find('"')), separator);
  const auto is_number = [](std::string_view piece) { return text::to_real(piece).has_value(); };
  return pieces.size() > std::max<std::size_t>(j, 1) || std::ranges::any_of(pieces, is_number);
}

/// How much lines look like a table when they are cut at one separator.
struct Fit {
  /// The sum, over lines of several fields, of the share of fields like "3", "Pool 3" or "TRUE".
  double score = 0;
  bool decimal_point = false;
  bool decimal_comma = false;
  bool has_gaps = false;  ///< some field is blank or has a space
};

Fit fit(const std::vector<std::string_view>& lines, char separator) {
  constexpr double tie_break = 1e-6;  // less than any share of a line's fields that matters
  Fit fit;
  Row row;
  row.separator = separator;
  std::size_t width = 0;
  for (const std::string_view line : lines) {
    row.split(line);
    if (row.width() < 2) {
      // Spaces also stand within fields, so one line without any outweighs all the lines of equal width.
      if (separator == ' ') fit.score -= 2 * sample_lines * tie_break;
      continue;
    }
    fit.score += std::exchange(width, row.width()) == row.width() ? 2 * tie_break : tie_break;
    double filled = 0;
    double whole = 0;
    bool has_other = false;
    for (std::size_t j = 0; j < width; ++j) {
      const std::string_view field = row.text(j);
      const bool with_point = printed_number(field, '.').has_value();
      const bool with_comma = printed_number(field, ',') && !field.starts_with(',') && !field.ends_with(',');
      const bool is_joined = !with_point && !with_comma && field.find_first_of("\t;|,") != field.npos;
      const bool is_label = !is_joined && printed_number(number_in(field), '.');
      has_other |= is_joined;
      fit.has_gaps |= field.empty() || field.find(' ') != field.npos;
      filled += field.empty() ? 0 : 1;
      whole += with_point || with_comma || is_label || is_one_of(field, " true false ") ? 1 : 0;
      fit.decimal_point |= with_point && !with_comma;
      fit.decimal_comma |= with_comma && !with_point;
    }
    // Spaces part the words of any note, so they count for little in a line that has another separator.
    if (whole > 0) fit.score += whole / filled * (separator == ' ' && has_other ? 0.1 : 1);
  }
  return fit;
}

/// "#" alone heads a column of row numbers, and "#N/A" and its kin are a spreadsheet's failed cells.
bool is_comment(std::string_view line, char separator) {
  if (!line.starts_with('#') || (line.size() > 1 && line[1] == separator && separator != ' ')) return false;
  const std::string_view first = line.substr(0, line.find(separator));
  return !is_one_of(first, " #n/a #div/0! #value! #ref! #num! #name? #null! ");
}

}  // namespace

TableReader::TableReader(const TableSource& source, Execution execution, bool keep_blank_rows)
    : execution_(std::move(execution)), keep_blank_rows_(keep_blank_rows) {
  if (const auto* const path = std::get_if<std::filesystem::path>(&source)) {
    open(*path);
  } else if (const auto* const stream = std::get_if<TextStream>(&source)) {
    in_ = stream->in;
    reading.name = stream->name;
  } else if (const auto& table = std::get<std::shared_ptr<const DataTable>>(source)) {
    table_ = table;
    reading.name = table_->name;
    blank_row_.unit = "row";
    for (const DataColumn& column : table_->columns) {
      if (column.heading != DataColumn().heading) lines_ = -1;
    }
  }
  require(in_ != nullptr || table_ != nullptr, "the table to read is null");
  blank_row_.table = reading.name;
  if (in_ != nullptr) find_dialect();
  current_ = header = blank_row_;
  header.number = 1;
}

TableReader::~TableReader() = default;

void TableReader::open(const std::filesystem::path& path) {
  reading = {.name = path.string(), .files = {path}};
  std::error_code failure;
  require(!std::filesystem::is_directory(path, failure), "cannot read {}: it is a folder", reading.name);
  file_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  const int cause = errno;
  require(file_->good(), "cannot read {}: {}", reading.name, std::generic_category().message(cause));
  in_ = file_.get();
  const auto bytes = std::filesystem::file_size(path, failure);
  size_ = failure ? 0 : static_cast<double>(bytes);
}

void TableReader::find_dialect() {
  // The sample needs a few whole lines, even of a wide matrix.
  for (std::size_t seen = 0, ends = 0; ends < 16 && seen < 64 * block_bytes && read_block();
       seen = buffer_.size())
    ends += std::ranges::count_if(std::string_view(buffer_).substr(seen), is_line_end);
  constexpr std::string_view advice = "save it as \"CSV UTF-8\"";
  require(!buffer_.starts_with("PK\x03\x04") && !buffer_.starts_with("\xD0\xCF\x11\xE0"),
          "{} is a workbook or an archive, not text; {}", reading.name, advice);
  require(buffer_.find('\0') >= block_bytes, "{} has zero bytes, so it is UTF-16 or not text at all; {}",
          reading.name, advice);

  std::vector<std::string_view> lines;
  for (std::string_view rest = buffer_; !rest.empty() && lines.size() < sample_lines;) {
    std::string_view line(rest.begin(), std::ranges::find_if(rest, is_line_end));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.size() > sample_line_bytes)
      line = line.substr(0, line.find_last_of(separators, sample_line_bytes));
    const bool is_label = line.size() > 1 && is_digit(line[1]);
    if (!text::trim(line).empty() && (!line.starts_with('#') || is_label)) lines.push_back(line);
  }
  // Excel's first line "sep=;" may stand behind a byte-order mark and a quote.
  std::string_view choices = separators;
  const std::size_t hint = text::lower_case(buffer_.substr(0, 8)).find("sep=");
  if (hint != std::string::npos && hint + 4 < buffer_.size() &&
      separators.find(buffer_[hint + 4]) != choices.npos)
    choices = separators.substr(separators.find(buffer_[hint + 4]), 1);
  Fit best;
  for (const char separator : choices) {
    // Spaces cut wherever tabs do. Where that would split or drop cells, a title like "Cell 7" has no say.
    if (separator == ' ' && blank_row_.separator == '\t' && best.has_gaps)
      std::erase_if(lines, [](std::string_view line) { return line.find('\t') == line.npos; });
    const Fit tried = fit(lines, separator);
    if (tried.score <= best.score && choices.size() > 1) continue;
    best = tried;
    blank_row_.separator = separator;
  }
  if (choices.size() == 1) read_line();
  if (best.decimal_point != best.decimal_comma) {
    blank_row_.decimal_mark = best.decimal_point ? '.' : ',';
  } else if (best.decimal_comma || (blank_row_.separator != ',' && blank_row_.separator != ' ')) {
    blank_row_.decimal_mark.reset();
  }
}

bool TableReader::read_block() {
  buffer_.erase(0, std::exchange(start_, 0));
  if (in_->eof()) return false;
  const std::size_t kept = buffer_.size();
  Place{.table = reading.name, .number = lines_ + 1}.require_within_limit(
      "the number of bytes", static_cast<double>(kept), max_record_bytes);
  buffer_.resize(kept + block_bytes);
  in_->read(&buffer_[kept], block_bytes);
  require(!in_->bad() && (in_->eof() || !in_->fail()), "cannot read {}", reading.name);
  buffer_.resize(kept + static_cast<std::size_t>(in_->gcount()));
  bytes_read_ += in_->gcount();
  report_progress(execution_, size_ > 0 ? std::min(static_cast<double>(bytes_read_) / size_, 1.0) : 0);
  return buffer_.size() > kept;
}

std::optional<std::string_view> TableReader::read_line() {
  std::size_t length = 0;
  // One byte past the end of the line tells CRLF from CR.
  do {
    while (start_ + length < buffer_.size() && !is_line_end(buffer_[start_ + length])) ++length;
  } while (start_ + length + 1 >= buffer_.size() && read_block());
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return std::nullopt;
  start_ += std::min(length + (rest.substr(length).starts_with("\r\n") ? 2 : 1), rest.size());
  ++lines_;
  // Files that were joined end to end have a byte-order mark at the start of each part.
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return rest.substr(0, length).substr(rest.starts_with(mark) ? mark.size() : 0);
}

bool TableReader::read_from_file(Row& row) {
  do {
    auto line = read_line();
    if (!line) return false;
    row.number = lines_;
    row.is_comment = is_comment(*line, row.separator);
    if (row.split(*line) || row.is_comment) continue;
    std::string record(*line);
    for (bool is_closed = false; !is_closed;) {
      line = lines_ - row.number < max_lines_in_quotes ? read_line() : std::nullopt;
      const std::size_t j = row.width() - 1;
      if (!line || looks_like_row(*line, j, row.separator) ||
          (j == 0 && looks_like_row(row.text(0), j, row.separator)))
        row.fail("a quotation mark is not closed on this line; remove it");
      is_closed = row.split(record.append("\n").append(*line));
      row.require_within_limit("the number of bytes", static_cast<double>(record.size()), max_record_bytes);
    }
  } while (!keep_blank_rows_ && row.size() == 0);
  return true;
}

bool TableReader::read_from_memory(Row& row) {
  const auto length = [](const DataColumn& column) {
    return std::visit([](const auto& cells) { return static_cast<Count>(cells.size()); }, column.cells);
  };
  const Count rows = table_->columns.empty() ? 0 : length(table_->columns.front());
  if (lines_ >= rows) return false;
  if (lines_ % 4096 == 0)
    report_progress(execution_, static_cast<double>(lines_) / static_cast<double>(rows));
  row.clear();
  for (const DataColumn& column : table_->columns) {
    require(length(column) == rows, "the columns of {} are not equally long", reading.name);
    if (lines_ < 0) {
      std::visit([&](const auto& heading) { row.add(heading); }, column.heading);
    } else {
      std::visit([&](const auto& cells) { row.add(cells[static_cast<std::size_t>(lines_)]); }, column.cells);
    }
  }
  row.number = ++lines_;
  return true;
}

Row* TableReader::peek(std::size_t ahead) {
  while (ahead_.size() <= ahead) {
    Row row = blank_row_;
    if (!(table_ ? read_from_memory(row) : read_from_file(row))) return nullptr;
    // A row takes as much memory as five cells. The first few rows are needed however long they are.
    if (ahead_.size() > 8) kept_cells_ += static_cast<double>(row.width() + 5);
    row.require_within_limit("the number of cells held in memory", kept_cells_, max_kept_cells);
    ahead_.push_back(std::move(row));
  }
  return &ahead_[ahead];
}

std::optional<std::size_t> TableReader::find(const std::function<bool(Row&, std::size_t)>& test) {
  // A search that is in vain must leave room for the next.
  const auto has_room = [&](std::size_t i) { return i < ahead_.size() || kept_cells_ < max_kept_cells / 2; };
  for (std::size_t i = 0; i < max_preamble && has_room(i) && peek(i) != nullptr; ++i) {
    if (test(ahead_[i], i)) return i;
  }
  return std::nullopt;
}

void TableReader::take_header(std::size_t rows, const Row& headings) {
  header = headings;
  short_row_.reset();
  ends_with_numbers_ = false;
  while (rows-- > 0) next();
}

void TableReader::take_header_above(std::size_t first, std::size_t width) {
  const std::size_t cells_below = peek(first)->width();
  for (std::size_t i = first; i-- > 0;) {
    Row& row = ahead_[i];
    const std::size_t size = row.size();
    const bool is_wide =
        size >= (width > 1 ? 2U : 1U) && size + 1 >= width && size <= std::max(width + 1, cells_below);
    const bool has_units = size > 1 && row.name(size - 1) == row.name(size - 2);
    if (!is_wide || has_units || row.is_comment || is_sentence(row)) continue;
    // One heading too few is R's, unless only the first row has a cell more.
    const Row* const second = peek(first + 1);
    if (row.width() + 1 == cells_below && size < width && (second == nullptr || second->size() >= width))
      row.indent();
    return take_header(i + 1, row);
  }
}

Row* TableReader::next() {
  if (ahead_.empty())
    return (table_ ? read_from_memory(current_) : read_from_file(current_)) ? &current_ : nullptr;
  current_ = std::move(ahead_.front());
  ahead_.pop_front();
  return &current_;
}

void TableReader::require_no_gap(const Row& row) {
  if (row.separator != ' ' || header.size() < 3) return;
  if (row.size() < header.size() && !short_row_) short_row_ = row;
  ends_with_numbers_ = ends_with_numbers_ || row.value(header.size() - 1);
  if (short_row_ && ends_with_numbers_)
    short_row_->fail("a cell is missing, and spaces do not show which; write NA for it");
}

void TableReader::transpose() {
  std::size_t width = 0;
  for (std::size_t i = 0; peek(i) != nullptr; ++i) {
    if (!ahead_[i].is_comment) width = std::max(width, ahead_[i].size());
  }
  // A header may lack its corner, while a title is narrower still or a single cell.
  const auto is_title = [&](const Row& row) {
    const std::size_t size = row.without_comment_mark().size();
    if (row.is_comment || size == 0) return size != width || size == 0;
    return row.width() + 1 < width || (!row.value(row.start()) && (size < 2 || size + 1 < width));
  };
  while (!ahead_.empty() && is_title(ahead_.front())) next();
  if (ahead_.empty()) return;
  Row first = next()->without_comment_mark();
  if (first.width() + 1 == width) first.indent();
  std::deque<Row> columns;
  for (std::size_t j = 0; j < std::max(width, first.width()); ++j) {
    Row& column = columns.emplace_back(blank_row_);
    column.unit = "column";
    column.number = static_cast<Count>(j) + 1;
    column.add(first, j);
  }
  while (const Row* const row = next()) {
    if (row->is_comment) continue;
    const auto cells = static_cast<double>(columns.size() * (columns[0].width() + 1));
    row->require_within_limit("the number of cells", cells, max_kept_cells);
    for (std::size_t j = 0; j < columns.size(); ++j) columns[j].add(*row, j);
  }
  ahead_.swap(columns);
}

void TableReader::note_left_out(std::string_view what) {
  reading.notes.push_back(fmt::format("{}: left out {}", reading.name, what));
}

}  // namespace antiphon::detail
