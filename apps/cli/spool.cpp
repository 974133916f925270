#include "cli/spool.hpp"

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
    if (moved != bytes) require_success(false, spool_failure);
  }

  std::FILE* file_;
  Direction direction_;
};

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
  require_success(std::fflush(file_.get()) == 0, spool_failure);
}

std::vector<std::size_t> Spool::result_columns() const {
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < header_.columns().size(); ++j) {
    const std::string& name = header_.columns()[j].name;
    if (name != "sweep" && name != "unlisted") positions.push_back(j);
  }
  return positions;
}

void Spool::replay(const Execution& execution, const std::function<void(const Table&)>& visit) const {
  if (file_) require_success(std::fseek(file_.get(), 0, SEEK_SET) == 0, spool_failure);
  std::size_t done = 0;
  for (std::size_t i = 0; i < held_.size() + stored_columns_.size(); ++i) {
    if (i > 0) report_progress(execution, static_cast<double>(done) / static_cast<double>(rows_));
    Table chunk = header_;
    if (i < held_.size()) {
      chunk.append(held_[i]);
    } else {
      for (std::size_t j = 0; j < stored_columns_[i - held_.size()]; ++j) {
        std::visit(Transfer(file_.get(), Transfer::load), chunk.columns()[j].cells);
      }
      chunk.end_row();
    }
    visit(chunk);
    done += chunk.rows();
  }
}

}  // namespace antiphon::cli
