#include "commands/framework/output.hpp"

#include <numbers>
#include <utility>

#include "commands/framework/channels.hpp"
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

}  // namespace

Unit parse_unit(std::string_view word) {
  const std::string lower = text::lower_case(text::trim(word));
  if (lower != "nats" && lower != "bits") refuse("unknown unit '{}': the choices are nats, bits", word);
  return lower == "nats" ? Unit::nats : Unit::bits;
}

std::string name_in(Unit unit, std::string_view name) {
  std::string renamed(name);
  if (unit == Unit::bits && (name.ends_with("_nats") || name.ends_with("_nats2"))) {
    renamed.replace(name.rfind("nats"), 4, "bits");
  }
  return renamed;
}

Table& Output::row() {
  pending_.end_row();
  if (pending_.rows() >= chunk_rows) flush();
  return pending_;
}

Table& Output::row(const LabelledChannel& channel, std::size_t count) {
  Table& table = row().text("channel", channel.channel.name(), count);
  for (const auto& [name, value] : channel.swept) {
    const std::size_t columns = table.columns().size();
    table.real(std::string(swept_prefix) + name, value, count);
    if (table.columns().size() > columns) table.columns().back().swept = true;
  }
  if (sink_.for_display && !channel.swept.empty()) table.text("sweep", channel.sweep, count);
  if (!channel.values.empty()) table.text("values", channel.values, count);
  return table;
}

void Output::flush() {
  pending_.end_row();
  if (pending_.rows() == 0) return;
  delivered_ += pending_.rows();
  check_rows(static_cast<double>(delivered_));
  Table chunk = std::exchange(pending_, pending_.header());
  for (Column& column : chunk.columns()) {
    convert(column, unit_);
    if (!column.swept) continue;
    std::string plain = column.name.substr(swept_prefix.size());
    if (chunk.find(plain) == nullptr) column.name = std::move(plain);
  }
  sink_.rows(std::move(chunk));
}

}  // namespace antiphon::commands
