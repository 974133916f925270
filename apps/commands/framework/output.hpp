#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "antiphon/data_table.hpp"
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
  std::function<void(const Reading& reading)> read = [](const Reading&) {};
  /// Whether to add the column `sweep`, the spec of a channel with ranges as it was typed.
  bool for_display = false;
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

  /// The unit of the table, in which options that give information are read too.
  Unit unit() const { return unit_; }

  /// Begins a row.
  Table& row();

  /// Begins `count` rows with the `channel` column, its swept parameters and any `values` that it was given.
  Table& row(const LabelledChannel& channel, std::size_t count = 1);

  /// A remark for standard error, or a warning in Python.
  void note(const std::string& remark) const { sink_.note(remark); }

  /// Call it for every table that is read. It passes on the notes, puts the summary in the heading of text
  /// output, and throws if the run would write over one of the files.
  void read(const Reading& reading) const { sink_.read(reading); }

  /// Delivers the rows that remain.
  void flush();

  Outcome outcome = Outcome::done;
  /// Text output lists only so many rows, and says how many it left out.
  std::size_t listed_rows = SIZE_MAX;

 private:
  Sink sink_;
  Unit unit_;
  Table pending_;
  std::size_t delivered_ = 0;
};

}  // namespace antiphon::commands
