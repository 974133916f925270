#include "antiphon/measured.hpp"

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

Matrix read(const std::string& text) {
  std::istringstream in(text);
  return *read_channel(in, "file").matrix();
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

void check_all(const Values& values, const Trials& trials, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    CAPTURE(text);
    Matrix matrix;
    CHECK_NOTHROW(matrix = read(text));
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
            {",0,1,3\n" + counts,
             "u\\y,0,1,3\n" + counts,
             "dose,0,1,3\n" + counts,
             "Levels,3\nTrials,400\nu,0,1,3\n" + counts,
             "Spike counts, by input level\n,0,1,3\n" + counts,
             "Stimulus level,0 spikes,1 spike,3+ spikes\n" + counts,
             "u,n_0,n_1,n_3\n" + counts,
             "y,0,1,3\nu,,,\n" + counts,
             ",spikes,,\nu,0,1,3\n" + counts,
             "Cell,7\nDate,2024-03-01\n\nu,0,1,3\n" + counts + "\nTemperature,37\nFigure 3\n# 4,1,1,1\n",
             "Counts of y for u from 0 to 2\nu 0 1 3\n" + spaced + "recorded on 3 May\n",
             "# u 0 1 3\n" + spaced,
             "# u,0,1,3\n" + spaced,
             " 0 1 3\n" + spaced,
             "u,0,1,3,Total\n" + counts_and_totals + "Total,105,100,195,400\n",
             "u,0,1,3,All\nAll,105,100,195,400\n" + counts_and_totals,
             "u,0,1,3,Yhteensä\n" + counts_and_totals + "Yhteensä,105,100,195,400\n",
             "u,0,1,3,\n" + counts_and_totals + ",105,100,195,400\n",
             "u,0,1,3\n" + counts_and_totals,
             "u,0,1,3,n\n" + counts_and_totals + "Mean,35,33.3,65,133.3\n",
             "Count of y,Column Labels\nRow Labels,0,1,3,Grand Total\n" + counts_and_totals,
             "u,Total,0,1,3\n0,100,75,20,5\n1,100,20,50,30\n2,200,10,30,160\n",
             "u,0,1,3,mean,remarks\n0,75,20,5,0.35,ok\n1,20,50,30,1.4,\n2,10,30,160,2.55,drift\n",
             "3,1,0,u\n5,20,75,0\n30,50,20,1\n160,30,10,2\n",
             "3,1,0,\n5,20,75,0\n30,50,20,1\n160,30,10,2\n",
             ",u,0,1,3\n0,2,10,30,160\n1,0,75,20,5\n2,1,20,50,30\n",
             "\"\",\"u\",\"X0\",\"X1\",\"X3\"\n\"1\",0,75,20,5\n\"2\",1,20,50,30\n\"3\",2,10,30,160\n",
             "\"u\" \"X0\" \"X1\" \"X3\"\n\"1\" 0 75 20 5\n\"2\" 1 20 50 30\n\"3\" 2 10 30 160\n",
             "Unnamed: 0,0,1,3\n" + counts,
             ",,,,\n,u,0,1,3\n,u=0,75,20,5\n,u=1,20,50,30\n,u = 2,10,30,160\n",
             "u,0.0,1.0,3.0\n0.0,75.0,20.0,5.0\n1.0,2e1,50.0,30.0\n2.0,10.0,30.0,160.0\n",
             "u,0,1,3\n0,75,20,5\nu,0,1,3\n1,20,50,30\n2,10,30,160\n",
             "y=0,y=1,y=3\n75,20,5\n20,50,30\n10,30,160\n"});
  check_all(labelled, {10000, 1000, 2000},
            {"u,0,1,3\n0,\"7,500\",\"2,000\",500\n1,200,500,300\n2,100,300,\"1,600\"\n",
             "u;0;1;3\n0;7 500;2 000;500\n1;200;500;300\n2;100;300;1 600\n"});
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
       list(",u,y", "I,U,Y", true), list("Trial number,u,y", "I,U,Y", true),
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
  CHECK_THROWS_WITH(read("u,0,1\n0,9,1\n1,2\n"), Contains("line 3: the row has fewer cells"));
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
      {",0,1\n0,90,20\n1,10,80\n", "transposed"},
      {"u,0,1\n0,9,1\n2,2,8\n", "line 3: there is u = 2 but no u = 1"},
      {"u,0,1\n1,9,1\n2,2,8\n", "no u = 0"},
      {"u,0,1\n0,9,1\n1,2,8\n1,3,7\n", "line 4: u = 1 has a row already, on line 3"},
      {"u,1,1\n0,9,1\n1,2,8\n", "two columns"},
      {"u,0,1\n0+,9,1\n1,2,8\n", "line 2: u = 0+"},
      {"u,0,1\n0,9,1\n1.5,2,8\n", "line 3: u = \"1.5\""},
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
      {"X1,X2\n0.9,0.1\n0.2,0.8\n", "R's numbers"},
      {"0,1\n0.9,0.1\n0.2,0.8\n", "could be the values of y or the row"},
      {"10,90\n80,20\n", "must be probabilities"},
      {"0,1\n2,5\n3,1\n", "raw trials \"u,y\""},
      {"u;0;1\n0;1.000;50\n1;20;980\n", "line 2: \"1.000\" could be 1 or 1000"},
      {"u,y,p\n0,0,0.5\n0,0,0.5\n", "line 3: this u and y have a probability already"},
      {"u,y,hits\n0,0,9\n0,1,1\n1,0,2\n1,1,8\n", "\"hits\") may hold counts"},
      {"u,y,samples\n0,0,9\n0,1,1\n1,0,2\n1,1,8\n", "\"samples\") may hold counts"},
      {"u,y,No. of trials\n0,0,9\n0,1,1\n1,0,2\n1,1,8\n", "may hold counts"},
      {"u,spikes,trials\n0,3,50\n1,20,50\n2,42,50\n", "line 1: each u has one number under \"spikes\""},
      {"stimulus,spikes\n0,3\n1,20\n2,42\n", "a total or a mean"},
      {"u,y\n0,0.05\n1,0.4\n2,0.9\n", "binary:P0,P1"},
      {"u,No spike,Spike\n0,47,3\n1,30,20\n", "head a matrix with the values of y"},
      {"u,Neuron 1,Neuron 2\n0,2,1\n1,2,3\n", "\"Neuron 1\" could give a value of y"},
      {"u,y,count\n0,0,9\n0,1,\n", "line 3: a cell is empty"},
      {"u,y\n0,NA\n0,1\n", "line 2: y = \"NA\""},
      {"u,y\n0,1\n,7\n1,1\n", "line 3: u = \"\""},
      {"u,y\n0,1\n0,0,5\n", "line 3: \"5\" stands in column 3"},
      {"u,y\n0,1\n1,1\n1+,0\n", "line 4"},
      {"0,1\nu,y\n0,0\n1,1\n", "line 1: there are data above the header"},
      {"input,level,y\n0,0,1\n", "could be u"},
      {"u,y\n0,0.11\n0,0.23\n1,0.92\n1,1.07\n", "round y to a few bins"},
      {"u,y\n0,1\n1e9,1\n", "limit"},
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
