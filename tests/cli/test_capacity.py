"""The commands table, optimum and channel, and the lists that they take."""
import math

import pytest

LOG2 = math.log(2)


def entropy(p):
    return -p * math.log(p) - (1 - p) * math.log(1 - p)


def close(cell, want, tolerance=1e-12):
    return math.isclose(float(cell), want, rel_tol=tolerance)


def column(table, name):
    return [row[name] for row in table]


@pytest.fixture
def counts(tmp_path):
    (tmp_path / "counts.csv").write_text("u,0,1\n0,90,10\n1,30,70\n2,5,45\n")
    return "counts.csv"


def test_table_gives_the_product_of_its_lists(rows):
    table = rows("table -c or -c bsc:flip=0.1 -s 1,3 --theta 0.1..0.3/3")
    assert list(table[0]) == ["channel", "s", "theta", "lambda", "efficient_nats", "neuronal_nats"]
    assert column(table, "theta") == ["0.1", "0.2", "0.3"] * 4
    assert column(table, "lambda") == ["0.1", "0.2", "0.3", "0.3", "0.6", "0.9"] * 2
    for row, flip in zip(table, [0] * 6 + [0.1] * 6):
        silent = (1 - float(row["theta"])) ** int(row["s"])
        noise = entropy(flip) if flip else 0
        assert close(row["efficient_nats"], entropy(silent * (1 - flip) + (1 - silent) * flip) - noise)


def test_the_poisson_limit_has_no_theta(rows):
    [row] = rows(f"table -c or -s inf --lambda {LOG2} --rule efficient,Separate --unit bits")
    assert (row["s"], row["theta"]) == ("inf", "")
    assert close(row["efficient_bits"], 1) and close(row["separate_bits"], LOG2, 1e-10)


def test_points_with_lambda_above_s_are_left_out(run):
    done = run("table -c or -s 1,2,4 --lambda 2,3 --format csv")
    assert [line.split(",")[1:4] for line in done.stdout.splitlines()[1:]] == [
        ["2", "1", "2"], ["4", "0.5", "2"], ["4", "0.75", "3"]]
    assert "left out 3 of 6" in done.stderr


def test_a_range_in_a_channel_adds_a_column(rows):
    table = rows("table -c bsc:flip=0..0.2/3 -c binary:0,0.5..1/2 -c adder -s 1 --theta 0.5")
    assert column(table, "flip") == ["0", "0.1", "0.2", "", "", ""]
    assert column(table, "p1") == ["", "", "", "0.5", "1", ""]
    assert close(table[2]["efficient_nats"], LOG2 - entropy(0.2))
    [again] = rows("table -s 1 --theta 0.5 -c", table[3]["channel"])
    assert again["efficient_nats"] == table[3]["efficient_nats"]


@pytest.mark.parametrize("values", ["--values=-1,1", "--values -1,1", "--values -1..1/2", "--values -.5,.5"])
def test_negative_output_values(rows, values):
    # Values proportional to the log-likelihood ratio make the neuronal rule efficient at s = 1.
    [row] = rows(f"table -c bsc:flip=0.1 -s 1 --theta 0.5 {values}")
    assert close(row["neuronal_nats"], LOG2 - entropy(0.1), 1e-10)
    assert row["values"] in ("-1,1", "-0.5,0.5")


def test_the_expansion_is_nearer_than_the_limit(rows):
    for row in rows("table -c or -s 100,1000 --lambda 2,0.5 --asymptotic"):
        exact, limit, expansion = (float(row[f"{name}_nats"]) for name in ("efficient", "limit", "expansion"))
        assert close(limit, entropy(math.exp(-float(row["lambda"]))))
        assert abs(expansion - exact) < abs(limit - exact) / 20


def test_optimum_of_the_noiseless_or(rows):
    table = rows("optimum -c or -s 1,4,inf --shannon")
    assert column(table, "rule") == ["efficient"] * 3 + ["neuronal"] * 3
    assert all(close(row["capacity_nats"], LOG2, 1e-10) for row in table[:3])
    assert all(close(row["shannon_nats"], LOG2, 1e-9) for row in table)
    assert close(table[1]["theta"], 1 - 0.5 ** 0.25, 1e-8)
    assert table[2]["theta"] == "" and close(table[2]["lambda"], LOG2, 1e-8)
    assert close(table[3]["capacity_nats"], 1 / math.e, 1e-10)


