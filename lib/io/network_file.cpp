#include <algorithm>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "antiphon/network.hpp"
#include "io/delimited.hpp"
#include "io/labels.hpp"
#include "network/network_size.hpp"
#include "numerics/parallel.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

using detail::BitMatrix;
using detail::BitRow;
using detail::DelimitedReader;
using detail::Word;

/// Gathers the rows of a matrix file. The first column is kept apart until the whole of it shows whether it
/// holds links or labels.
class MatrixReader {
 public:
  explicit MatrixReader(DelimitedReader& reader) : reader_(reader) {}

  Network read() {
    while (reader_.next()) {
      if (reader_.is_comment()) continue;
      split_cells();
      if (!is_row()) {
        skip_text();
      } else if (text_after_rows_ != 0) {
        reader_.fail(text_after_rows_, "this line, between two rows of the matrix, is no row of 0s and 1s");
      } else {
        add_row();
      }
    }
    if (firsts_.empty()) throw InvalidInput(reader_.name() + " has no rows of 0s and 1s");
    return assemble(has_labels());
  }

 private:
  static constexpr std::uint8_t other = 2;

  std::uint8_t link(std::string_view cell) const {
    if (cell.size() == 1)
      return cell[0] == '0' || cell[0] == '1' ? static_cast<std::uint8_t>(cell[0] - '0') : other;
    if (const auto number = reader_.number(cell))
      return number->value == 0 ? 0 : number->value == 1 ? 1 : other;
    const std::string word = text::lower_case(cell);
    return word == "false" ? 0 : word == "true" ? 1 : other;
  }

  /// A lone run of digits, such as 01101, has a cell for each.
  void split_cells() {
    cells_ = reader_.fields();
    const std::string_view first = cells_.front();
    if (cells_.size() == 1 && first.find_first_not_of("0123456789") == std::string_view::npos) {
      digits_.clear();
      for (std::size_t k = 0; k < first.size(); ++k) digits_.push_back(first.substr(k, 1));
      cells_ = digits_;
    }
    links_.resize(cells_.size());
    std::transform(cells_.begin(), cells_.end(), links_.begin(),
                   [&](std::string_view cell) { return link(cell); });
  }

  /// Whether the cells after the first count 0, 1, 2, … or 1, 2, 3, …, as a header may.
  bool numbers_columns() const {
    if (cells_.size() < 3) return false;
    const std::optional<Count> start = text::to_count(cells_[1]);
    for (std::size_t k = 1; k < cells_.size(); ++k) {
      if (!start || text::to_count(cells_[k]) != *start + static_cast<Count>(k) - 1) return false;
    }
    return cells_.front().empty() || links_.back() == other;
  }

  /// A row with a mistake in it is still a row, so that it is reported and never skipped.
  bool is_row() const {
    if (firsts_.empty() && numbers_columns()) return false;
    const auto others = static_cast<std::size_t>(std::count(links_.begin(), links_.end(), other));
    // Totals of 0 and 1 look like links, and then only the plain word marks them.
    if (links_.front() == other && (others > 1 ? detail::is_summary(cells_.front()) && !firsts_.empty()
                                               : text::lower_case(cells_.front()) == "total"))
      return false;
    if (2 * others <= links_.size()) return true;
    if (!firsts_.empty()) return links_.size() == width_;
    return cells_.size() > 1 && std::all_of(cells_.begin(), cells_.end(), [](std::string_view cell) {
             return text::to_real(cell).has_value();
           });
  }

  void skip_text() {
    if (firsts_.empty()) {
      header_width_ = cells_.size();
      has_corner_ = header_width_ > 1 && cells_.front().empty();
    } else if (text_after_rows_ == 0) {
      text_after_rows_ = reader_.line();
    }
  }

