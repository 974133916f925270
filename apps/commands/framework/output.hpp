#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "commands/framework/table.hpp"

namespace antiphon::commands {

struct LabelledChannel;

enum class Unit { nats, bits };

/// "nats" or "bits" in any letter case; anything else throws InvalidInput.
Unit parse_unit(std::string_view word);

/// The name that a column in nats takes in this unit.
std::string name_in(Unit unit, std::string_view name);

/// How a run that gave rows ended.
enum class Outcome {
  done,
  inconsistent,  ///< a check failed: exit status 1
  interrupted,   ///< the user stopped it, and the rows are those finished by then
};

/// Where results go. Rows come in chunks; a later chunk has the columns of an earlier one, and may add more.
struct Sink {
  std::function<void(Table&& chunk)> rows;
  std::function<void(const std::string& note)> note;
  /// Whether a run with ranges in its channels adds the column `sweep`: each channel's spec as it was typed.
  bool wants_sweep = false;
};

/// What a command writes to, always in nats.
///
///     output.row(channel).integer("s", s).real("rate_nats", rate);
///
/// A row ends when the next begins or the run ends, and a column that got no cell gets an empty one.
class Output {
 public:
  /// A good number of rows to compute in one batch call.
  static constexpr std::size_t chunk_rows = 32768;

  Output(Sink sink, Unit unit) : sink_(std::move(sink)), unit_(unit) {}

  /// Begins a row.
  Table& row();

  /// Begins `count` rows with the `channel` column, its swept parameters and any `values` that it was given.
  Table& row(const LabelledChannel& channel, std::size_t count = 1);

  /// A remark for standard error, or a warning in Python.
  void note(const std::string& remark) const { sink_.note(remark); }

  /// Delivers the rows that remain.
  void flush();

  Outcome outcome = Outcome::done;

 private:
  Sink sink_;
  Unit unit_;
  Table pending_;
  std::size_t delivered_ = 0;
};

}  // namespace antiphon::commands
