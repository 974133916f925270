#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "io/channels.hpp"

using namespace channel_files;

namespace {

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

}  // namespace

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

TEST_CASE("a noiseless channel may have one line for each level") {
  for (const char* const text :
       {"u,y,count\n0,0,50\n1,3,50\n", "u,y\n0,0\n1,3\n", "input,output,p\n0,0,1\n1,3,1\n"})
    CHECK(read(text).rows == std::vector<Values>{{1, 0}, {0, 1}});
}
