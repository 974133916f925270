#include "cli/formats/report.hpp"

#include <cstdio>
#include <string>
#include <type_traits>
#include <utility>

namespace antiphon::cli {
namespace {

constexpr std::size_t max_held_bytes = 16 << 20;
constexpr const char* spool_failure = "cannot keep the table in a temporary file (see TMPDIR)";

std::size_t bytes_of(const Table& chunk) {
  std::size_t bytes = chunk.rows() * chunk.columns().size() * sizeof(double);
  for (const Column& column : chunk.columns()) {
    if (const auto* const texts = std::get_if<Texts>(&column.cells)) {
      for (const std::string& label : texts->labels) bytes += sizeof(std::string) + label.size();
    }
  }
  return bytes;
}

/// Moves cells to or from a file. One routine does both, so that the two layouts cannot differ.
struct Transfer {
  std::FILE* file;
  bool stores;

  void bytes(void* data, std::size_t count) const {
    const std::size_t moved = stores ? std::fwrite(data, 1, count, file) : std::fread(data, 1, count, file);
    require_success(moved == count, spool_failure);
  }

  void operator()(Texts& texts) const {
    (*this)(texts.labels);
    (*this)(texts.codes);
  }

  template <class Sequence>
  void operator()(Sequence& items) const {
    std::size_t count = items.size();
    bytes(&count, sizeof count);
    items.resize(count);
    if constexpr (std::is_arithmetic_v<typename Sequence::value_type>) {
      bytes(items.data(), count * sizeof items[0]);
    } else {
      for (auto& item : items) (*this)(item);
    }
  }
};

}  // namespace

void Report::add(Table&& chunk) {
  rows_ += chunk.rows();
  bytes_ += bytes_of(chunk);
  header_ = chunk.header();
  if (bytes_ <= max_held_bytes) return chunks_.push_back(std::move(chunk));
  if (!file_) file_ = scratch_file();
  for (Column& column : chunk.columns())
    std::visit(Transfer{.file = file_.get(), .stores = true}, column.cells);
  require_success(std::fflush(file_.get()) == 0, spool_failure);
  chunks_.push_back(chunk.header());
}

Positions Report::result_columns() const {
  Positions positions;
  for (std::size_t j = 0; j < header_.columns().size(); ++j) {
    if (header_.columns()[j].name != "sweep") positions.push_back(j);
  }
  return positions;
}

void Report::replay(const std::function<void(const Table&)>& visit) const {
  if (file_) require_success(std::fseek(file_.get(), 0, SEEK_SET) == 0, spool_failure);
  std::size_t done = 0;
  Table chunk;
  for (const Table& held : chunks_) {
    chunk = held;
    if (done > 0) report_progress(execution, static_cast<double>(done) / static_cast<double>(rows_));
    if (chunk.rows() == 0) {
      for (Column& column : chunk.columns())
        std::visit(Transfer{.file = file_.get(), .stores = false}, column.cells);
    }
    // This adds the columns that came later.
    chunk.append(header_);
    visit(chunk);
    done += chunk.rows();
  }
}

void Report::scan(const Positions& columns, std::size_t count,
                  const std::function<void(std::size_t, const Cell&)>& take,
                  const std::function<void()>& end_row) const {
  replay([&](const Table& chunk) {
    for (std::size_t row = 0; row < chunk.rows() && count > 0; ++row, --count) {
      for (std::size_t j = 0; j < columns.size(); ++j) {
        const Column& column = chunk.columns()[columns[j]];
        if (!column.repeats(row)) take(j, column[row]);
      }
      end_row();
    }
  });
}

void Report::write(const Positions& columns, std::size_t count,
                   const std::function<void(std::size_t, const Cell&, std::string&)>& spell,
                   const std::function<void(std::string&)>& end_line, Destination& out) const {
  constexpr std::size_t flush_bytes = 1 << 18;
  std::vector<std::string> pieces(columns.size());
  std::string text;
  const auto take = [&](std::size_t j, const Cell& cell) {
    pieces[j].clear();
    spell(j, cell, pieces[j]);
  };
  scan(columns, count, take, [&] {
    for (const std::string& piece : pieces) text += piece;
    end_line(text);
    if (text.size() < flush_bytes) return;
    out.write(text);
    text.clear();
  });
  out.write(text);
}

}  // namespace antiphon::cli
