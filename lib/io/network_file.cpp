#include "antiphon/network_file.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>
#include <set>

#include "io/table_reader.hpp"
#include "io/words.hpp"
#include "network/network_size.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace detail {
namespace {

using Columns = std::vector<std::size_t>;

/// Headings of what a laboratory notes beside its plan.
constexpr std::string_view other_words =
    " id name no number index unnamed plate well row col column position rack batch barcode date volume note "
    "remark comment total sum count n of source ";

/// What a label says of its node: 2 for an α-node and −2 for a β-node. A mere initial says half as much.
int kind_of(std::string_view label) {
  int kind = 0;
  for (const std::string& word : words_of(label)) {
    if (is_one_of(word, alpha_words)) kind = 2;
    if (is_one_of(word, beta_words)) kind = -2;
  }
  if (kind != 0 || !has_digit(label)) return kind;
  return has_only_words(label, " s i ") ? 1 : has_only_words(label, " p t ") ? -1 : 0;
}

/// What both ends of a list of labels agree on.
int kind_of(const std::vector<std::string>& labels) {
  return !labels.empty() && kind_of(labels.front()) == kind_of(labels.back()) ? kind_of(labels.front()) : 0;
}

std::optional<bool> link(const Row& row, std::size_t j) {
  const auto number = row.value(j);
  const std::optional<double> value = number ? number->value : truth_value(row.text(j));
  return value == 0 || value == 1 ? std::optional(value == 1) : std::nullopt;
}

bool fits(const NetworkSizes& sizes, Count M, Count N) {
  return sizes.M.value_or(M) == M && sizes.N.value_or(N) == N;
}

/// Reads a matrix of 0s and 1s, and decides which way round it is.
class LinkMatrixReader {
 public:
  LinkMatrixReader(TableReader& table, const NetworkSizes& sizes) : table_(table), sizes_(sizes) {}

  LabelledNetwork read() {
    find_columns(find_first_row());
    std::optional<Place> end;
    for (const Row* next = table_.next(); next != nullptr; next = table_.next()) {
      const Row& row = spread(*next);
      if (row.is_comment && (!label_ || row.cells.size() < width_ || !is_row(row))) continue;
      if (!is_row(row) && !is_blank_row(row)) {
        if (!end && rows_ > 0) end = row;
        continue;
      }
      if (end) end->fail("this line, between two rows of the matrix, is no row of 0s and 1s");
      add_row(row);
    }
    require(rows_ > 0, "{} has no rows of 0s and 1s", table_.reading.name);
    return oriented();
  }

 private:
  /// A lone run of digits, such as 01101, has a cell for each.
  const Row& spread(const Row& row) {
    const std::string_view digits = row.text(0);
    if (row.size() != 1 || digits.size() < 2 || !std::ranges::all_of(digits, is_digit)) return row;
    spread_ = row;
    spread_.cells.clear();
    for (std::size_t k = 0; k < digits.size(); ++k) spread_.cells.emplace_back(digits.substr(k, 1));
    return spread_;
  }

  /// A row with a mistake in it is still a row, so that it is reported and never skipped.
  bool is_row(const Row& row) const {
    std::size_t links = 0;
    std::size_t numbers = 0;
    const std::size_t size = row.size();
    for (std::size_t j = 0; j < size && (2 * links < size || links == j); ++j) {
      links += link(row, j) ? 1 : 0;
      numbers += row.value(j) ? 1 : 0;
      if (links == 3 && j == 2 && rows_ > 0) return true;  // soon enough to keep a wide matrix quick
    }
    // Totals of 0 and 1 look like links, and then only the plain word marks them.
    const std::string_view label = row.text(label_.value_or(0));
    if (is_one_of(label, " total ") || (is_summary(label) && !all_links(row))) return false;
    return size > 0 && (2 * links >= size ||
                        (rows_ > 0 ? size == width_ || all_links(row) : size > 1 && numbers == size));
  }

  bool all_links(const Row& row) const {
    return !links_.empty() &&
           std::ranges::all_of(links_, [&](std::size_t j) { return link(row, j).has_value(); });
  }

