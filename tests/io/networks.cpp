#include <fmt/format.h>

#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "antiphon/families.hpp"
#include "antiphon/network_file.hpp"
#include "support.hpp"

using namespace antiphon;
using doctest::Contains;

namespace {

using Labels = std::vector<std::string>;

LabelledNetwork read(const std::string& text, const NetworkSizes& sizes = {}) {
  std::istringstream in(text);
  return read_labelled_network(TextStream{&in, "plan"}, sizes);
}

std::string written(const LabelledNetwork& plan) {
  std::ostringstream out;
  write_network(out, plan.network);
  return out.str();
}

std::string observed(const TableSource& source, const std::string& plan,
                     const Channel& channel = or_channel()) {
  std::string outputs;
  for (const double y : read_observations(source, read(plan), channel).outputs)
    outputs += fmt::format("{} ", y);
  return outputs;
}

std::string observed_in(const std::string& text, const std::string& plan,
                        const Channel& channel = or_channel()) {
  std::istringstream in(text);
  return observed(TextStream{&in, "seen"}, plan, channel);
}

const std::string plain = "0,1,1\n1,0,0\n1,1,0\n0,0,1\n";
const std::string samples = "S1,0,1,1\nS2,1,0,0\nS3,1,1,0\nS4,0,0,1\n";
const std::string labelled = "sample,P1,P2,P3\n" + samples;

}  // namespace

TEST_CASE("a network reads the same however it was saved") {
  for (const std::string& text : Labels{
           "0 1 1\n1 0 0\n1 1 0\n0 0 1",
           "011\n100\n110\n001\n",
           "Plan of 3 May\n\nT1;T2;T3\r\n0;1;1\r\n1;0;0\r\n1;1;0\r\n0;0;1\r\n;;\r\nchecked twice\r\n",
           ",0,1,2\n0,0,1,1\n1,1,0,0\n2,1,1,0\n3,0,0,1\n",
           "0,1,2\n" + plain,
           "#1,1,1\n" + plain + "#0,0,0\n",
           "item,1,2,3\n1,0,1,1\n2,1,0,0\n3,1,1,0\n4,0,0,1\nTotal,2,2,2\n",
           "a\t0\t1\t1\nb\t1\t0\t0\nc\t1\t1\t0\ntotal iron\t0\t0\t1\n",
           "# plan\n0.0e+00 1.0e+00 1.0e+00\n1.0 0.0 0.0\n1 1 0\n0 0 1\n",
           "FALSE,TRUE,TRUE\nTRUE,FALSE,FALSE\nTrue,True,False\nfalse,false,true\n",
           "Plan of May\nA B C\na 0 1 1\nb 1 0 0\nc 1 1 0\nd 0 0 1\n",
           "Plate 7 layout\n0 1 1\n1 0 0\n1 1 0\n0 0 1\n",
           "V1 V2 V3\n1 0 1 1\n2 1 0 0\n3 1 1 0\n4 0 0 1\n",
           "sample,A,M,N\n" + samples,
           "sample,P1,P2,P3\n-,-,-,-\n" + samples + "\nchecked twice,,,\n",
           "id,P1,P2,P3\n#1,0,1,1\nS2,1,0,0\n# a note\n#3,1,1,0\n#4,0,0,1\n",
           "#1,0,1,1\n#2,1,0,0\n#3,1,1,0\n#4,0,0,1\n",
           std::string(",Sample,plate,P1,P2,P3,Total,Remarks\n") +
               "0,a,1,0,1,1,2,ok\n1,b,1,1,0,0,1,\n2,c,1,1,1,0,2,\n3,d,2,0,0,1,1,\n",
           "P1,P2,P3,\n0,1,1,a\n1,0,0,b\n1,1,0,c\n0,0,1,d\n",
           "sample,P1,P2,P3\nplate,1,1,1\n" + samples + "Test result,1,0,0\n",
           "pool,Al,Bo,Cy,Di,result\nA,0,1,1,0,1\nB,1,0,1,0,0\nC,1,0,0,1,0\n",
           "source plate,sample,pool\nA,1,2\n,1,3\n,2,1\nB,3,1\n,3,2\n,4,3\nGrand Total,6,6\n",
           ",Sample 1,Sample 2,Sample 3,Sample 4\nPool 1,0,1,1,0\nPool 2,1,0,1,0\nPool 3,1,0,0,1\n",
           ",S1,S2,S3,S4\nP1,0,1,1,0\nP2,1,0,1,0\nP3,1,0,0,1\n",
           "pool,1,2,3,4\nA,0,1,1,0\nB,1,0,1,0\nC,1,0,0,1\n",
           "Pool\tSample\n1\t2\n1\t3\n2\t1\n2\t3\n3\t1\n3\t4\n",
           std::string("Plan 7\nsample_id,volume,pool_id\n") +
               "S10,5,Pool 3\nS1,5,Pool 2\nS1,5,Pool 3\nS2,5,Pool 1\nS3,5,Pool 1\nS3,5,Pool 2\n",
           "pool,sample,link\n1,1,0\n1,2,1\n1,3,1\n2,1,1\n2,3,1\n3,1,1\n3,4,1\n",
       }) {
    CAPTURE(text);
    std::string found;
    CHECK_NOTHROW(found = written(read(text)));
    CHECK(found == plain);
  }
}

