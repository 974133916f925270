"""--plot, through the real gnuplot."""
import os
import re
import subprocess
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


@pytest.fixture
def script(run, tmp_path):
    """The text of a command's .gp file."""
    def call(line):
        run(line, "--plot", "picture.gp")
        return (tmp_path / "picture.gp").read_text(encoding="utf-8")
    return call


def blocks_of(script):
    """Each block of data in a script, by its name, as rows of numbers."""
    found = re.findall(r"^(\$\w+) << END\n(.*?)^END", script, re.M | re.S)
    return {name: [list(map(float, line.split())) for line in lines.splitlines()] for name, lines in found}


def test_a_script_draws_the_same_picture(run, refusal, script, examples, command, tmp_path):
    if command == "decode":
        assert "no picture" in refusal(examples[command], "--plot", "picture.gp")
        return
    assert blocks_of(script(examples[command]))
    run(examples[command], "--plot", "picture.svg")
    done = subprocess.run(["gnuplot", "--default-settings", "picture.gp"], cwd=tmp_path,
                          capture_output=True, check=True)
    assert not done.stderr and done.stdout == (tmp_path / "picture.svg").read_bytes()


def test_a_script_holds_every_point_and_needs_no_gnuplot(run, rows, tmp_path):
    line = "table -c or -s 3 --theta 0..1/1000 --rule efficient"
    run(line, "--plot", "a.gp", env={**os.environ, "PATH": str(tmp_path)})
    curve = blocks_of((tmp_path / "a.gp").read_text(encoding="utf-8"))["$data1"]
    assert curve == [[float(row["theta"]), float(row["efficient_nats"])] for row in rows(line)]


@pytest.mark.parametrize("line, curves, names", [
    ("optimum -c bsc:flip=0..0.25/6 -s 1..9 --rule efficient,neuronal,winner", 18, {"flip = 0.25", "winner"}),
    ("optimum -s 1,2 --rule efficient " + " ".join(f"-c adder:cap={cap}" for cap in range(1, 16)), 15,
     {f"adder:cap={cap}" for cap in range(1, 16)}),
    ("optimum -c bsc:flip=0..0.45/10 -s 1..11", 20, {"flip", "0.45", "efficient", "neuronal"}),
])
def test_no_two_curves_look_alike(script, labels, line, curves, names):
    looks = re.findall(r"using 1:2 with (lines.*) title", script(line))
    assert len(looks) == len(set(looks)) == curves
    assert names <= set(labels(line))


def test_two_ranges_in_a_channel_give_a_heat_map(script, labels, rows):
    line = "optimum -c or:p0=0..0.3/4,p1=0.01..1/3log -s 2"
    maps = blocks_of(script(line))
    assert len(maps) == 2 and {"p0", "p1", "efficient", "neuronal"} <= set(labels(line))
    table = rows(line + " --rule efficient")
    for (left, right, bottom, top, value), row in zip(maps["$map1"], table, strict=True):
        assert left <= float(row["p0"]) <= right and bottom <= float(row["p1"]) <= top
        assert value == float(row["capacity_nats"])


def test_a_legend_writes_large_and_small_numbers_as_powers(labels):
    shown = labels("table -c or -s 20,2.5e6,1e18 --lambda 0..1/5")
    assert {"s = 20", "s = 2.5×10⁶", "s = 10¹⁸"} <= set(shown)
    assert "θ = 10⁻⁹" in labels("table -c or -s 1..5 --theta 1e-9,0.5")


def test_a_point_with_no_errors_is_a_short_arrow(script, rows):
    line = "simulate -c or -N 60,3000 -M 20 -s 2 --theta 0.2 --trials 200"
    text = script(line)
    [[x, _, end, top]] = blocks_of(text)[re.search(r"(\$\w+) using \S+ with vectors head", text)[1]]
    assert (x, top) == (3000, float(rows(line)[1]["ci_high"])) and top / 1000 < end < top
    bars = blocks_of(text)[re.search(r"(\$\w+) using \S+ with vectors nohead", text)[1]]
    assert [bar[0] for bar in bars] == [60]


def test_a_plot_against_the_rate_marks_the_capacity(script, rows):
    text = script("simulate -c or -M 20,50 -s 2 --theta 0.2 --rate 0.05..0.1/3 --trials 50 --unit bits")
    [mark] = re.findall(r"set arrow from (\S+),", text)
    [row] = rows("table -c or -s 2 --theta 0.2 --unit bits")
    assert float(mark) == pytest.approx(float(row["neuronal_bits"]), rel=1e-12)
    assert float(mark) < float(re.search(r"set xrange \[.*:(.*)\]", text)[1])


def test_a_capacity_with_no_limit_has_no_level(labels):
    assert "s = ∞" not in labels("optimum -c gaussian:sigma=1 -s 1,2,inf --rule efficient")


def test_a_long_legend_leaves_the_axes_their_width(run, tmp_path):
    name = "a-long-name-" * 6 + ".csv"
    (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    run("table -s 1 --theta 0..1/5 --plot a.svg -c or -c", name)
    picture = ElementTree.parse(tmp_path / "a.svg").getroot()
    places = {"".join(group.itertext()).strip(): group.get("transform") for group in picture.iter()
              if group.get("text-anchor") == "middle"}
    left, right = (float(re.search(r"[\d.]+", places[tick])[0]) for tick in ("0", "1"))
    assert right - left > 0.7 * float(picture.get("viewBox").split()[2])


def test_a_name_that_is_not_utf8_gives_a_well_formed_picture(labels, tmp_path):
    name = os.fsdecode(b"caf\xe9\xef\xbf\xbe.csv")
    (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    assert "caf\ufffd .csv" in labels("table -s 1 --theta 0..1/5 -c or -c", name)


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
    run(line, "-M", "200", "-s", "3")
    assert "β-nodes N" in labels("check runs.csv")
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
    ("table -c or:p0=0..0.5/20 -s 1..20 --theta 0..1/21 --plot a.svg", "limit of 84"),
    ("table -c or -s 1 --theta 0..1/2000001 --rule efficient --plot a.svg", "limit of 2000000"),
])
def test_refusals(refusal, line, message):
    assert message in refusal(line)
