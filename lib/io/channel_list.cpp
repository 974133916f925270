// A channel as a list: a line for each trial, or for each pair of u and y.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/layouts.hpp"
#include "io/tally.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// The columns that could have each role.
struct ListColumns {
  Columns inputs;
  Columns outputs;
  Columns amounts;
  Role kind = Role::frequency;  ///< of the amounts
};

bool says_count(std::string_view heading) { return text::lower_case(heading).starts_with("count"); }

void find_amounts(ListColumns& found, const Row& header, const Columns& taken) {
  const auto headed = [&](Role kind) { return columns_for(header, kind, taken); };
  const bool has_shares = !headed(Role::probability).empty() || !headed(Role::per_cent).empty();
  for (const Role kind : {Role::count, Role::total, Role::frequency, Role::probability, Role::per_cent}) {
    found.amounts = headed(kind);
    found.kind = kind;
    // Beside probabilities, "n" or "total" is more likely the trials of the level than the count of a cell.
    if (!found.amounts.empty() &&
        (is_share(kind) || !has_shares || says_count(header.text(found.amounts[0]))))
      return;
  }
  // pandas heads the sizes of groups "0".
  const std::size_t last = header.size() - 1;
  if (header.name(last) == "0" && !contains(taken, last)) found.amounts = {last};
  found.kind = found.amounts.empty() ? Role::count : Role::frequency;
}

/// The columns under this header, if options or headings give one to u and another to y.
std::optional<ListColumns> list_columns(const Row& header, const ChannelOptions& options) {
  ListColumns found{columns_named(header, options.input), columns_named(header, options.response),
                    columns_named(header, options.count)};
  Columns taken = columns_named(header, options.by);
  for (const Columns* named : {&found.inputs, &found.outputs, &found.amounts}) {
    for (const std::size_t j : *named) taken.push_back(j);
  }
  if (options.input.empty()) found.inputs = columns_for(header, Role::input, taken);
  if (found.inputs.empty()) return std::nullopt;
  if (options.response.empty()) found.outputs = columns_for(header, Role::output, taken);
  if (found.outputs.empty()) return std::nullopt;
  // A title's words run on: within the two cells, or between them if spaces separate the cells.
  const auto [first, last] = std::minmax(found.inputs[0], found.outputs[0]);
  for (std::size_t j = first; j <= last && options.input.empty() && options.response.empty(); ++j) {
    if ((j == first || j == last || header.separator == ' ') && is_prose(header.text(j))) return std::nullopt;
  }
  if (options.count.empty()) {
    find_amounts(found, header, taken);
  } else {
    found.kind = found.amounts.empty() ? Role::count : role(header.text(found.amounts[0]));
  }
  return found;
}

std::optional<double> response(const Row& row, std::size_t j) {
  if (const auto plain = row.value(j); plain && !plain->per_cent) return plain->value;
  const auto label = number_label(row, j, Role::output);
  return label ? std::optional(label->value) : std::nullopt;
}

/// Whether the row is the first of the list under this header, even a faulty one.
bool begins_list(const Row& header, const ListColumns& columns, const Row& row) {
  const std::size_t u = columns.inputs[0];
  const std::size_t y = columns.outputs[0];
  const bool has_level = number_label(row, u, Role::input).has_value();
  const bool has_response = response(row, y) || says_missing(row, y);
  // A comment is more often a title than a header, so its rows must fit well.
  if (header.is_comment) return has_response && row.size() == header.size() && (has_level || !row.value(u));
  return has_level || has_response;
}

/// The header is the last row with headings for u and y before the first data under them.
std::optional<ListColumns> take_named_header(TableReader& table, const ChannelOptions& options) {
  std::optional<ListColumns> columns;
  Row header;
  std::size_t at = 0;
  int wide_rows = 0;
  const auto first = table.find([&](const Row& row, std::size_t i) {
    if (columns && !row.is_comment && header.lacks_corner(row) && row.value(row.size() - 1)) {
      header.indent();
      columns = list_columns(header, options);
    }
    // A comment below a header only describes it.
    if (columns && row.is_comment && !header.is_comment) return false;
    if (columns && !row.is_comment && begins_list(header, *columns, row)) return true;
    // A few long rows of numbers begin a matrix, which need not be searched through.
    if (!columns && row.value(1) && row.size() > 100 && ++wide_rows > 2) return true;
    Row words = row.without_comment_mark();
    if (auto found = list_columns(words, options)) {
      columns = std::move(found);
      header = std::move(words);
      at = i;
    }
    return false;
  });
  // With a heading for u below it, it was a title above a matrix.
  if (!first || !columns || role(table.peek(*first)->text(columns->inputs[0])) == Role::input) return {};
  for (std::size_t i = 0; i < at; ++i) {
    const Row& above = *table.peek(i);
    if (above.count(columns->inputs[0]) && above.value(columns->outputs[0]) && !above.is_comment)
      above.fail("there are data above the header, which is on {}", header.here());
  }
  table.take_header(at + 1, header);
  return columns;
}

