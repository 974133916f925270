#include "antiphon/measured.hpp"

#include <cmath>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "support.hpp"

using namespace antiphon;
using doctest::Contains;

namespace {

using Values = std::vector<double>;
using Trials = std::vector<Count>;

MeasuredChannels read_all(const std::string& text, const ChannelOptions& options = {}) {
  std::istringstream in(text);
  return read_channels(TextStream{&in, "file"}, options);
}

Matrix read(const std::string& text, const ChannelOptions& options = {}) {
  return *read_all(text, options).channels.at(0).matrix();
}

/// Every good file below holds this law.
void check_law(const Matrix& matrix, const Values& values, const Trials& trials) {
  const std::vector<Values> rows{{0.75, 0.2, 0.05}, {0.2, 0.5, 0.3}, {0.05, 0.15, 0.8}};
  CHECK(matrix.values == values);
  CHECK(matrix.trials == trials);
  REQUIRE(matrix.rows.size() == 3);
  for (std::size_t u = 0; u < 3; ++u) {
    REQUIRE(matrix.rows[u].size() == 3);
    for (std::size_t y = 0; y < 3; ++y) CHECK(relative_error(matrix.rows[u][y], rows[u][y]) < 1e-15);
  }
}

void check_all(const Values& values, const Trials& trials, const std::vector<std::string>& texts,
               const ChannelOptions& options = {}) {
  for (const std::string& text : texts) {
    CAPTURE(text);
    Matrix matrix;
    CHECK_NOTHROW(matrix = read(text, options));
    if (!matrix.rows.empty()) check_law(matrix, values, trials);
  }
}

/// A list with one line for each cell of the law, or for each trial. In `line`, U, Y, C, P and I stand for
/// the level, the output, the count, the probability and the number of the line.
std::string list(const std::string& header, const std::string& line, bool each_trial = false) {
  const std::vector<std::vector<int>> counts{{75, 20, 5}, {20, 50, 30}, {10, 30, 160}};
  std::ostringstream out(header + '\n', std::ios::ate);
  int index = 0;
  for (int u = 0; u < 3; ++u) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < (each_trial ? counts[u][j] : 1); ++k, ++index) {
        for (const char c : line) {
          const double numbers[] = {1.0 * u, j == 2 ? 3.0 : j, 1.0 * counts[u][j],
                                    counts[u][j] / (u == 2 ? 200.0 : 100.0), 1.0 * index};
          const std::size_t which = std::string_view("UYCPI").find(c);
          which == std::string_view::npos ? out << c : out << numbers[which];
        }
        out << '\n';
      }
    }
  }
  return out.str();
}

const Values labelled{0, 1, 3};
const Values numbered{0, 1, 2};
const Trials counted{100, 100, 200};
const std::string counts = "0,75,20,5\n1,20,50,30\n2,10,30,160\n";
const std::string counts_and_totals = "0,75,20,5,100\n1,20,50,30,100\n2,10,30,160,200\n";
const std::string shares = "0,0.75,0.2,0.05\n1,0.2,0.5,0.3\n2,0.05,0.15,0.8\n";
const std::string bare = "0.75,0.2,0.05\n0.2,0.5,0.3\n0.05,0.15,0.8\n";
const std::string spaced = "0 75 20 5\n1 20 50 30\n2 10 30 160\n";

}  // namespace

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

