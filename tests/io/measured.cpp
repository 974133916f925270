#include <cmath>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "io/channels.hpp"

using namespace channel_files;

TEST_CASE("files of format 1 keep their meaning") {
  const auto folder = std::filesystem::path(ANTIPHON_DATA_DIR) / "../tests/io/format-1";
  const auto file = [&](const char* name) { return *read_channel(folder / name).matrix(); };
  check_law(file("matrix-counts.csv"), labelled, counted);
  check_law(file("matrix-spreadsheet.csv"), labelled, {});
  check_law(file("long-counts.csv"), labelled, counted);
  check_law(file("long-probabilities.txt"), labelled, {});
  check_law(file("trials.tsv"), labelled, {20, 10, 20});
  check_law(file("bare-matrix.txt"), numbered, {});
  CHECK(file("long-counts.csv").saturates);
  CHECK_FALSE(file("matrix-counts.csv").saturates);
  CHECK(read_channel(folder / "matrix-counts.csv", true).matrix()->saturates);
}

TEST_CASE("other labels of levels are asked for, and then followed") {
  const auto trials = [](const std::string& a, const std::string& b) {
    return "level,y\n" + b + ",1\n" + a + ",0\n" + b + ",2\n";
  };
  const Matrix wanted = read(trials("0", "1"));
  for (const auto& [low, high] :
       {std::pair("1", "2"), {"0.5", "20"}, {"5 mg", "10 mg"}, {"5%", "50%"}, {"-1", "0"}}) {
    CHECK_THROWS_WITH(read(trials(low, high)), Contains((std::string(low) + "," + high).c_str()));
    CHECK(read(trials(low, high), {.levels = {low, high}}) == wanted);
  }
  const std::string doses = "level;y\n1 mg;1\n0,5 mg;0\n1 mg;2\n";
  CHECK_THROWS_WITH(read(doses), Contains("--levels '0.5 mg,1 mg'"));
  CHECK(read(doses, {.levels = {"0.5 mg", "1 mg"}}) == wanted);
  CHECK(read(trials("Off", "ON"), {.levels = {"off", "on"}}) == wanted);
  CHECK(read(trials("1.0", "0.0"), {.levels = {"1", "0"}}) == wanted);
  CHECK(read("dose,0,1,2\nhigh,0,1,1\nnone,1,0,0\n", {.levels = {"none", "high"}, .cells = Cells::counts}) ==
        wanted);
  CHECK_THROWS_WITH(read(trials("off", "on"), {.levels = {"off", "high"}}),
                    Contains("line 2: u = \"on\" is not among --levels"));
  CHECK_THROWS_WITH(read(trials("1", "2"), {.levels = {"0", "1", "2"}}), Contains("no trials at u = 0"));
  CHECK_THROWS_WITH(read(trials("1", "2"), {.levels = {"1", "1.0"}}), Contains("twice"));
}

TEST_CASE("several neurons are never pooled unasked") {
  const Matrix first = read("u,y,count\n0,0,1\n1,1,1\n1,2,1\n");
  for (const std::string heading : {"neuron", "Cell ID", "unit_no", "subjectid"}) {
    const std::string text = heading + ",u,y\nb,0,0\na,0,5\nb,1,1\na,1,5\nb,1,2\n";
    CHECK_THROWS_WITH(read(text), Contains("--by"));
    CHECK(read(text, {.by = "none"}).trials == Trials{2, 3});
    const std::vector<Channel> channels = read_all(text, {.by = heading}).channels;
    REQUIRE(channels.size() == 2);
    CHECK(channels[0].name() == "file[" + heading + "=b]");
    CHECK(*channels[0].matrix() == first);
    CHECK(channels[1].values() == Values{5});
  }
  const std::string nested = "subject,neuron,u,y\n1,1,0,0\n1,1,0,1\n2,1,0,0\n2,1,0,0\n";
  CHECK(read_all(nested, {.by = "subject,neuron"}).channels.at(1).name() == "file[subject=2,neuron=1]");
  CHECK_THROWS_WITH(read(nested, {.by = "neuron"}), Contains("--by neuron,subject"));
  CHECK(read(nested, {.by = "neuron,none"}).trials == Trials{4});
  const std::string titled = "cell,u,y\na,0,0\nnext cell\nb,0,1\n";
  CHECK(read_all(titled, {.by = "cell"}).channels.size() == 2);
  CHECK_THROWS_WITH(read(titled + "next animal\na,0,1\n", {.by = "cell"}),
                    Contains("line 5: a second block"));
  const std::string matrices = "cell,u,0,1\n7,0,9,1\n8,0,5,5\n7,1,2,8\n8,1,0,4\n";
  CHECK_THROWS_WITH(read(matrices), Contains("--by cell"));
  CHECK(read_all(matrices, {.by = "cell"}).channels.at(1).matrix()->trials == Trials{10, 4});
  for (const std::string between :
       {"neuron 2\nu,y\n", "second day\n", ",,second day\n", "# neuron 2\n", "# second day\nu,y\n"}) {
    const std::string text = "u,y\n0,0\n1,1\n" + between + "0,1\n1,1\n";
    CHECK_THROWS_WITH(read(text), Contains("line 4: a second block"));
    CHECK(read(text, {.by = "none"}).trials == Trials{2, 2});
  }
  CHECK_THROWS_WITH(read("u,y\n0,0\n1,1\ny,u\n0,1\n", {.by = "none"}), Contains("line 4"));
}