  /// A label with no links, right below the last row, is a row that was left blank and no note.
  bool is_blank_row(const Row& row) const {
    if (table_.is_in_memory()) return !is_summary(row.text(label_.value_or(0)));
    if (!label_ || row.is_blank(*label_) || row.number != last_line_ + 1 || is_summary(row.text(*label_)))
      return false;
    if (rows_ == 0) return has_digit(row.text(*label_));
    return row.cells.size() >= width_ || words_of(row.text(*label_)) == words_of(row_labels_.back());
  }

  /// Whether the cells count 0, 1, 2, … or 1, 2, 3, … or back, as a header may.
  static bool numbers_columns(const Row& row) {
    if (row.size() < 3 || !row.count(1)) return false;
    const std::size_t end = row.count(row.size() - 1) ? row.size() : row.size() - 1;
    const Count step = row.count(2) < row.count(1) ? -1 : 1;
    for (std::size_t j = 2; j < end; ++j) {
      if (row.count(j) != row.count(j - 1).value_or(0) + step) return false;
    }
    return row.is_blank(0) || !link(row, end - 1) || !link(row, 1) || (end > 3 && !link(row, 0));
  }

  /// Passes the titles and the header, and returns the first row of links.
  Row find_first_row() {
    std::optional<std::size_t> first;
    std::optional<std::size_t> behind_mark;
    for (std::size_t i = 0; i < max_preamble && !first && table_.peek(i) != nullptr; ++i) {
      const Row& row = spread(*table_.peek(i));
      if (row.number == 0 || numbers_columns(row) || !is_row(row)) continue;
      if (!row.is_comment) first = i;
      if (row.is_comment && !behind_mark) behind_mark = i;
    }
    require(first || behind_mark,
            "{} has no rows of 0s and 1s, nor a list of pairs under a header \"pool,sample\"",
            table_.reading.name);
    const std::size_t start = first ? *first : behind_mark.value_or(0);
    Row row = spread(*table_.peek(start));
    // Of the rows above that are as wide as it, the header has the most different cells.
    std::size_t below_header = 0;
    std::size_t most = 0;
    for (std::size_t i = 0; i < start; ++i) {
      const Row above = table_.peek(i)->without_comment_mark();
      const std::set<Cell> different(above.cells.begin(), above.cells.end());
      const bool is_wide =
          above.size() + 1 >= row.size() && above.size() <= std::max(row.size() + 1, row.cells.size());
      if (above.is_comment && (above.size() != row.size() || i >= behind_mark.value_or(start) ||
                               !has_digit(above.text(above.size() - 1))))
        continue;
      if (!is_wide || different.size() < most || (above.size() < 2 && row.size() > 1)) continue;
      most = different.size();
      header_ = above;
      below_header = i + 1;
    }
    if (header_.cells.size() + 1 == row.cells.size() && header_.size() < row.size()) header_.indent();
    for (std::size_t i = start; i < start + 4 && table_.peek(i) != nullptr; ++i) {
      if (const Row& next = spread(*table_.peek(i)); next.is_comment == row.is_comment && is_row(next))
        firsts_.push_back(next);
    }
    table_.skip(below_header > 0 ? below_header : std::min(start, behind_mark.value_or(start)));
    last_line_ = header_.number;
    return row;
  }

  /// Labels differ from each other, so with enough rows at most two of them look like links.
  bool holds_labels(std::size_t j) const {
    std::set<std::string> different;
    std::size_t links = 0;
    for (const Row& row : firsts_) {
      different.insert(row.name(j));
      links += link(row, j) ? 1 : 0;
    }
    const bool has_header = header_.size() > 0;
    if (links == 0 || (has_header && header_.is_blank(j) && different.size() == firsts_.size())) return true;
    return links < firsts_.size() && different.size() == firsts_.size() &&
           (has_header || firsts_.size() >= 4);
  }

