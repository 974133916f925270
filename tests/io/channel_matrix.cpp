#include <string>
#include <vector>

#include "io/channels.hpp"

using namespace channel_files;

namespace {

const std::string counts = "0,75,20,5\n1,20,50,30\n2,10,30,160\n";
const std::string counts_and_totals = "0,75,20,5,100\n1,20,50,30,100\n2,10,30,160,200\n";
const std::string shares = "0,0.75,0.2,0.05\n1,0.2,0.5,0.3\n2,0.05,0.15,0.8\n";
const std::string bare = "0.75,0.2,0.05\n0.2,0.5,0.3\n0.05,0.15,0.8\n";
const std::string spaced = "0 75 20 5\n1 20 50 30\n2 10 30 160\n";

}  // namespace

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
