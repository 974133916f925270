#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/layouts.hpp"
#include "io/tally.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// A few rows of numbers as wide as this begin a matrix, which need not be searched through for a header.
constexpr std::size_t wide_row = 100;

/// A header with the columns that could have each role.
struct ListHeader {
  Row row;
  Columns inputs{};
  Columns outputs{};
  Columns amounts{};
  Role kind = Role::count;  ///< of the amounts

  Columns taken() const {
    return amounts.empty() ? Columns{inputs[0], outputs[0]} : Columns{inputs[0], outputs[0], amounts[0]};
  }
};

bool says_count(std::string_view heading) { return text::lower_case(heading).starts_with("count"); }

void find_amounts(ListHeader& header, const Columns& taken) {
  const auto find = [&](Role kind) { return columns_for(header.row, kind, taken); };
  const bool has_shares = !find(Role::probability).empty() || !find(Role::per_cent).empty();
  for (const Role kind : {Role::count, Role::total, Role::frequency, Role::probability, Role::per_cent}) {
    header.amounts = find(kind);
    header.kind = kind;
    if (header.amounts.empty()) continue;
    // Beside probabilities, "n" or "total" is more likely the trials of the level than the count of a cell.
    const bool is_share = kind == Role::probability || kind == Role::per_cent;
    if (is_share || !has_shares || says_count(header.row.text(header.amounts[0]))) return;
  }
  // pandas heads the sizes of groups "0".
  const std::size_t last = header.row.size() - 1;
  header.kind = Role::count;
  if (header.row.name(last) != "0" || std::ranges::count(taken, last) > 0) return;
  header.amounts = {last};
  header.kind = Role::frequency;
}

/// The row as the header of a list, if options or headings give it a column for u and another for y.
std::optional<ListHeader> list_header(const Row& row, const ChannelOptions& options) {
  ListHeader header{.row = row,
                    .inputs = columns_named(row, options.input),
                    .outputs = columns_named(row, options.response),
                    .amounts = columns_named(row, options.count)};
  Columns taken = columns_named(row, options.by);
  for (const Columns* named : {&header.inputs, &header.outputs, &header.amounts})
    taken.insert(taken.end(), named->begin(), named->end());
  if (options.input.empty()) header.inputs = columns_for(row, Role::input, taken);
  if (header.inputs.empty()) return std::nullopt;
  if (options.response.empty()) header.outputs = columns_for(row, Role::output, taken);
  if (header.outputs.empty()) return std::nullopt;
  // A title's words run on: within the two cells, or between them if spaces separate the cells.
  const auto [first, last] = std::minmax(header.inputs[0], header.outputs[0]);
  for (std::size_t j = first; j <= last && options.input.empty() && options.response.empty(); ++j) {
    if ((j == first || j == last || row.separator == ' ') && is_prose(row.text(j))) return std::nullopt;
  }
  if (options.count.empty()) {
    find_amounts(header, taken);
  } else if (!header.amounts.empty()) {
    const Role said = role(row.text(header.amounts[0]));
    header.kind =
        said == Role::probability || said == Role::per_cent || said == Role::count ? said : Role::frequency;
  }
  return header;
}

std::optional<double> response(const Row& row, std::size_t j) {
  if (const auto plain = row.value(j); plain && !plain->per_cent) return plain->value;
  const auto label = number_label(row, j, Role::output);
  return label ? std::optional(label->value) : std::nullopt;
}

class ListReader {
 public:
  ListReader(TableReader& table, const ChannelOptions& options, ListHeader header)
      : table_(table),
        options_(options),
        header_(std::move(header)),
        tally_(options, header_.row, header_.taken(), header_.kind) {
    if (!amount_ && !options.count.empty() && !is_one_of(options.count, " none "))
      header_.row.fail("no column is headed {}, as --count says", in_quotes(options.count));
    if (input_ == output_ || amount_ == input_ || amount_ == output_)
      header_.row.fail("--input, --response and --count must name different columns");
  }

  MeasuredChannels read() {
    while (const Row* const row = table_.next()) read_row(*row);
    if (options_.count.empty()) require_clear_amounts();
    Reading& reading = table_.reading;
    reading.summary = !amount_                ? "trials"
                      : tally_.holds_counts() ? "long form of counts"
                                              : "long form of probabilities";
    if (!header_.row.is_blank(input_) && !header_.row.is_blank(output_))
      reading.summary += fmt::format(" ({} against {})", header_.row.name(output_), header_.row.name(input_));
    if (commented_ > 0)
      reading.notes.push_back(
          fmt::format("{}: left out {} of data behind #", reading.name, counted(commented_, "line")));
    MeasuredChannels made = tally_.channels(reading);
    for (const Channel& channel : made.channels) require_laws(*channel.matrix(), channel.name());
    return made;
  }