TEST_CASE("a matrix of counts reads the same however it was saved") {
  check_all(labelled, counted,
            {"u\\y,0,1,3\n" + counts,

             "Levels,3\nTrials,400\nu,0,1,3\n" + counts,

             "Stimulus level,0 spikes,1 spike,3+ spikes\n" + counts,
             "u,n_0,n_1,n_3\n" + counts,
             "y,0,1,3\nu,,,\n" + counts,
             ",spikes,,\nu,0,1,3\n" + counts,
             "Cell,7\nDate,2024-03-01\n\nu,0,1,3\n" + counts + "\nTemperature,37\nFigure 3\n# 4,1,1,1\n",
             "Counts of y for u from 0 to 2\nu 0 1 3\n" + spaced + "recorded on 3 May\n",
             "# u 0 1 3\n" + spaced,
             "# u,0,1,3\n" + spaced,

             "u,0,1,3,Total\n" + counts_and_totals + "Total,105,100,195,400\n",
             "u,0,1,3,All\nAll,105,100,195,400\n" + counts_and_totals,
             "u,0,1,3,Yhteensä\n" + counts_and_totals + "Yhteensä,105,100,195,400\n",
             "u,0,1,3,\n" + counts_and_totals + ",105,100,195,400\n",
             "u,0,1,3\n" + counts_and_totals,
             "u,0,1,3,n\n" + counts_and_totals + "Mean,35,33.3,65,133.3\n",

             "u,Total,0,1,3\n0,100,75,20,5\n1,100,20,50,30\n2,200,10,30,160\n",
             "u,0,1,3,mean,remarks\n0,75,20,5,0.35,ok\n1,20,50,30,1.4,\n2,10,30,160,2.55,drift\n",
             "3,1,0,u\n5,20,75,0\n30,50,20,1\n160,30,10,2\n",

             ",u,0,1,3\n0,2,10,30,160\n1,0,75,20,5\n2,1,20,50,30\n",
             "\"\",\"u\",\"X0\",\"X1\",\"X3\"\n\"1\",0,75,20,5\n\"2\",1,20,50,30\n\"3\",2,10,30,160\n",
             "\"u\" \"X0\" \"X1\" \"X3\"\n\"1\" 0 75 20 5\n\"2\" 1 20 50 30\n\"3\" 2 10 30 160\n",

             ",,,,\n,u,0,1,3\n,u=0,75,20,5\n,u=1,20,50,30\n,u = 2,10,30,160\n",
             "u,0.0,1.0,3.0\n0.0,75.0,20.0,5.0\n1.0,2e1,50.0,30.0\n2.0,10.0,30.0,160.0\n",
             "u,0,1,3\n0,75,20,5\nu,0,1,3\n1,20,50,30\n2,10,30,160\n",
             "y=0,y=1,y=3\n75,20,5\n20,50,30\n10,30,160\n"});
  check_all(labelled, {10000, 1000, 2000},
            {"u,0,1,3\n0,\"7,500\",\"2,000\",500\n1,200,500,300\n2,100,300,\"1,600\"\n",
             "u;0;1;3\n0;7 500;2 000;500\n1;200;500;300\n2;100;300;1 600\n"});
}

TEST_CASE("whole numbers that no heading explains are counts only if the rows hold about as many trials") {
  const std::vector<std::string> uneven{
      ",0,1,3\n" + counts,
      "dose,0,1,3\n" + counts,
      "Spike counts, by input level\n,0,1,3\n" + counts,
      " 0 1 3\n" + spaced,
      "Count of y,Column Labels\nRow Labels,0,1,3,Grand Total\n" + counts_and_totals,

      "3,1,0,\n5,20,75,0\n30,50,20,1\n160,30,10,2\n",
      "Unnamed: 0,0,1,3\n" + counts,
      "0,75,20,5\n1,20,50,30\n2,10,30,160\n"};
  for (const std::string& text : uneven) CHECK_THROWS_WITH(read(text), Contains("--cells counts"));
  check_all(labelled, counted, {uneven.begin(), uneven.end() - 1}, {.cells = Cells::counts});
  check_all(numbered, counted, {counts, "75 20 5\n20 50 30\n10 30 160\n"}, {.cells = Cells::counts});
  CHECK(read("level,0,1,2\n0,30,9,1\n1,20,15,2\n").trials == Trials{40, 37});
  CHECK_THROWS_WITH(read("level,1,2,3\n0,30,9,1\n1,20,15,2\n"), Contains("--cells"));
}