TEST_CASE("labels are kept, whichever way round they stand") {
  for (const std::string& text : Labels{labelled, ",S1,S2,S3,S4\nP1,0,1,1,0\nP2,1,0,1,0\nP3,1,0,0,1\n",
                                        "pool,sample\nP3,S4\nP1,S2\nP1,S3\nP2,S1\n"}) {
    CHECK(read(text).alpha_labels == Labels{"S1", "S2", "S3", "S4"});
    CHECK(read(text).beta_labels == Labels{"P1", "P2", "P3"});
  }
  CHECK(read(plain).alpha_labels.empty());
  CHECK(read("Plate 7\n0,1\n1,0\n").network.N() == 2);
  CHECK(read("Date,3 May\na,0,1\nb,1,0\nc,1,1\n").network.N() == 2);
}

TEST_CASE("a wide matrix needs a size, unless it is just as it was saved") {
  const std::string wide = "0 1 1 0\n1 0 1 0\n1 0 0 1\n";
  CHECK_THROWS_WITH(read(wide), Contains("-M 4"));
  CHECK(written(read(wide, {.M = 4})) == plain);
  CHECK(written(read(wide, {.N = 3})) == plain);
  const std::string saved = written(read(wide, {.M = 3}));
  CHECK(written(read(saved)) == saved);
  CHECK(read(saved).reading.notes.size() == 1);
  CHECK(read(saved, {.M = 3}).reading.notes.empty());
  CHECK_THROWS_WITH(read(saved + "\n"), Contains("-M 4"));
  CHECK_THROWS_WITH(read(wide, {.M = 5}), Contains("contradict"));
  CHECK_THROWS_WITH(read(labelled, {.M = 3}), Contains("contradict"));
}

TEST_CASE("rows far longer than a block of the file read whole") {
  std::string text;
  std::string labelled_text;
  for (int j = 0; j < 6; ++j) {
    std::string line;
    for (int k = 0; k < 50'000; ++k) line += k % (j + 2) == 0 ? ",1" : ",0";
    text += line.substr(1) + "\n";
    labelled_text += std::to_string(j) + line + "\r\n";
  }
  CHECK((written(read(text)) == text));
  CHECK((written(read("Plan 7\n" + labelled_text, {.M = 6})) == text));
}

TEST_CASE("a faulty network is refused with its line, and never loses or gains a row or a column") {
  for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
           {"0,1,1\n1,2,0\n", "line 2: cell 2"},
           {"0,x,1\n1,0,0\n", "line 1: cell 2"},
           {"0.5,0.5,0.5\n1,0,0\n", "line 1: cell 1"},
           {"0,1,1\n2,0,0\n0,1,0\n1,1,1\n", "line 2: cell 1"},
           {"0,1,1\n1,,0\n", "line 2: cell 2"},
           {"0,1,1\n1,0\n", "line 2: this row has 2 cells"},
           {"0,1,1\nsecond plate\n1,0,0\n", "line 2"},
           {"a,b,c\n0,1,\n1,0,\n", "line 2: cell 3"},
           {"sample,P1,P2,P3,P4\n" + samples, "line 2"},
           {"sample,P1,P2,P3\nS0,,,\n" + samples, "line 2"},
           {labelled + "last,,,\n", "line 6"},
           {labelled + "S5\n", "line 6"},
           {"sample,status,P1,P2,P3\nS1,1,0,1,1\n", "\"status\""},
           {"a,b\n", "no rows"},
           {"1,1\n1,2\n2,3\n", "pool,sample"},
           {"pool,sample\n1,1\n,2\n", "line 3"},
           {"pool,samples\n1,\"S1, S2\"\n", "line 2"},
           {"pool,samples\n1,S1,S2\n", "line 2"},
           {"pool,sample\n1,1\n2,1\n#REF!,2\n", "among whole numbers"},
           {"plate,pool,sample\n1,P1,S1\n,P2,S1\n2,P1,S2\n", "line 4: \"P1\" is on another plate"},
           {"sample_plate,pool,sample\n1,P1,S1\n2,P2,S1\n", "line 3: \"S1\" is on another plate"},
           {"pool,sample\nP1,S1\n# plate 2\nP1,S2\n", "line 4"},
           {"pool,sample\nP1,S1\nsecond day\nP1,S2\n", "line 4"},
           {"pool,sample,value\nP1,S1,1\nP1,S2,\n", "line 3"},
           {"pool,sample\nP1,S1\nP01,S2\n", "both \"P1\" and \"P01\""},
           {"pool,samples\nP1,1-4\nP2,5-8\n", "one line for all"},
           {"pool,sample\n1,s1\n2,S1\n", "letter case"},
           {"pool,sample,x\n1,1,0\n1,2,1\n2,1,1\n2,2,0\n", "every pool"},
       }) {
    CAPTURE(fault.first);
    CHECK_THROWS_WITH_AS(read(fault.first), Contains(fault.second.c_str()), InvalidInput);
  }
}

