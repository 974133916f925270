#include "antiphon/network_file.hpp"

#include <algorithm>
#include <ostream>

#include "io/layouts.hpp"
#include "io/words.hpp"
#include "network/built_network.hpp"

namespace antiphon {
namespace detail {
namespace {

/// Headings of what a laboratory notes beside its plan.
constexpr std::string_view other_words =
    " id name no number index unnamed plate well row col column position rack batch barcode date volume note "
    "remark comment total sum count n source result outcome readout ";

/// Whether a row with this label, such as "Test result", tells something about the nodes of the columns.
bool is_no_node(std::string_view label) {
  return !has_digit(label) && has_word(label, " plate batch rack result outcome readout ") &&
         has_only_words(label, std::string(other_words) + "test pool ");
}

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

bool fits(const NetworkSizes& sizes, Count M, Count N) {
  return sizes.M.value_or(M) == M && sizes.N.value_or(N) == N;
}

/// Gives a lone run of digits, such as 01101, a cell for each.
const Row& spread_digits(Row& row) {
  if (row.size() != 1 || row.text(0).size() < 2 || !is_digits(row.text(0))) return row;
  const std::string digits = row.name(0);
  row.clear();
  for (const char& digit : digits) row.add({&digit, 1});
  return row;
}

/// Whether the cells count 0, 1, 2, … or 1, 2, 3, … or back, as a header may.
bool numbers_columns(const Row& row) {
  if (row.size() < 3 || !row.count(1)) return false;
  const std::size_t end = row.count(row.size() - 1) ? row.size() : row.size() - 1;
  const Count step = row.count(2) < row.count(1) ? -1 : 1;
  for (std::size_t j = 2; j < end; ++j) {
    if (row.count(j) != row.count(j - 1).value_or(0) + step) return false;
  }
  return row.is_blank(0) || !row.link(end - 1) || !row.link(1) || (end > 3 && !row.link(0));
}

/// Reads a matrix of 0s and 1s, and decides which way round it is.
class LinkMatrixReader {
 public:
  LinkMatrixReader(TableReader& table, const NetworkSizes& sizes) : table_(table), sizes_(sizes) {}

  LabelledNetwork read() {
    const std::vector<const Row*> first_rows = take_header();
    find_labels(first_rows);
    find_links(first_rows);
    std::optional<Place> end;
    while (Row* const next = table_.next()) {
      const Row& row = spread_digits(*next);
      if (row.is_comment && (label_ == no_column || row.width() < width_ || !is_row(row))) continue;
      if (!is_row(row) && !is_blank_row(row)) {
        if (!end && rows_ > 0) end = row;
      } else if (is_no_node(row.text(label_))) {
        table_.note_left_out("the row " + row.shown(label_));
      } else {
        if (end) end->fail("this line, between two rows of the matrix, is no row of 0s and 1s");
        add_row(row);
      }
    }
    require(rows_ > 0, "{} has no rows of 0s and 1s", table_.reading.name);
    return oriented();
  }

 private:
  /// Where a row says that it is a total.
  std::string_view caption(const Row& row) const { return row.text(label_ == no_column ? 0 : label_); }

  /// A row with a mistake in it is still a row, so that it is reported and never skipped.
  bool is_row(const Row& row) const {
    std::size_t links = 0;
    std::size_t numbers = 0;
    const std::size_t size = row.size();
    for (std::size_t j = 0; j < size && 2 * links < size; ++j) {
      links += row.link(j) ? 1 : 0;
      numbers += row.value(j) ? 1 : 0;
      if (links == 3 && j == 2 && rows_ > 0) return true;  // soon enough to keep a wide matrix quick
    }
    const auto has_all_links = [&] {
      return !links_.empty() &&
             std::ranges::all_of(links_, [&](std::size_t j) { return row.link(j).has_value(); });
    };
    // Totals of 0 and 1 look like links, and then only the plain word marks them.
    if (size == 0 || is_one_of(caption(row), " total ")) return false;
    if (is_summary(caption(row))) return has_all_links();
    return 2 * links >= size || (rows_ > 0 ? size == width_ || has_all_links() : size > 1 && numbers == size);
  }

  /// A label with no links, right below the last row, is a row that was left blank and no note.
  bool is_blank_row(const Row& row) const {
    if (is_summary(caption(row))) return false;
    if (table_.is_in_memory()) return true;
    if (row.is_blank(label_) || row.number != last_line_ + 1) return false;
    if (rows_ == 0) return has_digit(row.text(label_));
    return (row.width() >= width_ && row.size() <= label_ + 1) ||
           words_of(row.text(label_)) == words_of(row_labels_.back());
  }

  /// Returns the first few rows of the matrix. Rows behind '#' count here only if there are no others.
  std::vector<const Row*> take_header() {
    bool behind_mark = false;
    const auto is_links = [&](Row& row) {
      return row.is_comment == behind_mark && is_row(spread_digits(row));
    };
    const auto is_first = [&](Row& row, std::size_t) {
      return !row.is_header() && is_links(row) && !numbers_columns(row);
    };
    std::optional<std::size_t> first = table_.find(is_first);
    behind_mark = !first;
    if (!first) first = table_.find(is_first);
    require(first.has_value(),
            "{} has no rows of 0s and 1s, nor a list of pairs under a header \"pool,sample\"",
            table_.reading.name);
    width_ = table_.peek(first.value_or(0))->size();
    table_.take_header_above(first.value_or(0), width_);
    last_line_ = header_.size() > 0 ? header_.number : -1;
    width_ = std::max(width_, header_.size());
    std::vector<const Row*> rows;
    table_.find([&](Row& row, std::size_t) {
      if (is_links(row)) rows.push_back(&row);
      // Long rows take much memory, and a link that comes twice already shows that there are no labels.
      return rows.size() == 4 || (header_.size() == 0 && row.link(0) && !are_distinct(rows, 0));
    });
    return rows;
  }