TEST_CASE("a pivot of responses is not taken for counts, even with no tuning") {
  const std::string trials = "0,1,2,3,4,5,6,7,8,9\n";
  const std::string flat = "0,2,0,3,1,4,0,2,5,1,2\n1,1,3,0,2,5,1,3,4,0,2\n";
  const std::string binary = "0,1,0,0,1,0,1,0,0,1,0\n1,0,1,0,1,0,0,1,0,0,1\n";
  const std::vector<std::string> pivots{"level," + trials + flat, "level," + trials + binary,
                                        "trial," + trials + "u\n" + binary};
  for (const std::string& text : pivots) {
    CAPTURE(text);
    CHECK_THROWS_WITH(read(text), Contains("--cells responses"));
    CHECK(read(text, {.cells = Cells::responses}).trials == Trials{10, 10});
  }
  CHECK_THROWS_WITH(read("level,spikes_1,spikes_2,spikes_3\n0,1,0,2\n1,4,3,5\n"),
                    Contains("--cells responses"));
  CHECK(read("level,a,b,max\n0,1,0,1\n1,4,3,4\n", {.cells = Cells::responses}).trials == Trials{2, 2});
  // The corner `u` is the documented mark of counts, however rough they are.
  CHECK(read("u," + trials + flat).trials == Trials{20, 21});
  // Broad laws from few trials, narrow laws, and rough ones with equal trials are still counts.
  CHECK(read("level," + trials + "0,5,7,3,4,0,1,0,0,0,0\n1,0,1,3,2,5,3,2,2,0,1\n").trials == Trials{20, 19});
  CHECK(read("u,0,1,2,3,4\n0,1,40,2,0,0\n1,0,0,3,90,1\n").trials == Trials{43, 94});
  CHECK(read("level,0,1,2,3,4\n0,20,1,15,0,4\n1,5,0,20,1,14\n").trials == Trials{40, 40});
}

TEST_CASE("a matrix may have a column for each level") {
  const std::string columns = "0,75,20,10\n1,20,50,30\n3,5,30,160\n";
  const std::vector<std::string> texts{"y,0,1,2\n" + columns, "u,0,1,2\ny\n" + columns,
                                       "Cell 7\n\ny,u=0,u=1,u=2\n" + columns + "Total,100,100,200\nby hand\n",
                                       "spikes,0,1,2,All\n0,75,20,10,105\n1,20,50,30,100\n3,5,30,160,195\n"};
  for (const std::string& text : texts) CHECK_THROWS_WITH(read(text), Contains("--transpose"));
  check_all(labelled, counted, texts, {.transpose = true});
  check_all(labelled, counted, {"y,none,low,high\n" + columns},
            {.levels = {"none", "low", "high"}, .transpose = true});
  check_all(numbered, {}, {"0.75 0.2 0.05\n0.2 0.5 0.15\n0.05 0.3 0.8\n"}, {.transpose = true});
}

TEST_CASE("each cell of a matrix may be one trial") {
  const Matrix wanted = read("u,y\n0,1\n0,0\n0,1\n0,2\n1,1\n1,4\n1,4\n");
  const std::string rows = "0,1,0,1,2\n1,1,4,4,\n";
  for (const std::string& text :
       {"level,1,2,3,4\n" + rows, ",0,1,2,3\n" + rows, "u,T1,T2,T3,T4\n" + rows,
        "u,trial 1,trial 2,trial 3,trial 4\n" + rows, "level,a,b,c,d\n" + rows, rows,
        std::string("1 0 1 2\n1 4 NA 4\n"), std::string("u,1,2,3,4,mean\n0,1,0,1,2,1\n1,1,4,4,,3\n")}) {
    CAPTURE(text);
    CHECK(read(text, {.cells = Cells::responses}) == wanted);
  }
  const std::string trials = "1,1\n0,4\n1,4\n2,\n";
  const std::string numbered_trials = "1,1,1\n2,0,4\n3,1,4\n4,2,\n";
  const ChannelOptions sideways{.cells = Cells::responses, .transpose = true};
  for (const std::string& text : {"trial,0,1\n" + numbered_trials, ",0,1\n" + numbered_trials,
                                  "0,1\n" + trials, "u=0,u=1\n" + trials}) {
    CAPTURE(text);
    CHECK(read(text, sideways) == wanted);
    CHECK_THROWS_AS(read(text), InvalidInput);
  }
  CHECK_THROWS_WITH(read("trial,0,1\n" + numbered_trials, {.cells = Cells::responses}),
                    Contains("--transpose"));
  CHECK_THROWS_WITH(read("off,on\n" + trials, sideways), Contains("--levels off,on"));
  CHECK_THROWS_WITH(read("0,10\n" + trials, sideways), Contains("--input 1"));
  CHECK(read("0,10\n" + trials, {.levels = {"0", "10"}, .cells = Cells::responses, .transpose = true}) ==
        wanted);
}

