#include <cmath>
#include <sstream>
#include <string>

#include "antiphon/families.hpp"
#include "antiphon/run_file.hpp"
#include "support.hpp"

using namespace antiphon;
using doctest::Contains;

namespace {

RunTable read(const std::string& text, const RunDefaults& defaults = {}, const ChannelOptions& options = {}) {
  std::istringstream in(text);
  return read_run_table(TextStream{&in, "runs"}, defaults, options);
}

const std::string header = "N,M,s,theta,threshold,trials,errors";
const std::string row = "\n400,50,4,0.09,22,100,7";

}  // namespace

TEST_CASE("a stray quotation mark costs no run") {
  CHECK(read(header + ",note" + row + ",\"old\" code" + row + ",x" + row + ",\"new, fixed\"").runs.size() ==
        3);
  CHECK_THROWS_WITH(read(header + ",note" + row + ",\"old" + row + ",x" + row + ",new\""),
                    Contains("line 2"));
}

TEST_CASE("links may stand for theta, and a prevalence for s") {
  const Run run = read(
                      "N,M,prevalence,links,balanced,rule,trials,errors,errors_lower\n48,384,0.01,6,True,"
                      "efficient,100,7,5")
                      .runs.at(0);
  CHECK(
      run.setting ==
      Setting{.N = 48, .M = 384, .rule = Rule::efficient, .links = 6, .balanced = true, .prevalence = 0.01});
  CHECK(run.errors_lower == 5);
}

TEST_CASE("whole numbers in memory stay exact") {
  const Count M = 999'999'999'999'999'999;
  DataTable table{
      .columns = {{"M", std::vector{M}}, {"seed", std::vector{M}}, {"theta", std::vector{0.1 + 0.2}}}};
  for (const char* name : {"N", "s", "threshold", "trials", "errors"})
    table.columns.push_back({name, std::vector{1.0}});
  const Run run = read_run_table(std::make_shared<const DataTable>(table)).runs.at(0);
  CHECK(run.setting.M == M);
  CHECK(run.seed == M);
  CHECK(run.setting.theta == 0.1 + 0.2);
}

TEST_CASE("the channel files that runs name are reported, and read with the options") {
  const std::string path = ANTIPHON_DATA_DIR "/neuron-trials.csv";
  const RunTable table =
      read(header + ",channel" + row + ",\"" + path + '"', {}, {.levels = {"3", "2", "1", "0", "4+"}});
  CHECK(table.reading.files == std::vector<std::filesystem::path>{path});
  CHECK(table.runs.at(0).channel.value_or(or_channel()).row(0).probabilities ==
        read_channel(path).row(3).probabilities);
}

TEST_CASE("rows that cannot have one channel are refused") {
  CHECK_THROWS_WITH(read(header + ",p0" + row + ",0.1" + row + ",0.2", {.channels = {or_channel()}}),
                    Contains("line 3: p0 changes"));
  const auto named = [](double p) {
    return matrix_channel({.rows = {{p, 1 - p}}, .saturates = true}, "mine");
  };
  CHECK_THROWS_WITH(read(header + ",channel" + row + ",mine", {.channels = {named(0.5), named(0.25)}}),
                    Contains("two different channels"));
}