TEST_CASE("observations read the same however they were saved") {
  for (const std::string& text :
       Labels{"1\nNA\n0\n", "1\n\n0\n\n", "result\n1\n\"\"\n0\n", "1\n\nn/a\n0\n", "1,,0\n", "1 NaN 0",
              "1;;0;\n", "+\nNA\n-\n", "P3,P1,P2\n0,1,\n", "result,1,,0\n", ",0\n0,1\n1,\n2,0\n",
              "Plate 7\n\nPool;Result\nP3;NEG\np1;Positive\nP2;\n\nread by hand\n",
              "P2,NA\nP3,FALSE\nP1,TRUE\n", "3,0\n1,1\n2,NA\n", "result,pool\n0,Pool 3\n1,Pool 1\n,Pool 2\n",
              ",pool,ct,result,note\n0,P3,40,0,ok\n1,P1,22.5,1,ok\n2,P2,,,lost\n",
              "pool,reading\n-,-\nP3,0\nP1,1\nP2,\nTotal,1\n"}) {
    CAPTURE(text);
    std::string found;
    CHECK_NOTHROW(found = observed_in(text, labelled));
    CHECK(found == "1 nan 0 ");
  }
  CHECK(observed_in("P3,0.5\nP1,-2\nP2,7\n", plain, gaussian_channel(1)) == "-2 7 0.5 ");
  CHECK(observed_in("0.5,P3\n-2,P1\n7,P2\n", plain, gaussian_channel(1)) == "-2 7 0.5 ");
  CHECK(observed_in("1,4\n2,5\n3,6\n", "P3,P2,P1\n" + plain, adder_channel()) == "6 5 4 ");
  CHECK(observed_in("pos\nneg\npos\n", plain, or_channel().with_values({-1, 1})) == "1 -1 1 ");
  const DataTable array{.columns = {{.cells = std::vector{std::nan(""), 1.0, std::nan("")}}}};
  CHECK(observed(std::make_shared<const DataTable>(array), plain) == "nan 1 nan ");
}

TEST_CASE("observations that do not fit the network are refused") {
  for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
           {"1\n0\n", "has 3"},
           {"1\n0\n\n", "has 3"},
           {"1,0\n", "has 3"},
           {"1\n0\n1\n1\n", "has 3"},
           {"", "has 3"},
           {"P1,1\nP2,0\nP1,1\n", "line 3"},
           {"P1,1\nP2,0\nP9,1\n", "line 3"},
           {"S1,1\nS2,0\nS3,1\n", "line 1"},
           {"pool,result\nP1,1\nP3,0\n", "\"P2\""},
           {",tube,result\n0,3,1\n1,1,0\n2,2,0\n", "\"tube\" may number"},
           {"result,name\n1,P3\n0,P1\n0,P1\n", "line 4"},
           {"pool ct result\nP1 22 1\nP2  0\nP3 40 0\n", "line 3: a cell is missing"},
           {"1\nmaybe\n0\n", "line 2"},
           {"pos\n-\nneg\n", "line 2"},
           {"pool,a,b\nP1,1,0\nP2,0,0\nP3,1,1\n", "result"}}) {
    CAPTURE(fault.first);
    CHECK_THROWS_WITH_AS(observed_in(fault.first, labelled), Contains(fault.second.c_str()), InvalidInput);
  }
  CHECK_THROWS_WITH(observed_in("pos\nneg\npos\n", plain, adder_channel()), Contains("two outputs"));
}