  void find_columns(const Row& first) {
    width_ = std::max(first.size(), header_.size());
    const Columns named = columns_of_nodes(header_);
    if (width_ > 1 && !named.empty()) {
      label_ = named[0];
    } else if (width_ > 1 && holds_labels(0)) {
      label_ = 0;
    } else if (width_ > 1 && header_.size() + 1 == width_ && holds_labels(width_ - 1)) {
      label_ = width_ - 1;
    }
    Columns unnumbered;
    std::vector<std::string> left_out;
    for (std::size_t j = 0; j < width_; ++j) {
      const std::string heading = header_.name(j);
      const bool numbers_rows = j == 0 && header_.size() > 0 &&
                                (heading.empty() || has_word(heading, " unnamed ")) && holds_labels(0);
      if (j == label_ || numbers_rows) continue;
      if (!has_digit(heading) && (has_only_words(heading, other_words) || std::ranges::count(named, j) > 0)) {
        // Letters may name the pools, and N is one of them.
        if (heading.size() > 1 || !link(first, j)) {
          left_out.push_back(in_quotes(heading));
          continue;
        }
      }
      links_.push_back(j);
      if (!heading.empty() && !has_digit(heading)) unnumbered.push_back(j);
    }
    // A word or two among numbered headings may be a pool, or something else that is known of each sample.
    if (unnumbered.size() <= 2 && 2 * unnumbered.size() < links_.size()) {
      const auto given = [&](std::size_t count) {
        return sizes_.M == static_cast<Count>(count) || sizes_.N == static_cast<Count>(count);
      };
      for (const std::size_t j : given(links_.size()) ? Columns() : unnumbered) {
        if (link(first, j) && !given(links_.size() - 1) && !given(links_.size() - unnumbered.size()) &&
            !given(links_.size())) {
          header_.fail(
              "the column {} is not numbered like the others; give -N {} if it holds links, or else -N {}",
              header_.shown(j), links_.size(), links_.size() - 1);
        }
        left_out.push_back(header_.shown(j));
        std::erase(links_, j);
      }
    }
    if (!left_out.empty()) {
      table_.reading.notes.push_back(fmt::format("{}: found no links in the column{} {}", table_.reading.name,
                                                 left_out.size() > 1 ? "s" : "", listed(left_out, ", ")));
    }
  }

  void add_row(const Row& row) {
    const auto columns = static_cast<Count>(links_.size());
    if (row.size() > width_ || (!links_.empty() && row.cells.size() <= links_.back()))
      row.fail("this row has {} cells, but the {} has {}", row.size(), rows_ == 0 ? "header" : "first",
               width_);
    require_buildable(++rows_, columns);
    const std::size_t start = words_.size();
    words_.resize(start + words_for(columns));
    for (std::size_t k = 0; k < links_.size(); ++k) {
      const std::optional<bool> is_linked = link(row, links_[k]);
      if (!is_linked) {
        row.fail("cell {} is {}, but a link must be 0 or 1{}", links_[k] + 1, row.shown(links_[k]),
                 width_ == 2 ? "; a list of pairs needs the header \"pool,sample\"" : "");
      }
      words_[start + k / 64] |= Word{*is_linked} << k % 64;
    }
    if (label_) row_labels_.push_back(row.name(*label_));
    last_line_ = row.number;
  }

  LabelledNetwork oriented() {
    const auto columns = static_cast<Count>(links_.size());
    auto matrix = std::make_shared<BitMatrix>(rows_, columns);
    const std::size_t stride = words_for(columns);
    for (Count j = 0; j < rows_; ++j)
      matrix->set_row(j, std::span(words_).subspan(static_cast<std::size_t>(j) * stride, stride));
    LabelledNetwork plan{.network = NetworkAccess::network(std::move(matrix)),
                         .alpha_labels = std::move(row_labels_)};
    for (const std::size_t j : header_.size() > 0 ? links_ : Columns())
      plan.beta_labels.push_back(header_.name(j));
    const bool by_alpha = has_alpha_rows(plan);
    if (!by_alpha) {
      plan.network = plan.network.transposed();
      plan.alpha_labels.swap(plan.beta_labels);
    }
    table_.reading.summary = by_alpha ? "a row for each α-node" : "a row for each β-node";
    return plan;
  }

