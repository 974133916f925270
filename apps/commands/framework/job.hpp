#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "antiphon/execution.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/channels.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::commands {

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
  std::function<void(const Reading& reading)> read{};  ///< may be unset
  /// Whether to add the column `sweep`, the spec of a channel with ranges as it was typed.
  bool for_display = false;
};

/// One run of a command: its arguments and channels, its progress, and its rows, which it writes in nats.
///
///     job.for_each_channel(sizes.size(), [&](const LabelledChannel& labelled) {
///       for (const Count s : sizes) {
///         const double nats = compute(labelled.channel, s, job.step());
///         job.row(labelled).integer("s", s).real("rate_nats", nats);
///       }
///     });
///
/// A row ends when the next begins or the run ends, and a column that got no cell gets an empty one.
class Job {
 public:
  /// A good number of rows to compute in one batch call.
  static constexpr std::size_t chunk_rows = 32768;

  /// Checks the options and the files to be written, and reads the channels. It refers to `execution`.
  Job(Arguments& given, Unit table_unit, const Execution& execution, Sink sink);

  /// A further table on the same channels, since a pipe cannot be read again.
  Job(const Job& earlier, Sink sink);

  /// Visits each channel, unless `rows_each` for all of them would pass `max_rows`. A refusal names the
  /// channel at which it arose.
  void for_each_channel(std::size_t rows_each, const std::function<void(const LabelledChannel&)>& visit);

  /// The execution for the work of so many of those rows. Throws Interrupted if the run is to stop.
  Execution step(double rows = 1);

  /// Begins a row.
  Table& row();

  /// Begins `count` rows with the `channel` column, its swept parameters and any `values` that it was given.
  Table& row(const LabelledChannel& labelled, std::size_t count = 1);

  /// A remark for standard error, or a warning in Python.
  void note(const std::string& remark) const { sink_.note(remark); }

  /// Call it for every table that is read. It passes on the notes, puts the summary in the heading of text
  /// output, and throws if the run would write over one of the files.
  void read(const Reading& reading) const;

  /// Delivers the rows that remain.
  void flush();

  Arguments& arguments;
  const Unit unit;  ///< of the table, and of options that give information
  const Channels channels;
  Outcome outcome = Outcome::done;
  std::size_t listed_rows = SIZE_MAX;  ///< text output lists only so many, and says how many it left out

 private:
  const Execution& execution_;
  Sink sink_;
  double planned_ = 1;
  double done_ = 0;
  Table pending_;
  std::size_t delivered_ = 0;
};

}  // namespace antiphon::commands
