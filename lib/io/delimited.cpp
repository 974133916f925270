#include "io/delimited.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>
#include <vector>

#include "antiphon/measured.hpp"
#include "io/dialect.hpp"
#include "io/field_splitter.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;
constexpr std::size_t sample_lines = 200;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Files that were joined end to end have a byte-order mark at the start of each part.
std::string_view without_mark(std::string_view line) {
  return line.starts_with(byte_order_mark) ? line.substr(byte_order_mark.size()) : line;
}

bool is_failed_cell(std::string_view line) {
  constexpr std::array<std::string_view, 7> failures{"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                     "#NUM!", "#NAME?",  "#NULL!"};
  return std::ranges::any_of(failures, [&](std::string_view failure) { return line.starts_with(failure); });
}

void require_utf8_text(std::string_view start, std::string_view name) {
  constexpr std::string_view advice = "save it as \"CSV UTF-8\"";
  require(!start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF"), "{} is in UTF-16; {}", name,
          advice);
  require(!start.starts_with("PK\x03\x04") && !start.starts_with("\xD0\xCF\x11\xE0"),
          "{} is a workbook or an archive, not text; {}", name, advice);
  require(start.find('\0') == start.npos, "{} has zero bytes, so it is UTF-16 or not text at all; {}", name,
          advice);
}

/// The lines of a stream, whichever of LF, CRLF and CR ends them.
class Lines {
 public:
  Lines(std::istream& in, const std::string& name, Execution execution, double bytes)
      : in_(in), name_(name), execution_(std::move(execution)), bytes_(bytes) {
    // The sample for the dialect needs a few whole lines, however long they are.
    while (read_more() && std::ranges::count_if(buffer_, is_line_end) < 16 &&
           buffer_.size() < 64 * block_bytes) {
    }
    require_utf8_text(std::string_view(buffer_).substr(0, block_bytes), name_);
  }

  /// The first lines that are not blank. Call it before `next`.
  std::vector<std::string_view> sample() const {
    std::vector<std::string_view> lines;
    for (std::size_t start = 0; start < buffer_.size() && lines.size() < sample_lines;) {
      const std::size_t end = line_end(start);
      if (end == buffer_.size() && !in_.eof() && !lines.empty()) break;
      if (end > start) lines.push_back(without_mark(std::string_view(buffer_).substr(start, end - start)));
      start = end + 1;
    }
    return lines;
  }

  /// The next line, which lasts until the one after it is asked for.
  std::optional<std::string_view> next() {
    std::size_t end = line_end(start_);
    // One byte past the end of the line tells CRLF from CR.
    while (end + 1 >= buffer_.size()) {
      const std::size_t length = end - start_;
      const bool more = read_more();
      end = line_end(length);
      if (!more) break;
    }
    if (start_ == buffer_.size()) return std::nullopt;
    const std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
    const bool both = end + 1 < buffer_.size() && buffer_[end] == '\r' && buffer_[end + 1] == '\n';
    start_ = std::min(end + (both ? 2 : 1), buffer_.size());
    ++number_;
    return without_mark(line);
  }

  Count number() const { return number_; }

 private:
  std::size_t line_end(std::size_t from) const {
    const std::string_view rest = std::string_view(buffer_).substr(from);
    return from + static_cast<std::size_t>(std::ranges::find_if(rest, is_line_end) - rest.begin());
  }

  bool read_more() {
    buffer_.erase(0, std::exchange(start_, 0));
    if (in_.eof()) return false;
    const std::size_t kept = buffer_.size();
    require_within_limit(fmt::format("{}, line {}: the number of bytes", name_, number_ + 1),
                         static_cast<double>(kept), max_record_bytes);
    buffer_.resize(kept + block_bytes);
    in_.read(&buffer_[kept], block_bytes);
    require(!in_.bad() && (in_.eof() || !in_.fail()), "cannot read {}", name_);
    buffer_.resize(kept + static_cast<std::size_t>(in_.gcount()));
    read_ += static_cast<double>(in_.gcount());
    report_progress(execution_, bytes_ > 0 ? std::min(read_ / bytes_, 1.0) : 0);
    return buffer_.size() > kept;
  }

  std::istream& in_;
  const std::string& name_;
  Execution execution_;
  double bytes_;
  double read_ = 0;
  std::string buffer_;
  std::size_t start_ = 0;
  Count number_ = 0;
};

std::unique_ptr<std::istream> open_file(const std::filesystem::path& path) {
  std::error_code ignored;
  require(!std::filesystem::is_directory(path, ignored), "cannot read {}: it is a folder", path.string());
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  const int cause = errno;
  require(file->is_open(), "cannot read {}: {}", path.string(), std::generic_category().message(cause));
  return file;
}

double size_or_zero(const std::filesystem::path& path) {
  std::error_code failure;
  const auto bytes = std::filesystem::file_size(path, failure);
  return failure ? 0 : static_cast<double>(bytes);
}

}  // namespace

