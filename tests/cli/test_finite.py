import math
import shutil

import pytest

NETWORK = "-c or:p0=0.05,p1=0.9 -N 400 -M 50 -s 2 --theta 0.15"


def test_error_has_its_columns_and_thresholds_for_the_neuronal_rule_alone(rows):
    found = rows(f"error {NETWORK} -d 30,35 --rule neuronal,efficient")
    assert " ".join(found[0]) == (
        "channel rule N M s theta threshold steps error_lower error_upper miss false_alarm "
        "rate_nats capacity_nats"
    )
    assert [(row["rule"], row["threshold"]) for row in found] == [
        ("neuronal", "30"), ("neuronal", "35"), ("efficient", "")
    ]
    assert found[2]["miss"] == ""
    capacities = rows("table -c or:p0=0.05,p1=0.9 -s 2 --theta 0.15")[0]
    for row in found:
        wanted = float(capacities[row["rule"] + "_nats"])
        assert float(row["capacity_nats"]) == pytest.approx(wanted, rel=1e-10)


def test_a_printed_design_gives_its_printed_bound(rows):
    channel = "-c or:p0=0.05,p1=0.9 --values=-1,1 -M 1000 -s 4 --steps 3"
    plan, = rows(f"design {channel} --error 1e-4")
    again, = rows(f"error {channel} -N {plan['N']} --theta {plan['theta']} --threshold={plan['threshold']}")
    assert again["error_upper"] == plan["error_upper"]
    assert 0.9e-4 < float(plan["error_upper"]) <= 1e-4


def test_the_values_that_channel_prints_make_the_neuronal_rule_the_separate_one(rows):
    laws = rows("channel -c or:p0=0.05,p1=0.9 -s 2 --theta 0.15")
    assert [float(row["P1"]) for row in laws] == pytest.approx([0.1, 0.9])
    assert float(laws[1]["P0"]) == pytest.approx(0.85 * 0.05 + 0.15 * 0.9)
    values = ",".join(row["log_ratio"] for row in laws)
    by_hand, = rows(f"error {NETWORK} --values={values}")
    by_rule, = rows(f"error {NETWORK} --rule separate")
    assert by_hand["error_upper"] == by_rule["error_upper"]
    assert rows("channel -c or -s 2 --theta 0.5")[0]["log_ratio"] == "-inf"


def test_a_rate_is_read_in_the_unit_and_lambda_stands_for_theta(rows):
    row, = rows("error -c or -M 1024 -s 1 --rate 0.25 --unit bits --lambda 0.5")
    assert (row["N"], row["theta"]) == ("40", "0.5")
    assert rows("error -c or -M 1024 -s 1 --rate 0.25")[0]["N"] == str(math.ceil(4 * math.log(1024)))


def test_a_printed_design_with_links_gives_its_printed_error(rows):
    channel = "-c or:p0=0.01,p1=0.95 -M 500 -s 3"
    plan, = rows(f"design {channel} --error 0.01 --links best")
    again, = rows(f"error {channel} -N {plan['N']} --links {plan['links']} -d {plan['threshold']}")
    assert again["error_lower"] == again["error_upper"] == plan["error_upper"]
    fixed = rows(f"design {channel} --error 0.01 --links 8,{plan['links']}")
    assert int(fixed[0]["N"]) > int(fixed[1]["N"]) == int(plan["N"])


@pytest.mark.parametrize("line, words", [
    ("error -c or -N 0 -M 5 -s 2 --theta 0.1", "N = 0"),
    ("error -c or -N 9 -M 5 -s 6 --theta 0.1", "s = 6 must not exceed M = 5"),
    ("error -c or -N 9 -M 5 -s 2 --theta 1.5", "theta = 1.5"),
    ("error -c or -M 5 -s 2", "-N or --rate"),
    (f"error {NETWORK} --rate 0.1", "not both"),
    (f"error {NETWORK} --links 3", "not both"),
    ("error -c or -N 9 -M 5 -s 2 --lambda 3", "lambda = 3"),
    ("error -c or -N 9 -M 5 -s 2 --links 10", "links = 10"),
    ("error -c adder -N 9 -M 5 -s 2 --links 3", "use simulate"),
    ("error -c or -N 9 -M 5 -s 2 --links 3 --rule efficient", "use simulate"),
    ("design -c or -s 2 --error 0.1", "-M is missing"),
    ("design -c or -M 5 -N 9 -s 2 --error 0.1", "not both"),
    ("design -c or -M 5 -s 2 --error 0.1 --links most", "best"),
    ("design -c or -N 3 -s 2 --error 0.001", "no M"),
    ("channel -c gaussian:sigma=1 -s 2 --theta 0.1", "discrete"),
    (f"error {NETWORK} --steps 0", "steps = 0"),
    (f"error {NETWORK} -d 3 --rule winner", "the winner rule has none"),
    ("error -c gaussian:sigma=1 -N 9 -M 5 -s 2 --rule separate", "discrete"),
    ("design -c or -M 5 -s 2 --error 0", "error = 0"),
    ("design -c or -M 5 -s 2 --error 1", "error = 1"),
    ("design -c binary:0.9,0.1 -M 100 -s 2 --error 0.01", "no N can meet"),
])
def test_bad_input_is_named(refusal, line, words):
    assert words in refusal(line)


@pytest.mark.parametrize("line", [
    "error -c or -N 2e9 -M 5 -s 2 --theta 0.1",
    "error -c or -N 9 -M 2e18 -s 2 --theta 0.1",
    f"error {NETWORK} --steps 2e18",
    "error -c or -N 1..1e5 -M 1..1e5 -s 1 --theta 0.1",
    "error -c or -N 9 -M 1e9 -s 2e5 --theta 1e-6 --rule efficient",
    "design -c or:p0=0.01,p1=0.95 -M 384 -s 4 --error 1e-4 --links 2",
    "error -c adder -N 9 -M 1e9 -s 1e8 --theta 0.5",
    "design -c or -M 5 -s 2 --error 1e-250",
    "design -c bsc:flip=0.499999 -M 100 -s 1 --error 0.01",
])
def test_limits_refuse(refusal, line):
    assert "limit" in refusal(line)


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs gnuplot")
@pytest.mark.parametrize("line, label", [
    (f"error {NETWORK} -d 20..45", "error probability"),
    ("design -c or -M 100,1000,10000 -s 2 --error 0.01", "from the capacity"),
    ("design -c or -N 200,300,400 -s 2 --error 0.01", "largest M"),
    ("error -c or -M 1000 -s 2 --theta 0.2 --rate 0.05..0.3/6", "capacity"),
    ("channel -c poisson:base=1,gain=2 -s 3 --theta 0.2", "log(P"),
])
def test_plots(run, tmp_path, line, label):
    run(line, "--plot", "picture.svg")
    assert label in (tmp_path / "picture.svg").read_text()
