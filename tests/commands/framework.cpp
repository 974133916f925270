#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "antiphon/families.hpp"
#include "commands/command.hpp"
#include "commands/framework/grid.hpp"
#include "commands/framework/lists.hpp"
#include "support.hpp"

using namespace antiphon;
using namespace antiphon::commands;

namespace {

const Execution one_thread;

Sink collect_into(Table& table) {
  return {.rows = [&table](Table&& chunk) { table.append(chunk); }, .note = [](const std::string&) {}};
}

template <class Cells>
const Cells& cells(const Table& table, std::string_view name) {
  REQUIRE(table.find(name) != nullptr);
  return std::get<Cells>(table.find(name)->cells);
}

}  // namespace

TEST_CASE("even points are the doubles nearest to their decimals") {
  CHECK(parse_reals("0.1..0.9/9") == Reals{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9});
  CHECK(parse_reals("0.3..-0.3/7") == Reals{0.3, 0.2, 0.1, 0, -0.1, -0.2, -0.3});
  CHECK(parse_reals("1e-30..4e-30/4") == Reals{1e-30, 2e-30, 3e-30, 4e-30});
  CHECK(parse_reals("1e-6..1/7log") == Reals{1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1});
  CHECK(parse_reals("-1e308..1e308/3") == Reals{-1e308, 0, 1e308});
  const Reals fine = parse_reals("0..1/100001");
  for (std::size_t i = 0; i < fine.size(); i += 997) CHECK(fine[i] == std::stod(std::to_string(i) + "e-5"));
}

TEST_CASE("lists of integers") {
  CHECK(parse_integers(" 1..3, 1e6 ,INF") == Integers{1, 2, 3, 1'000'000, infinite});
  CHECK(parse_integers("2..-1") == Integers{2, 1, 0, -1});
  CHECK(parse_integers("1..1024/11log") == Integers{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024});
  CHECK(parse_integers("1..3/100") == Integers{1, 2, 3});
  CHECK(parse_integers("999999999999999998..999999999999999999") ==
        Integers{999'999'999'999'999'998, 999'999'999'999'999'999});
}

TEST_CASE("malformed lists are refused") {
  for (const std::string list :
       {"", "1,", "1,,2", "x", "nan", "1e999", "0.1..0.5", "1...5", "1..", "..1", "0..1/1", "0..1/2.5",
        "0..1/log", "0..1/5log", "0..inf/3", "1..2..3", "1 2"}) {
    CAPTURE(list);
    CHECK_THROWS_AS(parse_reals(list), InvalidInput);
    CHECK_THROWS_AS(parse_integers(list), InvalidInput);
  }
  CHECK_THROWS_AS(parse_integers("2.5"), InvalidInput);
  CHECK_THROWS_WITH(parse_integers("10,000"), doctest::Contains("thousands separator"));
  CHECK_THROWS_WITH(parse_reals("0,05"), doctest::Contains("decimal point"));
  CHECK(parse_integers("08,09,10,0") == Integers{8, 9, 10, 0});
  CHECK_THROWS_AS(parse_integers("-8e18..8e18"), LimitExceeded);
  CHECK_THROWS_AS(parse_reals("1..15e6,1..15e6"), LimitExceeded);
}

TEST_CASE("extreme arguments: a range hits its ends and runs one way") {
  const std::vector<std::string> ends{"0",
                                      "5e-324",
                                      "1e-320",
                                      "1e-300",
                                      "0.9999999999999999",
                                      "1",
                                      "1.0000000000000002",
                                      "1e18",
                                      "-1e18",
                                      "1.7976931348623157e308",
                                      "-1.7976931348623157e308"};
  std::mt19937_64 random(1);
  for (long call = 0; call < extreme_calls(2000); ++call) {
    const std::string& first = ends[random() % ends.size()];
    const std::string& last = ends[random() % ends.size()];
    const double from = std::strtod(first.c_str(), nullptr);
    const double to = std::strtod(last.c_str(), nullptr);
    const std::size_t points = 2 + random() % 40;
    const std::string range =
        fmt::format("{}..{}/{}{}", first, last, points, from > 0 && to > 0 && call % 2 == 0 ? "log" : "");
    CAPTURE(range);
    Reals values = parse_reals(range);
    REQUIRE(values.size() == points);
    CHECK((values.front() == from && values.back() == to));
    if (to < from) std::ranges::reverse(values);
    CHECK(std::ranges::is_sorted(values));
  }
}