  static std::size_t links_in(const std::vector<const Row*>& rows, std::size_t j) {
    return std::ranges::count_if(rows, [&](const Row* row) { return row->link(j).has_value(); });
  }

  /// Labels differ from each other, so of four rows at most two look like links.
  bool holds_labels(const std::vector<const Row*>& rows, std::size_t j) const {
    const std::size_t links = links_in(rows, j);
    const bool has_index = j == 0 && header_.size() > 1 && header_.is_blank(0) && rows[0]->count(0) == 0;
    return links == 0 || (are_distinct(rows, j) &&
                          (has_index || (links < rows.size() && (header_.size() > 0 || rows.size() == 4))));
  }

  void find_labels(const std::vector<const Row*>& rows) {
    if (width_ == 1) return;
    for (const std::string_view nodes : {beta_words, alpha_words}) {
      const Columns named = columns_of_nodes(header_, nodes);
      if (!named.empty() && (rows.size() <= 2 || links_in(rows, named[0]) < rows.size())) label_ = named[0];
    }
    if (label_ == no_column && holds_labels(rows, 0)) label_ = 0;
    if (label_ == no_column && header_.size() + 1 == width_ && holds_labels(rows, width_ - 1))
      label_ = width_ - 1;
  }

  /// Every column holds links, unless its heading says otherwise or stands out among numbered ones.
  void find_links(const std::vector<const Row*>& rows) {
    std::size_t numbered = 0;
    for (std::size_t j = 0; j < header_.width(); ++j) numbered += has_digit(header_.name(j)) ? 1 : 0;
    const bool words_stand_out = 2 * numbered > width_;
    // A title such as "Date,3 May" can pass for the header of a very narrow matrix, and must cost no column.
    const bool has_many = numbered > 1 || (label_ != no_column && width_ > 4);
    const bool has_index = label_ != no_column &&
                           (header_.is_blank(0) || has_word(header_.text(0), " unnamed ")) &&
                           holds_labels(rows, 0);
    Columns doubtful;
    links_.reserve(width_);
    for (std::size_t j = has_index ? 1 : 0; j < width_; ++j) {
      if (j == label_) continue;
      const std::string_view heading = header_.text(j);
      if (!heading.empty() && !has_digit(heading)) {
        const bool is_known = heading.size() > 1 && has_only_words(heading, other_words);
        if (rows[0]->link(j) ? is_known && has_many : is_known || words_stand_out) {
          table_.note_left_out("the column " + in_quotes(heading));
          continue;
        }
        if (words_stand_out) doubtful.push_back(j);
      }
      links_.push_back(j);
    }
    const auto is_given = [&](std::size_t count) {
      return sizes_.M == static_cast<Count>(count) || sizes_.N == static_cast<Count>(count);
    };
    if (!doubtful.empty() && !is_given(links_.size())) {
      if (!is_given(links_.size() - doubtful.size())) {
        header_.fail(
            "the column {} is not numbered like the others; say with -N or -M whether {} or {} columns hold "
            "links",
            header_.shown(doubtful[0]), links_.size(), links_.size() - doubtful.size());
      }
      std::erase_if(links_, [&](std::size_t j) { return contains(doubtful, j); });
    }
    require(!links_.empty(), "{} has no column of links", table_.reading.name);
  }

  void add_row(const Row& row) {
    const auto columns = static_cast<Count>(links_.size());
    if (row.size() > width_ || row.width() <= links_.back())
      row.fail("this row has {} cells, but the {} has {}", row.size(), rows_ == 0 ? "header" : "first",
               width_);
    require_buildable(++rows_, columns);
    const std::size_t start = words_.size();
    words_.resize(start + words_for(columns));
    for (std::size_t k = 0; k < links_.size(); ++k) {
      const std::optional<bool> is_linked = row.link(links_[k]);
      if (!is_linked) {
        row.fail("cell {} is {}, but a link must be 0 or 1{}", links_[k] + 1, row.shown(links_[k]),
                 width_ == 2 ? "; a list of pairs needs the header \"pool,sample\"" : "");
      }
      words_[start + k / 64] |= Word{*is_linked} << k % 64;
    }
    if (label_ != no_column) row_labels_.push_back(row.name(label_));
    last_line_ = row.number;
    has_commas_ = row.separator == ',';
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
    const std::string_view corner = header_.text(label_);
    const int said = kind_of(corner.substr(0, corner.find_first_of("\\/")));
    if (said != 0 && said * evidence >= 0) evidence += said > 0 || is_wide ? said : -1;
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
    const bool is_as_saved = has_commas_ && table_.bytes_read() == 2 * rows_ * columns;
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
  const Row& header_ = table_.header;
  bool has_commas_ = false;
  std::size_t label_ = no_column;
  Columns links_;
  std::size_t width_ = 0;
  Count rows_ = 0;
  Count last_line_ = 0;
  std::vector<std::string> row_labels_;
  std::vector<Word> words_;
};

}  // namespace
}  // namespace detail

LabelledNetwork read_labelled_network(const TableSource& source, const NetworkSizes& sizes,
                                      const Execution& execution) {
  detail::TableReader table(source, execution);
  std::optional<LabelledNetwork> pairs = detail::read_pairs(table);
  LabelledNetwork plan = pairs ? *std::move(pairs) : detail::LinkMatrixReader(table, sizes).read();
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