TEST_CASE("a role comes from an option, or else from an exact heading before a phrase") {
  check_all(labelled, counted,
            {list("Stimulus,Stim_length,spikes", "U,P,Y", true), list("level,spikes,set_size", "U,Y,C", true),
             list("u,y,a,b", "U,Y,stim,response", true),
             list("level,spikes,spike_width,stim_frequency,p_correct", "U,Y,I,C,P", true)});
  check_all(labelled, counted,
            {list("n_active,Var2", "U,Y", true), list("Cell 7\nlevel,N_Active,y,var2", "I,U,C,Y", true)},
            {.input = "n_active", .response = "Var2"});
  check_all(labelled, counted,
            {list("", "x,U,Y", true), list("Cell 7\na,b,c\n-,-,-", "x,U,Y", true),
             list(",0,1", "I,U,Y", true), list("a,stim,y2", "x,U,Y", true)},
            {.input = "2", .response = "3"});
  check_all(labelled, counted, {list("u,y,hits", "U,Y,C")}, {.count = "hits"});
  check_all(labelled, counted, {list("u,y,weight", "U,Y,C", true)}, {.count = "none"});
  check_all(labelled, counted, {list("u,count", "U,Y", true)}, {.response = "count"});
  CHECK_THROWS_WITH(read(list("y,level,spikes", "C,U,Y", true)), Contains("--response"));
  CHECK_THROWS_WITH(read(list("a,b,c", "x,U,Y", true)), Contains("--input"));
  CHECK_THROWS_WITH(read(list("u,y,weight", "U,Y,C", true)), Contains("--count none"));
  CHECK_THROWS_WITH(read(list("u,y", "U,Y", true), {.response = "z"}), Contains("--response"));
}

