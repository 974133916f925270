#include <algorithm>
#include <string>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/debiased.hpp"
#include "antiphon/expansion.hpp"
#include "antiphon/optimum.hpp"
#include "commands/command.hpp"
#include "commands/points.hpp"

namespace antiphon::commands {
namespace {

/// Points in the form that batch calls take.
struct Batch {
  Integers s;
  Reals theta;
  Reals lambda;
  Reals load;
};

std::string column_of(Rule rule) { return std::string(name(rule)) + "_nats"; }

void add_capacities(Table& table, const Channel& channel, const Batch& batch, Rule rule,
                    const Execution& execution) {
  const bool counted = has_counts(channel);
  Reals nats(batch.s.size());
  capacity(channel, batch.s, batch.load, nats, rule, part_of(execution, 0, counted ? plain_share : 1));
  table.reals(column_of(rule), nats);
  if (!counted) return;
  std::vector<Estimate> estimates(nats.size());
  debiased_capacity(channel, batch.s, batch.load, estimates, rule, part_of(execution, plain_share, 1));
  for (const Estimate& estimate : estimates) add_estimate(table, name(rule), estimate);
}

void add_expansions(Table& table, const Channel& channel, const Batch& batch, const Execution& execution) {
  // Many s usually share each λ.
  Reals distinct = batch.lambda;
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::vector<Expansion> expansions(distinct.size());
  expansion(channel, distinct, expansions, execution);
  for (std::size_t i = 0; i < batch.s.size(); ++i) {
    const Expansion& found =
        expansions[std::lower_bound(distinct.begin(), distinct.end(), batch.lambda[i]) - distinct.begin()];
    table.real("limit_nats", found.limit).real("expansion_nats", found.at(batch.s[i]));
  }
}

void run_table(Job& job) {
  const Points points(job);
  const std::vector<Rule> chosen = rules(job.arguments);
  const bool asymptotic = job.arguments.flag("asymptotic");
  Batch batch;
  job.for_each_channel(points.size(), [&](const LabelledChannel& labelled) {
    const auto write = [&] {
      const double share =
          static_cast<double>(batch.s.size()) / static_cast<double>(chosen.size() + (asymptotic ? 1 : 0));
      Table& table = job.row(labelled, batch.s.size());
      table.integers("s", batch.s).reals("theta", batch.theta).reals("lambda", batch.lambda);
      for (const Rule rule : chosen) add_capacities(table, labelled.channel, batch, rule, job.step(share));
      if (asymptotic) add_expansions(table, labelled.channel, batch, job.step(share));
      batch.s.clear();
      for (Reals* const each : {&batch.theta, &batch.lambda, &batch.load}) each->clear();
    };
    points.for_each([&](const Point& point) {
      if (batch.s.size() == Job::chunk_rows) write();
      batch.s.push_back(point.s);
      batch.theta.push_back(point.theta);
      batch.lambda.push_back(point.lambda);
      batch.load.push_back(point.load());
    });
    write();
  });
}

void mark_optima(Job& job) {
  const Integers& s = job.arguments.integers("s");
  const std::vector<Rule> chosen = rules(job.arguments);
  std::vector<Optimum> optima(s.size());
  job.for_each_channel(chosen.size(), [&](const LabelledChannel& labelled) {
    for (const Rule rule : chosen) {
      optimum(labelled.channel, s, optima, rule, job.step());
      for (std::size_t i = 0; i < s.size(); ++i) {
        Optimum& best = optima[i];
        if (best.status != Status::ok && best.status != Status::tie) continue;
        best.ties.push_back(s[i] == infinite ? best.lambda : best.theta);
        for (const double load : best.ties) {
          Table& row = job.row(labelled).integer("s", s[i]).real("theta", load);
          row.real("lambda", InputLaw(s[i], load).lambda()).real(column_of(rule), best.capacity);
        }
      }
    }
  });
}

Plot plot_table(const Arguments& arguments) {
  Plot picture{.x = {arguments.has("lambda") ? "lambda" : "theta", "s"},
               .y_label = "capacity",
               .in_unit = true,
               .optima = mark_optima};
  for (const Rule rule : rules(arguments)) {
    const std::string stem(name(rule));
    picture.layers.push_back({.y = column_of(rule), .label = stem});
    picture.layers.push_back({.y = stem + "_debiased_nats", .label = stem + ", debiased"});
  }
  picture.layers.push_back({.y = "limit_nats", .label = "Poisson limit"});
  picture.layers.push_back({.y = "expansion_nats", .label = "1/s expansion"});
  return picture;
}

}  // namespace

Command table_command() {
  return {.name = "table",
          .summary = "the capacity at given s and θ or λ",
          .caption = "Capacity for each law of the input",
          .example = "antiphon table -c or:p0=0.05,p1=0.9 -s 1,2,5 --theta 0.1..0.5/5",
          .options = with_channel_options(
              {required(excited_or_inf_option),
               theta_option,
               lambda_option,
               rule_option("efficient,neuronal"),
               {"asymptotic", Kind::flag, "add the efficient rule's Poisson limit and 1/s expansion"}}),
          .run = run_table,
          .plot = plot_table};
}

}  // namespace antiphon::commands