struct DelimitedReader::Source {
  Source(std::istream& in, std::string file_name, const Execution& execution, double bytes)
      : name(std::move(file_name)),
        lines(in, name, execution, bytes),
        dialect(find_dialect(lines.sample())),
        splitter(dialect.separator) {}

  std::unique_ptr<std::istream> owned_stream;
  std::string name;
  Lines lines;
  Dialect dialect;
  FieldSplitter splitter;
  std::span<const std::string_view> fields;
  Count line = 0;
  bool is_comment = false;
};

DelimitedReader::DelimitedReader(const std::filesystem::path& path, const Execution& execution) {
  auto file = open_file(path);
  source_ = std::make_unique<Source>(*file, path.string(), execution, size_or_zero(path));
  source_->owned_stream = std::move(file);
}

DelimitedReader::DelimitedReader(std::istream& in, std::string name, const Execution& execution)
    : source_(std::make_unique<Source>(in, std::move(name), execution, 0)) {}

DelimitedReader::~DelimitedReader() = default;

bool DelimitedReader::next() {
  Source& source = *source_;
  source.fields = {};
  while (source.fields.empty()) {
    const auto first = source.lines.next();
    if (!first) return false;
    source.line = source.lines.number();
    if (source.line == 1 && declared_separator(*first)) continue;
    split_record(*first);
    source.fields = source.splitter.fields();
    while (!source.fields.empty() && source.fields.back().empty()) {
      source.fields = source.fields.first(source.fields.size() - 1);
    }
  }
  return true;
}

void DelimitedReader::split_record(std::string_view line) {
  Source& source = *source_;
  // "#" alone heads a column of row numbers, and "#N/A" and its kin are a spreadsheet's failed cells.
  const bool is_cell = line.size() > 1 && line[1] == source.dialect.separator && line[1] != ' ';
  source.is_comment = line.starts_with('#') && !is_cell && !is_failed_cell(line);
  if (source.is_comment) return source.splitter.split(line.substr(1));
  for (std::size_t bytes = line.size(); !source.splitter.add_line(line);) {
    const auto more = source.lines.next();
    if (!more) fail("a quotation mark is never closed");
    line = *more;
    bytes += line.size() + 1;
    if (bytes > max_record_bytes) {
      require_within_limit(fmt::format("{}, line {}: the number of bytes in quotes", name(), source.line),
                           static_cast<double>(bytes), max_record_bytes);
    }
  }
}

std::span<const std::string_view> DelimitedReader::fields() const { return source_->fields; }

std::size_t DelimitedReader::width() const { return source_->splitter.fields().size(); }

std::string_view DelimitedReader::field(std::size_t column) const {
  return column < source_->fields.size() ? source_->fields[column] : std::string_view();
}

bool DelimitedReader::is_comment() const { return source_->is_comment; }

Count DelimitedReader::line() const { return source_->line; }

const std::string& DelimitedReader::name() const { return source_->name; }

std::optional<PrintedNumber> DelimitedReader::number(std::string_view field) const {
  const std::optional<char> mark = source_->dialect.decimal_mark;
  const auto usual = printed_number(field, mark.value_or('.'));
  if (usual && mark) return usual;
  const auto other = printed_number(field, mark == ',' ? '.' : ',');
  if (usual && other && usual->value != other->value) {
    fail(fmt::format(
        "{} could be {} or {}; save the file without thousands separators, or with commas between "
        "fields",
        quoted(field), usual->value, other->value));
  }
  return usual ? usual : other;
}

std::optional<Count> DelimitedReader::count(std::string_view field) const {
  // Plain digits go first because a double would round them above 2^53.
  if (field.find_first_not_of("0123456789") == field.npos) return text::to_count(field);
  const auto read = number(field);
  if (!read || read->per_cent || read->value != std::floor(read->value) || std::abs(read->value) >= 9e18) {
    return std::nullopt;
  }
  return static_cast<Count>(read->value);
}

void DelimitedReader::fail(std::string_view cause) const { fail(line(), cause); }

void DelimitedReader::fail(Count line, std::string_view cause) const {
  throw InvalidInput(fmt::format("{}, line {}: {}", name(), line, cause));
}

std::string quoted(std::string_view field) {
  constexpr std::size_t longest = 40;
  return fmt::format("{:?}{}", field.substr(0, longest), field.size() > longest ? "…" : "");
}

}  // namespace antiphon::detail