  bool has_alpha_rows(const LabelledNetwork& plan) {
    const Count columns = plan.network.N();
    const std::string& name = table_.reading.name;
    const bool is_wide = columns > rows_;
    const int said_of_rows = kind_of(plan.alpha_labels);
    int evidence = said_of_rows - kind_of(plan.beta_labels);
    // pandas puts the name of the columns in the corner, so a corner says less than labels do.
    const std::string_view corner = header_.text(label_.value_or(width_));
    if (const int said = kind_of(corner.substr(0, corner.find_first_of("\\/")));
        said != 0 && said * evidence >= 0 && std::abs(evidence) < 2)
      evidence += said > 0 || is_wide ? said : -1;
    const bool may_be_alpha = fits(sizes_, rows_, columns) && evidence > -2;
    const bool may_be_beta = fits(sizes_, columns, rows_) && evidence < 2;
    require(may_be_alpha || may_be_beta, "{} has {} rows{} and {} columns, which -M and -N contradict", name,
            rows_,
            evidence >= 2    ? " of α-nodes"
            : evidence <= -2 ? " of β-nodes"
                             : "",
            columns);
    if (may_be_alpha != may_be_beta) return may_be_alpha;
    if (evidence > 0 || (evidence == 0 && (!is_wide || table_.is_in_memory()))) return true;
    const bool is_as_saved =
        firsts_[0].separator == ',' && !label_ && table_.bytes_read() == 2 * rows_ * columns;
    require(is_as_saved && evidence == 0,
            "{} has {} rows and {} columns, and does not say which are the α-nodes (the samples); {}", name,
            rows_, columns,
            rows_ == columns
                ? "label them like \"Sample 1\" and \"Pool 1\""
                : fmt::format("give -M {} if it has a row for each pool, or else -M {}", columns, rows_));
    table_.reading.notes.push_back(
        fmt::format("{} is read as --save-matrix writes it, with a row for each α-node; give -M {} if it has "
                    "a row for each pool",
                    name, columns));
    return true;
  }

  TableReader& table_;
  const NetworkSizes& sizes_;
  Row header_;
  Row spread_;
  std::vector<Row> firsts_;  ///< the first few rows
  std::optional<std::size_t> label_;
  Columns links_;
  std::size_t width_ = 0;
  Count rows_ = 0;
  Count last_line_ = 0;
  std::vector<std::string> row_labels_;
  std::vector<Word> words_;
};

/// Puts labels such as "P2" and "P10" in the order of their numbers, and returns the new place of each.
Columns sort_by_number(std::vector<std::string>& labels) {
  std::vector<std::pair<double, std::size_t>> keys;
  const std::vector<std::string> words = words_of(labels.front());
  for (const std::string& label : labels) {
    const auto number = text::to_real(number_in(label));
    if (number && words_of(label) == words) keys.emplace_back(*number, keys.size());
  }
  Columns places(labels.size());
  std::iota(places.begin(), places.end(), 0);
  if (keys.size() < labels.size()) return places;
  std::ranges::sort(keys);
  const std::vector<std::string> unsorted = labels;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    places[keys[i].second] = i;
    labels[i] = unsorted[keys[i].second];
  }
  return places;
}

/// Whether a cell lists several nodes, as "S1; S2" does.
bool is_list(std::string label) {
  std::ranges::replace_if(label, [](char c) { return c == ';' || c == '|'; }, ',');
  const bool has_marks = label.find(',') != label.npos;
  const std::vector<std::string_view> pieces = text::split(label, has_marks ? ',' : ' ');
  return pieces.size() > 1 && (has_marks || std::ranges::all_of(pieces, has_digit));
}