def test_optimum_reports_ties_and_no_information(rows):
    tie, zero = rows("optimum -c binary:0,0,1,1,0,0 -c bsc:flip=0.5 -s 5 --rule efficient")
    assert tie["status"] == "tie" and close(tie["ties"], 1 - float(tie["theta"]), 1e-7)
    assert (zero["status"], zero["theta"], zero["capacity_nats"]) == ("zero", "", "0")


@pytest.mark.parametrize("command, stem", [("table --theta 0.3", "efficient"), ("optimum", "capacity")])
def test_counts_get_a_debiased_estimate(rows, counts, command, stem):
    family, counted = rows(f"{command} -c or -c {counts} -s 2 --rule efficient")
    assert family[f"{stem}_debiased_nats"] == ""
    assert 0 < float(counted[f"{stem}_nats"]) - float(counted[f"{stem}_debiased_nats"]) < 0.02
    assert 0.01 < float(counted[f"{stem}_stderr_nats"]) < 0.1


def test_channel_shows_a_file_as_it_was_understood(rows, counts):
    table = rows(f"channel -c {counts}")
    assert [(row["u"], row["y"], row["count"], row["trials"]) for row in table[-2:]] == [
        ("2", "0", "5", "50"), ("2", "1", "45", "50")]
    assert table[0]["larger_inputs"] == "refused after row 2"
    assert rows(f"channel -c {counts} --saturate -u 7")[1]["p"] == "0.9"


def test_channel_shows_laws_and_families(rows):
    assert [(row["u"], row["y"], row["p"]) for row in rows("channel -c or:p1=0.75")] == [
        ("0", "0", "1"), ("0", "1", "0"), ("1", "0", "0.25"), ("1", "1", "0.75")]
    assert column(rows("channel -c adder:cap=50 -u 7,99"), "y") == ["7", "50"]
    assert column(rows("channel -c erasure:prob=0.25 -u 0"), "output") == ["0", "1", "2"]
    assert len(rows("channel")) == 10


def test_a_path_with_two_dots_is_no_range(rows, counts, tmp_path):
    (tmp_path / "run:1..2.csv").write_text((tmp_path / counts).read_text())
    assert len(rows("channel -c", f"../{tmp_path.name}/{counts}", "-c", "run:1..2.csv")) == 12


@pytest.mark.parametrize("line, words", [
    ("table -c or -s 3 --theta 0.1,1.5", ["theta", "1.5"]),
    ("table -c or -s 3 --theta -0.1", ["theta", "-0.1"]),
    ("table -c or -s 3 --theta nan", ["--theta", "nan"]),
    ("table -c or -s 3 --theta 0.1..0.5", ["--theta", "number of points"]),
    ("table -c or -s 2.5 --theta 0.1", ["-s", "2.5", "whole"]),
    ("table -c or -s 0 --theta 0.1", ["s = 0"]),
    ("table -c or -s inf --theta 0.1", ["--lambda"]),
    ("table -c or -s 2 --lambda 3", ["lambda = 3", "s = 2"]),
    ("table -c or -s 2 --lambda 1 --theta 0.5", ["not both"]),
    ("table -c or -s 2", ["--theta or --lambda"]),
    ("table -s 2 --theta 0.1", ["-c is missing"]),
    ("table -c or -s 2 --theta 0.1 --rule eficient", ["did you mean efficient"]),
    ("table -c bsc:flip=0..x/3 -s 2 --theta 0.1", ["-c bsc:flip=0..x/3", "'x'"]),
    ("optimum -c or -s 1,-4", ["s = -4"]),
    ("table -c or -s 1..1e12 --theta 0.1", ["-s", "limit"]),
    ("table -c or -s 1..1e5 --theta 0..1/1e5", ["rows", "limit"]),
    ("table -c or:p0=0..1/1e4,p1=0..1/1e4 -s 1 --theta 0.1", ["channels", "limit"]),
    ("optimum -c bsc:flip=0..1/1e4 -s 1..1e4", ["rows", "limit"]),
])
def test_refusals_name_the_cause(refusal, line, words):
    message = refusal(line)
    assert all(word in message for word in words), message