 private:
  void read_row(const Row& row) {
    if (row.is_comment) return read_comment(row.without_comment_mark());
    // The mean of the levels, in a line of means below numbered trials, may well be a level.
    if (is_numbered_ && !row.value(0) && is_summary(row.text(0))) return;
    const std::optional<double> y = response(row, output_);
    const std::optional<Number> amount = amount_ ? row.value(*amount_) : Number{1};
    const bool is_plain = y && amount && tally_.levels.knows(row, input_);
    if (!is_plain && !is_trial(row, y, amount)) return;
    if (!amount) row.fail("{} is not a count or a probability", row.shown(amount_.value_or(0)));
    for (std::size_t j = header_.row.cells.size(); j < row.cells.size() && header_.row.size() > 0; ++j) {
      if (row.value(j)) row.fail("{} stands in column {}, which has no heading", row.shown(j), j + 1);
    }
    if (row.separator == ' ') gaps_.add(row, header_.row.size());
    if (total_) total_->fail("u = \"\" is not an input level");
    if (rows_++ == 0) find_other_numbers(row);
    comment_.reset();
    Tally::Line& line = tally_.line(row, input_);
    if (y) {
      tally_.add(row, line, *y, *amount);
    } else {
      tally_.missing += amount->value;
    }
    sum_ += amount_ ? amount->value : y.value_or(0);
  }

  /// Totals, notes and a repeated header are not data. Anything else is a trial, perhaps with no response.
  bool is_trial(const Row& row, const std::optional<double>& y, const std::optional<Number>& amount) {
    const bool has_level = tally_.levels.knows(row, input_);
    if (is_summary(row.text(output_)) ||
        (!has_level && (is_summary(row.text(input_)) || is_summary(row.text(0)))))
      return false;
    if (repeats_header(row)) return false;
    const bool has_amount = amount_ && amount;
    const bool says_missing = !row.is_blank(output_) && is_missing(row, output_);
    if (!y && !has_amount && !has_level && (!says_missing || is_missing(row, input_))) {
      // With neither u nor y, a row that begins with a number, or has nothing else, is a trial that was lost.
      const bool is_lost = is_missing(row, input_) && is_missing(row, output_) &&
                           (row.value(row.start()) || is_missing(row, row.start()) || says_missing);
      if (!is_lost) tally_.note_title(row);
      if (is_lost && !amount_) ++tally_.missing;
      return false;
    }
    // Only the last row can be a total without saying so.
    const double last = has_amount ? amount->value : y.value_or(-1);
    if (row.is_blank(input_) && rows_ > 0 && has_amount != y.has_value() &&
        std::abs(last - sum_) <= 1e-9 * std::abs(sum_)) {
      total_ = row;
      return false;
    }
    if (!y && !is_missing(row, output_)) row.fail("y = {} is not a number", row.shown(output_));
    return true;
  }

  /// Files that were joined repeat their header. A comment above it is the title of another block.
  bool repeats_header(const Row& row) {
    const Columns inputs = columns_named(row, header_.row.text(input_));
    const Columns outputs = columns_named(row, header_.row.text(output_));
    if (inputs.empty() || outputs.empty() || row.value(input_)) return false;
    if (inputs[0] != input_ || outputs[0] != output_)
      row.fail("this header has its columns in another order than the first");
    if (comment_) tally_.note_title(*comment_);
    return true;
  }

  void read_comment(const Row& words) {
    if (repeats_header(words)) return;
    const std::string first = words_of(words.text(0)).empty() ? "" : words_of(words.text(0)).front();
    if (names_neuron(first) && (has_digit(words.text(0)) || words.size() == 2)) tally_.note_title(words);
    if (words.size() == header_.row.size() && words.value(input_) && words.value(output_)) ++commented_;
    if (rows_ > 0) comment_ = words;
  }

  /// Even "runs" or "times" may be counts.
  void find_other_numbers(const Row& first) {
    is_numbered_ =
        input_ != 0 && output_ != 0 && !tally_.is_group_column(0) && (first.value(0) || first.is_blank(0));
    for (std::size_t j = header_.row.is_blank(0) && header_.row.size() > 0 ? 1 : 0;
         j < first.size() && !other_numbers_; ++j) {
      if (j != input_ && j != output_ && !tally_.is_group_column(j) && first.value(j)) other_numbers_ = j;
    }
  }

  /// Trials repeat their pairs of u and y, and long form does not.
  void require_clear_amounts() const {
    if (!amount_ && other_numbers_ && !tally_.first_repeat) {
      header_.row.fail(
          "column {0} ({1}) may hold counts or probabilities; give --count {0} if so, or --count none "
          "if each row is one trial",
          *other_numbers_ + 1, header_.row.shown(*other_numbers_));
    }
    if (amount_ && tally_.first_repeat && !says_count(header_.row.text(*amount_))) {
      tally_.first_repeat->fail(
          "this u and y came before; give --count {} to add up the counts under {}, or --count none "
          "if each row is one trial",
          *amount_ + 1, header_.row.shown(*amount_));
    }
  }