TEST_CASE("cells that were left out are empty, across chunks too") {
  Arguments arguments(with_channel_options({}, /*required=*/false));
  Table table;
  Job job(arguments, Unit::nats, one_thread, collect_into(table));
  for (std::size_t i = 0; i < Job::chunk_rows + 1; ++i) job.row().integer("early", 1);
  job.row().real("late", 0.5).text("word", "x");
  job.flush();
  REQUIRE(table.rows() == Job::chunk_rows + 2);
  CHECK(cells<Integers>(table, "early").back() == no_integer);
  CHECK(std::isnan(cells<Reals>(table, "late").front()));
  CHECK(cells<Reals>(table, "late").back() == 0.5);
  CHECK(cells<Texts>(table, "word")[0].empty());
  CHECK(cells<Texts>(table, "word")[table.rows() - 1] == "x");
}

TEST_CASE("bits rename and scale information and its square, and nothing else") {
  Arguments arguments(with_channel_options({}, /*required=*/false));
  Table table;
  Job job(arguments, Unit::bits, one_thread, collect_into(table));
  const double bit = std::numbers::ln2;
  job.row().real("rate_nats", 3 * bit).real("dispersion_nats2", 5 * bit * bit).real("theta", 0.25);
  job.flush();
  CHECK(relative_error(cells<Reals>(table, "rate_bits")[0], 3) < 1e-15);
  CHECK(relative_error(cells<Reals>(table, "dispersion_bits2")[0], 5) < 1e-15);
  CHECK(cells<Reals>(table, "theta")[0] == 0.25);
}

TEST_CASE("a swept parameter gives way to a column of the same name") {
  Arguments arguments(with_channel_options({}));
  arguments.add_text("c", "dilution:miss=0.1..0.2/2,p0=0..0.5/2");
  Table table;
  Job job(arguments, Unit::nats, one_thread, collect_into(table));
  job.for_each_channel(1, [&](const LabelledChannel& channel) { job.row(channel).real("miss", 7); });
  job.flush();
  CHECK(cells<Reals>(table, "channel_miss") == Reals{0.1, 0.1, 0.2, 0.2});
  CHECK(cells<Reals>(table, "p0") == Reals{0, 0.5, 0, 0.5});
  CHECK(cells<Reals>(table, "miss") == Reals(4, 7));
}

TEST_CASE("numbers and channels serve as well as their text") {
  const Command& command = find_command("table");
  Arguments typed(command.options);
  typed.add_text("c", "bsc:flip=0.1");
  typed.add_text("s", "3,inf");
  typed.add_text("lambda", "1..2");
  Arguments direct(command.options);
  direct.add_channel("channel", bsc_channel(0.1));
  direct.add_reals("excited", {3, HUGE_VAL});
  direct.add_integers("lambda", {1, 2});
  Table from_text;
  Table from_values;
  run_command(command, typed, Unit::nats, {}, collect_into(from_text));
  run_command(command, direct, Unit::nats, {}, collect_into(from_values));
  CHECK(from_text.rows() == 4);
  CHECK(cells<Reals>(from_text, "neuronal_nats") == cells<Reals>(from_values, "neuronal_nats"));
  CHECK_THROWS_AS(direct.add_reals("s", {2.5}), InvalidInput);
  CHECK_THROWS_AS(direct.add_reals("lambda", {}), InvalidInput);
}

TEST_CASE("a grid varies its last option fastest, and names the values that were refused") {
  Arguments arguments(find_command("design").options);
  arguments.add_text("rule", "neuronal,separate,NEURONAL");
  arguments.add_integers("s", {2});
  arguments.add_integers("links", {3});
  arguments.add_text("links", "best");
  const Grid grid(arguments, {"rule", "M", "s", "links"});
  REQUIRE(grid.size() == 4);
  CHECK(!grid[0].integer("M"));
  CHECK((grid[1].word("rule") == "neuronal" && grid[1].word("links") == "best" && !grid[1].integer("links")));
  CHECK((grid[2].word("rule") == "separate" && grid[2].integer("links") == 3));
  const auto refuse_third = [](const Grid::Item& item) {
    if (item.index == 2) throw LimitExceeded("too large");
  };
  CHECK_THROWS_WITH_AS(grid.for_each(refuse_third), "separate rule: links = 3: too large", LimitExceeded);
}

TEST_CASE("progress through a table never goes back, and can stop it") {
  const Command& command = find_command("table");
  Arguments arguments(command.options);
  arguments.add_text("c", "bsc:flip=0.1..0.2/2");
  arguments.add_text("s", "2");
  arguments.add_text("theta", "0..1/40000");
  Table table;
  Reals seen;
  const Execution watch{.keep_going = [&](double done) { return seen.push_back(done), true; }};
  run_command(command, arguments, Unit::nats, watch, collect_into(table));
  CHECK(std::ranges::is_sorted(seen, [](double later, double earlier) { return later < earlier - 1e-12; }));
  CHECK((seen.back() > 0.9 && seen.back() < 1 + 1e-12));
  const Execution stop{.keep_going = [](double done) { return done < 0.3; }};
  CHECK_THROWS_AS(run_command(command, arguments, Unit::nats, stop, collect_into(table)), Interrupted);
}