/// Where --input and --response give numbers, any header is above the first data in those columns.
std::optional<ListColumns> take_numbered_header(TableReader& table, const ChannelOptions& options,
                                                std::size_t u, std::size_t y) {
  const auto first = table.find([&](const Row& row, std::size_t) {
    // pandas heads its index with nothing, and columns that have no names with their numbers.
    const bool numbers_columns =
        row.is_blank(0) && row.name(1) == "0" && row.count(y) == static_cast<Count>(y) - 1;
    if (row.is_comment || row.is_header() || (numbers_columns && row.number == 1)) return false;
    if (row.value(y) || truth_value(row.text(y))) return true;
    return number_label(row, u, Role::input) && (response(row, y) || (is_missing(row, y) && y < row.width()));
  });
  if (!first) return std::nullopt;
  table.take_header_above(*first, table.peek(*first)->size());
  return list_columns(table.header, options);
}

class ListReader {
 public:
  ListReader(TableReader& table, const ChannelOptions& options, const ListColumns& columns)
      : table_(table),
        options_(options),
        input_(one_column(header_, columns.inputs, "--input")),
        output_(one_column(header_, columns.outputs, "--response")),
        amount_(one_column(header_, columns.amounts, "--count")),
        tally_(table, options, {input_, output_, amount_}, columns.kind, /*is_matrix=*/false) {
    if (is_trials_ && !options.count.empty() && !is_one_of(options.count, " none "))
      header_.fail("no column is headed {}, as --count says", in_quotes(options.count));
    if (input_ == output_ || amount_ == input_ || amount_ == output_)
      header_.fail("--input, --response and --count must name different columns");
  }

  MeasuredChannels read() {
    while (const Row* const row = table_.next()) {
      row->is_comment ? read_comment(row->without_comment_mark()) : read_row(*row);
    }
    if (options_.count.empty()) require_clear_amounts();
    if (commented_ > 0) table_.note_left_out(counted(commented_, "line") + " of data behind #");
    std::string layout = is_trials_              ? "trials"
                         : tally_.holds_counts() ? "long form of counts"
                                                 : "long form of probabilities";
    if (!header_.is_blank(input_) && !header_.is_blank(output_))
      layout += fmt::format(" ({} against {})", header_.name(output_), header_.name(input_));
    MeasuredChannels made = tally_.channels(layout);
    for (const Channel& channel : made.channels) require_laws(*channel.matrix(), channel.name());
    return made;
  }

 private:
  void read_row(const Row& row) {
    // The mean of the levels, in a line of means below numbered trials, may well be a level.
    if (is_numbered_ && !row.value(0) && is_summary(row.text(0))) return;
    const std::optional<double> y = response(row, output_);
    const std::optional<Number> amount = is_trials_ ? Number{1} : row.value(amount_);
    const bool has_level = tally_.levels.knows(row, input_);
    if (!(y && amount && has_level) && !is_data(row, has_level, y)) return;
    if (!amount) row.fail("{} is not a count or a probability", row.shown(amount_));
    for (std::size_t j = header_.width(); j < row.width() && header_.size() > 0; ++j) {
      if (row.value(j)) row.fail("{} stands in column {}, which has no heading", row.shown(j), j + 1);
    }
    table_.require_no_gap(row);
    if (total_) total_->fail("u = \"\" is not an input level");
    if (rows_++ == 0) find_other_numbers(row);
    comment_.reset();
    Tally::Line& line = tally_.line(row, input_);
    if (y) {
      tally_.add(row, line, *y, *amount);
    } else {
      tally_.missing += amount->value;
    }
    sum_ += is_trials_ ? y.value_or(0) : amount->value;
  }

  /// For a row that lacks something. Totals, notes and a repeated header are not data. Anything else is,
  /// perhaps with no response.
  bool is_data(const Row& row, bool has_level, const std::optional<double>& y) {
    if (is_summary(row.text(output_)) ||
        (!has_level && (is_summary(row.text(input_)) || is_summary(row.text(0)))) || repeats_header(row))
      return false;
    const std::optional<Number> amount = row.value(amount_);
    if (!y && !amount && !has_level && (!says_missing(row, output_) || is_missing(row, input_))) {
      // With neither u nor y, a row that begins with a number, or has nothing else, is a trial that was lost.
      const bool is_lost = is_missing(row, input_) && is_missing(row, output_) &&
                           (row.value(row.start()) || is_missing(row, row.start()) || !row.is_blank(output_));
      if (!is_lost) tally_.note_title(row);
      if (is_lost && is_trials_) ++tally_.missing;
      return false;
    }
    // Only the last row can be a total without saying so.
    const double last = amount ? amount->value : y.value_or(-1);
    if (row.is_blank(input_) && rows_ > 0 && amount.has_value() != y.has_value() &&
        std::abs(last - sum_) <= 1e-9 * std::abs(sum_)) {
      total_ = row;
      return false;
    }
    if (!y && !is_missing(row, output_)) row.fail("y = {} is not a number", row.shown(output_));
    return true;
  }