  /// Both a tuning curve and a response that is not binned would seem to reveal u, whatever the channel.
  void require_laws(const Matrix& matrix, const std::string& name) const {
    const bool is_whole = std::ranges::all_of(matrix.values, [](double y) { return y == std::floor(y); });
    const auto trials = static_cast<std::size_t>(std::reduce(matrix.trials.begin(), matrix.trials.end()));
    require(amount_ || is_whole || trials < 2 * matrix.rows.size() || 2 * matrix.values.size() <= trials,
            "{} has {} different values of y in {} trials, which says nothing of their law; round y to a few "
            "bins",
            name, matrix.values.size(), trials);
    const bool is_plain = amount_ ? says_count(header_.row.text(*amount_)) : is_whole;
    if (matrix.trials.empty() || rows_ != tally_.lines || matrix.values.size() < 2 ||
        (is_plain && has_word(header_.row.text(output_), " y ")))
      return;
    header_.row.fail(
        "each u has one number under {}, which looks like a total or a mean and not a law; give the "
        "trials with each y a column, as in \"u,0,1\", or give firing probabilities as binary:P0,P1,…; "
        "if u does fix y, use the header \"u,y,count\"",
        header_.row.shown(output_));
  }

  TableReader& table_;
  const ChannelOptions& options_;
  ListHeader header_;
  Tally tally_;
  std::size_t input_ = one_column(header_.row, header_.inputs, "--input").value_or(0);
  std::size_t output_ = one_column(header_.row, header_.outputs, "--response").value_or(0);
  std::optional<std::size_t> amount_ = one_column(header_.row, header_.amounts, "--count");
  std::optional<std::size_t> other_numbers_;
  bool is_numbered_ = false;  ///< the first column has numbers or nothing, and no role
  std::size_t rows_ = 0;
  double sum_ = 0;
  double commented_ = 0;
  GapCheck gaps_;
  std::optional<Place> total_;
  std::optional<Place> comment_;
};

/// Whether the row is the first of the list under this header, even a faulty one.
bool begins_list(const ListHeader& header, const Row& row) {
  const std::size_t u = header.inputs[0];
  const std::size_t y = header.outputs[0];
  const bool has_level = number_label(row, u, Role::input).has_value();
  const bool has_response = response(row, y) || (is_missing(row, y) && !row.is_blank(y));
  // A comment is more often a title than a header, so its rows must fit well.
  if (header.row.is_comment)
    return has_response && row.size() == header.row.size() && (has_level || !row.value(u));
  return has_level || has_response;
}

/// Passes the titles and the header of a list whose columns are found by their headings.
std::optional<ListHeader> take_named_header(TableReader& table, const ChannelOptions& options) {
  std::optional<ListHeader> header;
  std::size_t at = 0;
  int wide_rows = 0;
  for (std::size_t i = 0; i < max_preamble && table.peek(i) != nullptr; ++i) {
    const Row& row = *table.peek(i);
    if (header && !row.is_comment && header->row.lacks_corner(row) && row.value(row.size() - 1)) {
      header->row.indent();
      header = list_header(header->row, options);
    }
    if (!header || row.is_comment || !begins_list(*header, row)) {
      // A comment below a header only describes it.
      if (row.is_comment && header && !header->row.is_comment) continue;
      if (!header && row.value(1) && row.size() > wide_row && ++wide_rows > 2) break;
      if (auto found = list_header(row.without_comment_mark(), options)) {
        header = std::move(found);
        at = i;
      }
      continue;
    }
    if (role(row.text(header->inputs[0])) == Role::input) break;  // it was a title above a matrix
    for (std::size_t k = 0; k < at; ++k) {
      if (const Row& above = *table.peek(k);
          above.count(header->inputs[0]) && above.value(header->outputs[0]) && !above.is_comment)
        above.fail("there are data above the header, which is on {}", header->row.here());
    }
    table.skip(at + 1);
    return header;
  }
  return std::nullopt;
}

/// The same where --input and --response give numbers, and so no header is needed.
std::optional<ListHeader> take_numbered_header(TableReader& table, const ChannelOptions& options,
                                               const ListHeader& columns) {
  const std::size_t y = columns.outputs[0];
  const std::optional<std::size_t> first = table.find([&](const Row& row) {
    // pandas heads its index with nothing, and columns that have no names with their numbers.
    const bool numbers_columns =
        row.is_blank(0) && row.name(1) == "0" && row.count(y) == static_cast<Count>(y) - 1;
    if (row.is_comment || row.is_header() || (numbers_columns && row.number == 1)) return false;
    return row.value(y) || truth_value(row.text(y)) ||
           (number_label(row, columns.inputs[0], Role::input) &&
            (response(row, y) || (is_missing(row, y) && y < row.cells.size())));
  });
  if (!first) return std::nullopt;
  return list_header(table.take_header(*first, table.peek(*first)->size()), options);
}

}  // namespace

std::optional<MeasuredChannels> read_list(TableReader& table, const ChannelOptions& options) {
  const std::optional<ListHeader> numbered = list_header(Row(), options);
  const std::optional<ListHeader> header =
      numbered ? take_numbered_header(table, options, *numbered) : take_named_header(table, options);
  if (!header) return std::nullopt;
  return ListReader(table, options, *header).read();
}

}  // namespace antiphon::detail
