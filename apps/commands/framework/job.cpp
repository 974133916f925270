#include "commands/framework/job.hpp"

#include <array>
#include <numbers>
#include <utility>

#include "commands/framework/destination.hpp"
#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

/// A swept parameter keeps this prefix only where the command has a column of the same name.
constexpr std::string_view swept_prefix = "channel_";

void convert(Column& column, Unit unit) {
  std::string renamed = name_in(unit, column.name);
  if (renamed == column.name) return;
  const double bit = std::numbers::ln2;
  const double divisor = column.name.ends_with('2') ? bit * bit : bit;
  for (double& value : std::get<Reals>(column.cells)) value /= divisor;
  column.name = std::move(renamed);
}

/// Throws if an option is missing, or if a file to be written cannot be, or if another option writes it.
Arguments& checked(Arguments& arguments) {
  arguments.check_required();
  const Names names = arguments.written_files();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& path = arguments.text(names[i]);
    Destination::check(path);
    for (std::size_t j = 0; j < i; ++j) {
      if (!Destination::collide(arguments.text(names[j]), path)) continue;
      refuse("{} {} would replace another result, that of {} {}", arguments.option(names[i]).spelling(), path,
             arguments.option(names[j]).spelling(), arguments.text(names[j]));
    }
  }
  return arguments;
}

void check_not_written(const std::string& input, const Arguments& arguments) {
  for (const std::string_view name : arguments.written_files()) {
    const std::string& path = arguments.text(name);
    if (Destination::would_replace(path) && same_file(path, input))
      refuse("{} {} would replace a file that the command reads", arguments.option(name).spelling(), path);
  }
}

}  // namespace

Unit parse_unit(std::string_view word) {
  constexpr std::array<std::string_view, 2> names{"nats", "bits"};
  return static_cast<Unit>(text::place_of(word, names, "unknown unit"));
}

std::string name_in(Unit unit, std::string_view name) {
  std::string renamed(name);
  if (unit == Unit::bits && (name.ends_with("_nats") || name.ends_with("_nats2"))) {
    renamed.replace(name.rfind("nats"), 4, "bits");
  }
  return renamed;
}

Job::Job(Arguments& given, Unit table_unit, const Execution& execution, Sink sink)
    : arguments(checked(given)),
      unit(table_unit),
      channels(given, part_of(execution, 0, 0)),
      execution_(execution),
      sink_(std::move(sink)) {
  for (const Reading& reading : channels.readings()) read(reading);
}

Job::Job(const Job& earlier, Sink sink)
    : arguments(earlier.arguments),
      unit(earlier.unit),
      channels(earlier.channels),
      execution_(earlier.execution_),
      sink_(std::move(sink)) {}

void Job::for_each_channel(std::size_t rows_each, const std::function<void(const LabelledChannel&)>& visit) {
  planned_ = static_cast<double>(channels.size()) * static_cast<double>(rows_each);
  check_rows(planned_);
  channels.for_each(visit);
}

Execution Job::step(double rows) {
  const double from = done_ / planned_;
  done_ += rows;
  report_progress(execution_, from);
  return part_of(execution_, from, done_ / planned_);
}

void Job::read(const Reading& reading) const {
  for (const auto& file : reading.files) check_not_written(file, arguments);
  for (const std::string& remark : reading.notes) note(remark);
  if (sink_.read && !reading.summary.empty()) sink_.read(reading);
}

Table& Job::row() {
  pending_.end_row();
  if (pending_.rows() >= chunk_rows) flush();
  return pending_;
}

Table& Job::row(const LabelledChannel& labelled, std::size_t count) {
  Table& table = row().text("channel", labelled.channel.name(), count);
  for (const auto& [name, value] : labelled.swept) {
    const std::size_t columns = table.columns().size();
    table.real(std::string(swept_prefix) + name, value, count);
    if (table.columns().size() > columns) table.columns().back().swept = true;
  }
  if (sink_.for_display && !labelled.swept.empty()) table.text("sweep", labelled.sweep, count);
  if (!labelled.values.empty()) table.text("values", labelled.values, count);
  return table;
}

void Job::flush() {
  pending_.end_row();
  if (pending_.rows() == 0) return;
  delivered_ += pending_.rows();
  check_rows(static_cast<double>(delivered_));
  Table chunk = std::exchange(pending_, pending_.header());
  for (Column& column : chunk.columns()) {
    convert(column, unit);
    if (!column.swept) continue;
    std::string plain = column.name.substr(swept_prefix.size());
    if (chunk.find(plain) == nullptr) column.name = std::move(plain);
  }
  sink_.rows(std::move(chunk));
}

}  // namespace antiphon::commands
