#include "io/table_reader.hpp"

#include <sstream>
#include <string>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "support.hpp"

using namespace antiphon;
using namespace antiphon::detail;

namespace {

/// Each record as "line:field/field/…", with numbers rewritten and comments marked.
std::string records(const std::string& text) {
  std::istringstream in(text);
  TableReader table(TextStream{&in, "file"}, {});
  std::ostringstream out;
  while (const Row* const next = table.next()) {
    const Row row = next->without_comment_mark();
    out << row.number << (row.is_comment ? "#" : ":");
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (const auto number = row.value(j)) {
        out << number->value << '/';
      } else {
        out << row.text(j) << '/';
      }
    }
  }
  return out.str();
}

}  // namespace

TEST_CASE("every usual dialect gives the same records") {
  for (const char* text :
       {"a,b\n1,0.5\n", "a,b\r\n1,0.5", "a,b\r1,0.5\r", "\uFEFFa;b\n1;0,5\n", "a\tb\n1\t0,5\n",
        "  a   b \n 1 \t 0.5\n", "a|b\n1|.5\n", "\"a\",\"b\"\n\"1\",\"0,5\"\n", "a, b,\n1, 5e-1,\n,,\n",
        "a;b\n1;50 %\n", "a b\n1 0,5\n", "a,b\n\u00a01\u00a0,+0.5\n"}) {
    CAPTURE(text);
    CHECK(records(text) == "1:a/b/2:1/0.5/");
  }
}

TEST_CASE("lines are counted through blanks, comments, quoted breaks and a declared separator") {
  CHECK(records("sep=;\n\n# a;b\n\"x\ny\";1\n\n2;3\n") == "3#a/b/4:x\ny/1/7:2/3/");
  CHECK(records("Cell 7\n0\t\t2\n1\t3\t4\n") == "1:Cell 7/2:0//2/3:1/3/4/");
  CHECK(records("#,u\n#N/A,1\n") == "1:#/u/2:#N/A/1/");
  CHECK(records("a\tb\tc\n1\t\t2\n") == "1:a/b/c/2:1//2/");
}

TEST_CASE("thousands separators are read, or refused where they could be decimal marks") {
  CHECK(records("\"1,234\",1.234\n") == "1:1234/1.234/");
  CHECK(records("1.234;0,5\n") == "1:1234/0.5/");
  CHECK(records("1 234;1'234;1\u00a0234\n") == "1:1234/1234/1234/");
  CHECK(records("1,234\t0.5\n") == "1:1234/0.5/");
  CHECK_THROWS_WITH_AS(records("5;1.000\n"), doctest::Contains("could be 1 or 1000"), InvalidInput);
}

TEST_CASE("text that only resembles a number is not one") {
  for (const char* text :
       {"", "-", ".", "e5", "1e", "1e1.0", "nan", "inf", "1e999", "1,23,4", "0x10", "%", "1 2"}) {
    CAPTURE(text);
    CHECK_FALSE(printed_number(text, '.'));
  }
  CHECK(printed_number("7.50e-1", '.').value_or(Number{}).decimals == 3);
  CHECK(printed_number("7%", '.').value_or(Number{}).value == 0.07);
}

TEST_CASE("a CRLF across the end of a block is one line end") {
  for (std::size_t padding = 0; padding < 5; ++padding) {
    std::string text(padding, ' ');
    for (int i = 0; i < 30000; ++i) text += "1,2\r\n";
    CHECK(records(text).ends_with("/29999:1/2/30000:1/2/"));
  }
}

TEST_CASE("what is not UTF-8 text is refused by name") {
  using doctest::Contains;
  CHECK_THROWS_WITH_AS(records(std::string("\xFF\xFEu\0", 4)), Contains("UTF-16"), InvalidInput);
  CHECK_THROWS_WITH_AS(records("PK\x03\x04"), Contains("workbook"), InvalidInput);
  CHECK_THROWS_WITH_AS(TableReader("no/such.csv", {}), Contains("no/such.csv"), InvalidInput);
  CHECK_THROWS_WITH_AS(TableReader(".", {}), Contains("folder"), InvalidInput);
}

TEST_CASE("labels with spaces stay whole, with or without numbers beside them") {
  for (const std::string separator : {",", ";", "\t"}) {
    CHECK(records("Pool 1" + separator + "Sample 2\n") == "1:Pool 1/Sample 2/");
    CHECK(records("Pool A" + separator + "not detected\n") == "1:Pool A/not detected/");
  }
  CHECK(records("detected\nnot detected\nnot detected\n") == "1:detected/2:not detected/3:not detected/");
}

TEST_CASE("a stray quotation mark never swallows a line") {
  CHECK(records("1,\"noisy\" wire\n2,5\" wire\n3,\"a, \"\"b\"\"\"\n") ==
        "1:1/noisy wire/2:2/5\" wire/3:3/a, \"b\"/");
  for (const char* text :
       {"1,2\n\"3,4\n5,6\n", "1,2\n3,4,\"noisy\n5,6,ok\n7,8,\"a, b\"\n", "1,2\n3,4,\"\n5,6,\"\n",
        "1,2\n\"a,4\nb\",6\n", "a,b\nS1,P1,\"x\nS2,P2,y\"\n", "1,2\n3,\"4"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH_AS(records(text), doctest::Contains("line 2: a quotation mark"), InvalidInput);
  }
}