TEST_CASE("a table in memory means what its file would") {
  const auto read_table = [](std::vector<DataColumn> columns, const ChannelOptions& options = {}) {
    return *read_channels(std::make_shared<const DataTable>(DataTable{"frame", std::move(columns)}), options)
                .channels.at(0)
                .matrix();
  };
  const double blank = std::nan("");
  CHECK(
      read_table({{"", Trials{7, 5, 3, 1}}, {"u", Trials{0, 1, 1, 0}}, {"y", Values{0, 0.1 + 0.2, 0, blank}}})
          .values == Values{0, 0.1 + 0.2});
  CHECK(read_table({{"u", Trials{0, 1}}, {-1.0, Values{9, 2}}, {1.0, Values{blank, 8}}}) ==
        read("u,-1,1\n0,9,0\n1,2,8\n"));
  CHECK(
      read_table({{"", Values{0.33, 0.1F}}, {"", Values{0.33, 0.2F}}, {"", Values{0.33, 0.7F}}}).rows[0][0] ==
      doctest::Approx(1.0 / 3));
  CHECK(read_table({{"level", std::vector<std::string>{"on", "off", "on"}}, {"y", Trials{1, 0, 0}}},
                   {.levels = {"off", "on"}})
            .trials == Trials{1, 2});
  CHECK_THROWS_WITH(read_table({{"u", Trials{0, 0}}, {"y", std::vector<std::string>{"1", "x"}}}),
                    Contains("frame, row 2"));
  CHECK_THROWS_WITH(read_table({{"u", Trials{0, 0}}, {"y", Trials{1}}}), Contains("equally long"));
}

TEST_CASE("the last level may stand for all larger inputs") {
  for (const std::string label : {"1+", ">=1", "\u22651", ">0", "1 or more", "u >= 1"}) {
    CAPTURE(label);
    const Matrix matrix = read("u,0,1\n0,9,1\n" + label + ",2,8\n");
    CHECK((matrix.saturates && matrix.rows.size() == 2));
  }
}

