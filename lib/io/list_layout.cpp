#include "io/list_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "io/labels.hpp"
#include "io/tally.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// The columns with this role; only those headed by the very letter, if there are any.
std::vector<std::size_t> columns_for(const SheetRow& header, Role wanted) {
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (role(header.text(j)) == wanted) found.push_back(j);
  }
  const auto is_synonym = [&](std::size_t j) { return !is_symbol(header.text(j)); };
  if (!std::ranges::all_of(found, is_synonym)) std::erase_if(found, is_synonym);
  return found;
}

bool has_whole_values(const Matrix& matrix) {
  return std::ranges::all_of(matrix.values, [](double y) { return y == std::floor(y); });
}

class ListReader {
 public:
  ListReader(DelimitedReader& reader, SheetRow header) : reader_(reader), header_(std::move(header)) {
    // R's write.table leaves no heading over its row names.
    const bool is_longer = reader_.fields().size() == header_.size() + 1 && header_.width() == header_.size();
    if (is_longer && reader_.number(reader_.fields().back()) &&
        reader_.count(reader_.field(0)).value_or(2) <= 1) {
      header_.indent();
    }
    input_ = columns_for(header_, Role::input).front();
    output_ = columns_for(header_, Role::output).front();
    find_amounts();
  }

  /// Whether the record is a row of the list, even a bad one.
  bool is_at_data() const {
    if (reader_.is_comment()) return false;
    const bool has_level = level(reader_, reader_.field(input_)).has_value();
    const bool has_value = output_value().has_value();
    if (header_.is_comment()) return has_level && has_value && reader_.fields().size() == header_.size();
    const bool heads_matrix = is_symbol(reader_.field(0)) && !has_digit(reader_.field(0));
    return (has_level || has_value) && !heads_matrix;
  }

  void require_nothing_in(const Sheet& above) const {
    for (const SheetRow& row : above) {
      if (row.is_comment() || !level(reader_, row.text(input_)) || !reader_.number(row.text(output_)))
        continue;
      reader_.fail(row.line(),
                   fmt::format("there are data above the header, which is on line {}", header_.line()));
    }
  }

  Matrix read() {
    require_one(Role::input, "u");
    require_one(Role::output, "y");
    const std::optional<std::size_t> stranger = unknown_numbers();
    Tally tally(reader_, amounts_);
    do {
      if (!reader_.is_comment()) read_record(tally);
    } while (reader_.next());
    Matrix matrix = tally.matrix();
    if (!amount_) require_binned(matrix);
    // Trials repeat their pairs of u and y. A list that never does is a table, with its amounts somewhere.
    if (!amount_ && stranger && tally.first_repeat() == 0) {
      reader_.fail(header_.line(),
                   fmt::format("column {} ({}) may hold counts or probabilities; head it \"count\" or "
                               "\"p\" if so, or else remove it",
                               *stranger + 1, quoted(header_.text(*stranger))));
    }
    // Under a vaguer heading than "count", a list that does repeat may be trials with some other quantity.
    if (amount_ && tally.holds_counts() && tally.first_repeat() != 0 &&
        !is_plain_count(header_.text(*amount_))) {
      reader_.fail(tally.first_repeat(), fmt::format("this u and y came before; head the column {} \"count\" "
                                                     "to add them up, or remove it if each line is one trial",
                                                     quoted(header_.text(*amount_))));
    }
    if (tally.holds_counts()) require_no_tuning_curve(matrix);
    return matrix;
  }

 private:
  void find_amounts() {
    for (const Role amounts :
         {Role::count, Role::total, Role::frequency, Role::probability, Role::per_cent}) {
      const std::vector<std::size_t> found = columns_for(header_, amounts);
      // Beside probabilities, "n" or "total" is more likely the trials of the level than the count of a cell.
      const bool has_shares =
          !columns_for(header_, Role::probability).empty() || !columns_for(header_, Role::per_cent).empty();
      if (found.empty() || (has_shares && amounts != Role::probability && amounts != Role::per_cent &&
                            !is_plain_count(header_.text(found.front())))) {
        continue;
      }
      amount_ = found.front();
      amounts_ = amounts;
      rival_ = found.size() > 1 ? std::optional(found[1]) : std::nullopt;
      return;
    }
    // pandas heads the sizes of groups "0".
    if (header_.text(header_.size() - 1) == "0") {
      amount_ = header_.size() - 1;
      amounts_ = Role::frequency;
    }
  }

  static bool is_plain_count(std::string_view heading) {
    return text::lower_case(heading).starts_with("count");
  }

  void require_one(Role wanted, std::string_view meaning) const {
    const std::vector<std::size_t> found = columns_for(header_, wanted);
    if (found.size() > 1) fail_between(found[0], found[1], meaning);
    if (amount_ && rival_) fail_between(*amount_, *rival_, "the amount");
  }

  [[noreturn]] void fail_between(std::size_t a, std::size_t b, std::string_view meaning) const {
    reader_.fail(
        header_.line(),
        fmt::format("both {} and {} could be {}; rename or remove one{}", quoted(header_.text(a)),
                    quoted(header_.text(b)), meaning,
                    meaning == "y" ? ", or head a matrix with the values of y, as in \"u,0,1\"" : ""));
  }

  /// A column of numbers, in the first record, that is neither u nor y. Even "runs" or "times" may be counts.
  std::optional<std::size_t> unknown_numbers() const {
    for (std::size_t j = 0; j < header_.width(); ++j) {
      const bool is_row_number = j == 0 && header_.text(j).empty();
      if (j == input_ || j == output_ || is_row_number) continue;
      if (reader_.number(reader_.field(j))) return j;
    }
    return std::nullopt;
  }