  void add_row() {
    if (firsts_.empty()) {
      width_ = cells_.size();
      if (header_width_ == width_ + 1)
        reader_.fail(fmt::format("this row has {} cells, but the header has {}", width_, header_width_));
    }
    if (cells_.size() != width_)
      reader_.fail(fmt::format("this row has {} cells, but the first has {}", cells_.size(), width_));
    detail::require_buildable(std::ssize(firsts_) + 1, static_cast<Count>(width_));
    const std::size_t start = words_.size();
    words_.resize(start + detail::words_for(static_cast<Count>(width_)));
    for (std::size_t k = 1; k < width_; ++k) {
      if (links_[k] == other) reader_.fail(complaint(k));
      words_[start + (k - 1) / 64] |= Word{links_[k]} << (k - 1) % 64;
    }
    firsts_.push_back(links_.front());
    if (links_.front() == other && first_label_.empty()) {
      first_label_ = complaint(0);
      first_label_line_ = reader_.line();
    }
  }

  std::string complaint(std::size_t k) const {
    return fmt::format("cell {} is {}, but a link must be 0 or 1", k + 1, detail::quoted(cells_[k]));
  }

  /// Labels differ from each other, so at most two of them can look like links.
  bool has_labels() const {
    const auto zeros = std::count(firsts_.begin(), firsts_.end(), 0);
    const auto ones = std::count(firsts_.begin(), firsts_.end(), 1);
    const bool could_be = width_ > 1 && zeros <= 1 && ones <= 1;
    if (first_label_.empty()) return could_be && has_corner_;
    if (!could_be || (zeros + ones > 0 && firsts_.size() < 4 && header_width_ != width_))
      reader_.fail(first_label_line_, first_label_);
    return true;
  }

  Network assemble(bool labelled) const {
    auto matrix =
        std::make_shared<BitMatrix>(std::ssize(firsts_), static_cast<Count>(width_) - (labelled ? 1 : 0));
    const std::size_t stride = detail::words_for(static_cast<Count>(width_));
    BitRow row(stride);
    for (std::size_t j = 0; j < firsts_.size(); ++j) {
      Word carry = firsts_[j];
      for (std::size_t w = 0; w < stride; ++w) {
        const Word word = words_[j * stride + w];
        row[w] = labelled ? word : word << 1 | carry;
        carry = word >> 63;
      }
      matrix->set_row(static_cast<Count>(j), row);
    }
    return detail::NetworkAccess::network(std::move(matrix));
  }

  DelimitedReader& reader_;
  std::span<const std::string_view> cells_;
  std::vector<std::string_view> digits_;
  std::vector<std::uint8_t> links_;

  std::size_t header_width_ = 0;
  bool has_corner_ = false;  ///< an empty first cell in the header
  Count text_after_rows_ = 0;
  std::size_t width_ = 0;
  std::vector<std::uint8_t> firsts_;
  std::vector<Word> words_;  ///< the other cells of each row
  std::string first_label_;
  Count first_label_line_ = 0;
};

}  // namespace

Network read_network(const std::filesystem::path& path, const Execution& execution) {
  DelimitedReader reader(path, execution);
  return MatrixReader(reader).read();
}

Network read_network(std::istream& in, std::string name, const Execution& execution) {
  DelimitedReader reader(in, std::move(name), execution);
  return MatrixReader(reader).read();
}

void write_network(std::ostream& out, const Network& network, const Execution& execution) {
  const auto N = static_cast<std::size_t>(network.N());
  std::string blank(2 * N, ',');
  for (std::size_t k = 0; k < N; ++k) blank[2 * k] = '0';
  blank.back() = '\n';
  std::string line;
  for (Count j = 0; j < network.M() && out; ++j) {
    if (j % 64 == 0) report_progress(execution, static_cast<double>(j) / static_cast<double>(network.M()));
    line = blank;
    detail::for_each_one(detail::NetworkAccess::links(network).row(j),
                         [&](std::size_t k) { line[2 * k] = '1'; });
    out << line;
  }
}

}  // namespace antiphon
