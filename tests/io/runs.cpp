#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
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

/// The channel of a run that gives this name.
Channel channel_named(const std::string& name, const ChannelOptions& options = {}) {
  return read(header + ",channel\n400,50,1,0.09,22,100,7,\"" + name + '"', {}, options)
      .runs.at(0)
      .channel.value_or(or_channel());
}

struct ChannelFile {
  ChannelFile(const std::string& name, const std::string& text)
      : path(std::filesystem::temp_directory_path() /
             ("antiphon-" + std::to_string(std::random_device()()) + name)) {
    std::ofstream(path) << text;
  }
  ChannelFile(const ChannelFile&) = delete;
  ChannelFile& operator=(const ChannelFile&) = delete;
  ~ChannelFile() { std::filesystem::remove(path); }

  std::filesystem::path path;
};

}  // namespace

TEST_CASE("a stray quotation mark costs no run") {
  CHECK(read(header + ",note" + row + ",\"old\" code" + row + ",x" + row + ",\"new, fixed\"").runs.size() ==
        3);
  CHECK_THROWS_WITH(read(header + ",note" + row + ",\"old" + row + ",x" + row + ",new\""),
                    Contains("line 2"));
}

TEST_CASE("lines of means are no runs, and a gap between spaces moves no number") {
  CHECK(read(header + ",job" + row + ",1" + row + ",2" + row + ",mean" + row + ",All").runs.size() == 2);
  CHECK(read(header + ",nodes" + row + ",all" + row + ",all").runs.size() == 2);
  CHECK_THROWS_WITH(
      read("N M s theta threshold trials errors seed\n400 50 4 0.09 22 100  5\n400 50 4 0.09 22 100 7 6"),
      Contains("line 2: a cell is missing"));
}

TEST_CASE("R's row numbers, which have no heading, move no column") {
  const std::vector<Run> runs =
      read("N M s theta threshold trials errors\n\"1\" 400 50 4 0.09 22 100 7\n\"2\" 400 50 4 0.09 22 100 9")
          .runs;
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].setting.N == 400);
  CHECK(runs[1].errors == 9);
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

TEST_CASE("a channel's name leads back to the same channel") {
  const ChannelFile file("plate[1]",
                         "rat,cell,dose,y,Spikes [n]\n1,a,0,0,3\n1,a,5,1,4\n1,a,5,0,4\n"
                         "2,a,0,1,0\n2,a,5,1,1\n2,a,5,1,2\n");
  for (const std::string by : {"rat", "cell,rat", "none", "cell,none"}) {
    const ChannelOptions options{
        .input = "3", .response = "Spikes [n]", .count = "none", .levels = {"5", "0"}, .by = by};
    const Channel channel = read_channels(file.path, options).channels.back();
    CHECK(channel_named(channel.name()) == channel);
    CHECK(channel_named(channel.name(), {.response = "y"}) == channel);
  }
  const ChannelFile square("square.csv", "u,0,1\n0,9,1\n1,3,7\n");
  const Channel turned =
      read_channels(square.path, {.cells = Cells::counts, .transpose = true}).channels.at(0);
  CHECK(turned.name() == square.path.string() + "[cells=counts][transpose]");
  CHECK(channel_named(turned.name()) == turned);
  CHECK_THROWS_WITH(channel_named(square.path.string() + "[cell=a]"), Contains("line 2"));
}

TEST_CASE("options serve a bare path only if its file needs them") {
  const ChannelFile plain("plain[1]", "u,0,1\n0,9,1\n1,3,7\n");
  const std::string name = plain.path.string();
  CHECK(channel_named(name) == read_channel(plain.path));
  CHECK(channel_named(name, {.cells = Cells::counts}) == read_channel(plain.path));
  CHECK_THROWS_WITH(channel_named(name, {.levels = {"1", "0"}}), Contains("[levels=1,0]"));
  CHECK(read(header + ",channel" + row + ",\"" + name + '"', {.saturate = true}).reading.files ==
        std::vector{plain.path});
  const ChannelFile uneven("uneven.csv", ",0,1\n0,9,1\n1,30,70\n");
  CHECK_THROWS_WITH(channel_named(uneven.path.string()), Contains("--cells"));
  CHECK(channel_named(uneven.path.string(), {.cells = Cells::counts}).matrix()->trials ==
        std::vector<Count>{10, 100});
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