  /// Files that were joined repeat their header. A comment above it is the title of another block.
  bool repeats_header(const Row& row) {
    const Columns inputs = columns_named(row, header_.text(input_));
    const Columns outputs = columns_named(row, header_.text(output_));
    if (inputs.empty() || outputs.empty() || row.value(input_)) return false;
    if (inputs[0] != input_ || outputs[0] != output_)
      row.fail("this header has its columns in another order than the first");
    if (comment_) tally_.note_title(*comment_);
    return true;
  }

  void read_comment(const Row& row) {
    if (repeats_header(row)) return;
    const std::vector<std::string> words = words_of(row.text(0));
    if (!words.empty() && names_neuron(words[0]) && (has_digit(row.text(0)) || row.size() == 2))
      tally_.note_title(row);
    if (row.size() == header_.size() && row.value(input_) && row.value(output_)) ++commented_;
    if (rows_ > 0) comment_ = row;
  }

  /// Even "runs" or "times" may be counts.
  void find_other_numbers(const Row& first) {
    const auto is_other = [&](std::size_t j) {
      return j != input_ && j != output_ && !tally_.is_group_column(j);
    };
    is_numbered_ = is_other(0) && (first.value(0) || first.is_blank(0));
    const bool has_index = header_.is_blank(0) && header_.size() > 0;
    for (std::size_t j = has_index ? 1 : 0; j < first.size() && other_numbers_ == no_column; ++j) {
      if (is_other(j) && first.value(j)) other_numbers_ = j;
    }
  }

  /// Trials repeat their pairs of u and y, and long form does not.
  void require_clear_amounts() const {
    constexpr std::string_view or_trials = "or --count none if each row is one trial";
    if (is_trials_ && other_numbers_ != no_column && !tally_.first_repeat) {
      header_.fail("column {0} ({1}) may hold counts or probabilities; give --count {0} if so, {2}",
                   other_numbers_ + 1, header_.shown(other_numbers_), or_trials);
    }
    if (!is_trials_ && tally_.first_repeat && !says_count(header_.text(amount_))) {
      tally_.first_repeat->fail("this u and y came before; give --count {} to add up the counts under {}, {}",
                                amount_ + 1, header_.shown(amount_), or_trials);
    }
  }

  /// Both a tuning curve and a response that is not binned would seem to reveal u, whatever the channel.
  void require_laws(const Matrix& matrix, const std::string& name) const {
    const bool is_whole = std::ranges::all_of(matrix.values, [](double y) { return y == std::floor(y); });
    const double trials = std::accumulate(matrix.trials.begin(), matrix.trials.end(), 0.0);
    const auto half = static_cast<std::size_t>(is_trials_ ? trials / 2 : 0);
    require(is_whole || half < matrix.rows.size() || matrix.values.size() <= half,
            "{} has {} different values of y in {:.0f} trials, which says nothing of their law; round y to a "
            "few bins",
            name, matrix.values.size(), trials);
    const bool is_plain = is_trials_ ? is_whole : says_count(header_.text(amount_));
    if (matrix.trials.empty() || rows_ != tally_.lines.size() || matrix.values.size() < 2 ||
        (is_plain && has_word(header_.text(output_), " y ")))
      return;
    header_.fail(
        "each u has one number under {}, which looks like a total or a mean and not a law; give the "
        "trials with each y a column, as in \"u,0,1\", or give firing probabilities as binary:P0,P1,…; "
        "if u does fix y, use the header \"u,y,count\"",
        header_.shown(output_));
  }

  TableReader& table_;
  const ChannelOptions& options_;
  const Row& header_ = table_.header;
  std::size_t input_;
  std::size_t output_;
  std::size_t amount_;
  bool is_trials_ = amount_ == no_column;
  Tally tally_;
  std::size_t other_numbers_ = no_column;
  bool is_numbered_ = false;  ///< the first column has numbers or nothing, and no role
  std::size_t rows_ = 0;
  double sum_ = 0;
  double commented_ = 0;
  std::optional<Place> total_;
  std::optional<Place> comment_;
};

}  // namespace

std::optional<MeasuredChannels> read_list(TableReader& table, const ChannelOptions& options) {
  std::optional<ListColumns> columns = list_columns(Row(), options);
  columns = columns ? take_numbered_header(table, options, columns->inputs[0], columns->outputs[0])
                    : take_named_header(table, options);
  if (!columns) return std::nullopt;
  return ListReader(table, options, *columns).read();
}

}  // namespace antiphon::detail
