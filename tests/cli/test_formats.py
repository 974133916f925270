"""The five formats."""
import json
import os
import re

import pytest

TABLE = "table -c or -s 2 --theta 0.25,0.5 --rule efficient"
AWKWARD = '=1+2, "a_b" | <i>&$x% \\input{y}.csv'


@pytest.fixture
def awkward(tmp_path):
    (tmp_path / AWKWARD).write_text("0.9,0.1\n0.2,0.8\n")
    return "table -s 1 --theta 0.25,0.5 -c", AWKWARD


def test_text_moves_constant_columns_to_a_heading(run):
    assert run(TABLE).stdout == (
        "channel = or   s = 2\n"
        "\n"
        "theta  lambda  efficient_nats\n"
        "-----  ------  --------------\n"
        " 0.25     0.5        0.685314\n"
        " 0.50     1.0        0.562335\n")


def test_rounding_errors_do_not_make_a_column_vary(run):
    assert "capacity_nats = 0.693147" in run("optimum -c or -s 1..30 --rule efficient").stdout


def test_text_heads_a_sweep_with_its_range(run):
    text = run("table -c bsc:flip=0..0.5/3 -s 1 --theta 0.5").stdout
    assert text.startswith("channel = bsc:flip=0..0.5/3 ")


def test_text_keeps_small_numbers_and_typed_digits(run):
    cells = run("table -c or -s 1 --theta 1e-30,0.999999999 --rule efficient --digits 3").stdout.split()
    assert {"7.01e-29", "9.99999999e-01"} <= set(cells)


def test_markdown(run):
    assert run(TABLE, "--format", "markdown").stdout == (
        "channel = or; s = 2\n"
        "\n"
        "| theta | lambda | efficient (nats) |\n"
        "|--:|--:|--:|\n"
        "| 0.25 | 0.5 | 0.685314 |\n"
        "| 0.50 | 1.0 | 0.562335 |\n")


def test_latex_sets_symbols_and_exponents_as_mathematics(run):
    lines = run("table -c or -s 1,inf --lambda 1e-9,1 --rule efficient --format latex").stdout.splitlines()
    assert r"$s$ & $\theta$ & $\lambda$ & efficient (nats) \\" in lines
    assert r"$\infty$ &  & $10^{-9}$ & $2.17233 \times 10^{-8}$ \\" in lines


def test_json_holds_the_numbers_of_the_csv(run, rows):
    line = "optimum -c or:p0=0.05,p1=0.9 -s 1e18,inf --rule neuronal"
    finite, limit = json.loads(run(line, "--format", "json").stdout, parse_constant=pytest.fail)
    assert finite["s"] == 10 ** 18 and finite["theta"] == float(rows(line)[0]["theta"])
    assert (limit["s"], limit["theta"], limit["ties"]) == ("inf", None, None)


def test_csv_has_one_header_and_numbers_that_round_trip(run):
    theta = "0.30000000000000004"
    lines = run(f"table -c or:p0=0.1,p1=0.9 -s 1 --theta {theta} --format csv", encoding=None).stdout
    header, row, end = lines.decode().split("\r\n")
    assert header.startswith("channel,s,") and row.startswith(f'"or:p0=0.1,p1=0.9",1,{theta},') and not end


def test_a_file_name_stays_text(run, rows, awkward):
    assert rows(*awkward)[0]["channel"] == "'" + AWKWARD
    assert json.loads(run(*awkward, "--format", "json").stdout)[0]["channel"] == AWKWARD
    assert r'=1+2, "a\_b" \| \<i\>\&\$x% \\input{y}.csv' in run(*awkward, "--format", "markdown").stdout
    caption = re.search(r"\\caption\{(.*)\}", run(*awkward, "--format", "latex").stdout)[1]
    caption = caption.replace(r"\allowbreak{}", "")
    assert r"a\_b" in caption and r"\&\$x\% \textbackslash{}input\{y\}" in caption


def test_control_characters_do_not_reach_the_terminal(run, tmp_path):
    name = "a\x1b[2J\n.csv"
    (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    assert run("channel -c", name).stdout.startswith("channel = a [2J .csv ")
    assert "\x1b" not in run("channel -c", "absent" + name, status=2).stderr


def test_a_table_too_long_for_memory_is_whole_and_in_order(run, rows):
    lines = run("table -c or -s 1..4 --theta 0..1/100001 --rule efficient --format csv").stdout.splitlines()
    assert len(lines) == 1 + 400004
    [row] = rows("table -c or -s 4 --theta 0.9 --rule efficient")
    *setting, capacity = lines[1 + 3 * 100001 + 90000].split(",")
    assert setting == ["or", "4", "0.9", "3.6"]
    assert float(capacity) == pytest.approx(float(row["efficient_nats"]), rel=2e-12, abs=0)


def test_one_huge_number_leaves_its_column_in_fixed_notation(run):
    cells = run("table -c or -s inf --lambda 0.12345678901234,1e10 --columns lambda").stdout.split()
    assert cells[2:] == ["0.123457", "1.00000e+10"]


@pytest.mark.parametrize("name, table", [
    ("csv", "efficient_bits,s\n1,1\n"),
    ("json", '[\n  {"efficient_bits": 1, "s": 1}\n]\n'),
    ("text", "efficient_bits  s\n--------------  -\n             1  1\n"),
    ("markdown", "| efficient (bits) | s |\n|--:|--:|\n| 1 | 1 |\n"),
])
def test_columns_are_those_chosen_and_in_that_order(run, name, table):
    line = "table -c or -s 1 --theta 0.5 --unit bits --columns efficient_bits,S,s"
    assert run(line, "--format", name).stdout == table


def test_a_chosen_channel_column_holds_each_channel(run):
    assert "bsc:flip=0.25" in run("table -c bsc:flip=0..0.5/3 -s 1 --theta 0.5 --columns channel").stdout


def test_an_unknown_column_is_refused(refusal):
    assert "did you mean lambda?" in refusal(TABLE + " --columns theta,lamda")


def test_the_heading_says_how_a_file_was_read(run, tmp_path):
    (tmp_path / "cell.csv").write_text("u,y\n0,0\n0,1\n1,1\n1,1\n")
    assert re.search(r"^cell.csv: .*4 trials.*\n\n", run("channel -c cell.csv").stdout, re.M)


def test_only_text_leaves_rows_out_and_it_says_how_many(run, rows, examples):
    line = examples["decode"].replace("p0=0.05,p1=0.9", "p0=0,p1=1")
    assert run(line).stdout.endswith("\n\n3 more rows are left out; --format csv gives all\n")
    assert [list(row) for row in rows(line)] == [["node", "excited", "posterior", "status"]] * 4


def test_json_is_valid_for_any_file_name(run, tmp_path):
    name = os.fsdecode(b'\xe9\x01"\\\xed\xa0\x80\xc0\xaf\xce\xb1\xf0\x9f\x98\x80\xe2\x82')
    (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    channel = json.loads(run("channel --format json -c", name).stdout)[0]["channel"]
    assert re.sub("\ufffd+", "?", channel) == '?\x01"\\?α\U0001f600?'