TEST_CASE("a file that could be misread is refused with its line and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"u,y\n", "no rows"},
      {"u,0,1\n", "no rows"},
      {"0.9,0.2\n0.1,0.8\n0.0,0.000\n", "transposed"},
      {"1,0.5\n0,0.5\n", "transposed"},
      {"y,0,1\n0,90,20\n1,10,80\n", "transposed"},
      {"y\\u,0,1\n0,90,20\n1,10,80\n", "transposed"},
      {",u=0,u=1\n0,90,20\n1,10,80\n", "transposed"},
      {",0,1\ny=0,90,20\ny=1,10,80\n", "transposed"},
      {",0,1\n0,90,20\n1,10,80\n", "--transpose"},
      {"u,0,1\n0,9,1\n2,2,8\n", "line 3: there is u = 2 but no u = 1"},
      {"u,0,1\n1,9,1\n2,2,8\n", "no u = 0"},
      {"u,0,1\n0,9,1\n1,2,8\n1,3,7\n", "line 4: u = 1 has a row already, on line 3"},
      {"u,1,1\n0,9,1\n1,2,8\n", "two columns"},
      {"u,0,1\n0+,9,1\n1,2,8\n", "line 2: u = 0+"},
      {"u,0,1\n0,9,1\n1.5,2,8\n", "--levels 0,1.5"},
      {"u,0,1\n0,9,1\nhigh,2,8\n", "line 3: u = \"high\""},
      {"u,0,1\n0,9,1\n,2,8\n", "line 3: u = \"\""},
      {"u,0,1\n0,many,1\n1,2,8\n", "line 2: \"many\""},
      {"u,0,1\n0,9,1\n1,NaN,8\n", "line 3: \"NaN\""},
      {"u,0,1\n0,9,1\n1,-2,8\n", "line 3: -2 is negative"},
      {"u,0,1\n0,0,0\n1,2,8\n", "line 2: u = 0 has no trials"},
      {"u,0,1\n0,19,1\n1,12.5,8\n", "line 3: 12.5 is not a whole count"},
      {"u,0,1\n0,0.9,0.1\n1,20,80\n", "line 3: the row of u = 1 sums to 100"},
      {"0.10,0.70\n0.20,0.80\n0.30,0.70\n", "line 1"},
      {"u,0,1,Total\n0,9,1,10\n1,2,8,11\n", "line 3: the row adds up to 10"},
      {"u,,1,2\n0,9,1,3\n1,2,8,4\n", "9 in column 2"},
      {"u,0,1,NaN\n0,9,1,3\n1,2,8,4\n", "\"NaN\" gives no value of y"},
      {"u,0,1,2\n0,9,1,\n1,2,9,\n", "line 2: a cell is empty"},
      {"u,y\n,0\n0,0\n1,1\n", "line 2: u = \"\""},
      {"u,0,1\n0,0.9,0.2\n1,0.1,0.8\n", "transposed"},
      {"0.6,0.2,0.3\n0.2,0.6,0.2\n0.2,0.2,0.5\n", "transposed"},
      {"u,0,1\n0,0.7,0.2\n1,0.1,0.9\n", "line 2: the row of u = 0 sums to 0.9"},
      {"n,u,y\n1,0,0\n2,0,0\n3,1,1\n", "line 3: this u and y came before"},
      {"u,0,1,other\n0,9,1,3\n1,2,8,4\n", "\"other\" gives no value of y"},
      {"u,0,1\n0,9,1\n1,2,1,800\n", "line 3: 800 in column 4"},
      {"u,silent,fire\n0,0.9,0.1\n1,0.2,0.8\n", "line 1: the header"},
      {"u,X.1,X0,X1\n0,5,4,1\n1,2,3,8\n", "\"X.1\""},
      {"X1,X2\n0.9,0.1\n0.2,0.8\n", "just number its column"},
      {"0,1\n0.9,0.1\n0.2,0.8\n", "could be the values of y or the row"},
      {"10,90\n80,20\n", "--cells counts"},
      {"0,1\n2,5\n3,1\n", "--input 1 --response 2"},
      {"u;0;1\n0;1.000;50\n1;20;980\n", "line 2: \"1.000\" could be 1 or 1000"},
      {"u,y,p\n0,0,0.5\n0,0,0.5\n", "line 3: this u and y came before"},
      {"u,y,hits\n0,0,9\n0,1,1\n1,0,2\n1,1,8\n", "\"hits\") may hold counts"},
      {"u,y,samples\n0,0,9\n0,1,1\n1,0,2\n1,1,8\n", "\"samples\") may hold counts"},
      {"u,y,No. of trials\n0,0,9\n0,1,1\n1,0,2\n1,1,8\n", "may hold counts"},
      {"u,spikes,trials\n0,3,50\n1,20,50\n2,42,50\n", "line 1: each u has one number under \"spikes\""},
      {"stimulus,spikes\n0,3\n1,20\n2,42\n", "a total or a mean"},
      {"u,y\n0,0.05\n1,0.4\n2,0.9\n", "binary:P0,P1"},
      {"u,No spike,Spike\n0,47,3\n1,30,20\n", "may hold counts"},
      {"u,Neuron 1,Neuron 2\n0,2,1\n1,2,3\n", "\"Neuron 1\" could give a value of y"},
      {"u,y,count\n0,0,9\n0,1,\n", "line 3: \"\" is not a count"},
      {"u,y\n0,#DIV/0!\n0,1\n", "line 2: y = \"#DIV/0!\""},
      {"u,y\n0,1\n,7\n1,1\n", "line 3: u = \"\""},
      {"u,y\n0,1\n0,0,5\n", "line 3: \"5\" stands in column 3"},
      {"u,y\n0,1\n1,1\n1+,0\n", "line 4"},
      {"0,1\nu,y\n0,0\n1,1\n", "line 1: there are data above the header"},
      {"input,level,y\n0,0,1\n", "--input"},
      {"u,y\n0,0.11\n0,0.23\n1,0.92\n1,1.07\n", "round y to a few bins"},
      {"u y latency\n0  7\n0 1 8\n1 2 6\n", "line 2: a cell is missing"},
      {"u,y\n0,1\n1e9,1\n", "no u = 1"},
      {"u,0,1\n0,1e16,1\n", "limit"}};
  for (const auto& fault : cases) {
    CAPTURE(fault.first);
    CHECK_THROWS_WITH_AS(read(fault.first), Contains(fault.second.c_str()), InvalidInput);
  }
}

TEST_CASE("a spec or a path is told apart as a user would") {
  CHECK(open_channel(" BSC:flip=0.1").name() == "bsc:flip=0.1");
  CHECK(open_channel(ANTIPHON_DATA_DIR "/neuron-counts.csv").matrix()->rows ==
        open_channel(ANTIPHON_DATA_DIR "/neuron-trials.csv").matrix()->rows);
  CHECK_THROWS_WITH(open_channel("gausian:sigma=0.5"), Contains("did you mean gaussian"));
  CHECK_THROWS_WITH(open_channel("adder.csv"), Contains("cannot read adder.csv"));
}
