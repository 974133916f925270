#include "cli/spool.hpp"

#include <algorithm>
#include <string>
#include <type_traits>

#include "commands/framework/product.hpp"

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::require_success;
using commands::Table;
using commands::Texts;

constexpr std::size_t max_held_bytes = 16 << 20;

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
class Transfer {
 public:
  enum Direction { store, load };

  Transfer(std::FILE* file, Direction direction) : file_(file), direction_(direction) {}

  void operator()(Texts& texts) const {
    (*this)(texts.labels);
    (*this)(texts.codes);
  }

  template <class Sequence>
  void operator()(Sequence& items) const {
    std::size_t count = items.size();
    move_bytes(&count, sizeof count);
    items.resize(count);
    if constexpr (std::is_arithmetic_v<typename Sequence::value_type>) {
      move_bytes(items.data(), count * sizeof items[0]);
    } else {
      for (auto& item : items) (*this)(item);
    }
  }

 private:
  void move_bytes(void* data, std::size_t bytes) const {
    const std::size_t moved =
        direction_ == store ? std::fwrite(data, 1, bytes, file_) : std::fread(data, 1, bytes, file_);
    if (moved != bytes) require_success(false, "cannot keep the table in a temporary file (see TMPDIR)");
  }

  std::FILE* file_;
  Direction direction_;
};

void settle_sweep(Table& table, Rows::Audience audience) {
  std::vector<Column>& columns = table.columns();
  const auto sweep = std::ranges::find(columns, "sweep", &Column::name);
  if (sweep == columns.end()) return;
  if (audience == Rows::readers)
    std::ranges::find(columns, "channel", &Column::name)->cells.swap(sweep->cells);
  columns.erase(sweep);
}

}  // namespace

void Spool::add(Table&& chunk) {
  rows_ += chunk.rows();
  if (chunk.columns().size() > header_.columns().size()) {
    header_ = chunk;
    header_.clear();
  }
  held_bytes_ += bytes_of(chunk);
  if (held_bytes_ <= max_held_bytes) {
    held_.push_back(std::move(chunk));
    return;
  }
  if (!file_) file_ = commands::scratch_file();
  stored_columns_.push_back(chunk.columns().size());
  for (Column& column : chunk.columns()) std::visit(Transfer(file_.get(), Transfer::store), column.cells);
  require_success(std::fflush(file_.get()) == 0, "cannot keep the table in a temporary file (see TMPDIR)");
}

void Spool::replay(const std::function<void(Table&)>& visit) const {
  for (const Table& held : held_) {
    Table chunk = header_;
    chunk.append(held);
    visit(chunk);
  }
  if (file_) require_success(std::fseek(file_.get(), 0, SEEK_SET) == 0, "cannot read a temporary file");
  for (const std::size_t columns : stored_columns_) {
    Table chunk = header_;
    for (std::size_t j = 0; j < columns; ++j) {
      std::visit(Transfer(file_.get(), Transfer::load), chunk.columns()[j].cells);
    }
    chunk.end_row();
    visit(chunk);
  }
}

Table Rows::header() const {
  Table columns = spool_.header();
  settle_sweep(columns, programs);
  return columns;
}

void Rows::for_each_chunk(Audience audience, const std::function<void(const Table&)>& visit) const {
  std::size_t done = 0;
  spool_.replay([&](Table& chunk) {
    report_progress(execution_, static_cast<double>(done) / static_cast<double>(size()));
    settle_sweep(chunk, audience);
    visit(chunk);
    done += chunk.rows();
  });
}

Table Rows::whole(Audience audience) const {
  Table table;
  for_each_chunk(audience, [&](const Table& chunk) { table.append(chunk); });
  return table;
}

}  // namespace antiphon::cli
