#include "antiphon/decode.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "commands/command.hpp"
#include "commands/matrix_option.hpp"
#include "commands/setting_options.hpp"

namespace antiphon::commands {
namespace {

/// Text output lists an unexcited node from this posterior on.
constexpr double doubtful = 0.01;

Decoding read_decoding(const Arguments& arguments) {
  if (one_of(arguments, {"s", "prevalence"}).empty()) refuse("-s or --prevalence is missing");
  const std::vector<Rule> asked = rules(arguments);
  if (asked.size() > 1) refuse("decode takes one --rule");
  Decoding decoding{.rule = asked.front()};
  if (arguments.has("s")) decoding.s = arguments.integer("s");
  if (arguments.has("prevalence")) decoding.prevalence = arguments.real("prevalence");
  if (arguments.has("d")) decoding.threshold = arguments.real("d");
  return decoding;
}

void write_decode_rows(const Decoded& decoded, const std::vector<std::string>& labels, Output& output) {
  std::vector<Count> excited(decoded.posteriors.size());
  for (const Count j : decoded.excited) excited[static_cast<std::size_t>(j)] = 1;
  std::vector<std::size_t> order(excited.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t j) { return std::tuple(-excited[j], -decoded.posteriors[j], j); });
  for (const std::size_t j : order) {
    Table& row = output.row();
    if (labels.empty()) {
      row.integer("node", static_cast<Count>(j) + 1);
    } else {
      row.text("node", labels[j]);
    }
    row.integer("excited", excited[j]).real("posterior", decoded.posteriors[j]);
    row.text("status", decoded.status ? name(*decoded.status) : "");
    if (decoded.threshold) row.real("threshold", *decoded.threshold);
    if (excited[j] == 0 && decoded.posteriors[j] < doubtful && j != order.front()) output.leave_unlisted();
  }
}

void run_decode(const Arguments& arguments, const Execution& execution, Output& output) {
  const Execution setup = part_of(execution, 0, 0);
  const Decoding decoding = read_decoding(arguments);
  const Channels channels(arguments, setup);
  if (channels.size() != 1) refuse("decode takes one channel, but -c gives {}", channels.size());
  const LabelledNetwork plan = read_matrix(arguments, setup, output);
  channels.for_each([&](const LabelledChannel& labelled) {
    const Observations observed =
        read_observations(arguments.table("observed"), plan, labelled.channel, setup);
    output.read(observed.reading);
    write_decode_rows(decode(labelled.channel, plan.network, observed.outputs, decoding, execution),
                      plan.alpha_labels, output);
  });
}

std::vector<Option> decode_options() {
  const auto size = [](const char* name, const char* letter, const char* help) {
    return Option{.name = name, .letter = letter, .kind = Kind::integer, .help = help};
  };
  return with_channel_options({
      {.name = "matrix",
       .kind = Kind::text,
       .help = "the 0/1 links, with a row for each α-node",
       .placeholder = "FILE",
       .required = true},
      {.name = "observed",
       .kind = Kind::text,
       .help = "the output of each β-node; a blank or NA is a missing one",
       .placeholder = "FILE",
       .required = true},
      size("excited", "s", "the number of excited α-nodes"),
      {.name = "prevalence",
       .kind = Kind::real,
       .help = "in place of -s: the chance that each α-node is excited"},
      rule_option("efficient"),
      {.name = "threshold",
       .letter = "d",
       .kind = Kind::real,
       .help = "the input at which an α-node fires under the neuronal or separate rule; the best if absent"},
      size("alpha-nodes", "M", "the number of α-nodes, which tells which way round the matrix is"),
      size("beta-nodes", "N", "the number of β-nodes, which tells the same"),
  });
}

}  // namespace

Command decode_command() {
  return {
      .name = "decode",
      .summary = "name the excited nodes from a network and its observed outputs",
      .example =
          "antiphon decode -c or:p0=0.01,p1=0.95 --matrix plan.csv --observed plate.csv --prevalence 0.01",
      .options = decode_options(),
      .run = run_decode};
}

}  // namespace antiphon::commands