/// The network in the rows below a header with a column of samples and a column of pools.
LabelledNetwork read_pairs(TableReader& table, const Row& header, std::size_t alpha, std::size_t beta) {
  Columns flags;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (has_only_words(header.text(j), " link linked value in included member present weight count "))
      flags.push_back(j);
  }
  Names alphas;
  Names betas;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  std::optional<Place> end;
  while (const Row* const row = table.next()) {
    const bool is_whole = !is_missing(*row, alpha) && !is_missing(*row, beta);
    const bool is_header = row->name(alpha) == header.name(alpha) && row->name(beta) == header.name(beta);
    if (is_header || (row->is_comment && (!is_whole || !is_digit(row->text(0).back()))) ||
        is_one_of(row->text(0), " total "))
      continue;
    // Units stand above the pairs, and notes below them.
    const auto says_little = [&](std::size_t j) {
      return row->name(j).size() < 2 && !row->value(j) && words_of(row->text(j)).empty();
    };
    if (says_little(alpha) && says_little(beta)) continue;
    if (!is_whole && row->size() == 1 && words_of(row->text(0)).size() > 1 && !end) {
      end = *row;
      continue;
    }
    if (!is_whole || end)
      end.value_or(*row).fail("this line needs both a {} and a {}", header.shown(beta), header.shown(alpha));
    if (row->size() > header.size() || is_list(row->name(alpha)) || is_list(row->name(beta)))
      row->fail("this line has more than one pair; give each pair a line");
    const std::pair pair(alphas.add(*row, row->name(alpha)), betas.add(*row, row->name(beta)));
    require_buildable(std::ssize(alphas.all()), std::ssize(betas.all()));
    if (flags.empty() || link(*row, flags[0]).value_or(true)) pairs.push_back(pair);
  }
  require(!pairs.empty(), "{} has no pairs below its header", table.reading.name);
  std::vector<std::string> alpha_labels = alphas.all();
  std::vector<std::string> beta_labels = betas.all();
  const Columns rows = sort_by_number(alpha_labels);
  const Columns columns = sort_by_number(beta_labels);
  if (header.size() > 2 && flags.empty() && rows.size() > 1 && pairs.size() == rows.size() * columns.size())
    header.fail("every pool is listed with every sample; head the column that tells the links \"link\"");
  auto matrix = std::make_shared<BitMatrix>(std::ssize(rows), std::ssize(columns));
  for (const auto& [j, k] : pairs) matrix->set(static_cast<Count>(rows[j]), static_cast<Count>(columns[k]));
  table.reading.summary = "a list of pairs";
  return {NetworkAccess::network(std::move(matrix)), std::move(alpha_labels), std::move(beta_labels)};
}

LabelledNetwork read_any_layout(TableReader& table, const NetworkSizes& sizes) {
  // A few rows are enough for titles, and the rows of a matrix may be very long.
  for (std::size_t i = 0; i < 20 && table.peek(i) != nullptr; ++i) {
    Row header = table.peek(i)->without_comment_mark();
    if (const Row* const below = table.peek(i + 1);
        below != nullptr && below->cells.size() == header.cells.size() + 1 && below->separator == ' ')
      header.indent();
    const Columns named = columns_of_nodes(header);
    const auto is_alpha = [&](std::size_t j) { return kind_of(header.text(j)) > 0; };
    const auto alpha = std::ranges::find_if(named, is_alpha);
    const auto beta = std::ranges::find_if_not(named, is_alpha);
    if (alpha == named.end() || beta == named.end() || (header.is_comment && header.size() > 2)) continue;
    if (named.size() > 2)
      header.fail("{} columns could name the samples and the pools; keep two", named.size());
    table.skip(i + 1);
    return read_pairs(table, header, *alpha, *beta);
  }
  return LinkMatrixReader(table, sizes).read();
}

}  // namespace
}  // namespace detail

LabelledNetwork read_labelled_network(const TableSource& source, const NetworkSizes& sizes,
                                      const Execution& execution) {
  detail::TableReader table(source, execution);
  LabelledNetwork plan = detail::read_any_layout(table, sizes);
  const Count M = plan.network.M();
  const Count N = plan.network.N();
  detail::require(detail::fits(sizes, M, N), "{} has M = {} and N = {}, which -M and -N contradict",
                  table.reading.name, M, N);
  plan.reading = table.reading;
  plan.reading.summary += fmt::format(", M = {}, N = {}", M, N);
  return plan;
}

Network read_network(const std::filesystem::path& path, const Execution& execution) {
  return read_labelled_network(path, {}, execution).network;
}

Network read_network(std::istream& in, std::string name, const Execution& execution) {
  return read_labelled_network(TextStream{&in, std::move(name)}, {}, execution).network;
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