TEST_CASE("trials with no response are left out and counted") {
  const MeasuredChannels found = read_all(list("u,y\n0,NA", "U,Y", true) + "1,\n2,NaN\n2\n");
  check_law(*found.channels.at(0).matrix(), labelled, counted);
  CHECK(found.reading.notes == std::vector<std::string>{"file: left out 4 trials with no response"});
  CHECK(found.reading.summary == "trials (y against u), 3 levels, 400 trials");
  CHECK_THROWS_WITH(read("u,y\n0,1\n0,0\n1,NA\n"), Contains("line 4: u = 1 has no trials"));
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

TEST_CASE("a matrix of probabilities reads the same however it was saved") {
  check_all(labelled, {},
            {"u,P(y=0|u),P(y=1|u),P(y=3|u)\n" + shares, "u,0,1,3\n" + shares + "All,0.33,0.28,0.38\n",
             "u,0,1,3\n" + shares + ",1,0.85,1.15\n", "0,1,3\n" + bare, "# 0,1,3\n" + bare,
             "u,0,1,3,n\n0,0.75,0.2,0.05,40\n1,0.2,0.5,0.3,50\n2,0.05,0.15,0.8,60\n",
             "u,0,1,3,Total\n0,75%,20%,5%,100%\n1,20%,50%,30%,100%\n2,5%,15%,80%,100%\n"});
  check_all(
      numbered, {},
      {bare, "Cell 7\n\n" + bare, "Spike counts, by input level\n" + bare, "# p(y|u) of cell 7\n" + bare,
       shares, bare + "1,0.85,1.15\n", "0.75,0.2,0.05,1\n0.2,0.5,0.3,1\n0.05,0.15,0.8,1\n", "0,1,2\n" + bare,
       ",0.75,0.2,0.05\n,0.2,0.5,0.3\n,0.05,0.15,0.8\n", "Column1,Column2,Column3\n" + bare,
       "# y against u\n0.75 0.2 0.05\n0.2 0.5 0.3\n0.05 0.15 0.8\n",
       "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.75,0.2,0.05\n\"2\",0.2,0.5,0.3\n\"3\",0.05,0.15,0.8\n"});
  CHECK(read("u,0,1\n0,62.5,37.5\n1,50,50\n").rows[0][0] == 0.625);
  CHECK(read("0,1\n1,0\n").rows == std::vector<Values>{{0, 1}, {1, 0}});
  CHECK(read("0.0,1.0\n0.5,0.5\n0.2,0.8\n").rows.size() == 3);
  CHECK(read("u,False,True\n0,9,1\n1,2,8\n").values == Values{0, 1});
  CHECK(read("0.13,0.88\n0.50,0.50\n").rows.size() == 2);
  CHECK(read("u,-1,1\n0,0.9,0.1\n1,0.1,0.9\n").values == Values{-1, 1});
}

TEST_CASE("long form and raw trials read the same however they were saved") {
  check_all(
      labelled, counted,
      {list("Count,Y,U", "C,Y,U"), list(",u,y,count", "I,U,Y,C"), list("u,y,0", "U,Y,C"),
       list("\"\",\"u\",\"y\",\"Freq\"", "\"I\",\"U\",\"Y\",C"), list("u,y,n", "U,Y,C") + "Total,,400\n",
       list("u,y,trials", "U,Y,C") + ",,400\n", list("u,y,p,count", "U,Y,P,C") + "0,Total,1,100\n",
       list("# u y count", "U Y C"), list("u,y,count", "u=U,y=Y,C"), list("u y count", "I U Y C"),
       list("Input (u),Spike count,Number of trials", "U,Y,C"), list("u,y", "U,Y", true) + ",685\n",
       list(",u,y", "I,U,Y", true), list("Trial number,u,y", "I,U,Y", true) + "Mean,1,1.7\nSum,2,510\n",
       list("trial;stimulus;response", "I;U;Y", true), list("X,u,y,latency", "I,U,Y,P", true),
       list("cell,n_inputs,n_spikes", "a7,U,Y", true),
       list("Cell 7\n\nu\ty\n-\t(spikes)", "U\tY", true) + "u\ty\nend of run\n",
       list("# u,y", "U.0e+00 Y.0e+00", true)});
  check_all(labelled, {},
            {list("u,y,p(y|u)", "U,Y,P"), list("u,y,value", "U,Y,P"), list("u,y,p,n", "U,Y,P,40")});
  CHECK(read("u,y\n0,False\n0,TRUE\n1,True\n").rows == std::vector<Values>{{0.5, 0.5}, {0, 1}});
  CHECK(read("u,y,count\n0,0,1\n0,1,2\n0,0,1\n").rows[0] == Values{0.5, 0.5});
}

TEST_CASE("the last level may stand for all larger inputs") {
  for (const std::string label : {"1+", ">=1", "\u22651", ">0", "1 or more", "u >= 1"}) {
    CAPTURE(label);
    const Matrix matrix = read("u,0,1\n0,9,1\n" + label + ",2,8\n");
    CHECK((matrix.saturates && matrix.rows.size() == 2));
  }
}

TEST_CASE("rows are renormalised only as far as rounding explains") {
  CHECK(relative_error(read("0.333,0.333,0.333\n1,0,0\n").rows[0][0], 1.0 / 3) < 1e-15);
  CHECK(read("0.333333 0.666654 1.23457e-05\n0.333333 0.333333 0.333333\n").rows.size() == 2);
  CHECK_THROWS_WITH(read("0.333,0.333,0.332\n1,0,0\n"), Contains("line 1"));
  CHECK_THROWS_WITH(read("0.33,0.33,0.33\n0.9999,0.0001,0\n"), Contains("line 1"));
}

TEST_CASE("blanks are zeros only where nothing suggests a lost count") {
  CHECK(read("u,0,1\n0,9,\n1,2,8\n").rows[0] == Values{1, 0});
  CHECK(read("u,0,1,2\n0,10,,0\n1,2,8,0\n").rows[0] == Values{1, 0, 0});
  CHECK_THROWS_WITH(read("u,0,1,2\n0,9,,0\n1,2,8,0\n"), Contains("line 2: a cell is empty"));
  CHECK_THROWS_WITH(read("u,0,1\n0,9,1\n1,2\n"), Contains("line 3: a cell is empty"));
}

TEST_CASE("a noiseless channel may have one line for each level") {
  for (const char* const text :
       {"u,y,count\n0,0,50\n1,3,50\n", "u,y\n0,0\n1,3\n", "input,output,p\n0,0,1\n1,3,1\n"})
    CHECK(read(text).rows == std::vector<Values>{{1, 0}, {0, 1}});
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
