"""--plot, through the real gnuplot."""
import os
from xml.etree import ElementTree

import pytest

CURVES = "table -c or -s 1,4 --theta 0..1/50"


@pytest.fixture
def labels(run, tmp_path):
    """The pieces of text in a command's picture."""
    def call(line, *words):
        run(line, *words, "--plot", "picture.svg")
        texts = ElementTree.parse(tmp_path / "picture.svg").iter("{http://www.w3.org/2000/svg}text")
        return ["".join(text.itertext()).strip() for text in texts]
    return call


@pytest.mark.parametrize("name, start", [("a.PNG", b"\x89PNG"), ("it's `a`.pdf", b"%PDF")])
def test_the_ending_picks_the_kind_of_file(run, tmp_path, name, start):
    assert run(CURVES, "--plot", name).stdout == run(CURVES).stdout
    assert (tmp_path / name).read_bytes().startswith(start)


def test_capacity_has_a_curve_for_each_s_and_rule(labels):
    assert {"link probability θ", "capacity (bits per β-node)", "s = 1", "s = 4", "efficient", "neuronal",
            "optimum"} <= set(labels(CURVES + " --unit bits"))


def test_the_longest_list_runs_along_the_x_axis(labels):
    assert {"flip", "s = 1", "s = 2"} <= set(labels("table -c bsc:flip=0..0.5/11 -s 1,2 --theta 0.3"))


def test_a_log_range_gets_a_log_axis(labels):
    assert {"0.01", "0.1", "1"} <= set(labels("table -c or -s inf --lambda 0.01..1/9log"))
    assert "0.01" not in labels("table -c or -s inf --lambda 0.01..1/9")


def test_the_axis_of_an_error_says_that_it_shows_bounds(labels):
    shown = labels("error -c or -N 40,60,80 -M 20 -s 2 --theta 0.2")
    assert "error probability (lower and upper bound)" in shown


def test_the_poisson_limit_is_a_level(labels):
    assert {"excited nodes s", "s = ∞"} <= set(labels("optimum -c bsc:flip=0.1 -s 1..5,inf"))


@pytest.mark.parametrize("line", [
    "table -c or -s 1 --theta 0",
    "table -c bsc:flip=0.5 -s 1 --theta 0..1/5",
    "table -c or -s 1..40 --theta 1e-300..1/50log",
    "table -c or -s 1 --theta 0..1/10000",
    "optimum -c or -s inf",
    "optimum -c or -s 1e18",
    "channel -c poisson:base=1,gain=2,cap=3",
])
def test_odd_tables_can_be_drawn(labels, line):
    assert len(labels(line)) > 4


def test_a_file_name_stays_text(labels, tmp_path):
    name = "a_b^c `touch ran` @x <&> \\n \"q\" '; print 1; '.csv"
    (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    shown = name.replace("'", "’")
    assert shown in labels("table -s 1 --theta 0..1/5 -c or -c", name)
    assert any(shown in label for label in labels("table -s 1 --theta 0..1/5 -c", name))
    assert not (tmp_path / "ran").exists()


def test_a_threshold_that_follows_n_does_not_split_the_curve(run, labels):
    line = "simulate -c or -N 40,60,80 -M 20 -s 2 --theta 0.2 --trials 200 --seed 1 -o runs.csv"
    run(line)
    assert not any(label.startswith("d = ") for label in labels("check runs.csv"))
    run(line, "-d", "5,6")
    assert {"d = 5", "d = 6"} <= set(labels("check runs.csv"))


def test_a_channel_from_a_pipe_gets_its_optimum_marked(run, tmp_path):
    run("table -c /dev/stdin -s 1 --theta 0..1/5 --plot a.svg", input="0.9,0.1\n0.2,0.8\n")
    assert "optimum" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_picture_does_not_change_the_table(run, tmp_path):
    (tmp_path / "signed.csv").write_text("u,-1,1\n0,0.9,0.1\n1,0.2,0.8\n")
    line = "table -c signed.csv -s 1 --theta 0..1/5"
    assert run(line, "--plot", "a.svg").stdout == run(line).stdout


def test_a_drawing_in_the_terminal_follows_text_and_stays_out_of_data(run):
    table = run(CURVES).stdout
    both = run(CURVES + " --plot -").stdout
    assert both.startswith(table) and "s = 4, neuronal" in both
    done = run(CURVES + " --plot - --format csv")
    assert done.stdout == run(CURVES + " --format csv").stdout and done.stderr == both[len(table):]


def test_a_missing_gnuplot_is_explained(run, tmp_path):
    done = run(CURVES + " --plot a.svg", status=2, env={**os.environ, "PATH": str(tmp_path)})
    assert "apt install gnuplot" in done.stderr and not done.stdout


@pytest.mark.parametrize("line, message", [
    (CURVES + " --plot a.jpg", ".svg, .png, .pdf or .gp"),
    ("channel --plot a.svg", "-c"),
    (CURVES + " -o figure.pdf", "which --plot draws"),
    (CURVES + " -o table.xlsx", "write a .csv file"),
    ("table -c or:p0=0..0.5/40 -s 1..40 --theta 0..1/41 --rule efficient --plot a.svg", "limit of 1000"),
    ("table -c or -s 1 --theta 0..1/2000001 --rule efficient --plot a.svg", "limit of 2000000"),
])
def test_refusals(refusal, line, message):
    assert message in refusal(line)