  void read_record(Tally& tally) {
    const std::span<const std::string_view> fields = reader_.fields();
    if (!amount_ && fields.size() == header_.size() && unlabelled_total_ == 0) {
      const int u = plain_digits(fields[input_]);
      const int y = plain_digits(fields[output_]);
      if (u >= 0 && y >= 0) {
        sum_ += y;
        ++records_;
        return tally.add(reader_.line(), {.u = u}, y, {.value = 1});
      }
    }
    read_any_record(tally);
  }

  void read_any_record(Tally& tally) {
    const std::optional<Level> u = level(reader_, reader_.field(input_));
    const std::optional<double> y = output_value();
    const std::optional<PrintedNumber> amount =
        amount_ ? reader_.number(reader_.field(*amount_)) : PrintedNumber{.value = 1};
    if (!u || !y || !amount) return skip_or_fail(u.has_value(), y.has_value(), amount);
    for (std::size_t j = header_.width(); j < reader_.fields().size(); ++j) {
      if (reader_.number(reader_.field(j))) {
        reader_.fail(
            fmt::format("{} stands in column {}, which has no heading", quoted(reader_.field(j)), j + 1));
      }
    }
    // Only the last row can be a total without saying so.
    if (unlabelled_total_ != 0) reader_.fail(unlabelled_total_, not_a_level(reader_, ""));
    tally.add(reader_.line(), *u, *y, *amount);
    sum_ += amount_ ? amount->value : *y;
    ++records_;
  }

  std::optional<double> output_value() const {
    const auto label = number_label(reader_, reader_.field(output_));
    if (!label || !(label->words.empty() || label->names == Role::output)) return std::nullopt;
    return label->value;
  }

  /// Totals, notes and a repeated header are not data; anything else that is not a whole row is a fault.
  void skip_or_fail(bool has_level, bool has_value, const std::optional<PrintedNumber>& amount) {
    const std::string_view u = reader_.field(input_);
    const std::string_view y = reader_.field(output_);
    if (is_summary(u) || is_summary(y) || (!has_level && is_summary(reader_.field(0)))) return;
    if (u == header_.text(input_) && y == header_.text(output_)) return;
    const bool has_amount = amount_ && amount;
    if (!has_level && !has_value && !has_amount) return;
    const std::optional<PrintedNumber> last = amount_ ? amount : reader_.number(y);
    if (u.empty() && last && std::abs(last->value - sum_) <= 1e-9 * std::abs(sum_) &&
        !(amount_ && has_value)) {
      unlabelled_total_ = reader_.line();
      return;
    }
    if (!has_level) reader_.fail(not_a_level(reader_, u));
    if (!has_value) reader_.fail(fmt::format("y = {} is not a number", quoted(y)));
    reader_.fail(not_an_amount(reader_.field(amount_.value_or(0))));
  }

  /// If nearly every trial has an output of its own, y seems to reveal u, whatever the channel.
  void require_binned(const Matrix& matrix) const {
    const auto trials = static_cast<std::size_t>(std::reduce(matrix.trials.begin(), matrix.trials.end()));
    require(has_whole_values(matrix) || trials < 2 * matrix.rows.size() || 2 * matrix.values.size() <= trials,
            "{} has {} different values of y in {} trials, which says nothing of their law; round y to a few "
            "bins",
            reader_.name(), matrix.values.size(), trials);
  }

  /// "3 spikes in 50 trials" or "fires 0.4 of the time", once for each level, would read as a noiseless
  /// channel.
  void require_no_tuning_curve(const Matrix& matrix) const {
    if (records_ != matrix.rows.size() || matrix.values.size() < 2) return;
    const bool is_plain = amount_ ? is_plain_count(header_.text(*amount_)) : has_whole_values(matrix);
    if (is_plain && is_symbol(header_.text(output_))) return;
    reader_.fail(
        header_.line(),
        fmt::format("each u has one number under {}, which looks like a total or a mean and not a law; "
                    "give the trials with each y a column, as in \"u,0,1\", or give firing probabilities "
                    "as binary:P0,P1,…; if u does fix y, use the header \"u,y,count\"",
                    quoted(header_.text(output_))));
  }

  DelimitedReader& reader_;
  SheetRow header_;
  std::size_t input_ = 0;
  std::size_t output_ = 0;
  std::optional<std::size_t> amount_;
  std::optional<std::size_t> rival_;
  Role amounts_ = Role::count;
  double sum_ = 0;
  std::size_t records_ = 0;
  Count unlabelled_total_ = 0;
};

}  // namespace

bool is_list_header(const SheetRow& row) {
  const std::vector<std::size_t> inputs = columns_for(row, Role::input);
  const std::vector<std::size_t> outputs = columns_for(row, Role::output);
  if (inputs.empty() || outputs.empty()) return false;
  // A title's words run on: within the two fields, or between them if spaces separate the fields.
  const auto [first, last] = std::minmax(inputs.front(), outputs.front());
  for (std::size_t j = first; j <= last; ++j) {
    if (is_prose(row.text(j))) return false;
  }
  return true;
}

std::optional<Matrix> read_list(DelimitedReader& reader, const SheetRow& header, const Sheet& above) {
  ListReader list(reader, header);
  if (!list.is_at_data()) return std::nullopt;
  list.require_nothing_in(above);
  return list.read();
}

}  // namespace antiphon::detail
