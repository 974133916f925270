#include "antiphon/decode.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "commands/command.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

/// Text output lists an unexcited node from this posterior on.
constexpr double doubtful = 0.01;

Decoding read_decoding(const Arguments& arguments) {
  arguments.one_of({"s", "prevalence"});
  const std::vector<Rule> asked = rules(arguments);
  if (asked.size() > 1) refuse("decode takes one --rule");
  Decoding decoding{.rule = asked.front()};
  if (arguments.has("s")) decoding.s = arguments.integer("s");
  if (arguments.has("prevalence")) decoding.prevalence = arguments.real("prevalence");
  if (arguments.has("d")) decoding.threshold = arguments.real("d");
  return decoding;
}

void write_decode_rows(const Decoded& decoded, const std::vector<std::string>& labels, Job& job) {
  std::vector<Count> excited(decoded.posteriors.size());
  for (const Count j : decoded.excited) excited[static_cast<std::size_t>(j)] = 1;
  std::vector<std::size_t> order(excited.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](std::size_t j) { return std::tuple(-excited[j], -decoded.posteriors[j], j); };
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  for (const std::size_t j : order) {
    Table& row = job.row();
    if (labels.empty()) {
      row.integer("node", static_cast<Count>(j) + 1);
    } else {
      row.text("node", labels[j]);
    }
    row.integer("excited", excited[j]).real("posterior", decoded.posteriors[j]);
    row.text("status", decoded.status ? name(*decoded.status) : "");
    if (decoded.threshold) row.real("threshold", *decoded.threshold);
  }
  const auto is_listed = [&](std::size_t j) { return excited[j] == 1 || decoded.posteriors[j] >= doubtful; };
  job.listed_rows = std::max<std::size_t>(std::count_if(order.begin(), order.end(), is_listed), 1);
}

void run_decode(Job& job) {
  const Decoding decoding = read_decoding(job.arguments);
  if (job.channels.size() != 1) refuse("decode takes one channel, but -c gives {}", job.channels.size());
  const LabelledNetwork plan = read_matrix(job);
  job.for_each_channel(1, [&](const LabelledChannel& labelled) {
    const Channel& channel = labelled.channel;
    const Observations observed =
        read_observations(job.arguments.table("observed"), plan, channel, job.step(0));
    job.read(observed.reading);
    write_decode_rows(decode(channel, plan.network, observed.outputs, decoding, job.step()),
                      plan.alpha_labels, job);
  });
}

std::vector<Option> decode_options() {
  return with_channel_options({
      required({"matrix", Kind::file, "the 0/1 links, with a row for each α-node"}),
      required({"observed", Kind::file, "the output of each β-node; a blank or NA is a missing one"}),
      excited_option.with_kind(Kind::integer).with_help("the number of excited α-nodes"),
      prevalence_option.with_kind(Kind::real),
      rule_option("efficient"),
      threshold_option.with_kind(Kind::real),
      alpha_nodes_option.with_kind(Kind::integer)
          .with_help("the number of α-nodes, which tells which way round the matrix is"),
      beta_nodes_option.with_kind(Kind::integer).with_help("the number of β-nodes, which tells the same"),
  });
}

}  // namespace

Command decode_command() {
  return {
      .name = "decode",
      .summary = "name the excited nodes from a network and its observed outputs",
      .caption = "Nodes decoded from the observed outputs",
      .example =
          "antiphon decode -c or:p0=0.01,p1=0.95 --matrix plan.csv --observed plate.csv --prevalence 0.01",
      .options = decode_options(),
      .run = run_decode};
}

}  // namespace antiphon::commands
