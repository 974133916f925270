#include <algorithm>
#include <span>

#include "antiphon/capacity.hpp"
#include "antiphon/debiased.hpp"
#include "antiphon/expansion.hpp"
#include "antiphon/optimum.hpp"
#include "commands/command.hpp"
#include "commands/framework/estimates.hpp"

namespace antiphon::commands {
namespace {

/// Points in the form that batch calls take.
struct Batch {
  Integers s;
  Reals theta;
  Reals lambda;
  Reals load;

  std::size_t size() const { return s.size(); }

  void add(const Point& point) {
    s.push_back(point.s);
    theta.push_back(point.theta);
    lambda.push_back(point.lambda);
    load.push_back(point.load());
  }

  void clear() {
    s.clear();
    theta.clear();
    lambda.clear();
    load.clear();
  }
};

/// New cells at the end of a column, for a batch call to fill.
template <class Number>
std::span<Number> grow(std::vector<Number>& cells, std::size_t count) {
  cells.resize(cells.size() + count);
  return std::span(cells).last(count);
}

void add_points(Table& table, const Batch& batch) {
  std::ranges::copy(batch.s, grow(table.integers("s"), batch.size()).begin());
  std::ranges::copy(batch.theta, grow(table.reals("theta"), batch.size()).begin());
  std::ranges::copy(batch.lambda, grow(table.reals("lambda"), batch.size()).begin());
}

std::string column_of(Rule rule) { return std::string(name(rule)) + "_nats"; }

void add_capacities(Table& table, const Channel& channel, const Batch& batch, Rule rule,
                    const Execution& execution) {
  const bool counted = has_counts(channel);
  capacity(channel, batch.s, batch.load, grow(table.reals(column_of(rule)), batch.size()), rule,
           part_of(execution, 0, counted ? 0.05 : 1));
  if (!counted) return;
  std::vector<Estimate> estimates(batch.size());
  debiased_capacity(channel, batch.s, batch.load, estimates, rule, part_of(execution, 0.05, 1));
  add_estimates(table, std::string(name(rule)), estimates);
}

void add_expansions(Table& table, const Channel& channel, const Batch& batch, const Execution& execution) {
  // Many s usually share each λ.
  Reals distinct = batch.lambda;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  std::vector<Expansion> expansions(distinct.size());
  expansion(channel, distinct, expansions, execution);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Expansion& found =
        expansions[std::ranges::lower_bound(distinct, batch.lambda[i]) - distinct.begin()];
    table.real("limit_nats", found.limit).real("expansion_nats", found.at(batch.s[i]));
  }
}

void run_table(const Arguments& arguments, const Execution& execution, Output& output) {
  const Points points(arguments, output);
  const std::vector<Rule> chosen = rules(arguments);
  const bool asymptotic = arguments.flag("asymptotic");
  const auto steps = static_cast<double>(chosen.size() + (asymptotic ? 1 : 0));
  const Channels channels(arguments, execution);
  check_rows(static_cast<double>(channels.size()) * static_cast<double>(points.size()));

  Batch batch;
  const auto tabulate = [&](const Execution& part, const LabelledChannel& labelled) {
    double done = 0;
    const auto next_step = [&] {
      const double from = done;
      done += static_cast<double>(batch.size()) / (steps * static_cast<double>(points.size()));
      return part_of(part, from, done);
    };
    const auto write = [&] {
      Table& table = output.row(labelled, batch.size());
      add_points(table, batch);
      for (const Rule rule : chosen) add_capacities(table, labelled.channel, batch, rule, next_step());
      if (asymptotic) add_expansions(table, labelled.channel, batch, next_step());
      batch.clear();
    };
    points.for_each([&](const Point& point) {
      if (batch.size() == Output::chunk_rows) write();
      batch.add(point);
    });
    write();
  };
  for_each_combination(execution, tabulate, channels);
}

void mark_optima(const Arguments& arguments, const Execution& execution, Output& output) {
  const Integers& s = arguments.integers("s");
  std::vector<Optimum> optima(s.size());
  const auto mark = [&](const Execution& part, const LabelledChannel& labelled, Rule rule) {
    optimum(labelled.channel, s, optima, rule, part);
    for (std::size_t i = 0; i < s.size(); ++i) {
      const Optimum& best = optima[i];
      if (best.status != Status::ok && best.status != Status::tie) continue;
      Reals loads = best.ties;
      loads.push_back(s[i] == infinite ? best.lambda : best.theta);
      for (const double load : loads) {
        output.row(labelled)
            .integer("s", s[i])
            .real("theta", load)
            .real("lambda", InputLaw(s[i], load).lambda())
            .real(column_of(rule), best.capacity);
      }
    }
  };
  for_each_combination(execution, mark, Channels(arguments), rules(arguments));
}

Plot plot_table(const Arguments& arguments) {
  Plot picture{.x = {arguments.has("lambda") ? "lambda" : "theta", "s"},
               .y_label = "capacity ({unit} per β-node)",
               .marks = mark_optima,
               .marks_label = "optimum"};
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
          .example = "antiphon table -c or:p0=0.05,p1=0.9 -s 1,2,5 --theta 0.1..0.5/5",
          .options = with_channel_options(
              {excited_option(Kind::integers_or_inf),
               theta_option(),
               lambda_option(),
               rule_option("efficient,neuronal"),
               {.name = "asymptotic", .help = "add the efficient rule's Poisson limit and 1/s expansion"}}),
          .run = run_table,
          .plot = plot_table};
}

}  // namespace antiphon::commands
