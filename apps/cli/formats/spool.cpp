#include "cli/formats/spool.hpp"

#include <cstdio>
#include <string>
#include <type_traits>

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::require_success;
using commands::Table;
using commands::Texts;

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

void Spool::add(Table&& chunk) {
  rows_ += chunk.rows();
  bytes_ += bytes_of(chunk);
  header_ = chunk.header();
  if (bytes_ <= max_held_bytes) return chunks_.push_back(std::move(chunk));
  if (!file_) file_ = commands::scratch_file();
  for (Column& column : chunk.columns())
    std::visit(Transfer{.file = file_.get(), .stores = true}, column.cells);
  require_success(std::fflush(file_.get()) == 0, spool_failure);
  chunks_.push_back(chunk.header());
}

Positions Spool::result_columns() const {
  Positions positions;
  for (std::size_t j = 0; j < header_.columns().size(); ++j) {
    if (header_.columns()[j].name != "sweep") positions.push_back(j);
  }
  return positions;
}

void Spool::replay(const Execution& execution, const std::function<void(const Table&)>& visit) const {
  if (file_) require_success(std::fseek(file_.get(), 0, SEEK_SET) == 0, spool_failure);
  std::size_t done = 0;
  for (Table chunk : chunks_) {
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

}  // namespace antiphon::cli
